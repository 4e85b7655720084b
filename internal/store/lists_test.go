package store_test

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/stocklock/stocklock/internal/ledger"
	"github.com/stocklock/stocklock/internal/store"
	"github.com/stocklock/stocklock/inventory"
	"github.com/stocklock/stocklock/orders"
)

func (f *fixture) movements(sku string, paging store.Paging) []store.Movement {
	return readAll(paging, func(p store.Paging) (store.List[store.Movement], error) { return f.Movements(f.t.Context(), sku, p) })
}

func (f *fixture) orderIDs(filter store.OrderFilter, paging store.Paging) []string {
	var ids []string
	for _, order := range readAll(paging, func(p store.Paging) (store.List[*orders.Order], error) { return f.Orders(f.t.Context(), filter, p) }) {
		ids = append(ids, order.ID)
	}
	return ids
}

// checkBothWays reads a list from each end, in pages of each size.
func checkBothWays(t *testing.T, name string, want []string, limits []int, read func(store.Paging) []string) {
	t.Helper()
	for _, limit := range limits {
		for _, newest := range []bool{false, true} {
			got := read(store.Paging{Limit: limit, Newest: newest})
			if newest {
				slices.Reverse(got)
			}
			if !slices.Equal(got, want) {
				t.Errorf("%s, %d a page, newest %t:\n got %v\nwant %v", name, limit, newest, got, want)
			}
		}
	}
}

func TestHistoryPagesOverHundredsOfCommits(t *testing.T) {
	onBothDatabases(t, func(t *testing.T, f *fixture) {
		f.do("count - A:9999 B:9999")
		var ids []string
		for commit := range 300 {
			size := 1 + commit%2
			if commit == 150 {
				// One commit of several pages.
				size = 200
			}
			var lines []string
			for i := range size {
				id := fmt.Sprint(commit, "-", i)
				if commit%7 == 6 {
					lines = append(lines, "sell "+id+" B:1")
				} else {
					lines, ids = append(lines, "sell "+id+" B:1 A:1"), append(ids, id)
				}
			}
			f.do(lines...)
		}
		checkBothWays(t, "movements", append([]string{"set"}, ids...), []int{23, 1000}, func(paging store.Paging) (got []string) {
			for _, movement := range f.movements("a", paging) {
				if order := movement.Entry.Order; order != nil {
					got = append(got, order.ID)
				} else {
					got = append(got, string(movement.Entry.Cause))
				}
			}
			return got
		})
		checkBothWays(t, "orders", ids, []int{97}, func(paging store.Paging) []string { return f.orderIDs(store.OrderFilter{SKU: "a"}, paging) })
	})
}

func TestOrderFilters(t *testing.T) {
	onBothDatabases(t, func(t *testing.T, f *fixture) {
		for _, line := range []string{
			"count - A:99 B@x:2 B@y:99 C:9 D:9", "kit K A:1 B:1",
			"order 1 A:1 customer=ann", "cart 2 C:1 customer=bob", "sell 3 K:1 A:1 customer=ann", "order 4 B@x:1 B@y:1 customer=Ann",
			"cart 5 A:1", "queue 6 A:999 customer=ann", "order 7 A:1 ttl=-2", "order 8 A:1 D:1",
			"edit 2 C:1 A:1", "edit 2 C:1 A:2", "edit 5 C:1", "cancel 4", "expire 7", "pay 8 D:1 id=p", "refund 8 D:1 id=r",
			"kit L C:1", "edit 5 L:1", "unkit L", "set L on_hand=1",
		} {
			f.do(line)
		}
		for filter, want := range map[store.OrderFilter]string{
			{}:                                     "1 2 3 4 5 6 7 8",
			{Status: orders.Cart}:                  "2 5",
			{Status: orders.Expired}:               "7",
			{Customer: "ann"}:                      "1 3 6",
			{Customer: "ann", Status: orders.Paid}: "3",
			{Customer: "ann", SKU: "b"}:            "3",
			{SKU: "a"}:                             "1 3 7 8 2",
			{SKU: "B"}:                             "3 4",
			{SKU: "K"}:                             "3",
			{SKU: "A", Status: orders.Cart}:        "2",
			{SKU: "A", Status: orders.Locked}:      "1 8",
			{SKU: "D", Status: orders.Locked}:      "8",
			{SKU: "a", Status: orders.Rejected}:    "6",
			{SKU: "L", Status: orders.Cart}:        "5",
			{SKU: "absent"}:                        "",
			{SKU: "absent", Customer: "ann"}:       "",
		} {
			checkBothWays(t, fmt.Sprintf("%+v", filter), strings.Fields(want), []int{1, 2, 100},
				func(paging store.Paging) []string { return f.orderIDs(filter, paging) })
		}
	})
}

