package apitest_test

import (
	"fmt"
	"testing"
	"time"

	"github.com/stocklock/stocklock/api"
	"github.com/stocklock/stocklock/internal/apitest"
)

// knownFaults are mistakes that inventory systems are prone to. Each has products of its own, so that they can share nodes.
var knownFaults = map[string]func(t *testing.T, s shop, nodes [2]shop){
	"parallel checkouts oversell": func(t *testing.T, s shop, nodes [2]shop) {
		s.stock("race:5")
		same(t, "answers", apitest.Together(2, func(i int) *apitest.Answer { return nodes[i].order(fmt.Sprint("race", i), "race:3") }), "201:1 409 insufficient_stock:1")
		s.Get("/v1/stock/race").Is(200, counts(2, 0, 3, 0))
	},
	"one product on two lines": func(_ *testing.T, s shop, _ [2]shop) {
		s.stock("twice:5")
		s.order("twice", "twice:3 twice:3").Refused(api.CodeInsufficientStock, `{"shortages": [{"sku": "twice", "requested": 6, "available": 5, "sellable": 5}]}`)
		s.order("twice", "twice:2 twice:3").Is(201, `{"items": [{"quantity": 5}]}`)
	},
	"a failed checkout keeps its hold": func(_ *testing.T, s shop, _ [2]shop) {
		s.stock("some:5 none:0")
		s.order("failed", "some:2 none:1").Refused(api.CodeInsufficientStock, `{"shortages": [{"sku": "none"}]}`)
		s.Get("/v1/stock/some").Is(200, counts(5, 0, 0, 0))
		s.Get("/v1/orders/failed").Refused(api.CodeNotFound)
		s.Await("/v1/locks?sku=some", `{"items": []}`)
	},
	"opposite line order deadlocks": func(t *testing.T, s shop, nodes [2]shop) {
		s.stock("left:100 right:100")
		same(t, "answers", apitest.Together(100, func(i int) *apitest.Answer {
			return nodes[i/2%2].order(fmt.Sprint("crossed", i), [...]string{"left:1 right:1", "right:1 left:1"}[i%2])
		}), "201:100")
	},
	"payment after expiry": func(_ *testing.T, s shop, nodes [2]shop) {
		s.stock("last:1")
		s.order("late", "last:1", `"ttl_seconds": 1`).Is(201)
		s.Await("/v1/orders/late", status("expired"))
		nodes[1].order("prompt", "last:1", `"paid": true`).Is(201)
		s.Do("POST /v1/orders/late/pay", "").Refused(api.CodeOrderExpired)
		s.Do("POST /v1/orders/late/pay", `{"reacquire": true}`).Refused(api.CodeInsufficientStock)
		s.Get("/v1/stock/last").Is(200, counts(0, 0, 0, 1))
	},
	"payment notice handled twice": func(t *testing.T, s shop, nodes [2]shop) {
		s.stock("notice:10")
		s.order("notice", "notice:2").Is(201)
		same(t, "answers", apitest.Together(2, func(i int) *apitest.Answer { return nodes[i].Do("POST /v1/orders/notice/pay", "") }), "200:2")
		s.Do("POST /v1/orders/notice/pay", "").Is(200, status("paid"))
		s.Get("/v1/stock/notice").Is(200, counts(8, 0, 0, 2))
	},
	"own hold counted against a cart": func(_ *testing.T, s shop, _ [2]shop) {
		s.stock("own:5")
		s.cart("own", "own:4").Is(201)
		s.Do("PUT /v1/carts/own/items", object(items("own:5"))).Is(200)
		s.Do("PUT /v1/carts/own/items", object(items("own:6"))).Refused(api.CodeInsufficientStock)
		s.Get("/v1/carts/own").Is(200, object(items("own:5")))
		s.Do("PUT /v1/carts/own/items", object(items("own:2"))).Is(200)
		s.Get("/v1/stock/own").Is(200, counts(3, 2, 0, 0))
	},
	"stock feed wipes holds": func(_ *testing.T, s shop, _ [2]shop) {
		s.stock("feed:30")
		s.order("feed", "feed:29").Is(201)
		s.Do("PUT /v1/stock/feed", `{"on_hand": 80}`).Is(200, counts(51, 0, 29, 0))
		s.Do("POST /v1/orders/feed/pay", "").Is(200, status("paid"))
	},
	"a late count brings sold units back": func(_ *testing.T, s shop, _ [2]shop) {
		counted := apitest.Decode[api.Stock](s.Do("PUT /v1/stock/counted", `{"on_hand": 50}`).Is(200)).UpdatedAt
		s.order("counted", "counted:6", `"paid": true`).Is(201)
		for range 2 {
			s.Do("PUT /v1/stock/counted", `{"on_hand": 50, "as_of": %q}`, counted.Format(time.RFC3339Nano)).Is(200, counts(44, 0, 0, 6))
		}
	},
	"a retried count brings sold units back": func(_ *testing.T, s shop, nodes [2]shop) {
		s.With("Idempotency-Key", "count").Do("PUT /v1/stock/retried", `{"on_hand": 10}`).Is(200)
		s.order("retried", "retried:10", `"paid": true`).Is(201)
		nodes[1].With("Idempotency-Key", "count").Do("PUT /v1/stock/retried", `{"on_hand": 10}`).Is(200, counts(0, 0, 0, 10))
	},
	"case differs between code and database": func(_ *testing.T, s shop, _ [2]shop) {
		s.stock("abc:5")
		s.stock("ABC:7")
		s.order("case", "abc:4 ABC:4").Refused(api.CodeInsufficientStock)
		s.Get("/v1/stock?q=abc").Is(200, `{"items": [{"sku": "abc", "available": 7}]}`)
	},
	"negative line": func(_ *testing.T, s shop, _ [2]shop) {
		s.stock("minus:9")
		s.order("minus", "minus:-1").Invalid("items[0].quantity")
		s.order("minus", "minus:0").Invalid("items[0].quantity")
		s.order("minus", "minus:7 minus:-3").Invalid("items[1].quantity")
	},
	"fractions": func(_ *testing.T, s shop, _ [2]shop) {
		s.stock("half:9")
		s.Do("POST /v1/orders", `{"items": [{"sku": "half", "quantity": 1.5}]}`).Invalid("items[0].quantity")
	},
	"unlock by a past holder": func(_ *testing.T, s shop, nodes [2]shop) {
		s.stock("locked:9")
		past := apitest.Decode[api.LockGrant](s.Do("POST /v1/locks", `{"skus": ["locked"], "owner": "P", "ttl_seconds": 1}`).Is(201))
		nodes[1].Do("POST /v1/locks", `{"skus": ["locked"], "owner": "Q", "wait_seconds": 30}`).Is(201)
		p := s.With("Lock-Token", fmt.Sprint(past.Token))
		p.Do("DELETE /v1/locks/"+past.ID, "").Is(204)
		p.Do("POST /v1/locks/"+past.ID+"/renew", "").Refused(api.CodeLockLost)
		p.Do("PUT /v1/stock/locked", `{"on_hand": 1}`).Refused(api.CodeLockLost)
		s.Await("/v1/locks?sku=locked", `{"items": [{"owner": "Q"}]}`)
	},
	"refund restocks twice": func(t *testing.T, s shop, nodes [2]shop) {
		s.stock("returned:100")
		s.order("returned", "returned:2", `"paid": true`).Is(201)
		same(t, "answers", apitest.Together(2, func(i int) *apitest.Answer {
			return nodes[i].Do("POST /v1/orders/returned/refunds", withID("r1", "returned:1", `"restock": true`))
		}), "200:2")
		s.Do("POST /v1/orders/returned/refunds", withID("r2", "returned:2", `"restock": true`)).Refused(api.CodeInvalidState)
		s.Get("/v1/stock/returned").Is(200, counts(99, 0, 0, 1))
	},
	"cancel after part payment frees all": func(_ *testing.T, s shop, _ [2]shop) {
		s.stock("part:100")
		s.order("part", "part:10").Is(201)
		s.Do("POST /v1/orders/part/pay", withID("p1", "part:7")).Is(200, status("locked"))
		s.Do("POST /v1/orders/part/cancel", "").Is(200, status("paid"), `{"items": [{"quantity": 10, "paid": 7, "released": 3}]}`)
		s.Get("/v1/stock/part").Is(200, counts(93, 0, 0, 7))
	},
	"kit shares a component with a line": func(_ *testing.T, s shop, nodes [2]shop) {
		s.stock("bottle:20")
		s.kit("crate", "bottle:12").Is(200)
		nodes[1].order("crate", "crate:1 bottle:9").Refused(api.CodeInsufficientStock)
		nodes[1].order("crate", "crate:1 bottle:8").Is(201)
		s.Get("/v1/stock/bottle").Is(200, counts(0, 0, 20, 0))
	},
	"customer limit beaten by a double click": func(t *testing.T, s shop, nodes [2]shop) {
		s.Do("PUT /v1/stock/rare", `{"on_hand": 100, "per_customer": 1}`).Is(200)
		same(t, "answers", apitest.Together(10, func(i int) *apitest.Answer {
			return nodes[i%2].order(fmt.Sprint("click", i), "rare:1", `"customer": "ann"`)
		}), "201:1 409 limit_exceeded:9")
	},
	"one id sent to two nodes at once": func(t *testing.T, s shop, nodes [2]shop) {
		s.stock("once:50")
		same(t, "answers", apitest.Together(20, func(i int) *apitest.Answer { return nodes[i%2].order("once", "once:1") }), "200:19 201:1")
		s.Get("/v1/stock/once").Is(200, counts(49, 0, 1, 0))
	},
	"a thousand buyers for a hundred units": func(t *testing.T, s shop, nodes [2]shop) {
		s.stock("hot:100")
		same(t, "answers", apitest.Together(1000, func(i int) *apitest.Answer {
			return nodes[i%2].order(fmt.Sprint("buyer", i), "hot:1", `"paid": true`)
		}), "201:100 409 insufficient_stock:900")
		s.Get("/v1/stock/hot").Is(200, counts(0, 0, 0, 100))
	},
}

func TestKnownFaults(t *testing.T) {
	apitest.OnBothStores(t, func(t *testing.T, flags []string) {
		nodes := twoNodes(t, flags)
		for name, test := range knownFaults {
			t.Run(name, func(t *testing.T) {
				nodes := [2]shop{{nodes[0].For(t)}, {nodes[1].For(t)}}
				test(t, nodes[0], nodes)
			})
		}
		nodes[1].CheckAudit()
	})
}
