package console_test

import (
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/css"
	"github.com/chromedp/cdproto/dom"
	"github.com/chromedp/cdproto/network"
	"github.com/chromedp/chromedp"

	"github.com/stocklock/stocklock/api"
	"github.com/stocklock/stocklock/client"
	"github.com/stocklock/stocklock/internal/testenv"
)

const (
	serverVariable = "STOCKLOCK_BENCH_CONSOLE"
	keyVariable    = "STOCKLOCK_BENCH_CONSOLE_KEY"
)

// stopwatch notes the time from the start of navigation until the frame that shows the settled page has been drawn.
const stopwatch = `window.loaded = new Promise((done) => new MutationObserver((_, observer) => {
	if (!(` + settled + `)) return;
	observer.disconnect();
	requestAnimationFrame(() => setTimeout(() => done(performance.now())));
}).observe(document, {subtree: true, childList: true, attributes: true}))`

// BenchmarkPageLoad opens each page as a new document, and reports the median and the slowest time until it shows its data.
// It only reads. STOCKLOCK_BENCH_CONSOLE names the server, which must have an order; the default is a demo.
func BenchmarkPageLoad(b *testing.B) {
	server, key := strings.TrimSuffix(os.Getenv(serverVariable), "/"), os.Getenv(keyVariable)
	if server == "" {
		server = testenv.Node(b, "--demo").URL()
	}
	caller, err := client.New(server, client.Config{Key: key})
	check(b, err)
	defer caller.Close()
	tab := newTab(b, server)
	tab.prepare(stopwatch)
	tab.load("/admin#/reservations?status=all")
	if key != "" {
		tab.signIn(key)
	}
	tab.until(`document.querySelector("tbody")`)
	newest, err := caller.ListOrders(b.Context(), api.ListOrdersParams{Sort: api.SortNewest, Limit: new(int64(1))})
	check(b, err)
	order := newest.Items[0]
	sku := order.Items[0].SKU
	// Reporting each request, node and style sheet slows the browser, and a visitor's does not do it.
	for _, off := range []cdp.Command[cdp.Empty, cdp.Empty]{network.Disable, css.Disable, dom.Disable} {
		_, err := chromedp.Call(tab.ctx, off, cdp.Empty{})
		check(b, err)
	}

	for _, page := range []struct{ name, link string }{
		{"first-visit", "#/overview"},
		{"overview", "#/overview"},
		{"locks", "#/locks"},
		{"reservations", "#/reservations"},
		{"reservations-all", "#/reservations?status=all"},
		{"reservations-of-product", link("reservations", "sku", sku)},
		{"reservations-of-customer", link("reservations", "customer", "nobody") + "&status=all"},
		{"order", link("order", "id", order.ID)},
		{"stock", "#/stock"},
		{"stock-low", "#/stock?low=true"},
		{"stock-search", link("stock", "q", sku)},
		{"product", link("product", "sku", sku)},
		{"product-holders", link("product", "sku", sku) + "&show=holders"},
		{"files", "#/files"},
		{"sales", "#/sales"},
		{"events", "#/events"},
		{"events-of-type", "#/events?type=lock.forced"},
		{"webhooks", "#/webhooks"},
		{"keys", "#/keys"},
	} {
		b.Run(page.name, func(run *testing.B) {
			tab.t = run
			var times []float64
			for run.Loop() {
				if page.name == "first-visit" {
					_, err := chromedp.Call(tab.ctx, network.ClearBrowserCache, cdp.Empty{})
					check(run, err)
				}
				tab.do(chromedp.Navigate("about:blank"), chromedp.Navigate(server+"/admin"+page.link))
				times = append(times, evaluate[float64](tab, `loaded`))
				if failure := evaluate[string](tab, textOf, ".failure"); failure != "" {
					run.Fatal(failure)
				}
			}
			slices.Sort(times)
			run.ReportMetric(0, "ns/op")
			run.ReportMetric(times[len(times)/2], "median-ms")
			run.ReportMetric(times[len(times)-1], "max-ms")
		})
	}
}
