package orders_test

import (
	"fmt"
	"testing"

	"github.com/stocklock/stocklock/inventory"
	"github.com/stocklock/stocklock/orders"
)

// Each comparison of two such locations allocates, so allocations count the work where a clock could not.
func TestPayingByLocationIsNotQuadratic(t *testing.T) {
	const locations, allocationsForEach = 300, 500
	product := &inventory.Product{Key: "a", SKU: "A", Version: 1}
	var located []orders.Item
	for i := range locations {
		location := fmt.Sprintf("Dépôt %03d", i)
		product.Levels = append(product.Levels, inventory.Level{Location: location, Counts: inventory.Counts{Available: 1}})
		located = append(located, orders.Item{SKU: "A", Quantity: 1, Location: location})
	}
	part, _ := orders.NewBasket(located)
	for name, items := range map[string][]orders.Item{"a line for each": located, "one line": {{SKU: "A", Quantity: locations}}} {
		basket, _ := orders.NewBasket(items)
		allocations := testing.AllocsPerRun(1, func() {
			stock := inventory.NewStock(1)
			stock.Add(new(product.Clone()), true)
			order, err := orders.Place(stock, &orders.Request{Status: orders.Locked, Basket: basket, TTL: orders.OrderTTL})
			if err == nil {
				_, err = order.Pay(stock, part, false)
			}
			if err != nil || order.Status != orders.Paid || stock.Product("a").Counts().Sold != locations {
				t.Fatalf("%s: the order is %s (%v)", name, order.Status, err)
			}
		})
		if allocations > locations*allocationsForEach {
			t.Errorf("%s: %.0f allocations for %d locations", name, allocations, locations)
		}
	}
}
