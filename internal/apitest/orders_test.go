package apitest_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/stocklock/stocklock/api"
	"github.com/stocklock/stocklock/internal/apitest"
)

// checkTTL checks that a deadline is the first whole second that is ttl after the order's last change.
func checkTTL(t *testing.T, answer *apitest.Answer, ttl time.Duration) {
	t.Helper()
	order := apitest.Decode[api.Order](answer)
	if over := order.ExpiresAt.Sub(order.UpdatedAt) - ttl; over < 0 || over >= time.Second || order.ExpiresAt.Nanosecond() != 0 {
		t.Errorf("%s\nwant a deadline in %s", answer, ttl)
	}
}

func TestCartsAndOrders(t *testing.T) {
	onBothStores(t, func(t *testing.T, s shop) {
		runParts(t, s, cartToPaidOrder, cancelling, payingInParts, refunding, refusalsOfOrders, batches)
	})
}

func cartToPaidOrder(t *testing.T, s shop) {
	s.stock("Mug:10 Tea:5")
	created := s.cart("c", "mug:2", `"metadata": {"note": "<é>", "n": [1]}`).Is(201, `{"id": "c", "status": "cart", "metadata": {"note": "<é>", "n": [1]},
		"items": [{"sku": "Mug", "quantity": 2, "paid": 0, "refunded": 0, "released": 0, "allocations": [{"location": "default", "quantity": 2}]}]}`)
	checkTTL(t, created, 10*time.Minute)
	s.cart("c", "MUG:1 mug:1", `"metadata": { "n":[1],"note":"\u003c\u00e9>" }`).Is(200)
	s.cart("c", "mug:2").Refused(api.CodeIDConflict)
	s.Do("POST /v1/orders/c/pay", "").Refused(api.CodeInvalidState, `{"state": "cart"}`)

	edited := s.Do("PUT /v1/carts/c/items", object(items("mug:3 tea:1"), `"customer": "ann"`)).Is(200, `{"customer": "ann"}`, object(items("Mug:3 Tea:1")))
	same(t, "the deadline after an edit", apitest.Decode[api.Order](edited).ExpiresAt, apitest.Decode[api.Order](created).ExpiresAt)
	s.Do("PUT /v1/carts/c/items", object(items("absent:1"))).Refused(api.CodeUnknownSKU, `{"skus": ["absent"]}`)
	s.Get("/v1/stock/mug").Is(200, counts(7, 3, 0, 0))

	s.Do("POST /v1/carts/c/checkout", object(items("mug:2"))).Refused(api.CodeVersionConflict)
	checkTTL(t, s.Do("POST /v1/carts/c/checkout", object(items("tea:1 mug:3"))).Is(200, status("locked")), 30*time.Minute)
	checkTTL(t, s.Do("POST /v1/carts/c/checkout", `{"ttl_seconds": 5}`).Is(200), 30*time.Minute)
	s.Do("PUT /v1/carts/c/items", object(items("mug:1"))).Refused(api.CodeInvalidState, `{"state": "locked"}`)
	s.Do("DELETE /v1/carts/c", "").Refused(api.CodeInvalidState)
	checkTTL(t, s.Do("POST /v1/orders/c/extend", `{"ttl_seconds": 2592000}`).Is(200), 30*24*time.Hour)
	checkTTL(t, s.Do("POST /v1/orders/c/extend", `{"ttl_seconds": 1}`).Is(200), 30*24*time.Hour)
	s.Get("/v1/stock/mug").Is(200, counts(7, 0, 3, 0))

	s.Do("POST /v1/orders/c/pay", "").Is(200, `{"status": "paid", "expires_at": null, "items": [{"paid": 3}, {"paid": 1}]}`)
	s.Do("POST /v1/orders/c/cancel", "").Refused(api.CodeInvalidState, `{"state": "paid"}`)
	s.Do("POST /v1/orders/c/extend", `{"ttl_seconds": 60}`).Refused(api.CodeInvalidState)
	s.Get("/v1/carts/c").Is(200, status("paid"))
	s.Get("/v1/stock/mug").Is(200, counts(7, 0, 0, 3))
	s.Get("/v1/orders/c/timeline").Is(200, `{"items": [{"cause": "cart", "actor": "local"}, {"cause": "edit"},
		{"cause": "checkout", "status": "locked"}, {"cause": "extend"}, {"cause": "pay", "status": "paid"}]}`)
}

