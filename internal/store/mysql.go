package store

import (
	"cmp"
	"context"
	"database/sql"
	"database/sql/driver"
	"errors"
	"fmt"
	"log/slog"
	"math"
	"strings"
	"time"

	"github.com/go-sql-driver/mysql"
)

// MySQL says how to reach a MySQL or MariaDB server.
type MySQL struct {
	// Config comes from ParseDSN.
	Config *mysql.Config
	// IdleLimit is how long the server lets a silent node keep its row locks.
	IdleLimit time.Duration
	// AllowLossy accepts a server that can lose what it has committed.
	AllowLossy bool
	// Partitions splits a stock table that has no rows yet. Zero leaves the table as it is.
	Partitions int
	Log        *slog.Logger
}

const (
	// readConnections is enough to keep a large server's cores busy, and lets several nodes share the default 151.
	readConnections = 12
	// writeConnections serve heartbeats, cursors and the other writes beside the write path.
	writeConnections = 4
	// readIdleLimit is long because reads and migrations hold no row that an order needs.
	readIdleLimit = 10 * time.Minute
	// batchConnections is one for each of the coordinator's workers.
	batchConnections = 3
	// rowLockWaitSeconds is short because a batch that waits is better gathered again.
	rowLockWaitSeconds = 2
	// answerTimeout ends a wait on a server that has vanished. A COMMIT has no other bound.
	answerTimeout = 15 * time.Second
	dialTimeout   = 3 * time.Second
)

var mysqlDialect = &dialect{
	name:          "mysql",
	now:           "CAST(UNIX_TIMESTAMP(NOW(6)) * 1000000 AS SIGNED)",
	instance:      "CONCAT(instance, HEX(CRC32(DATABASE())))",
	forUpdate:     " FOR UPDATE",
	forUpdateNow:  " FOR UPDATE NOWAIT",
	extendHistory: "CONCAT(TRIM(TRAILING X'00' FROM history), ?)",
	// A scan, which the optimiser prefers on a small table, would wait for rows that the batch does not name.
	useIndex: func(name string) string { return " FORCE INDEX (" + name + ")" },
	// The optimiser gives up on an index at about 10,000 values.
	keysPerQuery: 4000,
	overwrite: func(_, columns []string) string {
		return " ON DUPLICATE KEY UPDATE " + assignments(columns, "%[1]s = VALUES(%[1]s)")
	},
	accumulate: func(_, columns []string) string {
		return " ON DUPLICATE KEY UPDATE " + assignments(columns, "%[1]s = %[1]s + VALUES(%[1]s)")
	},
	newWriter: func(conn *sql.Conn, d *dialect) writer { return &scriptWriter{conn: conn, dialect: d} },
	classify:  classifyMySQL,
}

func classifyMySQL(err error) error {
	const (
		rowChanged, duplicateKey, lockWaitTimeout, deadlock = 1020, 1062, 1205, 1213
		packetTooLarge, outOfRange, dataTooLong             = 1153, 1264, 1406
		rowLocked                                           = 3572
	)
	if errors.Is(err, mysql.ErrPktTooLarge) {
		return ErrUnstorable
	}
	if failure, ok := errors.AsType[*mysql.MySQLError](err); ok {
		switch failure.Number {
		case rowChanged, duplicateKey, lockWaitTimeout, deadlock, rowLocked:
			return ErrConflict
		case packetTooLarge, outOfRange, dataTooLong:
			return ErrUnstorable
		}
	}
	return nil
}

// OpenMySQL connects, checks that the server keeps what it commits, and migrates.
func OpenMySQL(ctx context.Context, server MySQL) (*Store, error) {
	// A pool connects only when it is used, so there is nothing to close yet.
	batches, batchesErr := server.openPool(batchConnections, server.IdleLimit, true)
	writes, writesErr := server.openPool(writeConnections, server.IdleLimit, false)
	reads, readsErr := server.openPool(readConnections, readIdleLimit, false)
	if err := cmp.Or(batchesErr, writesErr, readsErr); err != nil {
		return nil, err
	}
	store, err := newStore(mysqlDialect, batches, writes, reads)
	if err == nil {
		err = server.prepare(ctx, reads)
	}
	if err != nil {
		_ = store.Close()
		return nil, fmt.Errorf("MySQL at %s: %w", server.Config.Addr, err)
	}
	return store, nil
}

