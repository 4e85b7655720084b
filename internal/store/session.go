package store

import (
	"context"
	"database/sql"
	"database/sql/driver"
	"iter"
	"slices"
	"strings"
	"time"
)

// session runs raw queries: inside the write transaction, in a snapshot, or one by one.
type session struct {
	ctx     context.Context //nolint:containedctx // A session lasts for one call.
	db      querier
	dialect *dialect
	// forUpdate ends a query whose rows a write transaction locks. Elsewhere it is empty.
	forUpdate string
	// oneStatement is set if the connection refuses a query of several.
	oneStatement bool
	// lockedAt is the database's time just after the last locking query, if it was read.
	lockedAt time.Time
}

type querier interface {
	QueryContext(ctx context.Context, query string, args ...any) (*sql.Rows, error)
}

// reader returns a session that sees each commit as it happens.
func (s *Store) reader(ctx context.Context) *session {
	return &session{ctx: ctx, db: s.reads.ConnPool, dialect: s.dialect}
}

// snapshot gives read a session that sees no commit made after its first query.
func (s *Store) snapshot(ctx context.Context, read func(*session) error) error {
	pool, err := s.reads.DB()
	if err != nil {
		return err
	}
	tx, err := pool.BeginTx(ctx, &sql.TxOptions{Isolation: sql.LevelRepeatableRead, ReadOnly: true})
	if err != nil {
		return err
	}
	defer func() { _ = tx.Rollback() }()
	return read(&session{ctx: ctx, db: tx, dialect: s.dialect})
}

// each calls scan for each row of a query.
func (s *session) each(query string, args []any, scan func(*sql.Rows) error) error {
	// The time must be read after any wait for a lock, and here that costs no round trip.
	timed := s.forUpdate != "" && !s.oneStatement && strings.HasSuffix(query, s.forUpdate)
	if timed {
		query += "; SELECT " + s.dialect.now
	}
	rows, err := s.db.QueryContext(s.ctx, query, args...)
	if err != nil {
		return err
	}
	defer rows.Close()
	for rows.Next() {
		if err := scan(rows); err != nil {
			return err
		}
	}
	if timed && rows.NextResultSet() && rows.Next() {
		var now int64
		if err := rows.Scan(&now); err != nil {
			return err
		}
		s.lockedAt = fromMicros(now)
	}
	return rows.Err()
}

// eachIn runs a query that has one "(?)" for a list of values, in order, a bounded number at a time.
func eachIn[Value any](s *session, query string, values []Value, scan func(*sql.Rows) error) error {
	before, after, _ := strings.Cut(query, "(?)")
	for list, args := range inLists(s.dialect, values) {
		if err := s.each(before+list+after, args, scan); err != nil {
			return err
		}
	}
	return nil
}

// inLists cuts values into lists for IN. It yields the placeholders of each, and its arguments after those given.
func inLists[Value any](d *dialect, values []Value, before ...any) iter.Seq2[string, []any] {
	return func(yield func(string, []any) bool) {
		for chunk := range slices.Chunk(values, d.keysPerQuery) {
			args := append(make([]any, 0, len(before)+len(chunk)), before...)
			for _, value := range chunk {
				args = append(args, value)
			}
			if !yield(placeholders(len(chunk)), args) {
				return
			}
		}
	}
}

func placeholders(count int) string { return "(?" + strings.Repeat(",?", count-1) + ")" }

// number returns the one number that a query selects, or zero if there is none.
func (s *session) number(query string, args ...any) (int64, error) {
	var number sql.NullInt64
	err := s.each(query, args, func(rows *sql.Rows) error { return rows.Scan(&number) })
	return number.Int64, err
}

func (s *session) now() (time.Time, error) {
	if !s.lockedAt.IsZero() {
		return s.lockedAt, nil
	}
	if s.dialect.now == "" {
		return fromMicros(time.Now().UnixMicro()), nil
	}
	now, err := s.number("SELECT " + s.dialect.now)
	return fromMicros(now), err
}

// discard closes a connection instead of returning it to its pool.
func discard(conn *sql.Conn) {
	_ = conn.Raw(func(any) error { return driver.ErrBadConn })
}
