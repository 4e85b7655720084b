package store

import (
	"context"
	"database/sql"
	"fmt"
	"time"
)

// Due is the front of the line of holds that wait for their deadlines.
type Due struct {
	// IDs are orders that are due, oldest first.
	IDs []string
	// Next is the time to the first deadline that has not come, if Pending. It is only set when no order is due.
	Next    time.Duration
	Pending bool
}

const (
	selectDue       = "SELECT id FROM orders%s WHERE due_at BETWEEN 1 AND ? ORDER BY due_at LIMIT ?"
	selectNextDueAt = "SELECT MIN(due_at) FROM orders WHERE due_at > ?"
)

// Due returns up to limit orders whose holds must end.
func (s *Store) Due(ctx context.Context, limit int) (Due, error) {
	var due Due
	reader := s.reader(ctx)
	now, err := reader.now()
	if err != nil {
		return due, unavailable(err)
	}
	err = reader.each(fmt.Sprintf(selectDue, s.dialect.useIndex("orders_by_due_at")), []any{micros(now), limit}, func(rows *sql.Rows) error {
		due.IDs = append(due.IDs, "")
		return rows.Scan(&due.IDs[len(due.IDs)-1])
	})
	if err != nil || len(due.IDs) > 0 {
		return due, unavailable(err)
	}
	next, err := reader.number(selectNextDueAt, micros(now))
	if next != 0 {
		due.Next, due.Pending = fromMicros(next).Sub(now), true
	}
	return due, unavailable(err)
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
		if after, err = reader.number(selectNextDueAt, after); err != nil || after == 0 || fromMicros(after).Sub(now) > within {
			return now, deadlines, unavailable(err)
		}
		deadlines = append(deadlines, fromMicros(after))
	}
}
