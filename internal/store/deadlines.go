package store

import (
	"cmp"
	"context"
	"database/sql"
	"slices"
	"time"

	"github.com/stocklock/stocklock/orders"
)

// Due is the front of the line of holds that wait for their deadlines.
type Due struct {
	// IDs are orders that are due, oldest first.
	IDs []string
	// Next is the time to the first deadline that has not come, if Pending. It is only set when no order is due.
	Next    time.Duration
	Pending bool
}

// Due returns up to limit orders whose holds must end.
func (s *Store) Due(ctx context.Context, limit int) (Due, error) {
	var due Due
	reader := s.reader(ctx)
	now, err := reader.now()
	if err == nil {
		due.IDs, err = reader.dueBy(now, limit)
	}
	if err != nil || len(due.IDs) > 0 {
		return due, unavailable(err)
	}
	next, err := reader.nextDeadline(micros(now))
	if next != 0 {
		due.Next, due.Pending = fromMicros(next).Sub(now), true
	}
	return due, unavailable(err)
}

func (s *session) dueBy(now time.Time, limit int) ([]string, error) {
	type hold struct {
		id    string
		dueAt int64
	}
	var holds []hold
	query := "SELECT id, due_at FROM orders" + s.dialect.useIndex("orders_by_status") + " WHERE status = ? AND due_at <= ? ORDER BY due_at LIMIT ?"
	for _, status := range []orders.Status{orders.Cart, orders.Locked} {
		err := s.each(query, []any{string(status), micros(now), limit}, func(rows *sql.Rows) error {
			var found hold
			err := rows.Scan(&found.id, &found.dueAt)
			holds = append(holds, found)
			return err
		})
		if err != nil {
			return nil, err
		}
	}
	slices.SortStableFunc(holds, func(a, b hold) int { return cmp.Compare(a.dueAt, b.dueAt) })
	ids := make([]string, min(limit, len(holds)))
	for i := range ids {
		ids[i] = holds[i].id
	}
	return ids, nil
}

// nextDeadline returns the first deadline after a time, or zero.
func (s *session) nextDeadline(after int64) (int64, error) {
	const first = "SELECT MIN(due_at) AS due_at FROM orders WHERE status = ? AND due_at > ?"
	return s.number("SELECT MIN(due_at) FROM ("+first+" UNION ALL "+first+") AS firsts", string(orders.Cart), after, string(orders.Locked), after)
}

// Deadlines returns the time, and each distinct deadline that comes within a while of it.
func (s *Store) Deadlines(ctx context.Context, within time.Duration) (time.Time, []time.Time, error) {
	reader := s.reader(ctx)
	now, err := reader.now()
	if err != nil {
		return now, nil, unavailable(err)
	}
	// Stepping from one deadline to the next costs the same however many holds share each.
	var deadlines []time.Time
	for after := micros(now); ; {
		if after, err = reader.nextDeadline(after); err != nil || after == 0 || fromMicros(after).Sub(now) > within {
			return now, deadlines, unavailable(err)
		}
		deadlines = append(deadlines, fromMicros(after))
	}
}
