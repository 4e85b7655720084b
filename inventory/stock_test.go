package inventory_test

import (
	"errors"
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/stocklock/stocklock/inventory"
)

// The rules are tested as requests, in internal/ledger. These are the cases that no request shows.

func product(sku string, available int64) *inventory.Product {
	level := inventory.Level{Location: inventory.DefaultLocation, Counts: inventory.Counts{Available: available}}
	return &inventory.Product{Key: inventory.KeyOf(sku), SKU: sku, Version: 1, Levels: []inventory.Level{level}}
}

func kit(sku string, recipe ...inventory.Component) *inventory.Product {
	return &inventory.Product{Key: inventory.KeyOf(sku), SKU: sku, Version: 1, Recipe: recipe}
}

func stockOf(products ...*inventory.Product) *inventory.Stock {
	stock := inventory.NewStock(len(products))
	for _, product := range products {
		stock.Add(product, true)
	}
	return stock
}

func TestOnlyAClaimedProductIsTaken(t *testing.T) {
	stock := stockOf(product("A", 5))
	stock.Add(product("B", 5), false)
	for _, key := range []inventory.Key{"b", "absent"} {
		err := stock.Take([]inventory.Demand{{Key: "a", Quantity: 1}, {Key: key, Quantity: 1}}, inventory.Locked,
			func(int, *inventory.Product, inventory.Share) { t.Error("a demand was filled") })
		if more, ok := errors.AsType[*inventory.Unprepared](err); !ok || !more.Claim || !slices.Contains(more.Keys, key) {
			t.Errorf("taking %s: %v", key, err)
		}
	}
}

func TestAChangeThatBreaksTheBooksIsUndone(t *testing.T) {
	a := product("A", 5)
	stock, before := stockOf(a), fmt.Sprint(a)
	if err := stock.Shift("A", "default", inventory.Locked, inventory.Sold, 1); err != nil {
		t.Fatal(err)
	}
	_, err := stock.Keep()
	if _, refused := errors.AsType[*inventory.Refusal](err); err == nil || refused || fmt.Sprint(a) != before {
		t.Errorf("Keep returned %v, and left %v", err, a)
	}
}

func TestAvailabilityOfKits(t *testing.T) {
	a, b := product("A", 20), product("B", -1)
	a.Floor, b.Floor = 6, -4
	stock := stockOf(a, b, &inventory.Product{Key: "gone"},
		kit("pair", inventory.Component{SKU: "A", Quantity: 2}),
		kit("nested", inventory.Component{SKU: "pair", Quantity: 2}, inventory.Component{SKU: "A", Quantity: 1}),
		kit("backordered", inventory.Component{SKU: "A", Quantity: 1}, inventory.Component{SKU: "B", Quantity: 1}),
		kit("broken", inventory.Component{SKU: "gone", Quantity: 1}))
	for key, want := range map[inventory.Key][2]int64{"a": {20, 14}, "b": {-1, 3}, "pair": {10, 7}, "nested": {4, 2}, "backordered": {0, 3}, "broken": {0, 0}} {
		if available, sellable, err := stock.Availability(key); err != nil || [2]int64{available, sellable} != want {
			t.Errorf("%s: got %d and %d (%v), want %v", key, available, sellable, err, want)
		}
	}
}

func TestTokensGrowEvenIfTheClockGoesBack(t *testing.T) {
	a := product("A", 1)
	a.Fence.Token = 900
	token, err := stockOf(a, product("B", 1)).Grant([]string{"B", "A"}, 5, time.Unix(60, 0))
	if token != 901 || err != nil {
		t.Errorf("got the token %d (%v), want 901", token, err)
	}
}

func TestLocationsAreBounded(t *testing.T) {
	stock := stockOf(product("A", 1))
	for i := 2; i <= inventory.MaxLocations+1; i++ {
		_, err := stock.Set([]inventory.Key{"a"}, []inventory.Setting{{SKU: "A", Location: fmt.Sprint("shop ", i)}})
		if (err != nil) != (i > inventory.MaxLocations) {
			t.Fatalf("location %d: %v", i, err)
		}
	}
}

func TestOnlyIfNewLeavesACountAlone(t *testing.T) {
	stock := stockOf(product("A", 5))
	outcomes, err := stock.Set([]inventory.Key{"a", "a"}, []inventory.Setting{
		{SKU: "A", OnHand: new(int64(9)), OnlyIfNew: true},
		{SKU: "A", OnHand: new(int64(9)), OnlyIfNew: true, Location: "east"},
	})
	want := []inventory.Outcome{{Location: "default", Before: 5, After: 5}, {Created: true, Changed: true, Location: "east", After: 9}}
	if err != nil || !slices.Equal(outcomes, want) {
		t.Errorf("got %+v (%v), want %+v", outcomes, err, want)
	}
}
