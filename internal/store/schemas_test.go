package store_test

import (
	"database/sql"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/pressly/goose/v3"

	"github.com/stocklock/stocklock/internal/store"
	"github.com/stocklock/stocklock/internal/testenv"
	"github.com/stocklock/stocklock/inventory"
)

var addSchemas = flag.Bool("add-schemas", false, "write a stored database for each schema version that has none")

// storedShop is what each stored database has.
var storedShop = []string{
	"set MUG on_hand=20 limit=3", "set TEA at=leeds on_hand=5", "set TEA at=york on_hand=5", "kit GIFT MUG:1 TEA:1", "sale spring TEA:1",
	"sell paid GIFT:2 customer=ann", "refund paid GIFT:1 id=r1 restock", "order due MUG:3 customer=bob ttl=-2",
}

const endOfStatement = ";\n"

// emptyDatabase returns a database that no store has touched, and the way to open one on it.
func emptyDatabase(t *testing.T, kind string) (*sql.DB, func() *fixture) {
	name := filepath.Join(t.TempDir(), "stock.db")
	if kind == "mysql" {
		name = testenv.MySQL(t)
	}
	raw := must(sql.Open(kind, name))
	t.Cleanup(func() { raw.Close() })
	return raw, func() *fixture {
		if kind == "mysql" {
			return newFixture(t, must(store.OpenMySQL(t.Context(), mysqlServer(name))), raw)
		}
		return newFixture(t, must(store.OpenSQLite(t.Context(), name)), raw)
	}
}

func TestADatabaseOfEachSchemaVersionOpensWhole(t *testing.T) {
	for _, migration := range must(filepath.Glob("migrations/*/*.sql")) {
		kind := filepath.Base(filepath.Dir(migration))
		version, _, _ := strings.Cut(filepath.Base(migration), "_")
		t.Run(kind+"/"+version, func(t *testing.T) {
			t.Parallel()
			path := fmt.Sprintf("testdata/schemas/%s.%s.sql", version, kind)
			dump, err := os.ReadFile(path)
			if os.IsNotExist(err) && *addSchemas {
				dump = dumpShop(t, kind, must(strconv.ParseInt(version, 10, 64)))
				err = os.WriteFile(path, dump, 0o644)
			}
			if err != nil {
				t.Fatalf("%v; make it with -add-schemas", err)
			}
			raw, open := emptyDatabase(t, kind)
			for statement := range strings.SplitSeq(strings.TrimSuffix(string(dump), endOfStatement), endOfStatement) {
				must(raw.Exec(statement))
			}
			open().checkStoredShop()
		})
	}
}

func (f *fixture) checkStoredShop() {
	ctx := f.t.Context()
	f.checkAudit()
	if due := must(f.Due(ctx, 10)).IDs; !slices.Equal(due, []string{"due"}) {
		f.t.Errorf("%v are due", due)
	}
	got := f.try("expire due", "refund paid GIFT:1 id=r1 restock", "sell more MUG:3 customer=ann", "sell new GIFT:1 customer=ann", "endsale spring")
	if want := []string{"ok", "ok", "limit_exceeded", "ok", "ok"}; !slices.Equal(got, want) {
		f.t.Errorf("got %v, want %v", got, want)
	}
	mugs, tea := f.product("MUG").Counts(), f.product("TEA")
	if mugs != (inventory.Counts{Available: 18, Sold: 2}) || len(tea.Levels) != 2 || tea.Counts() != (inventory.Counts{Available: 8, Sold: 2}) {
		f.t.Errorf("there are %+v and %+v", mugs, tea.Levels)
	}
	if moves := must(f.Movements(ctx, "MUG", store.Paging{Limit: 10})).Items; len(moves) != 6 {
		f.t.Errorf("there are %d movements, want 6", len(moves))
	}
	f.checkAudit()
}

// tableOptions differ from server to server.
var tableOptions = regexp.MustCompile(` (AUTO_INCREMENT=|DEFAULT CHARSET=).*`)

// dumpShop writes the tables of a schema version, with the rows that storedShop gives them today.
func dumpShop(t *testing.T, kind string, version int64) []byte {
	_, open := emptyDatabase(t, kind)
	shop := open()
	for _, line := range storedShop {
		shop.do(line)
	}
	schema, _ := emptyDatabase(t, kind)
	dialect := map[string]goose.Dialect{"mysql": goose.DialectMySQL, "sqlite": goose.DialectSQLite3}[kind]
	must(must(goose.NewProvider(dialect, schema, os.DirFS("migrations/"+kind), goose.WithTableName("schema_versions"))).UpTo(t.Context(), version))

	var tables, statements []string
	collect := func(into *[]string, query string, column int) {
		eachRow(schema, query, nil, func(_ []string, values []any) {
			*into = append(*into, tableOptions.ReplaceAllString(text(values[column]), ""))
		})
	}
	if kind == "mysql" {
		collect(&tables, "SHOW TABLES", 0)
		for _, table := range tables {
			collect(&statements, "SHOW CREATE TABLE "+table, 1)
		}
	} else {
		collect(&tables, "SELECT name FROM sqlite_schema WHERE type = 'table' AND name NOT LIKE 'sqlite%'", 0)
		collect(&statements, "SELECT sql FROM sqlite_schema WHERE name NOT LIKE 'sqlite%' ORDER BY rowid", 0)
	}
	for _, table := range tables {
		from, columns := shop.raw, "*"
		if table == "schema_versions" {
			from, columns = schema, "version_id, is_applied"
		}
		eachRow(from, "SELECT "+columns+" FROM "+table, nil, func(columns []string, values []any) {
			literals := make([]string, len(values))
			for i, value := range values {
				literals[i] = literal(value)
			}
			statements = append(statements, fmt.Sprintf("INSERT INTO %s (%s) VALUES (%s)", table, strings.Join(columns, ", "), strings.Join(literals, ", ")))
		})
	}
	return []byte(strings.Join(statements, endOfStatement) + endOfStatement)
}

func literal(value any) string {
	switch value := value.(type) {
	case nil:
		return "NULL"
	case []byte:
		return fmt.Sprintf("X'%x'", value)
	case string:
		return "'" + strings.ReplaceAll(value, "'", "''") + "'"
	}
	return fmt.Sprint(value)
}

// MySQL commits each statement by itself, so a node can die with any part of its work unrecorded.
func TestMigrationsThatWereNotRecordedRunAgain(t *testing.T) {
	raw, open := emptyDatabase(t, "mysql")
	open().do("set MUG on_hand=1")
	for _, unrecorded := range []string{"version_id > 0", "TRUE"} {
		must(raw.Exec("DELETE FROM schema_versions WHERE " + unrecorded))
		if got := open().product("MUG").Counts().Available; got != 1 {
			t.Errorf("%d are available", got)
		}
	}
}
