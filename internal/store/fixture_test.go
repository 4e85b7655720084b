package store_test

import (
	"database/sql"
	"errors"
	"log/slog"
	"path/filepath"
	"testing"
	"time"

	"github.com/stocklock/stocklock/internal/ledger"
	"github.com/stocklock/stocklock/internal/ledger/ledgertest"
	"github.com/stocklock/stocklock/internal/store"
	"github.com/stocklock/stocklock/internal/testenv"
	"github.com/stocklock/stocklock/inventory"
)

func TestMain(m *testing.M) { testenv.Main(m) }

// fixture is an empty store, with a connection that goes behind its back.
type fixture struct {
	*store.Store
	t     *testing.T
	raw   *sql.DB
	names ledgertest.Names
}

func onBothDatabases(t *testing.T, test func(*testing.T, *fixture)) {
	t.Run("sqlite", func(t *testing.T) {
		path := filepath.Join(t.TempDir(), "stock.db")
		test(t, newFixture(t, must(store.OpenSQLite(t.Context(), path)), must(sql.Open("sqlite", path))))
	})
	t.Run("mysql", func(t *testing.T) { test(t, onMySQL(t)) })
}

func onMySQL(t *testing.T) *fixture {
	dsn := testenv.MySQL(t)
	// A plan depends on the connection's character set, so this one has the store's.
	return newFixture(t, must(store.OpenMySQL(t.Context(), mysqlServer(dsn))), must(sql.Open("mysql", dsn+"?charset=binary")))
}

func mysqlServer(dsn string) store.MySQL {
	return store.MySQL{Config: must(store.ParseDSN(dsn)), IdleLimit: time.Minute, Log: slog.New(slog.DiscardHandler)}
}

func newFixture(t *testing.T, opened *store.Store, raw *sql.DB) *fixture {
	t.Cleanup(func() {
		if err := errors.Join(raw.Close(), opened.Close()); err != nil {
			t.Error(err)
		}
	})
	return &fixture{opened, t, raw, ledgertest.Names{Start: time.Now(), Tokens: map[string]int64{}}}
}

func must[Value any](value Value, err error) Value {
	if err != nil {
		panic(err)
	}
	return value
}

func goAhead(*store.Outcome) error { return nil }

// try commits steps, in one batch if none needs more than it names, and returns their codes.
func (f *fixture) try(lines ...string) []string {
	requests := make([]*ledger.Request, len(lines))
	for i, line := range lines {
		requests[i] = must(f.names.Request(ledgertest.Parse(line)))
	}
	return f.commit(requests...)
}

func (f *fixture) commit(requests ...*ledger.Request) []string {
	outcome, err := f.Commit(requests, goAhead)
	if errors.Is(err, store.ErrConflict) {
		return f.commit(requests...)
	}
	codes := make([]string, len(requests))
	for i, verdict := range must(outcome, err).Verdicts {
		if codes[i] = ledgertest.Code(verdict.Err); lacked(requests[i], verdict) {
			codes[i] = f.commit(requests[i])[0]
		}
	}
	return codes
}

// lacked reports a request that must be sent again, and gives it what it lacked.
func lacked(request *ledger.Request, verdict ledger.Verdict) bool {
	more, unprepared := errors.AsType[*inventory.Unprepared](verdict.Err)
	if unprepared {
		request.Needs.Add(more)
	}
	return unprepared
}

// do is try for steps that must be accepted.
func (f *fixture) do(lines ...string) {
	f.t.Helper()
	for i, code := range f.try(lines...) {
		if code != "ok" {
			f.t.Errorf("%s: %s", lines[i], code)
		}
	}
}

func (f *fixture) product(sku string) *inventory.Product {
	key := inventory.KeyOf(sku)
	return must(f.Stock(f.t.Context(), []inventory.Key{key})).Product(key)
}

func (f *fixture) checkAudit() {
	f.t.Helper()
	if problems := must(f.Audit(f.t.Context())).Problems; len(problems) > 0 {
		f.t.Errorf("the audit found %+v", problems)
	}
}

// readAll follows a list's cursors to its end.
func readAll[Item any](paging store.Paging, page func(store.Paging) (store.List[Item], error)) []Item {
	var items []Item
	for {
		list := must(page(paging))
		if len(list.Items) > paging.Limit {
			panic("a page is over its limit")
		}
		if items, paging.After = append(items, list.Items...), list.Next; list.Next == "" {
			return items
		}
	}
}
