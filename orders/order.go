// Package orders is the state machine of carts and orders, which are one record
// at two stages. It is pure: the time and the products come with the
// *inventory.Stock that each rule is given.
//
// A rule that fails may leave its order and the stock half changed. Run it on a
// Clone, and end it with the stock's Keep or Undo.
package orders

import (
	"iter"
	"slices"
	"time"

	"github.com/stocklock/stocklock/inventory"
)

const (
	// CartTTL is how long a cart holds its units unless it says otherwise.
	CartTTL = 10 * time.Minute
	// OrderTTL is how long an order waits for payment unless it says otherwise.
	OrderTTL = 30 * time.Minute
	// MaxTTL is the longest hold.
	MaxTTL = 30 * 24 * time.Hour
	// maxSteps keeps an order that is edited or extended without end from growing without end.
	maxSteps = 100
)

// Only Cart and Locked hold units.
const (
	Cart      Status = "cart"
	Locked    Status = "locked"
	Paid      Status = "paid"
	Cancelled Status = "cancelled"
	Expired   Status = "expired"
	// Rejected is an asynchronous order that was refused after it was queued.
	Rejected Status = "rejected"
)

// IsOpen reports whether an order in this status holds units.
func (s Status) IsOpen() bool { return s == Cart || s == Locked }

// State is where an order in this status keeps the units that it takes.
func (s Status) State() inventory.State {
	switch s {
	case Cart:
		return inventory.Pre
	case Locked:
		return inventory.Locked
	default:
		return inventory.Sold
	}
}

// CreatedAt is the time of the first step.
func (o *Order) CreatedAt() time.Time { return o.Steps[0].Time }

// UpdatedAt is the time of the last step.
func (o *Order) UpdatedAt() time.Time { return o.Steps[len(o.Steps)-1].Time }

// Record ends a change to the order.
func (o *Order) Record(now time.Time, cause, actor string) {
	o.Revision++
	if len(o.Steps) == maxSteps {
		o.Steps = slices.Delete(o.Steps, 1, 2)
	}
	o.Steps = append(o.Steps, Step{now, cause, o.Status, actor})
}

// IsDue reports whether the order still holds units at or past its deadline.
func (o *Order) IsDue(now time.Time) bool { return o.Status.IsOpen() && !now.Before(o.ExpiresAt) }

// Clone returns a copy that can be changed without changing the original.
func (o *Order) Clone() *Order {
	clone := *o
	clone.Steps = slices.Clone(o.Steps)
	clone.Lines = slices.Clone(o.Lines)
	for i := range clone.Lines {
		clone.Lines[i].Allocations = slices.Clone(clone.Lines[i].Allocations)
	}
	return &clone
}

// AppendProducts appends the key of each product that the order has drawn on.
func (o *Order) AppendProducts(keys []inventory.Key) []inventory.Key {
	for line, allocation := range o.Allocations() {
		keys = append(keys, inventory.KeyOf(line.ProductOf(allocation)))
	}
	return keys
}

// Allocations yields each allocation with its line.
func (o *Order) Allocations() iter.Seq2[*Line, *Allocation] {
	return func(yield func(*Line, *Allocation) bool) {
		for i := range o.Lines {
			for j := range o.Lines[i].Allocations {
				if !yield(&o.Lines[i], &o.Lines[i].Allocations[j]) {
					return
				}
			}
		}
	}
}

// Counts returns what one of the order's allocations adds to its location's counters.
func (o *Order) Counts(allocation *Allocation) inventory.Counts {
	return inventory.Units(o.Status.State(), allocation.Units.Held).Plus(inventory.Counts{Sold: allocation.Units.Sold})
}

// NamesSince returns the revision from which the order has named a product, as
// a line or as a component, or zero if it does not now. The SKU is spelled as the product is.
func (o *Order) NamesSince(sku string) int64 {
	var since int64
	for i := range o.Lines {
		line := &o.Lines[i]
		names := line.SKU == sku || slices.ContainsFunc(line.Recipe, func(c inventory.Component) bool { return c.SKU == sku })
		if names && (since == 0 || line.Since < since) {
			since = line.Since
		}
	}
	return since
}

// Deadline is now plus ttl, rounded up so that the holds of one second share one alarm.
func Deadline(now time.Time, ttl time.Duration) time.Time {
	return now.Add(ttl + time.Second - time.Nanosecond).Truncate(time.Second)
}

// ParseTTL checks a ttl_seconds field that may be left out.
func ParseTTL(seconds *int64, otherwise time.Duration) (time.Duration, error) {
	if seconds == nil {
		return otherwise, nil
	}
	return time.Duration(*seconds) * time.Second, inventory.CheckRange("ttl_seconds", *seconds, 1, int64(MaxTTL/time.Second))
}
