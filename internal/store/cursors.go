package store

import (
	"cmp"
	"context"
	"database/sql"
	"time"
)

// Position is a place in the feed: a commit, one of its pages, and an event in that.
// Events count from one, so a position with only a Seq is just before that commit.
type Position struct {
	Seq, Page, Event int64
}

// Compare orders positions from oldest to newest.
func (p Position) Compare(other Position) int {
	return cmp.Or(cmp.Compare(p.Seq, other.Seq), cmp.Compare(p.Page, other.Page), cmp.Compare(p.Event, other.Event))
}

// String is a position as an event's id or a list's cursor.
func (p Position) String() string { return NumberCursor(p.Seq, p.Page, p.Event) }

// ParsePosition reads what String made. An empty cursor is the zero Position.
func ParsePosition(cursor string) (Position, error) {
	var p Position
	err := ParseNumberCursor(cursor, &p.Seq, &p.Page, &p.Event)
	return p, err
}

// Cursor is how far a consumer of the feed has come, and how that is going.
type Cursor struct {
	After Position
	// Failures counts the attempts since the last delivery.
	Failures                   int64
	LastError                  string
	DeliveredAt, NextAttemptAt time.Time
}

// AddCursor starts a consumer at the oldest event that is kept, unless it has a cursor already.
func (s *Store) AddCursor(ctx context.Context, name string) error {
	_, err := s.writes.ConnPool.ExecContext(ctx,
		"INSERT INTO feed_cursors (name, seq) VALUES (?, 0)"+s.dialect.overwrite([]string{"name"}, []string{"name"}), name)
	return unavailable(err)
}

// Cursor returns a consumer's cursor, if it has one.
func (s *Store) Cursor(ctx context.Context, name string) (cursor Cursor, found bool, err error) {
	const query = "SELECT seq, page, event, failures, last_error, delivered_at, next_attempt_at FROM feed_cursors WHERE name = ?"
	err = s.reader(ctx).each(query, []any{name}, func(rows *sql.Rows) error {
		var delivered, next int64
		err := rows.Scan(&cursor.After.Seq, &cursor.After.Page, &cursor.After.Event, &cursor.Failures, &cursor.LastError, &delivered, &next)
		cursor.DeliveredAt, cursor.NextAttemptAt, found = fromMicros(delivered), fromMicros(next), true
		return err
	})
	return cursor, found, unavailable(err)
}

// SaveCursor changes nothing if another node has taken the lease, so a node that was paused cannot move a cursor back.
func (s *Store) SaveCursor(ctx context.Context, lease Lease, name string, cursor Cursor) error {
	_, err := s.writes.ConnPool.ExecContext(ctx,
		"UPDATE feed_cursors SET seq = ?, page = ?, event = ?, failures = ?, last_error = ?, delivered_at = ?, next_attempt_at = ? "+
			"WHERE name = ? AND EXISTS (SELECT 1 FROM leases WHERE leases.name = ? AND node = ?)",
		cursor.After.Seq, cursor.After.Page, cursor.After.Event, cursor.Failures, cursor.LastError,
		micros(cursor.DeliveredAt), micros(cursor.NextAttemptAt), name, lease.Name, lease.Node)
	return unavailable(err)
}

// OldestNeededSeq returns the first commit that some consumer has yet to finish, if there is a consumer.
// It leaves out one that has a lease of its own, which no node has held since a time.
func (s *Store) OldestNeededSeq(ctx context.Context, since time.Time) (seq int64, needed bool, err error) {
	const query = "SELECT MIN(seq) FROM feed_cursors WHERE name NOT IN (SELECT name FROM leases WHERE expires_at < ?)"
	var oldest sql.NullInt64
	err = s.reader(ctx).each(query, []any{micros(since)}, func(rows *sql.Rows) error { return rows.Scan(&oldest) })
	return oldest.Int64, oldest.Valid, unavailable(err)
}
