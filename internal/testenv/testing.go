package testenv

import (
	"os"
	"sync"
	"sync/atomic"
	"testing"
	"time"
)

// MySQLVariable names a running server on which tests may create databases.
const MySQLVariable = "STOCKLOCK_TEST_MYSQL"

// ownMySQL is the server that this test binary had to start for itself, if any.
var ownMySQL atomic.Pointer[MySQLServer]

var sharedMySQL = sync.OnceValues(func() (string, error) {
	if dsn := os.Getenv(MySQLVariable); dsn != "" {
		return dsn, nil
	}
	server, err := StartMySQL(MySQLOptions{})
	if err != nil {
		return "", err
	}
	ownMySQL.Store(server)
	return server.DSN(), nil
})

// Main is a TestMain for packages that call [MySQL]. It runs the tests, then stops the server that they started.
func Main(m *testing.M) {
	m.Run()
	if server := ownMySQL.Load(); server != nil {
		server.Stop()
	}
}

// MySQL returns the DSN of a new, empty database, which is dropped after the test. Other tests share the server: to
// kill or reconfigure one, use [OwnMySQL].
func MySQL(t testing.TB) string {
	t.Helper()
	server, err := sharedMySQL()
	check(t, err)
	dsn, err := CreateDatabase(server)
	check(t, err)
	t.Cleanup(func() {
		if err := DropDatabase(dsn); err != nil {
			t.Error(err)
		}
	})
	return dsn
}

// OwnMySQL starts a MySQL for this test alone, with further server options.
func OwnMySQL(t testing.TB, args ...string) *MySQLServer {
	t.Helper()
	server, err := StartMySQL(MySQLOptions{Args: args})
	check(t, err)
	t.Cleanup(server.Stop)
	return server
}

// Redis starts a Redis for this test alone, with further settings.
func Redis(t testing.TB, args ...string) *RedisServer {
	t.Helper()
	server, err := StartRedis(RedisOptions{Args: args})
	check(t, err)
	t.Cleanup(server.Stop)
	return server
}

// Etcd starts an etcd cluster for this test alone.
func Etcd(t testing.TB, members int) *EtcdCluster {
	t.Helper()
	cluster, err := StartEtcd(EtcdOptions{Members: members})
	check(t, err)
	t.Cleanup(cluster.Stop)
	return cluster
}

// Node runs `stocklock serve` with args until the test ends. A failed test shows the end of its log.
func Node(t testing.TB, args ...string) *NodeProcess {
	t.Helper()
	node, err := StartNode(args...)
	check(t, err)
	t.Cleanup(func() {
		if t.Failed() {
			t.Logf("log of the node at %s:\n%s", node.URL(), node.logTail())
		}
		node.Stop()
	})
	return node
}

// Binary returns the path of the stocklock program.
func Binary(t testing.TB) string {
	t.Helper()
	path, err := BuildBinary()
	check(t, err)
	return path
}

// Chromium returns the path of the browser.
func Chromium(t testing.TB) string {
	t.Helper()
	path, err := FindChromium()
	check(t, err)
	return path
}

// Eventually polls until something holds, and fails the test if it never does.
func Eventually(t testing.TB, what string, holds func() bool) {
	t.Helper()
	for deadline := time.Now().Add(patience); !holds(); time.Sleep(pollInterval) {
		if time.Now().After(deadline) {
			t.Fatalf("still waiting for %s after %s", what, patience)
		}
	}
}

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
