package console_test

import (
	"fmt"
	"regexp"
	"testing"

	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/chromedp"

	"github.com/stocklock/stocklock/api"
)

// markup is also awkward in a path and in a query.
const markup = `<img src=x onerror=alert(1)>"'/?#%&+é`

type view struct {
	link  string
	shows []string
}

// furnish gives every page something to show, with markup wherever a caller can put text.
func (s *shop) furnish() []view {
	ctx, kit := s.t.Context(), "kit "+markup
	s.setStock(markup, 9)
	_, err := s.api.AdjustStock(ctx, markup, api.AdjustmentRequest{Delta: -2, Reason: "why " + markup})
	check(s.t, err)
	s.place("id "+markup, "who "+markup, markup, 3)
	_, err = s.api.SetBundle(ctx, kit, api.BundleRequest{Components: []api.Component{{SKU: markup, Quantity: 2}}})
	check(s.t, err)
	_, err = s.api.CreateSale(ctx, api.SaleRequest{ID: new("sale " + markup), SKUs: []string{"TEA"}})
	check(s.t, err)
	_, err = s.api.TakeLock(ctx, api.LockRequest{SKUs: []string{markup}, Owner: "owner " + markup, Reason: "why " + markup, TTLSeconds: new(int64(600))})
	check(s.t, err)
	product := link("product", "sku", markup)
	return []view{
		{"#/overview", []string{"3 products on 1 node", "Available 144", "Locked 3", markup, "sqlite"}},
		{"#/locks", []string{"owner " + markup, "why " + markup}},
		{"#/reservations", []string{"id " + markup, "who " + markup, "3 × " + markup}},
		{link("order", "id", "id "+markup), []string{"3 from default", "Ordered locked"}},
		{"#/stock", []string{markup + " low", "MUG", "TEA"}},
		{product, []string{"Available 4", "adjust why " + markup, "locked by owner"}},
		{product + "&show=holders", []string{"id " + markup}},
		{product + "&show=locations", []string{"default"}},
		{product + "&show=lock", []string{"why " + markup}},
		{link("kit", "sku", kit), []string{"Sellable 2", kit}},
		{"#/files", []string{"Export CSV"}},
		{"#/sales", []string{"sale " + markup, "Units left 40", "Let through", "Refused", "Queue lag", "Drift"}},
		{"#/events", []string{"stock.low", "order.created", "id " + markup}},
	}
}

func TestEveryPageShowsMarkupAsTextAndFitsAPhone(t *testing.T) {
	s := newShop(t)
	_, err := s.api.CreateKey(t.Context(), api.KeyRequest{Name: markup, Role: api.RoleShop})
	check(t, err)
	views := append(s.furnish(), view{"#/keys", []string{markup}}, view{"#/webhooks", []string{"No webhooks"}})
	s.open("#/files")
	for _, width := range []int64{1360, 360} {
		s.do(chromedp.EmulateViewport(width, 800))
		for _, view := range views {
			s.open(view.link)
			s.sees("main", view.shows...)
			s.until(`!document.querySelector("main img, .failure")`)
			s.until(`document.documentElement.scrollWidth <= document.documentElement.clientWidth`)
		}
	}
}

func TestRolesSeeOnlyWhatTheyMayDo(t *testing.T) {
	s := newShop(t, hurried)
	views := s.furnish()
	become := func(role api.Role) *api.Key {
		key, err := s.api.CreateKey(t.Context(), api.KeyRequest{Name: "visitor", Role: role})
		check(t, err)
		s.click("Sign out")
		s.signIn(key.Key)
		return key
	}
	const buttons = `[...document.querySelectorAll("main button:not(.bare), main input:not([type=search])")].map((e) => e.innerText).join()`

	become(api.RoleShop)
	s.open(link("order", "id", "id "+markup))
	s.until(buttons + ` === "Record payment,Extend,Cancel"`)
	s.open("#/locks")
	s.until(buttons + ` === ""`)

	key := become(api.RoleRead)
	for _, view := range views {
		s.open(view.link)
		s.sees("main", view.shows...)
		want := ""
		if view.link == "#/files" {
			want = "Export CSV,Export xlsx"
		}
		equal(t, "the controls of "+view.link, evaluate[string](s.tab, buttons), want)
	}
	s.open("#/keys")
	s.sees("main", "needs an admin key")
	s.until(`!/Keys|Webhooks/.test(document.querySelector(".menu").innerText)`)

	check(t, s.api.DeleteKey(t.Context(), key.ID))
	s.sees("main", "Sign in")
}

func TestTheKeyIsAskedForOnceAndALinkSurvivesIt(t *testing.T) {
	s := newShop(t)
	s.load("/admin#/stock")
	s.sees("main", "MUG")

	s.click("Sign out")
	s.load("/admin#/product?sku=tea")
	s.fill("secret", "wrong é€")
	s.press("\r")
	s.sees("[role=alert]", "wrong")
	s.signIn(adminKey)
	s.sees("main", "TEA", "Available 40")
}

