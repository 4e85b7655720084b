// Package store has all the SQL. It loads the records that a batch of requests
// names, has the ledger decide them, and saves the changes in one transaction.
// It also answers reads. The same code runs on MySQL, MariaDB and SQLite.
package store

import (
	"context"
	"database/sql"
	"errors"
	"sync/atomic"
	"time"

	gormmysql "gorm.io/driver/mysql"
	"gorm.io/gorm"
	"gorm.io/gorm/logger"
)

// Store is an open, migrated database.
type Store struct {
	dialect *dialect
	// batches runs the write path, in raw SQL. Other writes use writes, and the rest reads.
	batches       *sql.DB
	writes, reads *gorm.DB
	pools         []*sql.DB
	// carefulUntil is when, in microseconds, batches go back to assuming that new ids are free.
	carefulUntil atomic.Int64
	// auditing lets one audit run at a time, since each keeps a sum for every product.
	auditing chan struct{}
	// backingUp lets one backup run at a time, since each needs room for a whole copy.
	backingUp chan struct{}
}

// dialect has all that differs between MySQL and SQLite.
type dialect struct {
	name string
	// begin starts a write transaction, unless it is empty because one is always open.
	begin string
	// now reads the database's clock. It is empty where that is this process's clock.
	now string
	// instance selects, from journal_head, what Instance returns.
	instance string
	// forUpdate ends a query that locks its rows, and forUpdateNow one that fails instead of waiting for them.
	forUpdate, forUpdateNow string
	// useIndex names the index that a query must use.
	useIndex func(name string) string
	// extendHistory is the column history with a parameter's bytes added.
	extendHistory string
	// keysPerQuery bounds an IN list.
	keysPerQuery int
	// overwrite ends an INSERT so that it updates the columns of a row whose key exists.
	overwrite func(key, columns []string) string
	// accumulate ends an INSERT so that it adds to them instead.
	accumulate func(key, columns []string) string
	newWriter  func(*sql.Conn, *dialect) writer
	// classify returns ErrConflict or ErrUnstorable for an error that is one, and otherwise nil.
	classify func(error) error
}

func newStore(dialect *dialect, batches, writes, reads *sql.DB) (*Store, error) {
	store := &Store{dialect: dialect, batches: batches, pools: []*sql.DB{reads, writes, batches}, auditing: make(chan struct{}, 1)}
	store.backingUp = make(chan struct{}, 1)
	var writesErr, readsErr error
	store.writes, writesErr = openGORM(writes)
	store.reads, readsErr = openGORM(reads)
	return store, errors.Join(writesErr, readsErr)
}

// openGORM serves SQLite too, which reads MySQL's quoting. The pure-Go dialector
// for SQLite brings a driver that parses a prepared statement again at each use.
func openGORM(pool *sql.DB) (*gorm.DB, error) {
	return gorm.Open(gormmysql.New(gormmysql.Config{Conn: pool, SkipInitializeWithVersion: true}),
		&gorm.Config{Logger: logger.Discard, SkipDefaultTransaction: true, DisableAutomaticPing: true})
}

// Kind is "mysql" or "sqlite".
func (s *Store) Kind() string { return s.dialect.name }

// IsRemote reports a database that works in another process, and on several transactions at once.
func (s *Store) IsRemote() bool { return s.dialect == mysqlDialect }

// Instance tells this database from any other, even from a copy under another name.
func (s *Store) Instance(ctx context.Context) (string, error) {
	var instance string
	err := s.reads.WithContext(ctx).Raw("SELECT " + s.dialect.instance + " FROM journal_head").Scan(&instance).Error
	return instance, unavailable(err)
}

// Close ends every connection.
func (s *Store) Close() error {
	var errs []error
	for _, pool := range s.pools {
		errs = append(errs, pool.Close())
	}
	return errors.Join(errs...)
}

// Ping checks that the database answers.
func (s *Store) Ping(ctx context.Context) error {
	var seq int64
	return unavailable(s.reads.WithContext(ctx).Raw("SELECT seq FROM journal_head").Scan(&seq).Error)
}

// Now reads the database's clock, which alone sets and judges deadlines.
func (s *Store) Now(ctx context.Context) (time.Time, error) {
	now, err := s.reader(ctx).now()
	return now, unavailable(err)
}

// micros is how a time is stored. The zero time is zero.
func micros(t time.Time) int64 {
	if t.IsZero() {
		return 0
	}
	return t.UnixMicro()
}

func fromMicros(micros int64) time.Time {
	if micros == 0 {
		return time.Time{}
	}
	return time.UnixMicro(micros).UTC()
}
