package store

import (
	"cmp"
	"maps"
	"slices"

	"github.com/stocklock/stocklock/internal/ledger"
	"github.com/stocklock/stocklock/inventory"
)

// batch is a book, with what the store must remember to save it.
type batch struct {
	book    *ledger.Book
	dialect *dialect
	// products are sorted by key.
	products []productRow
	// orderNumbers has the rows of the orders that were locked, by id.
	orderNumbers map[string]int64
	storedLocks  map[int64]bool
}

// load reads what the requests name. Every transaction locks in one order, so
// none can deadlock: orders, then products, then sales, each sorted. The rest is
// read after that, when whoever held those rows has committed, since a row that
// is missing cannot be locked.
func load(s *session, requests []*ledger.Request, findTaken bool) (*batch, error) {
	var ids, saleIDs []string
	lines := 0
	for _, request := range requests {
		needs := &request.Needs
		ids, saleIDs = appendSet(ids, needs.Order), appendSet(saleIDs, needs.Sale)
		lines += needs.Lines()
	}
	b := &batch{book: ledger.NewBook(len(requests), lines), dialect: s.dialect, orderNumbers: make(map[string]int64, len(ids))}
	if err := b.lockOrders(s, sortedSet(ids)); err != nil {
		return nil, err
	}
	if err := b.lockProducts(s, requests, lines); err != nil {
		return nil, err
	}
	if err := b.lockSales(s, sortedSet(saleIDs)); err != nil {
		return nil, err
	}
	var err error
	if b.book.Stock.Now, err = s.now(); err != nil {
		return nil, err
	}
	if findTaken {
		if err := b.findTaken(s, requests); err != nil {
			return nil, err
		}
	}
	if err := b.readReceipts(s, requests); err != nil {
		return nil, err
	}
	if err := b.readLocks(s, requests); err != nil {
		return nil, err
	}
	return b, b.readPurchases(s, b.book.LimitedCustomers(requests))
}

func (b *batch) lockProducts(s *session, requests []*ledger.Request, lines int) error {
	claimed := make(map[inventory.Key]bool, lines)
	var others []inventory.Key
	for _, request := range requests {
		others = append(others, request.Needs.Products...)
	}
	for _, order := range b.book.Orders {
		others = order.AppendProducts(others)
	}
	for _, key := range others {
		claimed[key] = false
	}
	for _, request := range requests {
		for _, key := range request.Needs.Claim {
			claimed[key] = true
		}
	}
	var err error
	if b.products, err = s.products(slices.AppendSeq(make([]inventory.Key, 0, len(claimed)), maps.Keys(claimed))); err != nil {
		return err
	}
	for i := range b.products {
		row := &b.products[i]
		row.stored, row.storedHistory = row.Clone(), row.history
		b.book.Stock.Add(&row.Product, claimed[row.Key])
	}
	return nil
}

// findTaken looks up the ids of the orders that the requests would create.
func (b *batch) findTaken(s *session, requests []*ledger.Request) error {
	var ids []string
	for _, request := range requests {
		ids = appendSet(ids, request.Needs.NewOrder)
	}
	return s.findOrders(ids, b.book.Taken)
}

// appendSet appends a value unless it is the zero one.
func appendSet[Value comparable](values []Value, value Value) []Value {
	var zero Value
	if value == zero {
		return values
	}
	return append(values, value)
}

// sortedSet sorts values in place and drops repeats.
func sortedSet[Value cmp.Ordered](values []Value) []Value {
	slices.Sort(values)
	return slices.Compact(values)
}
