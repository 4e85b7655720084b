package store

import (
	"context"
	"database/sql"

	"gorm.io/gorm"
)

type recorder struct {
	gorm.ConnPool
	seen func(query string, args []any)
}

func (r recorder) QueryContext(ctx context.Context, query string, args ...any) (*sql.Rows, error) {
	r.seen(query, args)
	return r.ConnPool.QueryContext(ctx, query, args...)
}

// RecordReads shows seen each query that read makes outside a transaction.
func (s *Store) RecordReads(seen func(query string, args []any), read func()) {
	pool := s.reads.ConnPool
	defer func() { s.reads.ConnPool, s.reads.Statement.ConnPool = pool, pool }()
	s.reads.ConnPool, s.reads.Statement.ConnPool = recorder{pool, seen}, recorder{pool, seen}
	read()
}

// Details lets a test write a product that no request could.
type Details = details
