package apitest_test

import (
	"net/url"
	"strings"
	"testing"
	"time"

	"github.com/stocklock/stocklock/api"
	"github.com/stocklock/stocklock/internal/apitest"
)

func TestStock(t *testing.T) {
	onBothStores(t, func(t *testing.T, s shop) {
		runParts(t, s, setting, settingMany, adjusting, retiring, listingProducts, kits, oddNames, probes)
	})
}

func setting(_ *testing.T, s shop) {
	const set = "PUT /v1/stock/mug"
	s.Get("/v1/stock/mug").Refused(api.CodeNotFound)
	s.Do("PUT /v1/stock/Mug", `{"on_hand": 12, "committed": 2, "low_stock": 5, "if_version": 0}`).Is(200, counts(10, 0, 0, 0),
		`{"sku": "Mug", "version": 1, "low_stock": 5, "floor": 0, "per_customer": null, "locations": [{"location": "default", "available": 10}]}`)
	s.Do(set, `{"floor": 4, "if_version": 1}`).Is(200, `{"sku": "Mug", "on_hand": 10, "sellable": 6, "low_stock": 5, "version": 2}`)
	s.Do(set, `{"on_hand": 1, "if_version": 1}`).Refused(api.CodeVersionConflict)
	s.Do(set, `{"on_hand": 1, "if_version": 0}`).Refused(api.CodeVersionConflict)
	s.order("safety", "mug:7").Refused(api.CodeInsufficientStock, `{"shortages": [{"available": 10, "sellable": 6}]}`)
	s.Do(set, `{"floor": -2}`).Is(200, `{"sellable": 12}`)
	s.order("backorder", "mug:12").Is(201)
	s.Do(set, `{"on_hand": -1}`).Is(200, counts(-13, 0, 12, 0), `{"sellable": 0}`)
	s.Do(set, `{"on_hand": 3, "location": "Annex"}`).Is(200, `{"on_hand": 2, "sellable": 5, "locations": [{"location": "Annex"}, {"location": "default"}]}`)
	s.Do(set, `{"on_hand": 3}`).Invalid("location")
	s.Do(set, `{"low_stock": 0}`).Is(200, `{"low_stock": 0}`)
}

func settingMany(_ *testing.T, s shop) {
	const set = "PUT /v1/stock"
	created := s.Do(set, `{"items": [{"sku": "Tea", "on_hand": 4, "location": "x"}, {"sku": "Jam", "on_hand": 1}, {"sku": "tea", "on_hand": 5, "location": "y"}]}`).
		Is(200, `{"items": [{"sku": "Tea", "on_hand": 9}, {"sku": "Jam", "on_hand": 1}]}`)
	s.Do(set, `{"items": [{"sku": "Jam", "on_hand": 7}, {"sku": "Oats"}, {"sku": "Tea", "on_hand": 1}]}`).Invalid("items[2].location")
	s.Do(set, `{"items": [{"sku": "Jam", "on_hand": 7}, {"sku": "Tea", "if_version": 9}]}`).Refused(api.CodeVersionConflict)
	s.Get("/v1/stock/Jam").Is(200, counts(1, 0, 0, 0))
	s.Get("/v1/stock/Oats").Refused(api.CodeNotFound)

	s.order("tea", "tea@x:3", `"paid": true`).Is(201)
	counted := apitest.Decode[api.StockList](created).Items[0].UpdatedAt.In(time.FixedZone("", 7200))
	s.Do(set, `{"items": [{"sku": "tea", "location": "x", "on_hand": 10, "as_of": %q}]}`, counted.Format(time.RFC3339Nano)).
		Is(200, `{"items": [{"locations": [{"on_hand": 7}, {"on_hand": 5}]}]}`)
}

