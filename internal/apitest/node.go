// Package apitest tests stocklock from outside. It starts servers in this
// process, calls them over HTTP, and checks every answer against the OpenAPI document.
package apitest

import (
	"log/slog"
	"slices"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/alecthomas/kong"

	"github.com/stocklock/stocklock/internal/server"
	"github.com/stocklock/stocklock/internal/testenv"
)

// startedEtcd is the server behind sharedEtcd, once there is one.
var startedEtcd atomic.Pointer[testenv.EtcdCluster]

// sharedEtcd serves every test, since each database keeps to its own keys.
var sharedEtcd = sync.OnceValues(func() (*testenv.EtcdCluster, error) {
	cluster, err := testenv.StartEtcd(testenv.EtcdOptions{})
	startedEtcd.Store(cluster)
	return cluster, err
})

// Main is the TestMain of a package that uses this one. It stops the servers that the tests shared.
func Main(m *testing.M) {
	testenv.Main(m)
	if cluster := startedEtcd.Load(); cluster != nil {
		cluster.Stop()
	}
}

// SQLite returns the flags of a new, empty service on the embedded SQLite and etcd.
func SQLite(t testing.TB) []string { return []string{"--data-dir", t.TempDir()} }

// MySQL returns the flags of a new, empty service on MySQL and a separate etcd. Any number of nodes may share them.
func MySQL(t testing.TB) []string {
	t.Helper()
	etcd, err := sharedEtcd()
	if err != nil {
		t.Fatal(err)
	}
	return []string{"--mysql", testenv.MySQL(t), "--etcd", etcd.Endpoints()[0]}
}

// OnBothStores runs a test in parallel with others, once with the flags of [SQLite] and once with those of [MySQL].
func OnBothStores(t *testing.T, test func(t *testing.T, flags []string)) {
	t.Parallel()
	for name, flags := range map[string]func(testing.TB) []string{"sqlite": SQLite, "mysql": MySQL} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			test(t, flags(t))
		})
	}
}

// Node is a server in this process, with a client that has its admin key, if any.
type Node struct {
	*Client
	Server *server.Server
}

// Start runs a node with the flags of `stocklock serve` until the test ends, or until its Server is stopped.
func Start(t testing.TB, flags []string, more ...string) *Node {
	t.Helper()
	var config server.Config
	parser, err := kong.New(&config)
	if err == nil {
		_, err = parser.Parse(slices.Concat([]string{"--listen", "127.0.0.1:0"}, flags, more))
	}
	if err != nil {
		t.Fatal(err)
	}
	config.Log = slog.New(slog.NewTextHandler(t.Output(), &slog.HandlerOptions{Level: slog.LevelError}))
	started, err := server.Start(t.Context(), config)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(started.Stop)
	client := Connect(t, started.URL())
	if config.AdminKey != "" {
		client = client.With("Authorization", "Bearer "+config.AdminKey)
	}
	return &Node{client, started}
}
