package apitest_test

import (
	"io"
	"strings"
	"testing"

	"github.com/stocklock/stocklock/api"
	"github.com/stocklock/stocklock/internal/apitest"
)

const maxBodyBytes = 8 << 20

// writes has an acceptable body for each call that takes one, after openShop.
var writes = []struct{ call, body string }{
	{"POST /v1/orders", withID("new", "A:1", `"metadata": {"a": 1}`, `"ttl_seconds": 60`)},
	{"POST /v1/carts", withID("new", "K:1 B@x:1", `"customer": "ann"`)},
	{"POST /v1/batch", `{"orders": [` + object(items("A:1"), `"paid": true`) + `]}`},
	{"PUT /v1/carts/cart/items", object(items("A:2"))},
	{"POST /v1/carts/cart/checkout", `{"ttl_seconds": 60}`},
	{"POST /v1/orders/held/pay", withID("p", "A:1", `"reacquire": true`)},
	{"POST /v1/orders/held/extend", `{"ttl_seconds": 9000}`},
	{"POST /v1/orders/held/cancel", `{}`},
	{"POST /v1/orders/paid/refunds", withID("r", "A:1", `"restock": true`)},
	{"PUT /v1/stock/A", `{"on_hand": 50, "committed": 1, "as_of": "2020-01-01T00:00:00Z", "floor": -1}`},
	{"PUT /v1/stock", `{"items": [{"sku": "C", "on_hand": 1, "per_customer": 1}]}`},
	{"POST /v1/stock/B/adjustments", `{"id": "a", "delta": 1, "location": "x", "to_location": "y"}`},
	{"PUT /v1/bundles/L", `{"components": [{"sku": "K", "quantity": 2}]}`},
}

func openShop(s shop) {
	s.stock("A:50 B@x:50")
	s.kit("K", "A:2").Is(200)
	s.cart("cart", "A:1").Is(201)
	s.order("held", "A:5").Is(201)
	s.order("paid", "A:5", `"paid": true`).Is(201)
}

// records is all that a write can change.
func (s shop) records() string {
	return string(s.Get("/v1/stock").Body) + string(s.Get("/v1/orders").Body) + string(s.Get("/v1/bundles/K").Body)
}

type badInput struct{ call, body, field string }

func badOrders() []badInput {
	long := encode(strings.Repeat("é", 129))
	var bad []badInput
	for list, field := range map[string]string{
		`[]`: "items", `{}`: "items", `[null]`: "items[0].sku", listOf(5001, `{"sku": "A", "quantity": 1}`): "items",
		listOf(2, `{"sku": "A", "quantity": 1000000000}`): "items",
		`[{"sku": "A"}]`:                                       "items[0].quantity",
		`[{"sku": "A", "quantity": "1"}]`:                      "items[0].quantity",
		`[{"sku": "A", "quantity": 1000000001}]`:               "items[0].quantity",
		`[{"sku": "A", "quantity": 18446744073709551617}]`:     "items[0].quantity",
		`[{"sku": "A", "quantity": 1, "quantity": 2}]`:         "items[0].quantity",
		`[{"sku": "A", "qty": 1}]`:                             "items[0].qty",
		`[{"SKU": "A", "quantity": 1}]`:                        "items[0].SKU",
		`[{"sku": 7, "quantity": 1}]`:                          "items[0].sku",
		`[{"sku": " ", "quantity": 1}]`:                        "items[0].sku",
		`[{"sku": "a\u0000", "quantity": 1}]`:                  "items[0].sku",
		`[{"sku": "\ud800", "quantity": 1}]`:                   "items[0].sku",
		`[{"sku": ` + long + `, "quantity": 1}]`:               "items[0].sku",
		`[{"sku": "A", "quantity": 1, "location": "a\tb"}]`:    "items[0].location",
		`[{"sku": "A", "quantity": 1}, {"quantity": 1}]`:       "items[1].sku",
		"[{\"sku\": \"A\", \"quantity\": 1}, {\"sku\": \"\xff": "items[1].sku",
	} {
		for call, members := range map[string]string{
			"POST /v1/orders": "", "POST /v1/carts": "", "PUT /v1/carts/cart/items": "", "POST /v1/carts/cart/checkout": "",
			"POST /v1/orders/held/pay": `"id": "p", `, "POST /v1/orders/paid/refunds": `"id": "r", "restock": true, `,
		} {
			bad = append(bad, badInput{call, `{` + members + `"items": ` + list + `}`, field})
		}
	}
	for _, member := range []string{
		`"id": ""`, `"id": 7`, `"id": "a\nb"`, `"id": ` + long, `"customer": ` + long, `"ttl_seconds": 0`, `"ttl_seconds": 2592001`,
		`"ttl_seconds": 9223372036854775807`, `"metadata": []`, `"metadata": {"a": "` + strings.Repeat("x", 4089) + `"}`, `"paid": "yes"`,
	} {
		for _, call := range []string{"POST /v1/orders", "POST /v1/carts"} {
			bad = append(bad, badInput{call, object(items("A:1"), member), strings.Split(member, `"`)[1]})
		}
	}
	return append(bad, []badInput{
		{"POST /v1/orders", "", "items"},
		{"POST /v1/orders", withID("o", "K:500000001"), "items"},
		{"PUT /v1/carts/cart/items", object(items("A:1"), `"customer": `+long), "customer"},
		{"POST /v1/carts/cart/checkout", `{"ttl_seconds": -1}`, "ttl_seconds"},
		{"POST /v1/orders/held/extend", `{}`, "ttl_seconds"},
		{"POST /v1/orders/held/extend", `{"ttl_seconds": 2592001}`, "ttl_seconds"},
		{"POST /v1/orders/held/pay", withID("", "A:1"), "id"},
		{"POST /v1/orders/paid/refunds", withID("r", "A:1"), "restock"},
		{"POST /v1/orders/paid/refunds", `{"id": "r", "restock": true}`, "items"},
		{"POST /v1/batch", `{"orders": []}`, "orders"},
		{"POST /v1/batch", `{"orders": ` + listOf(1001, object(items("A:1"))) + `}`, "orders"},
	}...)
}

