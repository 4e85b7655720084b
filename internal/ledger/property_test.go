package ledger_test

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"

	"github.com/stocklock/stocklock/internal/ledger"
	"github.com/stocklock/stocklock/internal/ledger/ledgertest"
	"github.com/stocklock/stocklock/inventory"
	"github.com/stocklock/stocklock/orders"
)

func TestRandomStepsMatchTheModel(t *testing.T) {
	seen := map[string]bool{}
	ledgertest.Check(t, 120, func(t *rapid.T) {
		shop := newShop()
		model := newModel(&shop.names)
		run := func(step ledgertest.Step) {
			got := ledgertest.Code(shop.do(t, step).Err)
			t.Logf("%s: %s", step.Line, got)
			want, alerts := model.apply(step)
			if slices.Sort(alerts); got != want || strings.ToLower(shop.alerts()) != strings.Join(alerts, ", ") {
				t.Fatalf("got %s with alerts [%s], want %s with %v", got, shop.alerts(), want, alerts)
			}
			if got, want := shop.describe(), model.describe(); !maps.Equal(got, want) {
				t.Fatalf("the book differs from the model (-model +book):\n%s", cmp.Diff(want, got))
			}
			seen[got], seen[step.Verb+" "+got] = true, true
		}
		for _, line := range ledgertest.Opening {
			run(ledgertest.Parse(line))
		}
		drawer := ledgertest.Drawer{TTLs: []string{"", "2", "5", "20"}}
		for range rapid.IntRange(40, 80).Draw(t, "steps") {
			shop.now = shop.now.Add(time.Duration(rapid.SampledFrom([]int{0, 500, 1000, 4000}).Draw(t, "wait"))*time.Millisecond + time.Microsecond)
			model.now = shop.now
			run(drawer.Draw(t))
		}
		shop.checkAudit(t)
	})
	for outcome := range strings.SplitSeq("edit ok,refund ok,retire ok,kit invalid_request,pay insufficient_stock,pay order_expired,"+
		"edit limit_exceeded,id_conflict,version_conflict,sale_not_open,lock_lost,unknown_sku,product_locked", ",") {
		if !seen[outcome] {
			t.Errorf("no random step came to %q", outcome)
		}
	}
}

// describe returns what the API would show of each location and order, by name.
func (s *shop) describe() map[string]string {
	shown := map[string]string{}
	for _, sku := range ledgertest.SKUs {
		product := s.Product(sku)
		shown[strings.ToLower(sku)] = fmt.Sprint(product.Exists(), product.Floor, product.LowStock, product.PerCustomer)
		for _, level := range product.Levels {
			shown[strings.ToLower(sku+"@"+level.Location)] = fmt.Sprint(level.Counts, product.SellableAt(&level))
		}
	}
	for id, order := range s.Orders {
		shown[id] = fmt.Sprint(order.Status, " ", order.Customer)
		if order.Status.IsOpen() {
			shown[id] += fmt.Sprint(" ", order.ExpiresAt.Unix())
		}
		for _, line := range order.Lines {
			if order.Status != orders.Rejected {
				shown[strings.ToLower(id+" "+line.SKU+"@"+line.Location)] = fmt.Sprint(line.Units)
			}
		}
	}
	return shown
}

func (m *model) describe() map[string]string {
	shown := map[string]string{}
	for _, sku := range ledgertest.SKUs {
		sku = strings.ToLower(sku)
		product := m.products[sku]
		shown[sku] = fmt.Sprint(product.exists, product.floor, product.low, product.limit)
		for location := range product.onHand {
			count := func(state string, carts bool) int64 {
				return m.count(func(o *modelOrder, u unit) bool { return u.is(sku, state, location) && (o.status == "cart") == carts })
			}
			counts := inventory.Counts{Available: m.available(sku, location), Pre: count("held", true), Locked: count("held", false), Sold: count("sold", false)}
			shown[sku+"@"+location] = fmt.Sprint(counts, m.sellable(sku, location))
		}
	}
	for id, order := range m.orders {
		shown[id] = order.status + " " + order.customer
		if order.isOpen() {
			shown[id] += fmt.Sprint(" ", order.deadline.Unix())
		}
		for _, line := range order.lines {
			shown[id+" "+line.sku+"@"+line.location] = fmt.Sprint(orders.Tally{
				Held: line.count("held", ""), Sold: line.count("sold", ""), Refunded: line.count("refunded", ""), Released: line.count("released", ""),
			})
		}
	}
	return shown
}

func (s *shop) checkAudit(t reporter) {
	t.Helper()
	var audit ledger.Audit
	for _, order := range s.Orders {
		audit.AddOrder(order)
	}
	for i := range s.journal {
		audit.AddEntry(&s.journal[i])
	}
	for _, sku := range ledgertest.SKUs {
		audit.AddProduct(s.Product(sku))
	}
	if problems := audit.Finish().Problems; len(problems) > 0 {
		t.Fatalf("the audit found %+v", problems)
	}
}