func (m MySQL) prepare(ctx context.Context, pool *sql.DB) error {
	if err := pool.PingContext(ctx); err != nil {
		return err
	}
	if !m.AllowLossy {
		if err := checkDurable(ctx, pool); err != nil {
			return err
		}
	}
	return migrateMySQL(ctx, pool, m.Partitions)
}

func checkDurable(ctx context.Context, pool *sql.DB) error {
	var flush, binlog, syncBinlog int
	err := pool.QueryRowContext(ctx, "SELECT @@innodb_flush_log_at_trx_commit, @@log_bin, @@sync_binlog").Scan(&flush, &binlog, &syncBinlog)
	const advice = "the server can lose acknowledged orders in a crash: set %s to 1 (it is %d), or accept that with --allow-lossy-database"
	switch {
	case err != nil:
		return err
	// MariaDB's 3 flushes even more often than 1.
	case flush != 1 && flush != 3:
		return fmt.Errorf(advice, "innodb_flush_log_at_trx_commit", flush)
	case binlog == 1 && syncBinlog != 1:
		return fmt.Errorf(advice, "sync_binlog", syncBinlog)
	}
	return nil
}

// openPool adds the parameters that the store relies on, whatever the user's DSN says.
func (m MySQL) openPool(size int, idleLimit time.Duration, forBatches bool) (*sql.DB, error) {
	config := m.Config.Clone()
	config.InterpolateParams, config.RejectReadOnly, config.CheckConnLiveness, config.ClientFoundRows = true, true, true, true
	config.MultiStatements, config.MaxAllowedPacket = forBatches, 0
	config.Timeout = cmp.Or(config.Timeout, dialTimeout)
	if forBatches {
		config.ReadTimeout, config.WriteTimeout = answerTimeout, answerTimeout
	}
	config.Logger = slog.NewLogLogger(m.Log.Handler(), slog.LevelDebug)
	// Every column holds bytes, and the server parses those faster if it looks for no characters in them.
	if err := config.Apply(mysql.Charset("binary", "")); err != nil {
		return nil, err
	}
	connector, err := mysql.NewConnector(config)
	if err != nil {
		return nil, err
	}
	idleSeconds := max(2, int(math.Ceil(idleLimit.Seconds())))
	pool := sql.OpenDB(sessionConnector{connector, []string{
		// Gap locks, which the default level takes, make inserts deadlock.
		"SET SESSION TRANSACTION ISOLATION LEVEL READ COMMITTED",
		fmt.Sprintf("SET SESSION time_zone = '+00:00', sql_mode = 'STRICT_ALL_TABLES,NO_ENGINE_SUBSTITUTION', autocommit = %t, "+
			"innodb_lock_wait_timeout = %d, wait_timeout = %[3]d, net_read_timeout = %[3]d, net_write_timeout = %[3]d",
			!forBatches, rowLockWaitSeconds, idleSeconds),
	}})
	pool.SetMaxOpenConns(size)
	pool.SetMaxIdleConns(size)
	pool.SetConnMaxIdleTime(time.Duration(idleSeconds) * time.Second / 2)
	return pool, nil
}

// sessionConnector runs statements on each new connection. The isolation level
// has no variable name that MySQL and MariaDB share, so a DSN cannot set it.
type sessionConnector struct {
	driver.Connector
	statements []string
}

func (c sessionConnector) Connect(ctx context.Context) (driver.Conn, error) {
	ctx, cancel := context.WithTimeout(ctx, 2*dialTimeout)
	defer cancel()
	conn, err := c.Connector.Connect(ctx)
	if err != nil {
		return nil, err
	}
	for _, statement := range c.statements {
		if _, err := conn.(driver.ExecerContext).ExecContext(ctx, statement, nil); err != nil {
			return nil, errors.Join(err, conn.Close())
		}
	}
	return conn, nil
}

func assignments(columns []string, format string) string {
	each := make([]string, len(columns))
	for i, column := range columns {
		each[i] = fmt.Sprintf(format, column)
	}
	return strings.Join(each, ", ")
}
