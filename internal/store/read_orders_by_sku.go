package store

import (
	"slices"

	"github.com/stocklock/stocklock/internal/ledger"
	"github.com/stocklock/stocklock/inventory"
	"github.com/stocklock/stocklock/orders"
)

// ordersByHistory lists each order at the movement with which it came to name the product.
func (s *session) ordersByHistory(row *productRow, status orders.Status, paging Paging) (List[*orders.Order], error) {
	page := orderPage{limit: paging.Limit}
	walk, err := newWalk(row, paging)
	if err != nil {
		return page.List, err
	}
	if status != "" {
		// Nothing before the oldest order with that status can match, and an order's number is also a page id.
		oldest, err := s.oldestOrder(status)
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

// oldestOrder returns the lowest number that has a status, or zero.
func (s *session) oldestOrder(status orders.Status) (int64, error) {
	from := " FROM orders" + s.dialect.useIndex("orders_by_status") + " WHERE status = ?"
	if !status.IsOpen() {
		return s.number("SELECT MIN(number)"+from+" AND due_at = 0", string(status))
	}
	// Grouping lets MySQL read one entry of the index for each deadline.
	return s.number("SELECT MIN(oldest) FROM (SELECT MIN(number) AS oldest"+from+" GROUP BY status, due_at) AS deadlines", string(status))
}

// mayAddLine reports the first move of a product in an entry that created or edited an order.
func (m Movement) mayAddLine() bool {
	if change := m.Entry.Order; change == nil || (change.From != "" && m.Entry.Cause != ledger.CauseEdit) {
		return false
	}
	return &m.Entry.Moves[slices.IndexFunc(m.Entry.Moves, func(move inventory.Move) bool { return move.SKU == m.Move.SKU })] == m.Move
}
