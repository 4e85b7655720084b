package orders

import (
	"cmp"
	"math"
	"slices"

	"github.com/stocklock/stocklock/inventory"
)

// Quantity counts all the units.
func (t Tally) Quantity() int64 { return t.Held + t.Paid() + t.Released }

// Paid counts the units that were paid for, refunded or not.
func (t Tally) Paid() int64 { return t.Sold + t.Refunded }

// stage picks one of a tally's counters. A nil stage is outside the order.
type stage func(*Tally) *int64

func held(t *Tally) *int64     { return &t.Held }
func sold(t *Tally) *int64     { return &t.Sold }
func refunded(t *Tally) *int64 { return &t.Refunded }
func released(t *Tally) *int64 { return &t.Released }

func (t *Tally) move(from, to stage, quantity int64) {
	if from != nil {
		*from(t) -= quantity
	}
	if to != nil {
		*to(t) += quantity
	}
}

// ProductOf returns the SKU of the product that one of the line's allocations draws on.
func (l *Line) ProductOf(allocation *Allocation) string { return cmp.Or(allocation.Component, l.SKU) }

// parts returns what one unit of the line takes, named as its allocations name it.
func (l *Line) parts() []inventory.Component {
	if len(l.Recipe) > 0 {
		return l.Recipe
	}
	return oneOfItself
}

var oneOfItself = []inventory.Component{{Quantity: 1}}

// transition describes a move of units in the order's books and in the stock's.
type transition struct {
	from, to stage
	// source and target are both Outside for a move that leaves the stock alone.
	source, target inventory.State
	lastFirst      bool
}

// selection has the positions of some of a line's allocations, in order. The nil one has them all.
type selection []int

func (s selection) size(l *Line) int {
	if s == nil {
		return len(l.Allocations)
	}
	return len(s)
}

func (s selection) nth(l *Line, n int) *Allocation {
	if s == nil {
		return &l.Allocations[n]
	}
	return &l.Allocations[s[n]]
}

// capacity counts the line's units at a stage, among some of its allocations.
func (l *Line) capacity(at stage, among selection) int64 {
	if among == nil {
		return *at(&l.Units)
	}
	capacity := int64(math.MaxInt64)
	for _, part := range l.parts() {
		var units int64
		for _, i := range among {
			if allocation := &l.Allocations[i]; allocation.Component == part.SKU {
				units += *at(&allocation.Units)
			}
		}
		capacity = min(capacity, units/part.Quantity)
	}
	return capacity
}

// shift moves units of the line, no more than its capacity, where they were
// allocated. If they leave the order, dropEmpty must follow.
func (l *Line) shift(stock *inventory.Stock, how transition, quantity int64, among selection) error {
	l.Units.move(how.from, how.to, quantity)
	size := among.size(l)
	for _, part := range l.parts() {
		left := quantity * part.Quantity
		for i := 0; i < size && left > 0; i++ {
			allocation := among.nth(l, how.nth(i, size))
			units := min(left, *how.from(&allocation.Units))
			if units == 0 || allocation.Component != part.SKU {
				continue
			}
			left -= units
			allocation.Units.move(how.from, how.to, units)
			if how.source == how.target {
				continue
			}
			if err := stock.Shift(l.ProductOf(allocation), allocation.Location, how.source, how.target, units); err != nil {
				return err
			}
		}
	}
	return nil
}

func (l *Line) dropEmpty() {
	l.Allocations = slices.DeleteFunc(l.Allocations, func(a Allocation) bool { return a.Units == Tally{} })
}

func (t transition) nth(i, length int) int {
	if t.lastFirst {
		return length - 1 - i
	}
	return i
}

// allocate records units that the line has taken. One take comes to each location once,
// so only the earlier allocations, which the line had before it, can be added to.
func (l *Line) allocate(product *inventory.Product, share inventory.Share, to stage, earlier int) {
	fresh := Allocation{Location: share.Location, Sale: product.Sale}
	if len(l.Recipe) > 0 {
		fresh.Component = product.SKU
	}
	if l.Location != "" {
		l.Location = share.Location
	}
	i := slices.IndexFunc(l.Allocations[:earlier], func(a Allocation) bool {
		return a.Component == fresh.Component && a.Location == fresh.Location && a.Sale == fresh.Sale
	})
	if i < 0 {
		i, l.Allocations = len(l.Allocations), append(l.Allocations, fresh)
	}
	l.Allocations[i].Units.move(nil, to, share.Quantity)
}
