package apitest_test

import (
	"fmt"
	"testing"
	"time"

	"github.com/stocklock/stocklock/api"
	"github.com/stocklock/stocklock/internal/apitest"
)

// This test runs alone, so that its neighbours' load does not count against the promise.
func TestTheAlarmEndsAHoldSoonAfterItsDeadline(t *testing.T) {
	var shops []shop
	for _, flags := range [][]string{apitest.SQLite(t), apitest.MySQL(t)} {
		shops = append(shops, shop{apitest.Start(t, flags, "--sweep-interval", "1h").Client})
	}
	for _, s := range shops {
		s.stock("A:20")
		s.order("far", "A:1").Is(201)
		s.order("extended", "A:1", `"ttl_seconds": 3`).Is(201)
		s.Do("POST /v1/orders/extended/extend", `{"ttl_seconds": 4}`).Is(200)
		s.order("part", "A:3", `"ttl_seconds": 3`).Is(201)
		s.Do("POST /v1/orders/part/pay", withID("p", "A:1")).Is(200)
		s.cart("shortened", "A:1").Is(201)
		s.Do("POST /v1/carts/shortened/checkout", `{"ttl_seconds": 2}`).Is(200)
		s.cart("cart", "A:1", `"ttl_seconds": 1`).Is(201)
	}
	for _, s := range shops {
		for id, ending := range map[string]string{"cart": "expired", "shortened": "expired", "extended": "expired", "part": "paid"} {
			order := apitest.Decode[api.Order](s.Await("/v1/orders/"+id, status(ending)))
			if late := order.UpdatedAt.Sub(order.ExpiresAt); late < 0 || late > 2*time.Second {
				t.Errorf("%s ended %s after its deadline", id, late)
			}
		}
		s.Get("/v1/stock/A").Is(200, counts(18, 0, 1, 1))
		s.Get("/v1/orders/cart/timeline").Is(200, `{"items": [{"cause": "cart"}, {"cause": "expire", "actor": "system"}]}`)
		afterTheDeadline(s)
	}
}

func afterTheDeadline(s shop) {
	s.Do("PUT /v1/carts/cart/items", object(items("A:2"))).Refused(api.CodeOrderExpired)
	s.Do("POST /v1/carts/cart/checkout", "").Refused(api.CodeOrderExpired)
	s.Do("POST /v1/orders/extended/extend", `{"ttl_seconds": 60}`).Refused(api.CodeOrderExpired)
	s.Do("POST /v1/orders/part/pay", "").Refused(api.CodeOrderExpired)
	s.Do("POST /v1/orders/part/pay", `{"reacquire": true}`).Is(200, `{"status": "paid", "items": [{"quantity": 3, "paid": 3, "released": 0}]}`)
	s.Do("POST /v1/orders/extended/cancel", "").Is(200, status("cancelled"))
	s.Do("POST /v1/orders/extended/pay", `{"reacquire": true}`).Refused(api.CodeInvalidState)
	s.Get("/v1/stock/A").Is(200, counts(16, 0, 1, 3))
	s.CheckAudit()
}

func TestHoldsThatFellDueWhileTheServerWasDownEndAtItsStart(t *testing.T) {
	apitest.OnBothStores(t, func(t *testing.T, flags []string) {
		flags = append(flags, "--sweep-interval", "1h")
		node := apitest.Start(t, flags)
		s := shop{node.Client}
		s.stock("A:9")
		var last api.Order
		for i := range 3 {
			last = apitest.Decode[api.Order](s.order(fmt.Sprint(i), "A:2", `"ttl_seconds": 4`).Is(201))
		}
		s.order("live", "A:1").Is(201)
		node.Server.Stop()
		// Only the passing of the deadline is awaited, and with the server down nothing can signal it.
		time.Sleep(time.Until(last.ExpiresAt))

		restarted := time.Now()
		s = shop{apitest.Start(t, flags).Client}
		s.Await("/v1/stock/A", counts(8, 0, 1, 0))
		ended := apitest.Decode[api.Order](s.Get("/v1/orders/"+last.ID).Is(200, status("expired")))
		same(t, "whether the second server ended the hold", ended.UpdatedAt.After(restarted), true)
		s.CheckAudit()
	})
}
