package store

import (
	"cmp"
	"context"
)

// transact runs a write transaction that is not a batch. Its connection takes
// one statement at a time, so work must flush the writer after each table.
func (s *Store) transact(ctx context.Context, work func(*session, writer) error) error {
	pool, err := s.writes.DB()
	if err != nil {
		return err
	}
	conn, err := pool.Conn(ctx)
	if err != nil {
		return unavailable(err)
	}
	defer conn.Close()
	if _, err = conn.ExecContext(ctx, cmp.Or(s.dialect.begin, "BEGIN")); err == nil {
		err = work(&session{ctx: ctx, db: conn, dialect: s.dialect, forUpdate: s.dialect.forUpdate, oneStatement: true}, s.dialect.newWriter(conn, s.dialect))
	}
	if err == nil {
		_, err = conn.ExecContext(ctx, "COMMIT")
	}
	if err != nil {
		// That rolls back, even once the context has ended.
		discard(conn)
	}
	return s.classify(err)
}

// deleteIn runs a DELETE that ends in IN. Any args come before the values.
func deleteIn[Value any](s *session, out writer, statement string, values []Value, args ...any) error {
	for list, all := range inLists(s.dialect, values, args...) {
		out.exec(s.ctx, statement+list, all...)
		if err := out.flush(s.ctx); err != nil {
			return err
		}
	}
	return nil
}
