package flash_test

import (
	"database/sql"
	"flag"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/redis/go-redis/v9"

	"github.com/stocklock/stocklock/api"
	"github.com/stocklock/stocklock/internal/apitest"
	"github.com/stocklock/stocklock/internal/ledger/ledgertest"
	"github.com/stocklock/stocklock/internal/testenv"
)

func TestMain(m *testing.M) {
	// These tests mostly wait for timers, so more of them fit than there are cores.
	_ = flag.Set("test.parallel", "6")
	apitest.Main(m)
}

// rig is a database and a Redis, which a test can reach behind the nodes' backs.
type rig struct {
	t      *testing.T
	flags  []string
	db     *sql.DB
	server *testenv.RedisServer
	redis  *redis.Client
}

func newRig(t *testing.T, flags ...string) *rig {
	t.Parallel()
	return newRigOn(t, testenv.MySQL(t), flags...)
}

func newRigOn(t *testing.T, dsn string, flags ...string) *rig {
	r := &rig{t: t, server: testenv.Redis(t)}
	r.flags = append(flags, "--mysql", dsn, "--lock=none", "--redis", r.server.URL())
	r.redis = redis.NewClient(&redis.Options{Addr: r.server.Addr})
	var err error
	r.db, err = sql.Open("mysql", dsn)
	must(t, err)
	t.Cleanup(func() {
		r.redis.Close()
		r.db.Close()
	})
	return r
}

func (r *rig) node(flags ...string) shop { return shop{apitest.Start(r.t, r.flags, flags...).Client} }

// process runs a node that can be killed.
func (r *rig) process() (shop, *testenv.NodeProcess) {
	node := testenv.Node(r.t, r.flags...)
	return shop{apitest.Connect(r.t, node.URL())}, node
}

func (r *rig) sql(statement string) {
	r.t.Helper()
	_, err := r.db.Exec(statement)
	must(r.t, err)
}

// key returns the full name of a key, or "" if Redis has none such.
func (r *rig) key(name string) string {
	return strings.Join(r.redis.Keys(r.t.Context(), "*}"+name).Val(), " ")
}

// holdRows stops the write path at the stock table, until the function that it returns is called.
func (r *rig) holdRows() (release func()) {
	tx, err := r.db.Begin()
	must(r.t, err)
	_, err = tx.Exec("UPDATE stock SET low = low")
	must(r.t, err)
	release = func() { _ = tx.Rollback() }
	r.t.Cleanup(release)
	return release
}

// awaitCached returns once a node's answer about a product comes from an entry in Redis.
func (r *rig) awaitCached(s shop, key string) {
	r.t.Helper()
	await(r.t, key+" is cached", func() bool {
		s.Get("/v1/availability?sku=" + key)
		entry, epoch := r.redis.Get(r.t.Context(), r.key("cache/"+key)).Val(), r.redis.Get(r.t.Context(), r.key("epoch")).Val()
		return epoch != "" && strings.HasPrefix(entry, epoch) && strings.HasSuffix(entry, "}")
	})
}

// shop is a client with short forms of the commonest calls. Lines are written as "A:2 B@leeds:1".
type shop struct{ *apitest.Client }

func orderBody(id, lines string, members ...string) string {
	return "{" + strings.Join(slices.Concat(members, []string{fmt.Sprintf(`"id": %q, "items": %s`, id, apitest.Items(lines))}), ", ") + "}"
}

func (s shop) stock(lines string) {
	s.Do("PUT /v1/stock", `{"items": %s}`, strings.ReplaceAll(apitest.Items(lines), "quantity", "on_hand")).Is(200)
}

// sell stocks products and puts them into the sale "s".
func (s shop) sell(lines string, members ...string) *apitest.Answer {
	s.stock(lines)
	var skus []string
	for _, item := range ledgertest.Parse("- - " + lines).Items {
		skus = append(skus, fmt.Sprintf("%q", item.SKU))
	}
	return s.Do("POST /v1/sales", `{%s, "skus": [%s]}`, strings.Join(append(members, `"id": "s"`), ", "), strings.Join(skus, ", ")).Is(201)
}

func (s shop) order(id, lines string, members ...string) *apitest.Answer {
	return s.Do("POST /v1/orders", orderBody(id, lines, members...))
}

func (s shop) async() shop { return shop{s.With("Prefer", "respond-async")} }

func (s shop) sale() api.Sale { return apitest.Decode[api.Sale](s.Get("/v1/sales/s").Is(200)) }

// awaitGate waits until Redis and the database agree that the sale's only product has so many units left.
func (s shop) awaitGate(units int) {
	s.Await("/v1/sales/s", fmt.Sprintf(`{"drift": 0, "products": [{"gate": %d, "sellable": %[1]d}]}`, units))
}

func (s shop) awaitSellable(sku string, units int) {
	s.Await("/v1/availability?sku="+sku, fmt.Sprintf(`{"items": [{"sellable": %d}]}`, units))
}

func await(t *testing.T, what string, done func() bool) {
	t.Helper()
	for deadline := time.Now().Add(time.Minute); !done(); time.Sleep(10 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("gave up waiting until %s", what)
		}
	}
}

func same[Value comparable](t *testing.T, what string, got, want Value) {
	t.Helper()
	if got != want {
		t.Errorf("%s: got %v, want %v", what, got, want)
	}
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
