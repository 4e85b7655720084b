package store

import (
	"context"
	"math"
	"slices"

	"github.com/stocklock/stocklock/internal/ledger"
	"github.com/stocklock/stocklock/inventory"
	"github.com/stocklock/stocklock/orders"
)

// Past maxExamined or maxPageLines a page is returned short, with a cursor to go on from.
const (
	// maxExamined bounds the work for one page of a list that an index cannot filter whole.
	maxExamined = 10_000
	// maxPageLines keeps a page of the largest orders to some megabytes.
	maxPageLines = 100_000
	// ordersPerQuery is a page of the default size, and the order that shows whether another follows.
	ordersPerQuery = 101
)

// Order returns one cart or order.
func (s *Store) Order(ctx context.Context, id string) (*orders.Order, error) {
	found, err := s.FindOrders(ctx, []string{id})
	if err == nil && found[id] == nil {
		return nil, ledger.NoOrder(id)
	}
	return found[id], err
}

// FindOrders returns, by id, those of the orders that exist.
func (s *Store) FindOrders(ctx context.Context, ids []string) (map[string]*orders.Order, error) {
	found := map[string]*orders.Order{}
	return found, unavailable(s.reader(ctx).findOrders(ids, found))
}

// OrderFilter narrows a list of orders. The zero value selects all.
type OrderFilter struct {
	Status   orders.Status
	Customer string
	// SKU matches a line, or a component of one.
	SKU string
}

// Orders lists carts and orders by when they were created or, with only a SKU and a status, by when they took that product.
func (s *Store) Orders(ctx context.Context, filter OrderFilter, paging Paging) (List[*orders.Order], error) {
	reader := s.reader(ctx)
	keep := func(*orders.Order) bool { return true }
	if filter.SKU != "" {
		row, err := reader.product(filter.SKU)
		if err != nil {
			return List[*orders.Order]{}, unavailable(err)
		}
		// A rejected order moved nothing, so it is in no product's history.
		if filter.Customer == "" && filter.Status != orders.Rejected {
			list, err := reader.ordersByHistory(row, filter.Status, paging)
			return list, unavailable(err)
		}
		keep = func(order *orders.Order) bool {
			return order.NamesSince(row.SKU) > 0 ||
				slices.ContainsFunc(order.Lines, func(line orders.Line) bool { return inventory.KeyOf(line.SKU) == row.Key })
		}
	}
	list, err := reader.ordersByIndex(filter, paging, keep)
	return list, unavailable(err)
}

func (s *session) ordersQuery(filter OrderFilter, newest bool) (string, []any) {
	index, where, args := "PRIMARY", "", []any{}
	switch {
	case filter.Customer != "" && filter.Status != "":
		// The plus keeps SQLite off the index of statuses.
		index, where, args = "orders_by_customer", "customer = ? AND +status = ? AND ", []any{filter.Customer, string(filter.Status)}
	case filter.Customer != "":
		index, where, args = "orders_by_customer", "customer = ? AND ", []any{filter.Customer}
	case filter.Status != "":
		index, where, args = "orders_by_status", "status = ? AND ", []any{string(filter.Status)}
	}
	rest := "number > ? ORDER BY number LIMIT ?"
	if newest {
		rest = "number < ? ORDER BY number DESC LIMIT ?"
	}
	return "SELECT number, body FROM orders" + s.dialect.useIndex(index) + " WHERE " + where + rest, args
}

func (s *session) ordersByIndex(filter OrderFilter, paging Paging, keep func(*orders.Order) bool) (List[*orders.Order], error) {
	page := orderPage{limit: paging.Limit}
	var after int64
	if paging.Newest {
		after = math.MaxInt64
	}
	if err := ParseNumberCursor(paging.After, &after); err != nil {
		return page.List, err
	}
	query, args := s.ordersQuery(filter, paging.Newest)
	wanted := min(paging.Limit+1, ordersPerQuery)
	for read := wanted; read == wanted && page.Next == ""; {
		read = 0
		err := s.each(query, append(args, after, wanted), scanOrder(func(number int64, order *orders.Order) {
			read, after = read+1, number
			page.offer(order, keep(order), NumberCursor(number))
		}))
		if err != nil {
			return page.List, err
		}
	}
	return page.List, nil
}

// orderPage gathers orders until it sees one too many, or has examined enough.
type orderPage struct {
	List[*orders.Order]
	limit, examined, lines int
	last                   string
}

func (p *orderPage) offer(order *orders.Order, matches bool, cursor string) {
	if p.examined++; p.Next != "" {
		return
	}
	if p.examined > maxExamined || (matches && (len(p.Items) == p.limit || p.lines >= maxPageLines)) {
		p.Next = p.last
		return
	}
	if p.last = cursor; matches {
		p.Items, p.lines = append(p.Items, order), p.lines+len(order.Lines)
	}
}

// ordersByHistory lists each order at the movement with which it came to name the product.
func (s *session) ordersByHistory(row *productRow, status orders.Status, paging Paging) (List[*orders.Order], error) {
	page := orderPage{limit: paging.Limit}
	walk, err := newWalk(row, paging)
	if err != nil {
		return page.List, err
	}
	if status != "" {
		// Nothing before the oldest order with that status can match, and an order's number is also a page id.
		oldest, err := s.number("SELECT MIN(number) FROM orders WHERE status = ?", string(status))
		if err != nil || oldest == 0 {
			return page.List, err
		}
		walk.within.first = max(walk.within.first, oldest>>positionBits<<positionBits)
	}
	err = walk.run(s, func(movements []Movement) (bool, error) {
		movements = slices.DeleteFunc(movements, func(m Movement) bool { return !m.mayAddLine() })
		ids := make([]string, len(movements))
		for i, movement := range movements {
			ids[i] = movement.Entry.Order.ID
		}
		found := make(map[string]*orders.Order, len(ids))
		if err := s.findOrders(ids, found); err != nil {
			return false, err
		}
		for _, movement := range movements {
			order := found[movement.Entry.Order.ID]
			matches := order != nil && (status == "" || order.Status == status) && order.NamesSince(row.SKU) == movement.Entry.Order.Revision
			page.offer(order, matches, movement.cursor())
		}
		return page.Next == "", nil
	})
	return page.List, err
}

// mayAddLine reports the first move of a product in an entry that created or edited an order.
func (m Movement) mayAddLine() bool {
	if change := m.Entry.Order; change == nil || (change.From != "" && m.Entry.Cause != ledger.CauseEdit) {
		return false
	}
	return &m.Entry.Moves[slices.IndexFunc(m.Entry.Moves, func(move inventory.Move) bool { return move.SKU == m.Move.SKU })] == m.Move
}
