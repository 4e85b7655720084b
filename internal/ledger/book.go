package ledger

import (
	"cmp"
	"errors"
	"slices"

	"github.com/stocklock/stocklock/inventory"
	"github.com/stocklock/stocklock/orders"
)

// Book has the records that a batch names. An order, lock or sale in it is never
// changed, only replaced, so a Result may point to one.
type Book struct {
	Stock *inventory.Stock
	// Orders may be changed. Taken has those that were only found under a new order's id.
	Orders, Taken map[string]*orders.Order
	// Purchases has an entry for each of LimitedCustomers.
	Purchases map[string]*orders.Purchases
	Receipts  map[ReceiptKey]Receipt
	// Locks has, by token, those that requests, receipts and live fences name.
	Locks map[int64]*Lock
	// LastToken is the highest of any lock that is kept. It is ahead of a clock that has gone back.
	LastToken int64

	Changes Changes
}

// Changes lists what must be saved, apart from products, which change in place.
type Changes struct {
	// Journal also names each order that changed.
	Journal  []Entry
	Receipts []Receipt
	// Locks and Sales name those that were added to the book, replaced or removed.
	Locks, Sales []int64
}

// IsEmpty reports that there is nothing to save.
func (c *Changes) IsEmpty() bool {
	return len(c.Journal)+len(c.Receipts)+len(c.Locks)+len(c.Sales) == 0
}

// NewBook returns a book with no records, and room for a batch.
func NewBook(requests, products int) *Book {
	return &Book{
		Stock:     inventory.NewStock(products),
		Orders:    make(map[string]*orders.Order, requests),
		Taken:     map[string]*orders.Order{},
		Purchases: map[string]*orders.Purchases{},
		Receipts:  map[ReceiptKey]Receipt{},
		Locks:     map[int64]*Lock{},
		Changes:   Changes{Journal: make([]Entry, 0, requests)},
	}
}

// decision is one request on its way through the book.
type decision struct {
	*Book
	request *Request
	entry   Entry
	result  Result
	// order is the changed order, which replaces the book's once the stock is kept.
	order *orders.Order
}

// Decide accepts or refuses a request, given all that were decided before it.
func (b *Book) Decide(request *Request) Verdict {
	d := decision{Book: b, request: request, entry: Entry{Cause: request.cause, Actor: request.Actor, Reason: request.reason}}
	b.Stock.Token = request.Token
	retried, err := d.recognise()
	if err == nil && !retried {
		err = d.carryOut()
	}
	if err == nil {
		err = d.fillResult()
	}
	if err != nil {
		return Verdict{Err: b.nameHolders(err)}
	}
	return Verdict{Result: d.result}
}

// recognise reports whether the request was carried out before.
func (d *decision) recognise() (bool, error) {
	retried := false
	for _, receipt := range d.request.Receipts() {
		earlier, found := d.Receipts[receipt.Key]
		if !found {
			continue
		}
		if earlier.Fingerprint != receipt.Fingerprint {
			return false, inventory.Refuse(inventory.IDConflict, "this id or Idempotency-Key was used for another request; choose a new one")
		}
		if d.result.Lock = d.Locks[earlier.Lock]; earlier.Lock != 0 && !d.isLive(earlier.Lock) {
			return false, LockLost()
		}
		retried = true
	}
	return retried, nil
}

func (d *decision) carryOut() error {
	if token := d.request.Token; token != 0 && !d.isLive(token) && !d.isRetriedOrder() {
		return LockLost()
	}
	err := d.request.apply(d)
	if err == nil && d.order != nil {
		err = d.order.CheckInvariants()
	}
	if err != nil {
		d.Stock.Undo()
		return err
	}
	change, err := d.Stock.Keep()
	if err != nil {
		return err
	}
	d.entry.Moves, d.entry.Alerts = change.Moves, change.Alerts
	if d.order != nil {
		d.keepOrder()
	}
	if d.order != nil || len(change.Moves) > 0 || d.entry.Forced != nil || len(d.entry.Drifts) > 0 {
		d.Changes.Journal = appendEntry(d.Changes.Journal, d.entry)
	}
	for _, receipt := range d.request.Receipts() {
		if receipt.IsZero() {
			continue
		}
		if d.result.Lock != nil {
			receipt.Lock = d.result.Lock.Token
		}
		d.Receipts[receipt.Key] = receipt
		d.Changes.Receipts = append(d.Changes.Receipts, receipt)
	}
	return nil
}

// fillResult shows the records as they are now, for a retry as for a first attempt.
func (d *decision) fillResult() error {
	needs := &d.request.Needs
	if id := cmp.Or(needs.Order, needs.NewOrder); id != "" {
		if d.result.Order = d.findOrder(id); d.result.Order == nil {
			return NoOrder(id)
		}
	}
	if needs.Sale != "" {
		d.result.Sale = d.findSale(needs.Sale)
	}
	for _, key := range d.request.show {
		d.result.Products = append(d.result.Products, d.Stock.Product(key).Clone())
	}
	return nil
}

// nameHolders adds to a refusal what the book knows of the locks behind it.
func (b *Book) nameHolders(err error) error {
	refusal, ok := errors.AsType[*inventory.Refusal](err)
	if !ok || len(refusal.Holders) == 0 {
		return err
	}
	for i := range refusal.Holders {
		holder := &refusal.Holders[i]
		if lock := b.Locks[holder.Token]; lock != nil {
			holder.ID, holder.Owner, holder.Reason = lock.ID(), lock.Owner, lock.Reason
		}
	}
	return inventory.HeldBy(refusal.Holders)
}

// LimitedCustomers names the customers whose purchases the requests need, once their products are loaded.
func (b *Book) LimitedCustomers(requests []*Request) []string {
	limited := func(key inventory.Key) bool { return orders.IsLimited(b.Stock, b.Stock.Product(key)) }
	var customers []string
	for _, request := range requests {
		needs := &request.Needs
		customer, order := needs.Customer, b.Orders[needs.Order]
		if order != nil {
			customer = cmp.Or(customer, order.Customer)
		}
		if !needs.Limits || customer == "" {
			continue
		}
		if slices.ContainsFunc(needs.Claim, limited) || (order != nil && slices.ContainsFunc(order.AppendProducts(nil), limited)) {
			customers = append(customers, customer)
		}
	}
	slices.Sort(customers)
	return slices.Compact(customers)
}