func cancelling(t *testing.T, s shop) {
	s.stock("pen:5")
	s.cart("dropped", "pen:2").Is(201)
	checkTTL(t, s.order("off", "pen:3").Is(201, status("locked")), 30*time.Minute)
	s.Do("POST /v1/orders/off/cancel", object(items("pen:1"))).Invalid("items")
	for range 2 {
		s.Do("DELETE /v1/carts/dropped", "").Is(200, status("cancelled"))
		s.Do("POST /v1/orders/off/cancel", "").Is(200, `{"status": "cancelled", "items": [{"quantity": 3, "released": 3}]}`)
	}
	s.order("off", "pen:3").Is(200, status("cancelled"))
	s.Do("POST /v1/orders/off/pay", `{"reacquire": true}`).Refused(api.CodeInvalidState, `{"state": "cancelled"}`)
	s.Do("POST /v1/orders/off/extend", `{"ttl_seconds": 60}`).Refused(api.CodeInvalidState)
	s.Do("PUT /v1/carts/dropped/items", object(items("pen:1"))).Refused(api.CodeInvalidState)
	s.Do("POST /v1/carts/dropped/checkout", "").Refused(api.CodeInvalidState)
	s.Get("/v1/stock/pen").Is(200, counts(5, 0, 0, 0))
}

func payingInParts(_ *testing.T, s shop) {
	const pay = "POST /v1/orders/parts/pay"
	s.stock("ink:10 nib:10")
	s.order("parts", "ink:4 nib:1").Is(201)
	s.Do(pay, object(items("ink:1"))).Invalid("id")
	for range 2 {
		s.Do(pay, withID("p1", "ink:3")).Is(200, `{"status": "locked", "items": [{"paid": 3}, {"paid": 0}]}`)
	}
	s.Do(pay, withID("p1", "ink:1")).Refused(api.CodeIDConflict)
	s.Do(pay, withID("p2", "ink:2")).Refused(api.CodeInvalidState)
	s.Do(pay, withID("p2", "ink:1 nib:1")).Is(200, status("paid"))
	s.Get("/v1/stock/ink").Is(200, counts(6, 0, 0, 4))
}

func refunding(_ *testing.T, s shop) {
	const refund = "POST /v1/orders/back/refunds"
	s.stock("hat@York:3 hat@Leeds:2")
	s.order("back", "hat:4", `"paid": true`).Is(201,
		`{"status": "paid", "items": [{"allocations": [{"location": "Leeds", "quantity": 2}, {"location": "York", "quantity": 2}]}]}`)
	s.Do(refund, object(items("hat:1"), `"restock": true`)).Invalid("id")
	s.Do(refund, withID("r1", "hat:1", `"restock": true`)).Is(200, `{"status": "paid", "items": [{"paid": 4, "refunded": 1}]}`)
	s.Do(refund, withID("r1", "hat:1", `"restock": false`)).Refused(api.CodeIDConflict)
	s.Do(refund, withID("r2", "hat@leeds:1", `"restock": false`)).Is(200)
	s.Do(refund, withID("r3", "hat:3", `"restock": true`)).Refused(api.CodeInvalidState)
	s.Get("/v1/stock/hat").Is(200, counts(2, 0, 0, 2), `{"locations": [`+counts(0, 0, 0, 1)+`,`+counts(2, 0, 0, 1)+`]}`)
}

func refusalsOfOrders(t *testing.T, s shop) {
	s.stock("one:1 two@x:2")
	s.order("no", "one:2 two@x:3").Refused(api.CodeInsufficientStock,
		`{"shortages": [{"sku": "one", "requested": 2, "available": 1, "sellable": 1}, {"sku": "two", "location": "x", "requested": 3}]}`)
	s.cart("no", "ghost:1 one:1 phantom:1").Refused(api.CodeUnknownSKU, `{"skus": ["ghost", "phantom"]}`)
	for call, body := range map[string]string{
		"GET /v1/carts/no": "", "DELETE /v1/carts/no": "", "PUT /v1/carts/no/items": object(items("one:1")), "POST /v1/carts/no/checkout": "",
		"GET /v1/orders/no": "", "GET /v1/orders/no/timeline": "", "POST /v1/orders/no/pay": "", "POST /v1/orders/no/cancel": "",
		"POST /v1/orders/no/extend": `{"ttl_seconds": 1}`, "POST /v1/orders/no/refunds": withID("r", "one:1", `"restock": true`),
	} {
		s.Do(call, body).Refused(api.CodeNotFound)
	}
	s.order("no", "one:1").Is(201)

	first := apitest.Decode[api.Order](s.Do("POST /v1/orders", object(items("two:1"))).Is(201))
	second := apitest.Decode[api.Order](s.Do("POST /v1/carts", object(items("two:1"))).Is(201))
	same(t, "whether the server gave one id twice", first.ID == second.ID, false)

	s.Do("PUT /v1/stock/capped", `{"on_hand": 9, "per_customer": 2}`).Is(200, `{"per_customer": 2}`)
	s.order("capped", "capped:1").Invalid("customer")
	s.cart("capped", "capped:2", `"customer": "bob"`).Is(201)
	s.Do("PUT /v1/carts/capped/items", object(items("capped:3"))).Refused(api.CodeLimitExceeded)
	s.order("capped2", "capped:1", `"customer": "cy"`).Is(201)
	s.Do("POST /v1/carts/capped/checkout", `{"customer": "cy"}`).Refused(api.CodeLimitExceeded)

	s.Do("POST /v1/sales", `{"id": "later", "skus": ["capped"], "starts_at": "2200-01-01T00:00:00Z"}`).Is(201)
	s.order("early", "capped:1", `"customer": "di"`).Refused(api.CodeSaleNotOpen)
	s.Do("POST /v1/orders/capped2/pay", "").Is(200)
}

