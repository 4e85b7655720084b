package apitest_test

import (
	"fmt"
	"testing"

	"github.com/stocklock/stocklock/api"
	"github.com/stocklock/stocklock/internal/apitest"
)

func TestIdempotencyKeyMakesEachWriteActOnce(t *testing.T) {
	apitest.OnBothStores(t, func(t *testing.T, flags []string) {
		nodes := twoNodes(t, flags)
		s := nodes[0]
		openShop(s)
		s.stock("spare:1")
		s.cart("dropped", "A:1").Is(201)
		s.order("off", "A:1").Is(201)
		const restock = `"restock": true`
		// between would be undone by a write that acted again. other is another request to the same path.
		for i, write := range []struct {
			call, body, other string
			status            int
			between           func()
		}{
			{"POST /v1/orders", object(items("A:1")), object(items("A:2")), 201, nil},
			{"POST /v1/orders", withID("named", "A:1"), withID("renamed", "A:1"), 201, nil},
			{"POST /v1/carts", object(items("A:1")), object(items("A:2")), 201, nil},
			{"POST /v1/batch", `{"orders": ` + listOf(2, object(items("A:1"))) + `}`, `{"orders": ` + listOf(3, object(items("A:1"))) + `}`, 200, nil},
			{"PUT /v1/carts/cart/items", object(items("A:2")), object(items("A:4")), 200, func() { s.Do("PUT /v1/carts/cart/items", object(items("A:3"))).Is(200) }},
			{"POST /v1/carts/cart/checkout", "", `{"ttl_seconds": 5}`, 200, func() { s.Do("POST /v1/orders/cart/cancel", "").Is(200) }},
			{"DELETE /v1/carts/dropped", "", "", 200, nil},
			{"POST /v1/orders/off/cancel", "", "", 200, nil},
			{"POST /v1/orders/held/pay", object(items("A:1")), object(items("A:2")), 200, nil},
			{"POST /v1/orders/held/extend", `{"ttl_seconds": 9000}`, `{"ttl_seconds": 9001}`, 200, func() { s.Do("POST /v1/orders/held/cancel", "").Is(200) }},
			{"POST /v1/orders/named/pay", "", `{"reacquire": true}`, 200, nil},
			{"POST /v1/orders/paid/refunds", object(items("A:1"), restock), object(items("A:2"), restock), 200, nil},
			{"POST /v1/stock/A/adjustments", `{"delta": 1}`, `{"delta": 2}`, 200, nil},
			{"PUT /v1/stock/B", `{"on_hand": 7}`, `{"on_hand": 8}`, 200, func() { s.stock("B:1") }},
			{"PUT /v1/stock", `{"items": [{"sku": "B", "on_hand": 9}]}`, `{"items": [{"sku": "B"}]}`, 200, func() { s.stock("B:2") }},
			{"DELETE /v1/stock/spare", "", "", 204, func() { s.stock("spare:2") }},
			{"PUT /v1/bundles/K", `{"components": [{"sku": "A", "quantity": 3}]}`, `{"components": [{"sku": "B", "quantity": 3}]}`, 200, func() { s.kit("K", "A:4").Is(200) }},
			{"DELETE /v1/bundles/K", "", "", 204, func() { s.kit("K", "A:5").Is(200) }},
		} {
			key, untouched := fmt.Sprint("key-", i), s.records()
			s.With("Idempotency-Key", key).Do(write.call, write.body).Is(write.status)
			same(t, "whether "+write.call+" acted", s.records() != untouched, true)
			if write.between != nil {
				write.between()
			}
			if write.status == 201 {
				write.status = 200
			}
			before, retry := s.records(), nodes[1].With("Idempotency-Key", key)
			if write.body != "" {
				write.body = " " + write.body
			}
			retry.Do(write.call, write.body).Is(write.status)
			if write.other != "" {
				retry.Do(write.call, write.other).Refused(api.CodeIDConflict)
			} else {
				retry.Do("POST /v1/orders/paid/pay", "").Refused(api.CodeIDConflict)
			}
			same(t, "the records after a retry of "+write.call, s.records(), before)
		}
		s.Get("/v1/orders/key-0").Is(200)

		free := s.With("Idempotency-Key", "refused")
		free.Do("PUT /v1/stock/A", `{"if_version": 0}`).Refused(api.CodeVersionConflict)
		free.Do("PUT /v1/stock/A", `{"floor": 1}`).Is(200, `{"floor": 1}`)
		s.CheckAudit()
	})
}

func TestMetadataIsRetriedHoweverItIsLaidOut(t *testing.T) {
	onBothStores(t, func(t *testing.T, s shop) {
		s.stock("A:5")
		s = s.with("Idempotency-Key", "cart")
		s.cart("c", "A:1", `"metadata": {"b": [1, 2], "a": "x"}`).Is(201, `{"metadata": {"a": "x", "b": [1, 2]}}`)
		s.cart("c", "A:1", `"metadata":{"a":"x","b":[1,2]}`).Is(200)
		s = s.with("Idempotency-Key", "order")
		s.order("o", "A:1", `"metadata":{"b":1,"a":2}`).Is(201)
		s.order("o", "A:1", `"metadata": { "a": 2, "b": 1 }`).Is(200)
		s.order("o", "A:1", `"metadata": {"a": 2, "b": 3}`).Refused(api.CodeIDConflict)
	})
}