func TestSearchesAndPagesAreLinks(t *testing.T) {
	s := newShop(t)
	var items []api.BulkStockItem
	for i := range 120 {
		items = append(items, api.BulkStockItem{SKU: fmt.Sprintf("BOLT-%03d", i), OnHand: new(int64(i))})
	}
	_, err := s.api.SetStockBulk(t.Context(), api.BulkStockRequest{Items: items})
	check(t, err)
	const firstRow = "tbody tr"

	s.open("#/stock")
	s.fill("q", "olt-")
	s.until(`location.hash === "#/stock?q=olt-" && ` + settled)
	s.click("Next")
	s.sees(firstRow, "BOLT-050")
	s.click("Next")
	s.sees(firstRow, "BOLT-100")
	s.until(`document.querySelectorAll("tbody tr").length === 20`)
	s.click("Previous")
	s.sees(firstRow, "BOLT-050")

	s.load(evaluate[string](s.tab, `location.pathname + location.hash`))
	s.sees(firstRow, "BOLT-050")
	s.until(`document.querySelector("[name=q]").value === "olt-"`)
	s.fill("q", "nothing like it")
	s.sees("main", "No product matches")

	// A browser would take this SKU for a step up the path.
	s.setStock("..", 7)
	s.open(link("product", "sku", ".."))
	s.sees("main", "Available 7")
	s.open("#/nowhere")
	s.sees("main", "There is no such page")
	s.open(link("order", "id", "unknown"))
	s.sees("[role=alert]", "unknown")
}

func TestOpenReservationsPageThroughCartsAndOrders(t *testing.T) {
	s := newShop(t)
	for i := range 30 {
		s.place(fmt.Sprint("o-", i), "ann", "MUG", 1)
	}
	_, err := s.api.CreateCart(t.Context(), api.CartRequest{ID: new("c-1"), Customer: "bob", Items: []api.Item{{SKU: "TEA", Quantity: 1}}})
	check(t, err)
	const listed = `[...document.querySelectorAll("tbody td:first-child a")].map((a) => a.innerText).join()`

	s.open("#/reservations")
	s.until(listed + `.match(/^c-1,o-29,.*,o-5$/)`)
	s.click("Next")
	s.until(listed + ` === "o-4,o-3,o-2,o-1,o-0"`)
	s.fill("customer", "bob")
	s.until(listed + ` === "c-1"`)
	s.open("#/reservations?sku=tea&status=all")
	s.until(listed + ` === "c-1"`)
	s.fill("id", "o-7")
	s.press("\r")
	s.sees("h1", "o-7")
}

func TestKeyboardAlone(t *testing.T) {
	s := newShop(t)
	s.press("gs")
	s.sees("tbody", "TEA")
	s.press("jj")
	s.until(`document.activeElement.innerText === "TEA"`)
	s.press("k/gs")
	s.until(`location.hash === "#/stock?q=gs"`)
	s.until(`!document.querySelector("main").innerText.includes("MUG")`)
	s.press("\b\b\u001b")
	s.sees("tbody", "MUG")
	s.press("j\r")
	s.sees("main", "Set count")

	s.press("\t\t\t")
	s.until(`document.activeElement.innerText === "Set count"`)
	s.press("\r")
	s.until(`document.activeElement.name === "on_hand"`)
	s.press("77\r")
	s.sees("main", "Available 77")
	s.until(`document.activeElement.innerText === "Set count"`)

	s.press("?")
	s.sees("dialog", "Display and keyboard")
	s.press("\u001b")
	s.until(`!document.querySelector("dialog")`)
}

func TestThemeFollowsTheSystemUnlessChosen(t *testing.T) {
	s := newShop(t)
	const isDark = `getComputedStyle(document.documentElement).backgroundColor.match(/\d+/)[0] < 128`
	for _, scheme := range []string{"light", "dark"} {
		_, err := chromedp.Call(s.ctx, emulation.SetEmulatedMedia, emulation.SetEmulatedMediaParams{Features: []*emulation.MediaFeature{{Name: "prefers-color-scheme", Value: scheme}}})
		check(t, err)
		s.until(`(`+isDark+`) === %s`, scheme == "dark")
	}
	s.click("Display and keyboard")
	s.fill("theme", "light")
	s.fill("times", "utc")
	s.load("/admin#/product?sku=MUG")
	s.until(`!(` + isDark + `)`)
	s.sees("tbody", s.stock("MUG").UpdatedAt.Format("2006-01-02 15:04:05Z"))
}

func TestTheReferenceShowsEveryCallWithoutAKey(t *testing.T) {
	s := newShop(t)
	s.open("#/events")
	document := string(api.Document)
	for _, name := range regexp.MustCompile(`(?m)^ +- (\w+\.\w+)$`).FindAllString(document, -1) {
		s.until(`[...document.querySelector("select").options].some(({value}) => value && %s.endsWith(value))`, name)
	}

	s.click("Sign out")
	s.load("/docs#payOrder")
	s.until(`Math.abs(document.getElementById("payOrder").getBoundingClientRect().top) < 50`)
	s.sees("#payOrder", "POST /v1/orders/{id}/pay", "reacquire", "curl -X POST")
	calls := regexp.MustCompile(`operationId: (\w+)`).FindAllStringSubmatch(document, -1)
	equal(t, "the number of calls", evaluate[int](s.tab, `document.querySelectorAll("article .path").length`), len(calls))
	s.until(`[...document.querySelectorAll("a[href^='#']")].every((a) => document.getElementById(a.hash.slice(1)))`)
}