func TestOpenOrdersAreListedByDeadline(t *testing.T) {
	onBothDatabases(t, func(t *testing.T, f *fixture) {
		f.do("set A on_hand=99", "order late A:1 ttl=900", "order a A:1 ttl=600", "order b A:1 ttl=600", "order c A:1 ttl=600", "order soon A:1 ttl=60")
		f.do("order paid A:1", "pay paid", "cart cart A:1")
		checkBothWays(t, "locked", strings.Fields("soon a b c late"), []int{1, 2, 3, 100},
			func(paging store.Paging) []string {
				return f.orderIDs(store.OrderFilter{Status: orders.Locked}, paging)
			})
	})
}

func TestProductFilters(t *testing.T) {
	onBothDatabases(t, func(t *testing.T, f *fixture) {
		f.do("count - Mug@Leeds:5 Mug@York:1 mug_2@leeds:9 mugs2:0 50%:3 a!b:3 Café@York:2 cafe:2 gone:1", "kit mug-kit Mug:1", "retire gone")
		f.do("set Mug low=5", "set Café low=1", "sell o Mug:1")
		for filter, want := range map[store.ProductFilter]string{
			{}:                                  "50% a!b cafe Café Mug mug_2 mugs2",
			{Contains: "UG"}:                    "Mug mug_2 mugs2",
			{Contains: "_"}:                     "mug_2",
			{Contains: "%"}:                     "50%",
			{Contains: "!"}:                     "a!b",
			{Contains: `\`}:                     "",
			{Contains: "E\u0301"}:               "Café",
			{Low: true}:                         "Mug mugs2",
			{Location: "LEEDS"}:                 "Mug mug_2",
			{Location: "york"}:                  "Café Mug",
			{Location: "york", Low: true}:       "Mug",
			{Location: "york", Contains: "caf"}: "Café",
		} {
			for _, limit := range []int{1, 3, 100} {
				var got []string
				for _, product := range readAll(store.Paging{Limit: limit}, func(p store.Paging) (store.List[*inventory.Product], error) {
					return f.Products(t.Context(), filter, p)
				}) {
					got = append(got, product.SKU)
				}
				if strings.Join(got, " ") != want {
					t.Errorf("%+v, %d a page: got %v, want %s", filter, limit, got, want)
				}
			}
		}
	})
}

func TestListsRefuseAForeignCursor(t *testing.T) {
	onBothDatabases(t, func(t *testing.T, f *fixture) {
		f.do("set A on_hand=1")
		paging := store.Paging{After: "no cursor", Limit: 1}
		_, productsErr := f.Products(t.Context(), store.ProductFilter{}, paging)
		_, ordersErr := f.Orders(t.Context(), store.OrderFilter{}, paging)
		_, movementsErr := f.Movements(t.Context(), "A", paging)
		for _, err := range []error{productsErr, ordersErr, movementsErr} {
			if refusal, ok := errors.AsType[*inventory.Refusal](err); !ok || refusal.Field != "after" {
				t.Errorf("got %v", err)
			}
		}
	})
}

func TestAPageOfLargeOrdersEndsEarly(t *testing.T) {
	f := onMySQL(t)
	// A rejected order has all its lines, and needs no stock.
	items := make([]orders.Item, orders.MaxLines)
	for i := range items {
		items[i] = orders.Item{SKU: "A", Quantity: 1, Location: fmt.Sprint(i)}
	}
	basket := must(orders.NewBasket(items))
	const placed = 22
	for i := range placed {
		f.commit(&ledger.Request{Command: must(ledger.PlaceOrReject(&orders.Request{ID: fmt.Sprint(i), Status: orders.Paid, Basket: basket}))})
	}
	first := must(f.Orders(t.Context(), store.OrderFilter{}, store.Paging{Limit: 1000}))
	rest := must(f.Orders(t.Context(), store.OrderFilter{}, store.Paging{Limit: 1000, After: first.Next}))
	if first.Next == "" || len(first.Items)+len(rest.Items) != placed {
		t.Errorf("the pages have %d and %d of %d orders", len(first.Items), len(rest.Items), placed)
	}
}
