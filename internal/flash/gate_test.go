package flash_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/stocklock/stocklock/api"
	"github.com/stocklock/stocklock/internal/apitest"
)

func TestSalesWithoutRedis(t *testing.T) {
	t.Parallel()
	s := shop{apitest.Start(t, apitest.SQLite(t), "--lock=none").Client}
	s.sell("A:3", `"per_customer": 2`).Is(201, `{"state": "open", "per_customer": 2, "products": [{"sku": "A", "sellable": 3, "gate": null}]}`)
	s.Do("POST /v1/sales", `{"id": "s", "skus": ["a"], "per_customer": 2}`).Is(200)
	s.Do("POST /v1/sales", `{"id": "s", "skus": ["a"]}`).Refused(api.CodeIDConflict)
	s.Do("POST /v1/sales", `{"id": "t", "skus": ["nothing"]}`).Refused(api.CodeUnknownSKU)
	s.async().order("1", "A:2", `"customer": "ann"`).Is(201)
	s.order("2", "A:1", `"customer": "ann"`).Refused(api.CodeLimitExceeded)

	s.stock("B:1")
	s.Do("POST /v1/sales", `{"id": "later", "skus": ["B"], "starts_at": "2999-01-01T00:00:00Z"}`).Is(201, `{"state": "scheduled"}`)
	s.order("3", "B:1").Refused(api.CodeSaleNotOpen)
	first := apitest.Decode[api.SaleList](s.Get("/v1/sales?limit=1").Is(200, `{"items": [{"id": "s"}]}`))
	s.Get("/v1/sales?after="+first.Next).Is(200, `{"items": [{"id": "later"}], "next": null}`)
	s.Do("DELETE /v1/sales/later", "").Is(204)
	s.Get("/v1/sales/later").Refused(api.CodeNotFound)
	s.order("3", "B:1").Is(201)
	s.Do("POST /v1/reconcile", "").Is(200, `{"checked": 0, "repaired": 0}`)
}

func TestCrowdOnTwoNodes(t *testing.T) {
	r := newRig(t)
	nodes := [2]shop{r.node(), r.node()}
	nodes[0].sell("A:100").Is(201, `{"products": [{"gate": 100}]}`)
	await(t, "both nodes know the sale", func() bool { return r.redis.HLen(t.Context(), r.key("gate/tally/*")).Val() == 4 })
	same(t, "answers", apitest.Together(600, func(i int) *apitest.Answer {
		return nodes[i%2].order(fmt.Sprint(i), "A:1")
	}), "201:100 409 insufficient_stock:500")
	nodes[1].awaitGate(0)
	nodes[0].CheckAudit()
}

func TestRefusalsTakeNoLock(t *testing.T) {
	r := newRig(t)
	s := r.node()
	s.sell("A:1")
	s.order("won", "A:1").Is(201)
	s.awaitGate(0)
	r.holdRows()
	same(t, "answers", apitest.Together(200, func(i int) *apitest.Answer { return s.order(fmt.Sprint(i), "A:1") }), "409 insufficient_stock:200")
	s.Do("POST /v1/carts", orderBody("cart", "A:1")).Refused(api.CodeInsufficientStock)
	s.Do("POST /v1/batch", `{"orders": [%s]}`, orderBody("batch", "A:1")).Is(200, `{"results": [{"status": 409}]}`)
	s.Get("/v1/sales/s").Is(200, `{"admitted": 1, "refused": 202}`)
}

func TestUnitsThatTheDatabaseRefusesGoToOthers(t *testing.T) {
	s := newRig(t).node()
	s.sell("A:10", `"per_customer": 1`)
	// One customer's many attempts fill the gate, and must not cost the other nine their units.
	apitest.Together(200, func(i int) *apitest.Answer {
		if i%20 == 19 && i < 180 {
			return s.order(fmt.Sprint(i), "A:1", fmt.Sprintf(`"customer": "%d"`, i)).Is(201)
		}
		return s.order(fmt.Sprint(i), "A:1", `"customer": "bot"`)
	})
	s.awaitGate(0)
}

func TestWinnersRetryAfterSellOutAndFlush(t *testing.T) {
	r := newRig(t)
	s := r.node()
	s.sell("A:1")
	same(t, "answers", apitest.Together(20, func(int) *apitest.Answer { return s.order("won", "A:1") }), "200:19 201:1")
	for range 2 {
		s.order("won", "A:1").Is(200, `{"status": "locked"}`)
		s.order("won", "A:2").Refused(api.CodeIDConflict)
		s.order("lost", "A:1").Refused(api.CodeInsufficientStock)
		must(t, r.redis.FlushAll(t.Context()).Err())
		must(t, r.redis.ScriptFlush(t.Context()).Err())
	}
	s.Do("POST /v1/orders/won/cancel", "").Is(200)
	s.order("lost", "A:1").Is(201)
}