func badStock() []badInput {
	var bad []badInput
	for _, member := range []string{
		`"on_hand": 1000000000001`, `"on_hand": -1000000000001`, `"on_hand": 2.5`, `"committed": -1, "on_hand": 1`, `"committed": 1`,
		`"floor": 1000000000001`, `"low_stock": "5"`, `"per_customer": -1`, `"location": " "`, `"if_version": -1`,
		`"as_of": "yesterday", "on_hand": 1`, `"as_of": "2999-01-01T00:00:00Z", "on_hand": 1`, `"as_of": "2020-01-01T00:00:00Z"`,
	} {
		field := strings.Split(member, `"`)[1]
		bad = append(bad, badInput{"PUT /v1/stock/A", object(member), field},
			badInput{"PUT /v1/stock", `{"items": [{"sku": "new", "on_hand": 1}, {"sku": "A", ` + member + `}]}`, "items[1]." + field})
	}
	const adjust = "POST /v1/stock/B/adjustments"
	return append(bad, []badInput{
		{"PUT /v1/stock/" + strings.Repeat("x", 129), `{}`, "sku"},
		{"PUT /v1/stock/a%0Ab", `{}`, "sku"},
		{"PUT /v1/stock/%20", `{}`, "sku"},
		{"PUT /v1/stock/%FF", `{}`, "path"},
		{"PUT /v1/stock", `{"items": []}`, "items"},
		{"PUT /v1/stock", `{"items": [{"on_hand": 1}]}`, "items[0].sku"},
		{"PUT /v1/stock", `{"items": ` + listOf(10001, `{"sku": "#"}`) + `}`, "items"},
		{adjust, `{"id": "a"}`, "delta"},
		{adjust, `{"id": "a", "delta": 1000000000000}`, "delta"},
		{adjust, `{"id": "a", "delta": -1, "to_location": "y"}`, "delta"},
		{adjust, `{"id": "a", "delta": 1, "to_location": "X"}`, "to_location"},
		{adjust, `{"id": "a", "delta": 1, "reason": "` + strings.Repeat("x", 501) + `"}`, "reason"},
		{"PUT /v1/bundles/K", `{"components": []}`, "components"},
		{"PUT /v1/bundles/K", `{"components": ` + listOf(101, `{"sku": "A", "quantity": 1}`) + `}`, "components"},
		{"PUT /v1/bundles/K", `{"components": [{"sku": "A", "quantity": 0}]}`, "components[0].quantity"},
		{"GET /v1/stock?limit=0", "", "limit"},
		{"GET /v1/stock?after=!", "", "after"},
		{"GET /v1/stock?q=%FF", "", "q"},
		{"GET /v1/stock?sku=A", "", "sku"},
		{"GET /v1/stock/A/movements?after=1", "", "after"},
		{"GET /v1/orders?limit=1001", "", "limit"},
		{"GET /v1/orders?status=held", "", "status"},
		{"GET /v1/orders?sort=best", "", "sort"},
		{"GET /v1/orders?after=-1", "", "after"},
		{"GET /v1/availability?sku=", "", "sku"},
		{"GET /v1/availability?sku=A" + strings.Repeat("&sku=A", 1000), "", "sku"},
	}...)
}

