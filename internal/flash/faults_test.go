package flash_test

import (
	"fmt"
	"strings"
	"sync"
	"testing"

	"github.com/stocklock/stocklock/internal/apitest"
)

// Each fault strikes while a crowd is buying. A hundred units are sold, no buyer is
// turned away while there is one, and Redis ends up equal to the database.
func TestRedisFaultsInMidSale(t *testing.T) {
	t.Parallel()
	nothing := func(*rig) error { return nil }
	for name, fault := range map[string]struct{ strike, repair func(*rig) error }{
		"killed": {
			func(r *rig) error { r.server.Kill(); return nil },
			func(r *rig) error { return r.server.Restart() },
		},
		"frozen": {
			func(r *rig) error { return r.server.Pause() },
			func(r *rig) error { return r.server.Resume() },
		},
		"flushed":     {func(r *rig) error { return r.redis.FlushAll(r.t.Context()).Err() }, nothing},
		"rolled back": {func(r *rig) error { return r.server.Restart() }, nothing},
	} {
		t.Run(name, func(t *testing.T) {
			r := newRig(t)
			nodes := [2]shop{r.node(), r.node()}
			s := nodes[0]
			s.sell("A:100")
			if name == "rolled back" {
				// Redis will come back sold out, which is the stale state that could strand units.
				s.order("early", "A:100").Is(201)
				s.awaitGate(0)
				r.awaitCached(s, "a")
				must(t, r.redis.Save(t.Context()).Err())
				s.Do("POST /v1/orders/early/cancel", "").Is(200)
			}
			strike := sync.OnceValue(func() error { return fault.strike(r) })
			apitest.Together(10, func(buyer int) (last *apitest.Answer) {
				for i := range 10 {
					if buyer == 0 && i == 2 {
						_ = strike()
					}
					last = nodes[buyer%2].order(fmt.Sprint(buyer, "-", i), "A:1", `"paid": true`).Is(201)
				}
				return last
			})
			must(t, strike())
			same(t, "the latecomers", apitest.Together(50, func(i int) *apitest.Answer {
				return nodes[i%2].order(fmt.Sprint("late", i), "A:1")
			}), "409 insufficient_stock:50")
			s.awaitSellable("a", 0)
			must(t, fault.repair(r))
			s.awaitGate(0)
			s.Get("/v1/stock/A").Is(200, `{"sold": 100, "available": 0}`)
			s.CheckAudit()
		})
	}
}

func TestRolledBackCacheIsNotBelieved(t *testing.T) {
	r := newRig(t)
	s := r.node()
	s.stock("A:5")
	r.awaitCached(s, "a")
	must(t, r.redis.Save(t.Context()).Err())
	// Only the gap in the beats can show this change, since nothing deletes its entry.
	beats := r.redis.HVals(t.Context(), r.key("beats")).Val()[0]
	await(t, "the next beat", func() bool { return r.redis.HVals(t.Context(), r.key("beats")).Val()[0] != beats })
	r.sql("UPDATE stock SET available = 9")
	must(t, r.server.Restart())
	s.awaitSellable("a", 9)
}

func TestNodeKilledBetweenGateAndCommit(t *testing.T) {
	r := newRig(t)
	doomed, process := r.process()
	survivor := r.node()
	doomed.sell("A:20")
	release := r.holdRows()
	var buying sync.WaitGroup
	for i := range 20 {
		buying.Go(func() { _, _ = doomed.Try("POST /v1/orders", strings.NewReader(orderBody(fmt.Sprint(i), "A:1"))) })
	}
	survivor.Await("/v1/sales/s", `{"products": [{"gate": 0, "sellable": 20}]}`)
	process.Kill()
	buying.Wait()
	release()

	survivor.order("meanwhile", "A:1").Is(201)
	survivor.awaitGate(19)
	same(t, "answers", apitest.Together(40, func(i int) *apitest.Answer { return survivor.order(fmt.Sprint(i), "A:1") }), "201:19 409 insufficient_stock:21")
	survivor.awaitGate(0)
	survivor.CheckAudit()
}

func TestNodeKilledBeforeItsDelete(t *testing.T) {
	r := newRig(t)
	doomed, process := r.process()
	survivor := r.node()
	doomed.stock("A:5")
	must(t, process.Pause())
	r.awaitCached(survivor, "a")
	// This stands for its last commit.
	r.sql("UPDATE stock SET available = 4")
	process.Kill()
	survivor.awaitSellable("a", 4)
}

func TestConsumerKilledInMidBatch(t *testing.T) {
	kafka := newBroker(t)
	r := newRig(t, kafka.flags...)
	doomed, process := r.process()
	doomed.sell("A:30")
	doomed.async().order("first", "A:1").Is(202)
	doomed.Await("/v1/orders/first", `{"status": "locked"}`)
	release := r.holdRows()
	same(t, "answers", apitest.Together(50, func(i int) *apitest.Answer { return doomed.async().order(fmt.Sprint(i), "A:1") }), "202:50")
	await(t, "the consumer is in a transaction", func() bool {
		var waiting int
		must(t, r.db.QueryRow("SELECT COUNT(*) FROM information_schema.processlist WHERE db = DATABASE() AND info LIKE 'SELECT sku_key%FOR UPDATE'").Scan(&waiting))
		return waiting > 0
	})
	process.Kill()
	release()

	s := r.node()
	s.Await("/v1/sales/s", `{"queue_lag": 0, "drift": 0, "products": [{"gate": 0, "sellable": 0}]}`)
	same(t, "locked orders", s.count("locked"), 30)
	same(t, "rejected orders", s.count("rejected"), 21)
	s.CheckAudit()
}
