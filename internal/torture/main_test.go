package torture

import (
	"cmp"
	"flag"
	"fmt"
	"math/rand/v2"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stocklock/stocklock/internal/testenv"
)

var (
	long = flag.Bool("long", false, "run the long form")
	seed = flag.Uint64("seed", 0, "what the clients' choices follow from; zero means 1, or in the long form a new one")
)

const (
	// The short form stops at the first round that meets its time bounds, since other tests can starve a round of
	// the processor. In the long form every round must meet them. A wrong answer fails either form at once.
	shortRounds, longRounds = 3, 3
	// faultsAtOnce is more than the cores, because a fault spends most of its time waiting.
	faultsAtOnce = "4"
	// patience bounds a wait that the product does not: reaching it means that something is wedged.
	patience = 45 * time.Second
)

// The lock stores that a fault can run on.
const etcd, redis, none = "etcd", "redis", "none"

type fault struct {
	name   string
	stores []string
	setup  setup
	// round injects the fault once, checks what follows, and leaves the rig whole.
	round func(*rig)
}

func faults() []fault {
	both, all := []string{etcd, redis}, []string{etcd, redis, none}
	list := []fault{
		{"MySQL killed", []string{etcd}, setup{ownMySQL: true}, killMySQL},
		{"lock store down", both, setup{ownEtcd: true, ttl: shortTTL}, stopLockStore},
		{"etcd leader killed", []string{etcd}, setup{ownEtcd: true}, killEtcdLeader},
		{"etcd compacted", []string{etcd}, setup{ownEtcd: true}, compactEtcd},
		{"etcd wiped", []string{etcd}, setup{ownEtcd: true}, wipeEtcd},
		{"etcd restored", []string{etcd}, setup{ownEtcd: true, ttl: shortTTL}, restoreEtcd},
		{"Redis flushed", []string{redis}, setup{}, flushRedis},
		{"node killed", all, setup{ttl: shortTTL}, killNode},
		{"node paused", all, setup{ttl: shortTTL}, pauseNode},
		{"COMMIT cut", both, setup{}, cutCommit},
		{"lock store grants everything", []string{redis}, setup{}, grantEverything},
		{"races", all, setup{}, race},
		{"clocks ahead", []string{etcd}, setup{skew: -time.Hour}, skewClocks},
		{"clocks behind", []string{redis}, setup{skew: time.Hour}, skewClocks},
		{"overload", []string{etcd}, setup{idle: true, latency: overloadLatency}, overload},
	}
	if *long {
		list = append(list, fault{"MySQL fails over", both, setup{ownMySQL: true, replicated: true}, failOver})
	}
	return list
}

func TestFaults(t *testing.T) {
	for _, fault := range faults() {
		for _, store := range fault.stores {
			t.Run(fault.name+"/"+store, func(t *testing.T) {
				if !fault.setup.idle {
					t.Parallel()
				}
				r := newRig(t, store, fault.setup)
				r.repeat(fault.round)
				r.verify()
			})
		}
	}
}

func (r *rig) repeat(round func(*rig)) {
	if *long {
		for range longRounds {
			r.awaitOrders(longWarmUp + rand.New(rand.NewPCG(*seed, r.serial.Add(1))).Int64N(longWarmUp))
			round(r)
		}
	} else {
		for range shortRounds {
			r.missed = nil
			r.awaitOrders(shortWarmUp)
			if round(r); len(r.missed) == 0 || r.Failed() {
				break
			}
		}
	}
	for _, miss := range r.missed {
		r.Error(miss)
	}
}

var startedEtcd atomic.Pointer[testenv.EtcdCluster]

// sharedEtcd serves the faults that leave etcd alone. Each database has keys of its own there.
var sharedEtcd = sync.OnceValues(func() (*testenv.EtcdCluster, error) {
	cluster, err := testenv.StartEtcd(testenv.EtcdOptions{Members: etcdMembers})
	startedEtcd.Store(cluster)
	return cluster, err
})

func TestMain(m *testing.M) {
	if err := flag.Set("test.parallel", faultsAtOnce); err != nil {
		panic(err)
	}
	flag.Parse()
	if *long {
		*seed = cmp.Or(*seed, 1+rand.Uint64N(1e9))
		announce := func() { fmt.Printf("repeat this run with: make torture SEED=%d\n", *seed) }
		announce()
		defer announce()
	}
	*seed = cmp.Or(*seed, 1)
	testenv.Main(m)
	if cluster := startedEtcd.Load(); cluster != nil {
		cluster.Stop()
	}
}
