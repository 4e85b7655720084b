package store_test

import (
	"database/sql"
	"fmt"
	"math"
	"regexp"
	"strings"
	"testing"

	"github.com/stocklock/stocklock/internal/ledger"
	"github.com/stocklock/stocklock/internal/ledger/ledgertest"
	"github.com/stocklock/stocklock/internal/store"
	"github.com/stocklock/stocklock/orders"
)

// growing matches a step of either database's plan whose cost grows with its table.
var growing = regexp.MustCompile(`detail=SCAN (orders|stock|journal_pages|receipts|pruned)|TEMP B-TREE|table=[a-z]\w* .*type=(ALL|index) |filesort`)

// The plans are those of the queries that the store really sends.
func TestNoQueryOfADaysWorkScansOrSortsATable(t *testing.T) {
	onBothDatabases(t, func(t *testing.T, f *fixture) {
		f.age()
		ctx, page := t.Context(), store.Paging{Limit: 10, Newest: true}
		rehearse := func(line string) func() {
			return func() { must(f.Rehearse(ctx, []*ledger.Request{must(f.names.Request(ledgertest.Parse(line)))})) }
		}
		list := func(filter store.OrderFilter) func() { return func() { must(f.Orders(ctx, filter, page)) } }
		for _, call := range []struct {
			name, index string
			run         func()
		}{
			// MySQL names no index for a row that is missing, so these ids are taken.
			{"place", "orders_by_id", rehearse("order o7 P1:1 key=k7")},
			{"place with a limit", "orders_by_customer", rehearse("order new RARE:1 customer=c1")},
			{"pay", "orders_by_id", rehearse("pay open")},
			{"read", "orders_by_id", func() { must(f.Order(ctx, "o7")) }},
			{"list", "PRIMARY", list(store.OrderFilter{})},
			{"list by status", "orders_by_status", list(store.OrderFilter{Status: orders.Locked})},
			{"list by status, further on", "orders_by_status", func() {
				after := store.NumberCursor(must(f.Order(ctx, "open")).ExpiresAt.UnixMicro(), math.MaxInt64)
				must(f.Orders(ctx, store.OrderFilter{Status: orders.Locked}, store.Paging{Limit: 10, Newest: true, After: after}))
			}},
			{"list by a final status", "orders_by_status", list(store.OrderFilter{Status: orders.Paid})},
			{"list by customer", "orders_by_customer", list(store.OrderFilter{Customer: "c1"})},
			{"list by both", "orders_by_customer", list(store.OrderFilter{Customer: "c1", Status: orders.Paid})},
			{"list by SKU and status", "orders_by_id", list(store.OrderFilter{SKU: "P1", Status: orders.Paid})},
			{"list open ones by SKU", "orders_by_status", list(store.OrderFilter{SKU: "P1", Status: orders.Locked})},
			{"list products", "PRIMARY", func() { must(f.Products(ctx, store.ProductFilter{}, store.Paging{Limit: 10})) }},
			{"movements", "PRIMARY", func() { must(f.Movements(ctx, "P1", page)) }},
			{"sweep", "orders_by_status", func() { must(f.Due(ctx, 100)) }},
		} {
			var plans string
			f.RecordReads(func(query string, args []any) {
				plan := f.explain(query, args)
				if plans += plan; growing.MatchString(plan) {
					t.Errorf("%s: %s\n%s", call.name, query, plan)
				}
			}, call.run)
			if !strings.Contains(plans, call.index) {
				t.Errorf("%s does not use %s:\n%s", call.name, call.index, plans)
			}
		}
	})
}

// age gives the tables enough rows that an optimiser has no reason to prefer a scan.
func (f *fixture) age() {
	const products, commits, each = 300, 30, 40
	lines := []string{"set RARE on_hand=9 limit=1"}
	for i := range products {
		lines = append(lines, fmt.Sprintf("set P%d on_hand=1000", i))
	}
	f.do(lines...)
	for commit := range commits {
		lines = lines[:0]
		for i := commit * each; i < (commit+1)*each; i++ {
			lines = append(lines, fmt.Sprintf("sell o%d P%d:1 customer=c%d key=k%[1]d", i, i%products, i/3))
		}
		f.do(lines...)
	}
	f.do("order open P1:1")
	if f.Kind() == "mysql" {
		must(f.raw.Exec("ANALYZE TABLE orders, stock, journal_pages, receipts"))
	}
}

// explain returns a line of column=value for each step of a plan.
func (f *fixture) explain(query string, args []any) (plan string) {
	prefix := "EXPLAIN FORMAT=TRADITIONAL "
	if f.Kind() == "sqlite" {
		prefix = "EXPLAIN QUERY PLAN "
	}
	eachRow(f.raw, prefix+query, args, func(columns []string, values []any) {
		for i, column := range columns {
			if column != "possible_keys" && values[i] != nil {
				plan += fmt.Sprintf("%s=%s ", column, text(values[i]))
			}
		}
		plan += "\n"
	})
	return plan
}

func text(value any) string {
	if bytes, ok := value.([]byte); ok {
		return string(bytes)
	}
	return fmt.Sprint(value)
}

func eachRow(db *sql.DB, query string, args []any, visit func(columns []string, values []any)) {
	rows, err := db.Query(query, args...)
	if err != nil {
		panic(err)
	}
	defer rows.Close()
	for columns := must(rows.Columns()); rows.Next(); {
		values, targets := make([]any, len(columns)), make([]any, len(columns))
		for i := range values {
			targets[i] = &values[i]
		}
		visit(columns, must(values, rows.Scan(targets...)))
	}
	if err := rows.Err(); err != nil {
		panic(err)
	}
}