func TestBadInputIsNamedAndChangesNothing(t *testing.T) {
	onBothStores(t, func(t *testing.T, s shop) {
		openShop(s)
		before := s.records()
		for _, bad := range append(badOrders(), badStock()...) {
			s.Do(bad.call, bad.body).Invalid(bad.field)
		}
		for _, write := range writes {
			s.Do(write.call, `{"typo": 1}`).Invalid("typo")
			s.Do(write.call, `[]`).Invalid("body")
			s.Do(write.call, `{`).Invalid("body")
			s.Do(write.call, write.body+`{}`).Invalid("body")
			s.Do(write.call+"?typo=1", write.body).Invalid("typo")
			s.With("Idempotency-Key", strings.Repeat("k", 129)).Do(write.call, write.body).Invalid("Idempotency-Key")
		}
		for answer, name := range map[*apitest.Answer]string{
			s.Get("/v1/orders?limit=ten"): "limit", s.Get("/v1/stock?low=maybe"): "low", s.Get("/v1/availability"): "sku",
			s.with("Lock-Token", "mine").order("o", "A:1"): "Lock-Token",
		} {
			problem := apitest.Decode[api.Problem](answer.Refused(api.CodeInvalidRequest))
			same(t, problem.Detail+" names "+name, strings.Contains(problem.Detail, name), true)
		}
		same(t, "the records", s.records(), before)
	})
}

func TestInputAtTheLimitsIsAccepted(t *testing.T) {
	onBothStores(t, func(t *testing.T, s shop) {
		longest := encode(strings.Repeat("é", 128))
		s.stock("A:1000000000000")
		s.Do("POST /v1/orders", `{"id": %[1]s, "customer": %[1]s, "ttl_seconds": 2592000, "metadata": {"a":%q}, %s}`,
			longest, strings.Repeat("x", 4088), items("A:1000000000")).Is(201)
		s.Do("PUT /v1/stock", `{"items": %s}`, listOf(5000, `{"sku": "#", "on_hand": 1}`)).Is(200)
		s.Do("POST /v1/orders", `{"items": %s}`, listOf(5000, `{"sku": "#", "quantity": 1}`)).Is(201)
		s.Get("/v1/stock/4999").Is(200, counts(0, 0, 1, 0))
		s.Do("PUT /v1/stock", `{"items": %s}`, listOf(10000, `{"sku": "A", "floor": #}`)).Is(200, `{"items": [{"floor": 9999}]}`)
		same(t, "items", len(apitest.Decode[api.AvailabilityList](s.Get("/v1/availability?sku=A"+strings.Repeat("&sku=1", 999))).Items), 1000)

		largest := withID("padded", "A:1")
		largest += strings.Repeat(" ", maxBodyBytes-len(largest))
		s.With("Expect", "100-continue").Do("POST /v1/orders", largest+" ").Refused(api.CodeTooLarge)
		// Hiding the reader's type sends the body in chunks, with no length.
		if answer, err := s.Try("POST /v1/orders", io.MultiReader(strings.NewReader(largest+" "))); err != nil {
			t.Error(err)
		} else {
			answer.Refused(api.CodeTooLarge)
		}
		s.Do("POST /v1/orders", largest).Is(201)
	})
}

func FuzzRequestBody(f *testing.F) {
	s := shop{apitest.Start(f, apitest.SQLite(f), "--lock", "none").Client}
	openShop(s)
	for i, write := range writes {
		f.Add(uint8(i), write.body)
	}
	f.Fuzz(func(t *testing.T, call uint8, body string) {
		s := shop{s.For(t)}
		answer := s.Do(writes[int(call)%len(writes)].call, body)
		if answer.Status >= 500 || answer.Has(`{"status": 400, "field": null}`) || strings.Contains(string(answer.Body), `"code":"internal"`) {
			t.Error(answer)
		}
	})
}
