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

// Orders lists carts and orders by when they were created. With a SKU and no customer they come
// by when they took that product, and with only a status that holds units, by their deadlines.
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

// place is where an order stands in a list. Only a list of open orders by status alone looks at dueAt.
type place struct{ dueAt, number int64 }

// ordersAfter visits up to limit of the orders that follow a place, and returns how many it found.
func (s *session) ordersAfter(filter OrderFilter, newest bool, after place, limit int, visit func(place, *orders.Order)) (int, error) {
	follows, direction := " > ?", ""
	if newest {
		follows, direction = " < ?", " DESC"
	}
	found := 0
	read := func(index, where, order string, args ...any) error {
		query := "SELECT number, body FROM orders" + s.dialect.useIndex(index) + " WHERE " + where + follows + " ORDER BY " + order + direction + " LIMIT ?"
		return s.each(query, append(args, limit-found), scanOrder(func(number int64, order *orders.Order) {
			found++
			visit(place{micros(dueAt(order)), number}, order)
		}))
	}
	var err error
	switch status := string(filter.Status); {
	case filter.Customer != "" && status != "":
		// The plus keeps SQLite off the index of statuses.
		err = read("orders_by_customer", "customer = ? AND +status = ? AND number", "number", filter.Customer, status, after.number)
	case filter.Customer != "":
		err = read("orders_by_customer", "customer = ? AND number", "number", filter.Customer, after.number)
	case filter.Status.IsOpen():
		// Those with the same deadline come first, unless the place is an end of the list.
		if after.dueAt != 0 && after.dueAt != math.MaxInt64 {
			err = read("orders_by_status", "status = ? AND due_at = ? AND number", "number", status, after.dueAt, after.number)
		}
		if err == nil && found < limit {
			err = read("orders_by_status", "status = ? AND due_at", "due_at"+direction+", number", status, after.dueAt)
		}
	case status != "":
		err = read("orders_by_status", "status = ? AND due_at = 0 AND number", "number", status, after.number)
	default:
		err = read("PRIMARY", "number", "number", after.number)
	}
	return found, err
}

func (s *session) ordersByIndex(filter OrderFilter, paging Paging, keep func(*orders.Order) bool) (List[*orders.Order], error) {
	page := orderPage{limit: paging.Limit}
	var after place
	if paging.Newest {
		after = place{math.MaxInt64, math.MaxInt64}
	}
	err := ParseNumberCursor(paging.After, &after.dueAt, &after.number)
	wanted := min(paging.Limit+1, ordersPerQuery)
	// An order that is extended between two queries comes again.
	seen := map[int64]bool{}
	for found := wanted; err == nil && found == wanted && page.Next == ""; {
		found, err = s.ordersAfter(filter, paging.Newest, after, wanted, func(at place, order *orders.Order) {
			page.offer(order, keep(order) && !seen[at.number], NumberCursor(at.dueAt, at.number))
			after, seen[at.number] = at, true
		})
	}
	return page.List, err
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
