package textbook

import (
	"context"
	"database/sql"
	"encoding/json"
	"strings"

	"github.com/go-sql-driver/mysql"

	"github.com/stocklock/stocklock/api"
	"github.com/stocklock/stocklock/internal/bench/load"
)

// poolSize keeps the server busy. More connections only queue on the same rows.
const poolSize = 32

// The tables have no index but their primary keys, which flatters these schemes: stocklock also lists by product.
var tables = []string{
	`CREATE TABLE stock (sku VARBINARY(128) PRIMARY KEY, available BIGINT NOT NULL, pre BIGINT NOT NULL DEFAULT 0,
		locked BIGINT NOT NULL DEFAULT 0, sold BIGINT NOT NULL DEFAULT 0, version BIGINT NOT NULL DEFAULT 0)`,
	`CREATE TABLE orders (id VARBINARY(128) PRIMARY KEY, status VARBINARY(16) NOT NULL, items MEDIUMBLOB NOT NULL,
		created_at DATETIME(6) NOT NULL, expires_at DATETIME NOT NULL)`,
	`CREATE TABLE journal (id BIGINT AUTO_INCREMENT PRIMARY KEY, order_id VARBINARY(128) NOT NULL, sku VARBINARY(128) NOT NULL,
		quantity BIGINT NOT NULL, cause VARBINARY(16) NOT NULL, at DATETIME(6) NOT NULL DEFAULT CURRENT_TIMESTAMP(6))`,
}

// counterOf names the stock column that an order's units are in.
var counterOf = map[api.OrderStatus]string{api.OrderStatusCart: "pre", api.OrderStatusLocked: "locked", api.OrderStatusPaid: "sold"}

// database is the baseline: a transaction for each order, with a conditional UPDATE for each product. The other
// schemes embed it and replace what they do differently.
type database struct{ pool *sql.DB }

func openDatabase(ctx context.Context, dsn string) (database, error) {
	config, err := mysql.ParseDSN(dsn)
	if err != nil {
		return database{}, err
	}
	config.InterpolateParams = true // one round trip for a statement, not three
	config.ParseTime = true
	connector, err := mysql.NewConnector(config)
	if err != nil {
		return database{}, err
	}
	pool := sql.OpenDB(connector)
	pool.SetMaxOpenConns(poolSize)
	pool.SetMaxIdleConns(poolSize)
	for _, table := range tables {
		if _, err := pool.ExecContext(ctx, table); err != nil {
			return database{}, err
		}
	}
	return database{pool}, nil
}

func (d database) stock(ctx context.Context, products []line) error {
	var args []any
	for _, p := range products {
		args = append(args, p.SKU, p.Quantity)
	}
	_, err := d.pool.ExecContext(ctx, "INSERT INTO stock (sku, available) VALUES "+repeat("(?,?)", len(products)), args...)
	return err
}

func (d database) held(ctx context.Context) (units load.Units, err error) {
	err = d.pool.QueryRowContext(ctx, "SELECT SUM(locked), SUM(sold) FROM stock").Scan(&units.Locked, &units.Sold)
	return units, err
}

func (d database) place(_ context.Context, o order) error {
	return d.record(o, func(tx *sql.Tx) error { return move(tx, o.lines, "available", counterOf[o.status]) })
}

// record stores a new order and its journal, then calls take in the same transaction. The stock rows come last, so
// that they are locked for as short a time as can be.
func (d database) record(o order, take func(*sql.Tx) error) error {
	items, err := json.Marshal(o.lines)
	if err != nil {
		return err
	}
	return d.transact(func(tx *sql.Tx) error {
		if _, err := tx.Exec("INSERT INTO orders VALUES (?,?,?,?,?)", o.id, string(o.status), items, o.created, o.created.Add(holdTime)); err != nil {
			return err
		}
		if err := journal(tx, o); err != nil {
			return err
		}
		return take(tx)
	})
}

// advance takes an order from one state to the next, in one transaction.
func (d database) advance(id string, from, to api.OrderStatus) (order, error) {
	o := order{id: id, status: to}
	err := d.transact(func(tx *sql.Tx) error {
		var items []byte
		row := tx.QueryRow("SELECT items, created_at FROM orders WHERE id = ? AND status = ? FOR UPDATE", id, string(from))
		if err := row.Scan(&items, &o.created); err != nil {
			return err
		}
		if err := json.Unmarshal(items, &o.lines); err != nil {
			return err
		}
		if _, err := tx.Exec("UPDATE orders SET status = ? WHERE id = ?", string(to), id); err != nil {
			return err
		}
		if err := journal(tx, o); err != nil {
			return err
		}
		return move(tx, o.lines, counterOf[from], counterOf[to])
	})
	return o, err
}

// transact takes no context and sets no isolation level: the first costs a hand-off between goroutines for each
// statement, and the second a round trip for each transaction.
func (d database) transact(work func(*sql.Tx) error) error {
	tx, err := d.pool.Begin()
	if err != nil {
		return err
	}
	if err := work(tx); err != nil {
		_ = tx.Rollback() // err says more
		return err
	}
	return tx.Commit()
}

func journal(tx *sql.Tx, o order) error {
	args := make([]any, 0, 4*len(o.lines))
	for _, l := range o.lines {
		args = append(args, o.id, l.SKU, l.Quantity, string(o.status))
	}
	_, err := tx.Exec("INSERT INTO journal (order_id, sku, quantity, cause) VALUES "+repeat("(?,?,?,?)", len(o.lines)), args...)
	return err
}

// move shifts each line's units between two counters, if the first has enough.
func move(tx *sql.Tx, lines []line, from, to string) error {
	update := "UPDATE stock SET " + from + " = " + from + " - ?, " + to + " = " + to + " + ? WHERE sku = ? AND " + from + " >= ?"
	for _, l := range lines {
		if err := updateOne(tx, errShort, update, l.Quantity, l.Quantity, l.SKU, l.Quantity); err != nil {
			return err
		}
	}
	return nil
}

// updateOne runs an UPDATE, and returns unmatched if it changed no row.
func updateOne(tx *sql.Tx, unmatched error, update string, args ...any) error {
	result, err := tx.Exec(update, args...)
	if err != nil {
		return err
	}
	changed, err := result.RowsAffected()
	if err == nil && changed == 0 {
		return unmatched
	}
	return err
}

func repeat(placeholders string, n int) string { return strings.Repeat(","+placeholders, n)[1:] }