func batches(t *testing.T, s shop) {
	s.stock("lot:3 bulk:1000")
	s.Do("POST /v1/batch", `{"orders": [%s]}`, strings.Join([]string{
		withID("b1", "lot:2"), withID("b2", "lot:2"), withID("b3", "lot:0"), withID("b4", "ghost:1"), withID("b5", "lot:1", `"payed": true`),
		`7`, withID("b1", "lot:2"), withID("b1", "lot:1"), withID("b2", "lot:1", `"paid": true`),
	}, ",")).Is(200, `{"results": [
		{"status": 201, "order": {"id": "b1"}, "error": null},
		{"status": 409, "error": {"code": "insufficient_stock"}, "order": null},
		{"status": 400, "error": {"field": "orders[2].items[0].quantity"}},
		{"status": 422},
		{"status": 400, "error": {"field": "orders[4].payed"}},
		{"status": 400},
		{"status": 200, "order": {"id": "b1"}},
		{"status": 409, "error": {"code": "id_conflict"}},
		{"status": 201, "order": {"id": "b2", "status": "paid"}}]}`)
	s.Get("/v1/stock/lot").Is(200, counts(0, 0, 2, 1))

	full := s.Do("POST /v1/batch", `{"orders": %s}`, listOf(1000, object(items("bulk:1")))).Is(200)
	same(t, "results", len(apitest.Decode[api.BatchResponse](full).Results), 1000)
	s.Get("/v1/stock/bulk").Is(200, counts(0, 0, 1000, 0))
	same(t, "a page's default size", len(apitest.Decode[api.OrderList](s.Get("/v1/orders")).Items), 100)
}

func TestOrderLists(t *testing.T) {
	onBothStores(t, func(t *testing.T, s shop) {
		s.Get("/v1/orders").Is(200, `{"items": [], "next": null}`)
		s.stock("A:9 B:9")
		s.kit("K", "A:1").Is(200)
		s.order("1", "A:1", `"customer": "ann"`).Is(201)
		s.cart("2", "B:1", `"customer": "ann"`).Is(201)
		s.order("3", "K:1", `"paid": true`).Is(201)
		s.order("4", "B:1 A:1").Is(201)
		for query, want := range map[string]string{
			"": "1 2 3 4", "sort=newest": "4 3 2 1", "status=locked": "1 4", "customer=ann": "1 2", "sku=a": "1 3 4", "sku=k": "3",
			"sku=A&status=paid": "3", "sku=B&customer=ann": "2", "status=queued": "", "sku=ghost": "",
		} {
			var ids []string
			for page := (api.OrderList{}); ; {
				page = apitest.Decode[api.OrderList](s.Get(fmt.Sprintf("/v1/orders?limit=2&after=%s&%s", page.Next, query)).Is(200))
				for _, order := range page.Items {
					ids = append(ids, order.ID)
				}
				if page.Next == "" {
					break
				}
			}
			same(t, query, strings.Join(ids, " "), want)
		}
	})
}

func TestALockedProductRefusesOnlyWhatWouldTakeIt(t *testing.T) {
	onBothStores(t, func(t *testing.T, s shop) {
		s.stock("A:9 B:9")
		s.cart("c", "A:1").Is(201)
		grant := apitest.Decode[api.LockGrant](s.Do("POST /v1/locks", `{"skus": ["a"], "owner": "warehouse", "reason": "count", "ttl_seconds": 600}`).Is(201))
		for call, body := range map[string]string{
			"POST /v1/orders": withID("o", "B:1 A:1"), "POST /v1/carts": withID("d", "A:1"), "PUT /v1/carts/c/items": object(items("A:2")),
			"PUT /v1/stock/A": `{"on_hand": 1}`, "PUT /v1/stock": `{"items": [{"sku": "A", "floor": 1}]}`, "DELETE /v1/stock/A": "",
			"POST /v1/stock/A/adjustments": `{"id": "1", "delta": 1}`,
		} {
			answer := s.Do(call, body).Refused(api.CodeProductLocked, `{"holder": {"sku": "A", "owner": "warehouse", "reason": "count"}}`)
			same(t, "Retry-After", answer.Header.Get("Retry-After"), "1")
		}
		s.Do("POST /v1/batch", `{"orders": [%s, %s]}`, withID("o", "A:1"), withID("p", "B:1")).Is(200, `{"results": [{"status": 423}, {"status": 201}]}`)
		s.Do("POST /v1/carts/c/checkout", "").Is(200)
		s.Do("POST /v1/orders/c/pay", "").Is(200)
		s.with("Lock-Token", fmt.Sprint(grant.Token)).order("o", "A:1 B:1").Is(201)
		s.with("Lock-Token", "1").order("q", "B:1").Refused(api.CodeLockLost)
		s.Get("/v1/stock/A").Is(200, counts(7, 0, 1, 1))
	}, "--lock-wait", "50ms")
}
