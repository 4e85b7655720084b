package torture

import (
	"cmp"
	"fmt"
	"log/slog"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/go-sql-driver/mysql"

	"github.com/stocklock/stocklock/api"
	"github.com/stocklock/stocklock/client"
	"github.com/stocklock/stocklock/internal/store"
	"github.com/stocklock/stocklock/internal/testenv"
)

const (
	// The sweep is the default, which is too slow to stand in for the alarm.
	lockWait, sweepInterval = time.Second, 5 * time.Second
	// shortTTL is for the faults that wait for a lease to end. The others get the default, which a busy machine does not outlast.
	shortTTL, defaultTTL = 2 * time.Second, 10 * time.Second
	// expiryBound is how long after its deadline a hold may last while the alarm works.
	expiryBound = 2 * time.Second

	etcdMembers = 3
	// hot is a product that never sells out, and for which both nodes compete.
	hot, hotUnits = "hot", 1_000_000_000

	pollInterval = 20 * time.Millisecond
)

// setup says what a fault needs beyond two nodes under load.
type setup struct {
	ownEtcd, ownMySQL, replicated bool
	ttl                           time.Duration
	// idle leaves the load to the fault, which then runs alone.
	idle bool
	// skew is how far the database's clock is ahead of the nodes', and latency how far away it is.
	skew, latency time.Duration
}

// rig is two nodes, their stores and their clients.
type rig struct {
	*testing.T
	setup
	store string
	// mysql is set if the rig has a server of its own.
	mysql *testenv.MySQLServer
	etcd  *testenv.EtcdCluster
	redis *testenv.RedisServer
	nodes [2]*node
	load  *load

	serial atomic.Uint64
	// acknowledged has the orders outside the load that were answered with success.
	acknowledged []string
	// missed has the time bounds that were not met.
	missed []string
}

type node struct {
	*testenv.NodeProcess
	// Client makes one attempt, so that each is seen.
	*client.Client
	profiles  string
	database  *link
	lockStore []*link
}

func newRig(t *testing.T, kind string, setup setup) *rig {
	r := &rig{T: t, setup: setup, store: kind}
	database, lockStore := r.startDatabase(), r.startLockStore()
	for i := range r.nodes {
		r.nodes[i] = r.startNode(*database, lockStore)
	}
	r.stock(hot, hotUnits)
	r.load = startLoad(r)
	return r
}

func (r *rig) startDatabase() *mysql.Config {
	var dsn string
	if r.ownMySQL {
		r.mysql = r.startOwnMySQL()
		var err error
		dsn, err = r.mysql.CreateDatabase()
		r.check(err)
	} else {
		dsn = testenv.MySQL(r)
	}
	config, err := mysql.ParseDSN(dsn)
	r.check(err)
	// The schema is made here, since no fault is meant for it.
	db, err := store.OpenMySQL(r.Context(), store.MySQL{Config: config, IdleLimit: patience, Log: slog.New(slog.DiscardHandler)})
	r.check(err)
	r.check(db.Close())
	return config
}

// startLockStore returns the addresses of its servers.
func (r *rig) startLockStore() (addrs []string) {
	switch {
	case r.store == none:
		return nil
	case r.store == redis:
		r.redis = testenv.Redis(r)
		return []string{r.redis.Addr}
	case r.ownEtcd:
		r.etcd = testenv.Etcd(r, etcdMembers)
	default:
		var err error
		r.etcd, err = sharedEtcd()
		r.check(err)
	}
	for _, member := range r.etcd.Members {
		addrs = append(addrs, member.Addr)
	}
	return addrs
}

func (r *rig) startNode(database mysql.Config, lockStore []string) *node {
	listen, err := testenv.FreeAddr()
	r.check(err)
	n := &node{database: r.newLink(database.Addr, r.skew, r.latency)}
	n.profiles, err = testenv.FreeAddr()
	r.check(err)
	database.Addr = n.database.addr
	args := []string{
		"--listen", listen, "--pprof", n.profiles, "--mysql", database.FormatDSN(), "--lock", r.store,
		"--lock-ttl", cmp.Or(r.ttl, defaultTTL).String(), "--lock-wait", lockWait.String(), "--sweep-interval", sweepInterval.String(),
	}
	var urls []string
	for _, addr := range lockStore {
		way := r.newLink(addr, 0, 0)
		n.lockStore, urls = append(n.lockStore, way), append(urls, map[string]string{etcd: "http://", redis: "redis://"}[r.store]+way.addr)
	}
	if len(urls) > 0 {
		args = append(args, "--"+r.store, strings.Join(urls, ","))
	}
	n.NodeProcess = testenv.Node(r, args...)
	n.Client, err = client.New(n.URL(), client.Config{MaxAttempts: 1, AttemptTimeout: patience})
	r.check(err)
	r.Cleanup(n.Close)
	return n
}

func (r *rig) check(err error) {
	r.Helper()
	if err != nil {
		r.Fatal(err)
	}
}

// name returns an id or SKU that is new, and is no part of another.
func (r *rig) name(kind string) string { return fmt.Sprintf("%s-%06d", kind, r.serial.Add(1)) }

// eventually repeats an attempt until it succeeds.
func (r *rig) eventually(what string, attempt func() error) {
	r.Helper()
	for deadline := time.Now().Add(patience); ; time.Sleep(pollInterval) {
		err := attempt()
		if err == nil {
			return
		} else if time.Now().After(deadline) {
			r.Fatalf("%s: not within %s: %v", what, patience, err)
		}
	}
}

// within records a time against its bound.
func (r *rig) within(what string, took, bound time.Duration) {
	r.Helper()
	figure := fmt.Sprintf("%s: %s, bound %s", what, took.Round(time.Millisecond), bound)
	if r.Log(figure); took > bound {
		r.missed = append(r.missed, figure)
	}
}

func (r *rig) stock(sku string, units int64) {
	r.Helper()
	once := client.WithIdempotencyKey(r.name("stock"))
	r.eventually("stock "+sku, func() error {
		_, err := r.nodes[0].SetStock(r.Context(), sku, api.StockRequest{OnHand: &units}, once)
		return err
	})
}
