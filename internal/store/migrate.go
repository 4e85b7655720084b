package store

import (
	"context"
	"database/sql"
	"embed"
	"errors"
	"fmt"
	"io/fs"
	"time"

	"github.com/pressly/goose/v3"
)

//go:embed migrations
var migrations embed.FS

// versionsTable is where goose records the migrations that have run.
const versionsTable = "schema_versions"

// migrationWaitSeconds is how long a node waits for another to finish migrating,
// and so how long the connection that holds the lock may be idle.
const migrationWaitSeconds = int(readIdleLimit / time.Second)

// migrateMySQL holds a lock on the server, since nodes start together. The lock
// ends with its connection, so a node that is killed leaves none behind.
func migrateMySQL(ctx context.Context, pool *sql.DB, partitions int) error {
	conn, err := pool.Conn(ctx)
	if err != nil {
		return err
	}
	defer discard(conn)
	var locked bool
	if err := conn.QueryRowContext(ctx, "SELECT GET_LOCK(CONCAT('stocklock.', HEX(CRC32(DATABASE()))), ?)", migrationWaitSeconds).Scan(&locked); err != nil {
		return err
	}
	if !locked {
		return errors.New("another node is still migrating the database")
	}
	if err := dropEmptyVersions(ctx, conn); err != nil {
		return err
	}
	if err := migrate(ctx, pool, goose.DialectMySQL, mysqlDialect.name); err != nil {
		return err
	}
	return partitionStock(ctx, pool, partitions)
}

// dropEmptyVersions undoes the work of a node that died between creating goose's
// table and writing its first row. Goose would refuse that database for ever.
func dropEmptyVersions(ctx context.Context, conn *sql.Conn) error {
	s := &session{ctx: ctx, db: conn}
	exists, err := s.number("SELECT 1 FROM information_schema.tables WHERE table_schema = DATABASE() AND table_name = ?", versionsTable)
	if err != nil || exists == 0 {
		return err
	}
	if rows, err := s.number("SELECT COUNT(*) FROM " + versionsTable); err != nil || rows > 0 {
		return err
	}
	_, err = conn.ExecContext(ctx, "DROP TABLE "+versionsTable)
	return err
}

func migrate(ctx context.Context, pool *sql.DB, dialect goose.Dialect, folder string) error {
	files, err := fs.Sub(migrations, "migrations/"+folder)
	if err != nil {
		return err
	}
	provider, err := goose.NewProvider(dialect, pool, files, goose.WithTableName(versionsTable))
	if err != nil {
		return err
	}
	current, known, err := provider.GetVersions(ctx)
	if err != nil {
		return err
	}
	if current > known {
		return fmt.Errorf("the schema is at version %d, and this stocklock knows only up to %d; run a newer one", current, known)
	}
	_, err = provider.Up(ctx)
	return err
}
