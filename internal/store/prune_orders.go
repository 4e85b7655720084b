package store

import (
	"cmp"
	"context"
	"maps"
	"slices"

	"github.com/stocklock/stocklock/internal/ledger"
	"github.com/stocklock/stocklock/orders"
)

// ordersPerStep keeps a step to a few milliseconds, for which SQLite's other writes wait.
const ordersPerStep = 200

var prunedUnits = &table{name: "pruned_units", columns: []string{"customer", "sku", "location", "sale", "sold"}, keyColumns: 4, adds: true}

// purchase is the key of pruned_units.
type purchase struct {
	customer, sku, location string
	sale                    int64
}

func (p purchase) compare(other purchase) int {
	return cmp.Or(cmp.Compare(p.customer, other.customer), cmp.Compare(p.sku, other.sku),
		cmp.Compare(p.location, other.location), cmp.Compare(p.sale, other.sale))
}

func (p *pruning) isOver(order *orders.Order) bool {
	return !order.Status.IsOpen() && order.UpdatedAt().Before(p.before)
}

// orders goes through the orders as they were created, up to the first that is too new.
func (p *pruning) orders(ctx context.Context) (more bool, err error) {
	var ids []string
	old := 0
	_, err = p.reader(ctx).ordersAfter(OrderFilter{}, false, place{number: p.lastOrder}, ordersPerStep, func(at place, order *orders.Order) {
		if p.lastOrder = at.number; order.CreatedAt().Before(p.before) {
			old++
		}
		if p.isOver(order) {
			ids = append(ids, order.ID)
		}
	})
	if err != nil || len(ids) == 0 {
		return old == ordersPerStep, err
	}
	var numbers []int64
	err = p.transact(ctx, func(tx *session, out writer) error {
		// They are locked as a batch locks them, and judged again: a refund or a reacquire may have come first.
		locked := &batch{book: ledger.NewBook(len(ids), 0), orderNumbers: map[string]int64{}}
		if err := locked.lockOrders(tx, sortedSet(ids)); err != nil {
			return err
		}
		sold := map[purchase]int64{}
		for id, order := range locked.book.Orders {
			if p.isOver(order) {
				numbers = append(numbers, locked.orderNumbers[id])
				addSold(sold, order)
			}
		}
		for _, key := range slices.SortedFunc(maps.Keys(sold), purchase.compare) {
			out.put(ctx, prunedUnits, key.customer, key.sku, key.location, key.sale, sold[key])
		}
		if err := out.flush(ctx); err != nil {
			return err
		}
		return deleteIn(tx, out, "DELETE FROM orders WHERE number IN ", numbers)
	})
	if err == nil {
		p.done.Orders += len(numbers)
	}
	return old == ordersPerStep, err
}

func addSold(sold map[purchase]int64, order *orders.Order) {
	for line, allocation := range order.Allocations() {
		if units := allocation.Units.Sold; units > 0 {
			sold[purchase{order.Customer, line.ProductOf(allocation), allocation.Location, allocation.Sale}] += units
		}
	}
}