func adjusting(_ *testing.T, s shop) {
	const adjust = "POST /v1/stock/pen/adjustments"
	s.Do(adjust, `{"id": "in", "delta": 5}`).Refused(api.CodeNotFound)
	s.stock("Pen:1")
	s.Do(adjust, `{"delta": 5}`).Invalid("id")
	for range 2 {
		s.Do(adjust, `{"id": "in", "delta": 5, "reason": "delivery"}`).Is(200, counts(6, 0, 0, 0))
	}
	s.Do(adjust, `{"id": "in", "delta": 6, "reason": "delivery"}`).Refused(api.CodeIDConflict)
	s.order("pen", "pen:2").Is(201)
	s.Do(adjust, `{"id": "move", "delta": 5, "to_location": "Shop"}`).Refused(api.CodeInsufficientStock)
	s.Do(adjust, `{"id": "move", "delta": 3, "to_location": "Shop"}`).Is(200, `{"locations": [{"available": 1, "locked": 2}, {"location": "Shop", "available": 3}]}`)
	s.Do(adjust, `{"id": "loss", "delta": -1}`).Invalid("location")
	s.Do(adjust, `{"id": "loss", "delta": -1, "location": "shop"}`).Is(200, counts(3, 0, 2, 0))

	first := s.Get("/v1/stock/PEN/movements?limit=3").Is(200, `{"items": [
		{"cause": "set", "sku": "Pen", "location": "default", "actor": "local", "order": null},
		{"cause": "adjust", "reason": "delivery", "change": {"available": 5}, "after": {"available": 6}},
		{"cause": "order", "order": "pen", "change": {"available": -2, "locked": 2}}]}`)
	s.Get("/v1/stock/pen/movements?limit=3&after="+apitest.Decode[api.MovementList](first).Next).Is(200, `{"next": null, "items": [
		{"cause": "transfer", "change": {"available": -3}}, {"cause": "transfer", "location": "Shop"}, {"cause": "adjust"}]}`)
	s.Get("/v1/stock/pen/movements?limit=1&sort=newest").Is(200, `{"items": [{"change": {"available": -1}}]}`)
	s.Get("/v1/stock/ghost/movements").Refused(api.CodeNotFound)
}

func retiring(_ *testing.T, s shop) {
	s.stock("old:5")
	s.cart("old", "old:1").Is(201)
	s.Do("DELETE /v1/stock/old", "").Refused(api.CodeInvalidState)
	s.Do("DELETE /v1/carts/old", "").Is(200)
	s.Do("DELETE /v1/stock/old", "").Is(204)
	s.Do("DELETE /v1/stock/old", "").Refused(api.CodeNotFound)
	s.Get("/v1/stock/old").Refused(api.CodeNotFound)
	s.Get("/v1/stock?q=old").Is(200, `{"items": []}`)
	s.order("older", "old:1").Refused(api.CodeUnknownSKU)
	s.Get("/v1/stock/old/movements").Is(200, `{"items": [{"cause": "set"}, {"cause": "cart"}, {"cause": "cancel"}, {"cause": "retire"}]}`)
	s.Do("PUT /v1/stock/old", `{"on_hand": 2}`).Is(200, counts(2, 0, 0, 0))
}

func listingProducts(_ *testing.T, s shop) {
	s.stock("sock-c:0 Sock-B@Hull:9 sock-a:9")
	first := s.Get("/v1/stock?q=SOCK&limit=2").Is(200, `{"items": [{"sku": "sock-a"}, {"sku": "Sock-B"}]}`)
	s.Get("/v1/stock?q=SOCK&after="+apitest.Decode[api.StockList](first).Next).Is(200, `{"items": [{"sku": "sock-c"}], "next": null}`)
	s.Get("/v1/stock?q=sock&low=true").Is(200, `{"items": [{"sku": "sock-c"}]}`)
	s.Get("/v1/stock?location=hull").Is(200, `{"items": [{"sku": "Sock-B"}]}`)
}

func kits(_ *testing.T, s shop) {
	s.stock("Cup:9 Pot:2")
	s.Get("/v1/bundles/set").Refused(api.CodeNotFound)
	s.kit("Set", "cup:2 ghost:1").Refused(api.CodeUnknownSKU, `{"skus": ["ghost"]}`)
	s.kit("Set", "cup:1 CUP:1").Is(200, `{"sku": "Set", "components": [{"sku": "Cup", "quantity": 2}], "available": 4, "sellable": 4}`)
	s.kit("Gift", "set:2 pot:1").Is(200, `{"available": 2}`)
	s.kit("set", "gift:1").Invalid("components")
	s.kit("cup", "pot:1").Invalid("sku")
	s.Do("PUT /v1/stock/set", `{"on_hand": 1}`).Invalid("sku")
	s.Get("/v1/stock/set").Refused(api.CodeNotFound)
	s.Get("/v1/bundles/cup").Refused(api.CodeNotFound)

	const placed = `{"items": [{"sku": "Gift", "components": [{"sku": "Cup", "quantity": 4}, {"sku": "Pot", "quantity": 1}],
		"allocations": [{"sku": "Cup", "quantity": 4}, {"sku": "Pot", "quantity": 1}]}]}`
	s.order("gift", "gift:1").Is(201, placed)
	s.Do("PUT /v1/stock/pot", `{"floor": 1}`).Is(200)
	s.Get("/v1/availability?sku=GIFT&sku=cup&sku=pot").Is(200, `{"items": [{"sku": "Gift", "available": 1, "sellable": 0},
		{"sku": "Cup", "available": 5, "sellable": 5}, {"sku": "Pot", "available": 1, "sellable": 0}]}`)
	s.Do("DELETE /v1/bundles/set", "").Is(204)
	s.Do("DELETE /v1/bundles/set", "").Refused(api.CodeNotFound)
	s.Get("/v1/bundles/gift").Is(200, `{"available": 0}`)
	s.Get("/v1/availability?sku=set&sku=ghost").Is(200, `{"items": [{"available": 0, "sellable": 0}, {"sku": "ghost", "available": 0, "sellable": 0}]}`)
	s.Do("POST /v1/orders/gift/cancel", "").Is(200, placed)
	s.Get("/v1/stock/cup").Is(200, counts(9, 0, 0, 0))
}

