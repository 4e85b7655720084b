package ledger

import (
	"cmp"
	"errors"
	"strconv"
	"time"

	"github.com/stocklock/stocklock/inventory"
	"github.com/stocklock/stocklock/orders"
)

// Place creates a cart or an order.
func Place(request *orders.Request) (Command, error) {
	cause := CauseOrder
	switch request.Status {
	case orders.Cart:
		cause = CauseCart
	case orders.Paid:
		cause = CauseSale
	}
	return Command{
		Needs: Needs{Claim: request.Basket.Keys, NewOrder: request.ID, Limits: true, Customer: request.Customer},
		cause: cause,
		apply: func(d *decision) error { return d.place(request) },
	}, request.Check()
}

// PlaceOrReject is Place for a caller who is no longer waiting: a refusal is
// stored as a rejected order, unless the id is taken or the products are locked.
func PlaceOrReject(request *orders.Request) (Command, error) {
	command, err := Place(request)
	command.apply = func(d *decision) error {
		err := d.place(request)
		refusal, refused := errors.AsType[*inventory.Refusal](err)
		if !refused || refusal.Code == inventory.IDConflict || refusal.Code == inventory.ProductLocked {
			return err
		}
		d.Stock.Undo()
		d.order, d.result.Created = orders.Reject(request, refusal), true
		return nil
	}
	return command, err
}

func (d *decision) place(request *orders.Request) error {
	if existing := d.findOrder(request.ID); existing != nil {
		return CheckRetry(existing, request)
	}
	order, err := orders.Place(d.Stock, request)
	if err != nil {
		return err
	}
	d.order, d.result.Created = order, true
	return d.checkLimits(nil)
}

// CheckRetry refuses a request whose id belongs to an order that another request created.
func CheckRetry(existing *orders.Order, request *orders.Request) error {
	if existing.Fingerprint != request.Fingerprint() {
		return inventory.Refuse(inventory.IDConflict, "the id %q was used for another request; choose a new id", request.ID)
	}
	return nil
}

// Edit replaces a cart's lines.
func Edit(id string, basket orders.Basket, customer string) (Command, error) {
	command := change(id, CauseEdit, func(order *orders.Order, stock *inventory.Stock) (bool, error) {
		return order.Edit(stock, basket, customer)
	})
	command.Needs.Claim, command.Needs.Limits, command.Needs.Customer = basket.Keys, true, customer
	return command, orders.CheckCustomer(customer)
}

// Checkout turns a cart into an order.
func Checkout(id string, ttl time.Duration, customer string, expected orders.Basket) (Command, error) {
	command := change(id, CauseCheckout, func(order *orders.Order, stock *inventory.Stock) (bool, error) {
		return order.Checkout(stock, ttl, customer, expected)
	})
	command.Needs.Limits, command.Needs.Customer = customer != "", customer
	return command, orders.CheckCustomer(customer)
}

// Pay sells all that an order has not paid for.
func Pay(id string, reacquire bool) Command { return pay(id, orders.Basket{}, reacquire) }

// PayPart sells some of an order's units, once for each payment id.
func PayPart(id, paymentID string, part orders.Basket, reacquire bool) (Command, error) {
	command := pay(id, part, reacquire)
	command.act = newReceipt("order", id, paymentID, orders.Fingerprint(part.Fingerprint(), string(CausePay)))
	return command, checkActID(paymentID)
}

func pay(id string, part orders.Basket, reacquire bool) Command {
	command := change(id, CausePay, func(order *orders.Order, stock *inventory.Stock) (bool, error) {
		return order.Pay(stock, part, reacquire)
	})
	command.Needs.Limits = reacquire
	return command
}

// Refund gives up some of an order's sold units, once for each refund id.
func Refund(id, refundID string, part orders.Basket, restock bool) (Command, error) {
	command := change(id, CauseRefund, func(order *orders.Order, stock *inventory.Stock) (bool, error) {
		return order.Refund(stock, part, restock)
	})
	command.act = newReceipt("order", id, refundID, orders.Fingerprint(part.Fingerprint(), string(CauseRefund), strconv.FormatBool(restock)))
	return command, checkActID(refundID)
}

// Cancel frees what an order has not paid for. With cartOnly it refuses a cart that was checked out.
func Cancel(id string, cartOnly bool) Command {
	return change(id, CauseCancel, func(order *orders.Order, stock *inventory.Stock) (bool, error) {
		return order.Cancel(stock, cartOnly)
	})
}

// Extend moves a live deadline.
func Extend(id string, ttl time.Duration) Command {
	return change(id, CauseExtend, func(order *orders.Order, stock *inventory.Stock) (bool, error) {
		return order.Extend(stock, ttl)
	})
}

// Expire ends an order's hold if it is due, and otherwise does nothing.
func Expire(id string) *Request {
	return &Request{Actor: SystemActor, Command: change(id, CauseExpire, (*orders.Order).Expire)}
}

// NoOrder builds the refusal of a call on an order that does not exist.
func NoOrder(id string) *inventory.Refusal {
	return inventory.Refuse(inventory.NotFound, "there is no cart or order %q", id)
}

// change makes a command of a rule that works on an existing order.
func change(id string, cause Cause, rule func(*orders.Order, *inventory.Stock) (bool, error)) Command {
	return Command{Needs: Needs{Order: id}, cause: cause, apply: func(d *decision) error {
		before := d.Orders[id]
		if before == nil {
			return NoOrder(id)
		}
		// No rule waits for the timer: a hold that is due ends here, whatever becomes of the request.
		if cause != CauseExpire && before.IsDue(d.Stock.Now) {
			expiry := d.Decide(Expire(id))
			if d.Stock.Token = d.request.Token; expiry.Err != nil {
				return expiry.Err
			}
			before = expiry.Result.Order
		}
		after := before.Clone()
		if changed, err := rule(after, d.Stock); err != nil || !changed {
			return err
		}
		d.order = after
		return d.checkLimits(before)
	}}
}

func (b *Book) findOrder(id string) *orders.Order { return cmp.Or(b.Orders[id], b.Taken[id]) }

// isRetriedOrder reports a create whose id is taken. Its answer must not depend on a lock that has since ended.
func (d *decision) isRetriedOrder() bool { return d.findOrder(d.request.Needs.NewOrder) != nil }

func (d *decision) checkLimits(before *orders.Order) error {
	if !d.request.Needs.Limits || !orders.HasLimit(d.Stock, d.order) {
		return nil
	}
	purchases := d.Purchases[d.order.Customer]
	if d.order.Customer == "" {
		purchases = &orders.Purchases{}
	} else if purchases == nil {
		// The limit was set earlier in this batch, or is on a kit's component.
		return &inventory.Unprepared{Keys: d.order.AppendProducts(nil), Claim: len(d.request.Needs.Claim) > 0}
	}
	return orders.CheckLimits(d.Stock, before, d.order, purchases)
}

func (d *decision) keepOrder() {
	order := d.order
	order.Record(d.Stock.Now, string(d.entry.Cause), d.entry.Actor)
	d.entry.Order = &OrderChange{ID: order.ID, Customer: order.Customer, To: order.Status, Revision: order.Revision}
	if before := d.Orders[order.ID]; before != nil {
		d.entry.Order.From = before.Status
		if purchases := d.Purchases[before.Customer]; purchases != nil {
			purchases.Remove(before)
		}
	}
	if purchases := d.Purchases[order.Customer]; purchases != nil {
		purchases.Add(order)
	}
	d.Orders[order.ID] = order
}
