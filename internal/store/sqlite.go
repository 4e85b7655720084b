package store

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"net/url"
	"path/filepath"
	"strings"

	"github.com/pressly/goose/v3"
	"modernc.org/sqlite"
	sqlitelib "modernc.org/sqlite/lib"
)

// sqliteReaders is small because each reader has a page cache of its own.
const sqliteReaders = 4

var sqliteDialect = &dialect{
	name:          "sqlite",
	instance:      "instance",
	extendHistory: "CAST(history || ? AS BLOB)",
	// One writer at a time does the work of row locks.
	begin:    "BEGIN IMMEDIATE",
	useIndex: func(string) string { return "" },
	// The driver binds parameters in quadratic time.
	keysPerQuery: 200,
	overwrite: func(key, columns []string) string {
		return " ON CONFLICT (" + strings.Join(key, ", ") + ") DO UPDATE SET " + assignments(columns, "%[1]s = excluded.%[1]s")
	},
	accumulate: func(key, columns []string) string {
		return " ON CONFLICT (" + strings.Join(key, ", ") + ") DO UPDATE SET " + assignments(columns, "%[1]s = %[1]s + excluded.%[1]s")
	},
	newWriter: func(conn *sql.Conn, d *dialect) writer {
		return &rowWriter{conn: conn, dialect: d, prepared: map[*table]*sql.Stmt{}}
	},
	classify: func(err error) error {
		const primaryCode = 0xff
		if failure, ok := errors.AsType[*sqlite.Error](err); ok {
			switch failure.Code() & primaryCode {
			case sqlitelib.SQLITE_CONSTRAINT, sqlitelib.SQLITE_BUSY:
				return ErrConflict
			case sqlitelib.SQLITE_TOOBIG:
				return ErrUnstorable
			}
		}
		return nil
	},
}

// OpenSQLite opens or creates a database file, and migrates it. Only one process may write to it.
func OpenSQLite(ctx context.Context, path string) (*Store, error) {
	// The writer's cache is 32 MiB. It copies the log to the file once the log is 64 MiB, so a hot page is copied rarely.
	writes, err := openSQLitePool(path, 1, "journal_mode(WAL)", "synchronous(FULL)",
		"cache_size(-32768)", "wal_autocheckpoint(16384)", "journal_size_limit(134217728)")
	if err != nil {
		return nil, err
	}
	reads, err := openSQLitePool(path, sqliteReaders, "query_only(true)")
	if err != nil {
		return nil, errors.Join(err, writes.Close())
	}
	store, err := newStore(sqliteDialect, writes, writes, reads)
	if err == nil {
		err = migrate(ctx, writes, goose.DialectSQLite3, sqliteDialect.name)
	}
	if err != nil {
		_ = store.Close()
		return nil, fmt.Errorf("SQLite in %s: %w", path, err)
	}
	return store, nil
}

func openSQLitePool(path string, size int, pragmas ...string) (*sql.DB, error) {
	path, err := filepath.Abs(path)
	if err != nil {
		return nil, err
	}
	address := url.URL{
		Scheme: "file", Path: "/" + strings.TrimPrefix(filepath.ToSlash(path), "/"),
		// A read-only transaction ignores _txlock.
		RawQuery: url.Values{"_pragma": append(pragmas, "busy_timeout(5000)"), "_txlock": {"immediate"}}.Encode(),
	}
	pool, err := sql.Open("sqlite", address.String())
	if err != nil {
		return nil, err
	}
	pool.SetMaxOpenConns(size)
	pool.SetMaxIdleConns(size)
	return pool, nil
}