func TestUnitsComeBack(t *testing.T) {
	s := newRig(t).node()
	s.sell("A:2")
	s.order("cancelled", "A:2").Is(201)
	s.awaitGate(0)
	s.Do("POST /v1/orders/cancelled/cancel", "").Is(200)
	s.awaitGate(2)
	s.order("expired", "A:2", `"ttl_seconds": 1`).Is(201)
	s.Await("/v1/orders/expired", `{"status": "expired"}`)
	s.order("refunded", "A:2", `"paid": true`).Is(201)
	s.Do("POST /v1/orders/refunded/refunds", orderBody("r1", "A:1", `"restock": false`)).Is(200)
	s.awaitGate(0)
	s.Do("POST /v1/orders/refunded/refunds", orderBody("r2", "A:1", `"restock": true`)).Is(200)
	s.awaitGate(1)
	s.Do("POST /v1/stock/A/adjustments", `{"id": "delivery", "delta": 4}`).Is(200)
	s.Do("PUT /v1/stock/A", `{"floor": -3}`).Is(200)
	s.awaitGate(8)
	s.Do("DELETE /v1/stock/A", "").Is(204)
	s.awaitGate(0)
	s.order("retired", "A:1").Refused(api.CodeUnknownSKU)
	s.Get("/v1/events?type=cache.drift").Is(200, `{"items": []}`)
}

// A node with no Redis, on the same database, says what each refusal should be.
func TestRefusalsAreTheDatabases(t *testing.T) {
	r := newRig(t)
	s, plain := r.node(), shop{apitest.Start(t, r.flags[:len(r.flags)-2]).Client}
	s.sell("A@north:3 A@south:2 B:4")
	s.stock("Other:1")
	s.Do("PUT /v1/stock/B", `{"floor": 1}`).Is(200)
	s.Do("PUT /v1/bundles/Pair", `{"components": %s}`, apitest.Items("B:2")).Is(200)
	s.Do("PUT /v1/bundles/Set", `{"components": %s}`, apitest.Items("Pair:1 Other:1")).Is(200)
	for _, lines := range []string{
		"a:6", "A@south:3", "A@nowhere:1", "A@north:2 A:4", "B:4", "A:1 B:4", "A:9 Other:2", "Pair:2", "Pair:1 B:2", "Set:2", "A:1 Set:1 B:2",
	} {
		want := string(plain.order("o", lines).Refused(api.CodeInsufficientStock).Body)
		// The gate learns of a kit from its first order.
		await(t, "the gate refuses "+lines, func() bool {
			before := s.sale().Refused
			same(t, lines, string(s.order("o", lines).Body), want)
			return s.sale().Refused > before
		})
	}
	s.order("o", "A:9 Unknown:1").Refused(api.CodeUnknownSKU)
	s.order("o", "A:1 Other:2").Refused(api.CodeInsufficientStock)
	s.order("o", "A@south:2 A:3 Set:1 B:1").Is(201)
	s.Await("/v1/sales/s", `{"products": [{"gate": 0}, {"gate": 0}]}`)
}

func TestSaleKeepsItsTimes(t *testing.T) {
	r := newRig(t)
	s := r.node()
	s.sell("A:5", `"starts_at": "2999-01-01T00:00:00Z"`)
	s.order("o", "A:1").Refused(api.CodeSaleNotOpen)
	s.Get("/v1/sales/s").Is(200, `{"state": "scheduled", "refused": 1}`)
	s.Do("DELETE /v1/sales/s", "").Is(204)
	s.order("o", "A:1").Is(201)
	await(t, "the counts are gone", func() bool { return r.key("gate/counts") == "" })

	s.sell("A:5", fmt.Sprintf(`"ends_at": %q`, time.Now().Add(time.Second).Format(time.RFC3339Nano)))
	s.Await("/v1/sales/s", `{"state": "closed"}`)
	s.order("late", "A:1").Refused(api.CodeSaleNotOpen)
	s.order("o", "A:1").Is(200)
	s.Do("POST /v1/orders/o/pay", "").Is(200)
}

func TestWrongCountsRefuseNobodyAndAreRepaired(t *testing.T) {
	r := newRig(t)
	s := r.node()
	s.sell("A:5")
	for i, wrong := range []string{"999999 0", "999999 77", "nonsense"} {
		must(t, r.redis.HSet(t.Context(), r.key("gate/counts"), "a", wrong).Err())
		s.order(fmt.Sprint(i), "A:1").Is(201)
		s.awaitGate(4 - i)
	}
	if events := s.Get("/v1/events?type=cache.drift").Body; !strings.Contains(string(events), `"sku":"A"`) {
		t.Errorf("no drift was reported: %s", events)
	}
}

func TestListingSalesCostsRedisLittleForEach(t *testing.T) {
	const sales = 40
	r := newRig(t)
	s := r.node()
	for i := range sales {
		s.stock(fmt.Sprintf("P%d:1", i))
		s.Do("POST /v1/sales", `{"skus": ["P%d"]}`, i).Is(201)
	}
	must(t, r.redis.ConfigResetStat(t.Context()).Err())
	same(t, "sales", len(apitest.Decode[api.SaleList](s.Get("/v1/sales")).Items), sales)
	var renewals int
	_, err := fmt.Sscanf(r.redis.InfoMap(t.Context(), "commandstats").Item("Commandstats", "cmdstat_expire"), "calls=%d", &renewals)
	must(t, err)
	// Each sync that runs meanwhile also saves every sale's tally once.
	if renewals > 10*sales {
		t.Errorf("listing %d sales saved %d tallies", sales, renewals)
	}
}
