package testenv_test

import (
	"database/sql"
	"strings"
	"testing"

	"github.com/redis/go-redis/v9"
	clientv3 "go.etcd.io/etcd/client/v3"

	"github.com/stocklock/stocklock/internal/testenv"
)

func TestMain(m *testing.M) { testenv.Main(m) }

func open(t *testing.T, dsn string) *sql.DB {
	t.Helper()
	db, err := sql.Open("mysql", dsn)
	must(t, err)
	t.Cleanup(func() { must(t, db.Close()) })
	return db
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func TestOwnMySQLIsDurableAcrossAKill(t *testing.T) {
	t.Parallel()
	server := testenv.OwnMySQL(t)
	dsn, err := server.CreateDatabase()
	must(t, err)
	_, err = open(t, dsn).Exec("CREATE TABLE kept AS SELECT 7 AS n")
	must(t, err)

	server.Kill()
	must(t, server.Restart())

	var got string
	must(t, open(t, dsn).QueryRow(
		"SELECT CONCAT_WS(' ', n, @@innodb_flush_log_at_trx_commit, @@sync_binlog, @@log_bin + 0, @@binlog_format) FROM kept").Scan(&got))
	if want := "7 1 1 1 ROW"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestMySQLDatabaseIsDroppedAfterItsTest(t *testing.T) {
	t.Parallel()
	var dsn string
	t.Run("user", func(t *testing.T) {
		dsn = testenv.MySQL(t)
		must(t, open(t, dsn).Ping())
	})
	if err := open(t, dsn).Ping(); err == nil || !strings.Contains(err.Error(), "Unknown database") {
		t.Errorf("got %v, want an unknown database", err)
	}
}

func TestRedisRestartsEmptyAtTheSameAddress(t *testing.T) {
	t.Parallel()
	server := testenv.Redis(t)
	client := redis.NewClient(&redis.Options{Addr: server.Addr})
	defer client.Close()
	must(t, client.Set(t.Context(), "key", "value", 0).Err())

	must(t, server.Restart())

	keys, err := client.DBSize(t.Context()).Result()
	if err != nil || keys != 0 {
		t.Errorf("got %d keys and %v, want none", keys, err)
	}
	must(t, server.Terminate())
}

func TestEtcdOutlivesItsLeaderAndForgetsAllWhenWiped(t *testing.T) {
	t.Parallel()
	cluster := testenv.Etcd(t, 3)
	client, err := clientv3.New(clientv3.Config{Endpoints: cluster.Endpoints()})
	must(t, err)
	defer client.Close()
	_, err = client.Put(t.Context(), "key", "value")
	must(t, err)
	wantKeys := func(want int64) {
		t.Helper()
		got, err := client.Get(t.Context(), "key")
		must(t, err)
		if got.Count != want {
			t.Errorf("got %d keys, want %d", got.Count, want)
		}
	}

	first, err := cluster.Leader(t.Context())
	must(t, err)
	first.Kill()
	second, err := cluster.Leader(t.Context())
	must(t, err)
	if second == first {
		t.Error("the killed member still leads")
	}
	must(t, first.Restart())
	wantKeys(1)

	must(t, cluster.Wipe())
	wantKeys(0)
}

func TestAFailedStartQuotesTheLog(t *testing.T) {
	t.Parallel()
	_, err := testenv.StartRedis(testenv.RedisOptions{Args: []string{"--no-such-setting", "1"}})
	if err == nil || !strings.Contains(err.Error(), "no-such-setting") {
		t.Errorf("got %v, want Redis's own complaint", err)
	}
}

func TestAWrongProgramPathNamesItsVariable(t *testing.T) {
	t.Setenv("STOCKLOCK_TEST_CHROMIUM", "/no/such/browser")
	if _, err := testenv.FindChromium(); err == nil || !strings.Contains(err.Error(), "STOCKLOCK_TEST_CHROMIUM") {
		t.Errorf("got %v, want the variable named", err)
	}
}
