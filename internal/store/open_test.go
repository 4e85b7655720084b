package store_test

import (
	"database/sql"
	"fmt"
	"strings"
	"sync"
	"testing"

	"github.com/stocklock/stocklock/internal/store"
	"github.com/stocklock/stocklock/internal/testenv"
)

func TestALossyServerIsRefused(t *testing.T) {
	server := testenv.OwnMySQL(t)
	dsn := must(server.CreateDatabase())
	admin := must(sql.Open("mysql", dsn))
	defer admin.Close()
	for _, setting := range []string{"innodb_flush_log_at_trx_commit", "sync_binlog"} {
		must(admin.Exec("SET GLOBAL " + setting + " = 2"))
		config := mysqlServer(dsn)
		if _, err := store.OpenMySQL(t.Context(), config); err == nil || !strings.Contains(err.Error(), setting) {
			t.Errorf("with %s at 2: %v", setting, err)
		}
		config.AllowLossy = true
		must(store.OpenMySQL(t.Context(), config)).Close()
		must(admin.Exec("SET GLOBAL " + setting + " = 1"))
	}
}

func TestNodesCanMigrateTogetherButNotBackwards(t *testing.T) {
	dsn := testenv.MySQL(t)
	var nodes sync.WaitGroup
	for range 3 {
		nodes.Go(func() {
			if opened, err := store.OpenMySQL(t.Context(), mysqlServer(dsn)); err != nil {
				t.Error(err)
			} else {
				opened.Close()
			}
		})
	}
	nodes.Wait()
	raw := must(sql.Open("mysql", dsn))
	defer raw.Close()
	must(raw.Exec("INSERT INTO schema_versions (version_id, is_applied) VALUES (9999, 1)"))
	if _, err := store.OpenMySQL(t.Context(), mysqlServer(dsn)); err == nil || !strings.Contains(err.Error(), "run a newer one") {
		t.Errorf("with a later schema: %v", err)
	}
}

func TestParseDSN(t *testing.T) {
	for dsn, want := range map[string]string{
		"shop:s3@c/r:et@tcp(db:3307)/stock?timeout=1s": "shop s3@c/r:et db:3307 stock",
		"shop@unix(/run/mysql.sock)/stock":             "shop  /run/mysql.sock stock",
		"mysql://shop:s3%40c%2Fret@db/stock":           "shop s3@c/ret db:3306 stock",
		"mysql://shop:s3cret@[::1]:3307/stock":         "shop s3cret [::1]:3307 stock",
	} {
		config, err := store.ParseDSN(dsn)
		if err != nil || fmt.Sprint(config.User, " ", config.Passwd, " ", config.Addr, " ", config.DBName) != want {
			t.Errorf("%s: got %+v (%v)", dsn, config, err)
		}
	}
}

// Errors show the address and the database's name, so no part of a password may be taken for either.
func TestParseDSNNeverRepeatsAPassword(t *testing.T) {
	for _, dsn := range []string{
		"shop:s3cret", "shop:s3cret@db/stock", "shop:s3cret@db:3306", "shop:s3cret@tcp(db:3306)", "shop:s3cret@tcp(db:3306)/",
		"shop:s3cret@tcp(db:3306/stock", "shop:x/s3cret@tcp(db)", "shop:s3cret/stock", "shop:s3cret@tcp(db)/stock?timeout=s3cret",
		"mysql://shop:s3cret@db", "mysql://shop:s3cret/stock", "mysql://shop:1/s3cret@db/stock", "mysql://shop:1?s3cret@db/stock",
		"mysql://shop:1#s3cret@db/stock", "mysql://shop:s3cret%zz@db/stock", "mysql://shop:s3cret@db:port/stock", "postgres://shop:s3cret@db/stock",
	} {
		if config, err := store.ParseDSN(dsn); err == nil || strings.Contains(err.Error(), "s3cret") {
			t.Errorf("%s: got %+v (%v)", dsn, config, err)
		}
	}
}
