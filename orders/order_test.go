package orders_test

import (
	"errors"
	"slices"
	"testing"
	"time"

	"github.com/stocklock/stocklock/inventory"
	"github.com/stocklock/stocklock/orders"
)

// The state machine is tested as requests, in internal/ledger. These are the cases that no request shows.

func TestBasketSumsLinesOfOneProductAndLocation(t *testing.T) {
	basket, err := orders.NewBasket([]orders.Item{{" Mug", 1, ""}, {"TEA", 2, "Leeds "}, {"MUG ", 3, ""}, {"tea", 4, "LEEDS"}, {"tea", 5, ""}})
	want := []orders.Item{{"Mug", 4, ""}, {"TEA", 6, "Leeds"}, {"tea", 5, ""}}
	if err != nil || !slices.Equal(basket.Items, want) || !slices.Equal(basket.Keys, []inventory.Key{"mug", "tea", "tea"}) {
		t.Errorf("got %v (%v), want %v", basket, err, want)
	}
}

func TestBasketNamesTheBadField(t *testing.T) {
	for _, tc := range []struct {
		items []orders.Item
		field string
	}{
		{nil, "items"},
		{slices.Repeat([]orders.Item{{"A", 1, ""}}, orders.MaxLines+1), "items"},
		{[]orders.Item{{"A", inventory.MaxQuantity, ""}, {"a", 1, ""}}, "items"},
		{[]orders.Item{{"A", 0, ""}}, "items[0].quantity"},
		{[]orders.Item{{"A", 7, ""}, {"A", -3, ""}}, "items[1].quantity"},
		{[]orders.Item{{" ", 1, ""}}, "items[0].sku"},
		{[]orders.Item{{"A", 1, " "}}, "items[0].location"},
	} {
		_, err := orders.NewBasket(tc.items)
		if refusal, ok := errors.AsType[*inventory.Refusal](err); !ok || refusal.Field != tc.field {
			t.Errorf("got %v, want a refusal of %s", err, tc.field)
		}
	}
}

func TestTimelineKeepsTheFirstStepAndTheLatest(t *testing.T) {
	var order orders.Order
	for second := range int64(500) {
		order.Record(time.Unix(second, 0), "extend", "shop")
	}
	if order.Revision != 500 || len(order.Steps) != 100 || order.CreatedAt().Unix() != 0 || order.UpdatedAt().Unix() != 499 {
		t.Errorf("revision %d has %d steps, from %v to %v", order.Revision, len(order.Steps), order.CreatedAt(), order.UpdatedAt())
	}
}

func TestInvariantsCatchAnOrderAtOddsWithItself(t *testing.T) {
	sound := &orders.Order{Status: orders.Locked, Lines: []orders.Line{{
		SKU: "K", Units: orders.Tally{Held: 2}, Recipe: []inventory.Component{{SKU: "A", Quantity: 3}},
		Allocations: []orders.Allocation{{Component: "A", Units: orders.Tally{Held: 5}}, {Component: "A", Units: orders.Tally{Held: 1}}},
	}}}
	for name, damage := range map[string]func(*orders.Order){
		"paid, but holding": func(o *orders.Order) { o.Status = orders.Paid },
		"a unit too many":   func(o *orders.Order) { o.Lines[0].Allocations[0].Units.Held++ },
		"a negative count": func(o *orders.Order) {
			o.Lines[0].Allocations[0].Units.Sold, o.Lines[0].Allocations[1].Units.Sold = 1, -1
		},
	} {
		order := sound.Clone()
		if damage(order); order.CheckInvariants() == nil {
			t.Errorf("%s passes", name)
		}
	}
	if err := sound.CheckInvariants(); err != nil {
		t.Error(err)
	}
}
