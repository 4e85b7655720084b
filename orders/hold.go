package orders

import (
	"cmp"
	"slices"
	"time"

	"github.com/stocklock/stocklock/inventory"
)

// The rules in this file and the next report whether they changed the order.
// Each assumes that an order that IsDue has been given to Expire first.

// Edit replaces a cart's lines, and keeps its deadline.
func (o *Order) Edit(stock *inventory.Stock, basket Basket, customer string) (bool, error) {
	if err := o.checkAlive("edit"); err != nil {
		return false, err
	}
	if o.Status != Cart {
		return false, o.wrongState("edit")
	}
	customer = cmp.Or(customer, o.Customer)
	if customer == o.Customer && o.matches(basket) {
		return false, nil
	}
	o.Customer = customer
	if err := o.fill(stock, basket); err != nil {
		return true, err
	}
	return true, o.checkSize()
}

// checkSize applies the limits of a new order to an edited one, of which take sees only what is added.
func (o *Order) checkSize() error {
	units, parts := make(map[string]int64, len(o.Lines)), 0
	for i := range o.Lines {
		line := &o.Lines[i]
		for _, part := range line.parts() {
			sku := cmp.Or(part.SKU, line.SKU)
			if units[sku] += line.Units.Held * part.Quantity; units[sku] > inventory.MaxQuantity {
				return inventory.TooMany(sku)
			}
		}
		if parts += len(line.parts()); parts > MaxProducts {
			return tooManyProducts()
		}
	}
	return nil
}

// Checkout turns a cart into an order. If expected has items, they must be the cart's.
func (o *Order) Checkout(stock *inventory.Stock, ttl time.Duration, customer string, expected Basket) (bool, error) {
	if err := o.checkAlive("check out"); err != nil {
		return false, err
	}
	if len(expected.Items) > 0 && !o.matches(expected) {
		return false, inventory.Refuse(inventory.VersionConflict, "the cart %q no longer has those items; read it again", o.ID)
	}
	if o.CheckedOut {
		return false, nil
	}
	o.Status, o.CheckedOut = Locked, true
	o.Customer, o.ExpiresAt = cmp.Or(customer, o.Customer), Deadline(stock.Now, ttl)
	return true, o.shiftHeld(stock, transition{from: held, to: held, source: inventory.Pre, target: inventory.Locked})
}

// Extend moves a live deadline to ttl from now, but never earlier.
func (o *Order) Extend(stock *inventory.Stock, ttl time.Duration) (bool, error) {
	if err := o.checkAlive("extend"); err != nil {
		return false, err
	}
	if !o.Status.IsOpen() {
		return false, o.wrongState("extend")
	}
	deadline := Deadline(stock.Now, ttl)
	if !deadline.After(o.ExpiresAt) {
		return false, nil
	}
	o.ExpiresAt = deadline
	return true, nil
}

// Cancel frees what is unpaid, for good. With cartOnly it refuses a cart that was checked out.
func (o *Order) Cancel(stock *inventory.Stock, cartOnly bool) (bool, error) {
	switch {
	case cartOnly && o.CheckedOut:
		return false, o.wrongState("delete as a cart")
	case o.Closed:
		return false, nil
	case !o.Status.IsOpen() && !o.Lapsed:
		return false, o.wrongState("cancel")
	}
	o.Closed, o.Lapsed = true, false
	return true, o.release(stock, Cancelled)
}

// Expire frees what is unpaid if the deadline has come.
func (o *Order) Expire(stock *inventory.Stock) (bool, error) {
	if !o.IsDue(stock.Now) {
		return false, nil
	}
	o.Lapsed = true
	return true, o.release(stock, Expired)
}

// release frees the held units. The order ends Paid if any were paid for, and otherwise as given.
func (o *Order) release(stock *inventory.Stock, unpaid Status) error {
	err := o.shiftHeld(stock, transition{from: held, to: released, source: o.Status.State(), target: inventory.Available})
	o.Status = unpaid
	if o.has(sold) || o.has(refunded) {
		o.Status = Paid
	}
	return err
}

func (o *Order) shiftHeld(stock *inventory.Stock, how transition) error {
	for i := range o.Lines {
		if err := o.Lines[i].shift(stock, how, o.Lines[i].Units.Held, nil); err != nil {
			return err
		}
	}
	return nil
}

func (o *Order) has(at stage) bool {
	return slices.ContainsFunc(o.Lines, func(line Line) bool { return *at(&line.Units) > 0 })
}

// checkAlive refuses an order that was cancelled or rejected, or whose hold has run out.
func (o *Order) checkAlive(action string) error {
	switch {
	case o.Closed || o.Status == Rejected:
		return o.wrongState(action)
	case o.Lapsed:
		return inventory.Refuse(inventory.OrderExpired, "the hold of %q ended at %s; start again or, to pay for an order, send reacquire",
			o.ID, o.ExpiresAt.Format(time.RFC3339))
	}
	return nil
}

func (o *Order) wrongState(action string) error {
	state := string(o.Status)
	switch {
	case o.Status == Cart:
		state = "a cart that has not been checked out"
	case o.Status == Paid && o.Closed:
		state = "paid in part, and the rest is cancelled"
	}
	return o.invalidState("cannot %s %q: it is %s", action, o.ID, state)
}

func (o *Order) invalidState(format string, args ...any) error {
	refusal := inventory.Refuse(inventory.InvalidState, format, args...)
	refusal.State = string(o.Status)
	return refusal
}