func oddNames(_ *testing.T, s shop) {
	for _, name := range []string{
		"A/B", "/", "a b", "a+b", "50%", "%2F", "a%20b", "a?b#c", ".", "..", "../audit", `a\b`, `'";--`, "<b>&", "a,b;c=d", "a:b", "*", "{id}", "x/movements",
		"null", "007", "1e3", "Café", "日本", strings.Repeat("\U0001f375", 128),
	} {
		segment, quoted := strings.ReplaceAll(url.PathEscape(name), ".", "%2E"), encode(name)
		s.Do("PUT /v1/stock/"+segment, `{"on_hand": 3, "location": %s}`, quoted).Is(200, `{"version": 1, "sku": `+quoted+`}`)
		s.Do("POST /v1/orders", `{"id": %[1]s, "customer": %[1]s, "items": [{"sku": %[1]s, "location": %[1]s, "quantity": 1}]}`, quoted).Is(201)
		s.Do("POST /v1/orders/"+segment+"/pay", "").Is(200, `{"id": `+quoted+`}`)
		s.Get("/v1/orders/"+segment).Is(200, status("paid"))
		s.Get("/v1/stock/"+segment).Is(200, counts(2, 0, 0, 1))
		s.Get("/v1/orders?"+url.Values{"sku": {name}, "customer": {name}}.Encode()).Is(200, `{"items": [{"id": `+quoted+`}]}`)
		s.Get("/v1/availability?sku="+url.QueryEscape(name)).Is(200, `{"items": [{"available": 2, "sku": `+quoted+`}]}`)
	}
	s.Get("/v1/stock/%20CAFE%CC%81%20").Is(200, `{"sku": "Café"}`)
	s.Get("/v1/stock/a+b").Is(200, `{"sku": "a+b"}`)
	s.Get("/v1/stock/cafe").Refused(api.CodeNotFound)
	s.Get("/v1/orders/caf%C3%A9").Refused(api.CodeNotFound)
	s.Get("/v1/orders/007%20").Refused(api.CodeNotFound)
}

func probes(_ *testing.T, s shop) {
	s.Get("/healthz").Is(200, status("ok"))
	s.Get("/readyz").Is(200, status("ok"))
	s.Do("HEAD /healthz", "").Is(200)
	s.Do("HEAD /readyz", "").Is(200)
	s.Get("/openapi.json").Is(200, `{"info": {"title": "stocklock"}}`)
	s.Get("/v1/me").Is(200, `{"role": "admin"}`)
	s.Get("/v1/status").Is(200)
	s.Get("/v1/stocks").Refused(api.CodeNotFound)
	s.Do("PATCH /v1/orders", "").Refused(api.CodeMethodNotAllowed)
}

func TestAuditReportsDamage(t *testing.T) {
	t.Parallel()
	flags := apitest.MySQL(t)
	s := shop{apitest.Start(t, flags).Client}
	s.stock("A:5")
	s.order("o", "A:2").Is(201)
	s.Get("/v1/audit").Is(200, `{"ok": true, "products": 1, "orders": 1}`)
	if _, err := openDatabase(t, flags).Exec("DELETE FROM orders"); err != nil {
		t.Fatal(err)
	}
	s.Get("/v1/audit").Is(200, `{"ok": false, "problems": [{"sku": "A", "location": "default"}]}`)
}

func TestOneWorkbookIsBuiltAtATime(t *testing.T) {
	t.Parallel()
	flags := apitest.MySQL(t)
	s := shop{apitest.Start(t, flags).Client}
	s.stock("A:5")
	db := openDatabase(t, flags)
	db.SetMaxOpenConns(1)
	// Whichever export comes first waits for the table.
	if _, err := db.Exec("LOCK TABLES stock WRITE"); err != nil {
		t.Fatal(err)
	}
	const export = "/v1/export?format=xlsx"
	answers := make(chan *apitest.Answer, 2)
	for range cap(answers) {
		go func() { answers <- s.Get(export) }()
	}
	(<-answers).Refused(api.CodeOverloaded)
	if _, err := db.Exec("UNLOCK TABLES"); err != nil {
		t.Fatal(err)
	}
	(<-answers).Is(200)
	s.Get(export).Is(200)
}
