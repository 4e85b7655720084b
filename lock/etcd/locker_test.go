package etcd_test

import (
	"context"
	"os"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"go.etcd.io/etcd/api/v3/etcdserverpb"
	clientv3 "go.etcd.io/etcd/client/v3"
	"go.uber.org/zap"
	"google.golang.org/grpc"
	"google.golang.org/grpc/backoff"

	"github.com/stocklock/stocklock/internal/etcdserver"
	"github.com/stocklock/stocklock/internal/testenv"
	"github.com/stocklock/stocklock/lock"
	"github.com/stocklock/stocklock/lock/etcd"
	"github.com/stocklock/stocklock/lock/locktest"
)

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func connect(t testing.TB, cluster *testenv.EtcdCluster, options ...grpc.DialOption) *clientv3.Client {
	quickly := grpc.WithConnectParams(grpc.ConnectParams{
		Backoff: backoff.Config{BaseDelay: 50 * time.Millisecond, Multiplier: 1, MaxDelay: time.Second}, MinConnectTimeout: locktest.Patience,
	})
	client, err := clientv3.New(clientv3.Config{Endpoints: cluster.Endpoints(), Logger: zap.NewNop(), DialOptions: append(options, quickly)})
	must(t, err)
	t.Cleanup(func() { _ = client.Close() })
	return client
}

func embedded(t testing.TB) *clientv3.Client {
	server, err := etcdserver.Start(t.Context(), t.TempDir())
	must(t, err)
	t.Cleanup(server.Close)
	return server.Client()
}

func open(t testing.TB, client *clientv3.Client, options etcd.Options) lock.Locker {
	locker, err := etcd.New(t.Context(), client, options)
	must(t, err)
	t.Cleanup(func() { _ = locker.Close() })
	return locker
}

// takeOnceRecovered retries through an outage.
func takeOnceRecovered(t *testing.T, locker lock.Locker, name string) (held lock.Lock) {
	t.Helper()
	locktest.Eventually(t, name+" is granted", func() bool {
		var err error
		held, err = locker.Acquire(t.Context(), lock.Request{Names: []string{name}})
		return err == nil
	})
	return held
}

func wantLost(t *testing.T, held lock.Lock) {
	t.Helper()
	locktest.Eventually(t, "the lock is lost", func() bool { return locktest.Closed(held.Lost()) })
}

func TestSuite(t *testing.T) {
	cluster := testenv.Etcd(t, 1)
	locktest.Run(t, func(t *testing.T, prefix string, ttl time.Duration) (lock.Locker, func()) {
		client := connect(t, cluster)
		return open(t, client, etcd.Options{Prefix: prefix, TTL: ttl}), func() { _ = client.Close() }
	})
}

func TestEmbeddedServerAndRevokedLease(t *testing.T) {
	client := embedded(t)
	locker := open(t, client, etcd.Options{})
	first := locktest.Take(t, locker, "a")
	_, err := client.Put(t.Context(), "unrelated", "")
	must(t, err)
	must(t, locker.Ping(t.Context()))
	leases, err := client.Leases(t.Context())
	must(t, err)
	_, err = client.Revoke(t.Context(), leases.Leases[0].ID)
	must(t, err)
	second := locktest.Take(t, locker, "a")
	wantLost(t, first)
	must(t, second.Renew(t.Context()))
}

// gatedWatcher holds each Watch back until the gate is closed.
type gatedWatcher struct {
	clientv3.Watcher
	reached, gate chan struct{}
}

func (w gatedWatcher) Watch(ctx context.Context, key string, options ...clientv3.OpOption) clientv3.WatchChan {
	select {
	case w.reached <- struct{}{}:
		<-w.gate
	case <-w.gate:
	}
	return w.Watcher.Watch(ctx, key, options...)
}

func TestCompaction(t *testing.T) {
	t.Parallel()
	cluster := testenv.Etcd(t, 1)
	other := open(t, connect(t, cluster), etcd.Options{})
	released := locktest.Take(t, other, "released")
	client := connect(t, cluster)
	watcher := gatedWatcher{client.Watcher, make(chan struct{}), make(chan struct{})}
	client.Watcher = watcher
	behind := open(t, client, etcd.Options{})
	<-watcher.reached // It has listed the claims, and will miss what follows.
	must(t, released.Release(t.Context()))
	locktest.Take(t, other, "taken")
	put, err := client.Put(t.Context(), "unrelated", "")
	must(t, err)
	_, err = client.Compact(t.Context(), put.Header.Revision)
	must(t, err)
	close(watcher.gate)
	locktest.Refused(t, behind, lock.Request{Names: []string{"taken"}})
	locktest.Take(t, behind, "released")
}

func TestStartsWithoutEtcdAndSurvivesAWipe(t *testing.T) {
	t.Parallel()
	cluster := testenv.Etcd(t, 1)
	one, other := connect(t, cluster), connect(t, cluster)
	cluster.Kill()
	a, b := open(t, one, etcd.Options{}), open(t, other, etcd.Options{})
	must(t, cluster.Restart())
	for range 10 {
		must(t, takeOnceRecovered(t, b, "a").Release(t.Context()))
	}
	forgotten := takeOnceRecovered(t, a, "a")
	must(t, cluster.Wipe())
	takeOnceRecovered(t, b, "a")
	wantLost(t, forgotten)
	locktest.Refused(t, a, lock.Request{Names: []string{"a"}})
}

func TestRestoreThatKeepsTheLease(t *testing.T) {
	t.Parallel()
	cluster := testenv.Etcd(t, 1)
	data, backup := cluster.Members[0].DataDir(), t.TempDir()
	locker := open(t, connect(t, cluster), etcd.Options{TTL: 15 * time.Second})
	revived := locktest.Take(t, locker, "revived")
	must(t, cluster.Members[0].Pause())
	must(t, os.CopyFS(backup, os.DirFS(data)))
	must(t, cluster.Members[0].Resume())
	must(t, revived.Release(t.Context()))
	locktest.Take(t, locker, "filler")
	forgotten := locktest.Take(t, locker, "forgotten")

	cluster.Kill()
	must(t, os.RemoveAll(data))
	must(t, os.CopyFS(data, os.DirFS(backup)))
	must(t, cluster.Restart())
	takeOnceRecovered(t, locker, "revived")
	wantLost(t, forgotten)
}

func TestLeaderChange(t *testing.T) {
	t.Parallel()
	cluster := testenv.Etcd(t, 3)
	options := etcd.Options{TTL: locktest.Patience}
	a, b := open(t, connect(t, cluster), options), open(t, connect(t, cluster), options)
	kept := takeOnceRecovered(t, a, "kept")
	leader, err := cluster.Leader(t.Context())
	must(t, err)
	leader.Kill()
	takeOnceRecovered(t, b, "new")
	locktest.Refused(t, b, lock.Request{Names: []string{"kept"}})
	must(t, kept.Renew(t.Context()))
}

func TestNoOrphanAfterLostMessages(t *testing.T) {
	t.Parallel()
	cluster := testenv.Etcd(t, 1)
	var cut atomic.Bool
	late := make(chan func() error, 1)
	client := connect(t, cluster, grpc.WithChainUnaryInterceptor(
		func(ctx context.Context, method string, request, reply any, conn *grpc.ClientConn, invoke grpc.UnaryInvoker, options ...grpc.CallOption) error {
			if !cut.Load() {
				return invoke(ctx, method, request, reply, conn, options...)
			}
			if txn, ok := request.(*etcdserverpb.TxnRequest); ok && txn.Success[0].GetRequestPut() != nil {
				late <- func() error { return invoke(t.Context(), method, request, reply, conn, options...) }
			}
			return context.DeadlineExceeded
		}))
	flaky := open(t, client, etcd.Options{})
	unreleased, kept := locktest.Take(t, flaky, "unreleased"), locktest.Take(t, flaky, "kept")
	cut.Store(true)
	if _, err := flaky.Acquire(t.Context(), lock.Request{Names: []string{"late"}}); err == nil || unreleased.Release(t.Context()) == nil {
		t.Fatal("a call succeeded without etcd")
	}
	cut.Store(false)
	must(t, (<-late)()) // The claim arrives after its Acquire has failed.
	other := open(t, connect(t, cluster), etcd.Options{})
	locktest.Acquire(t, other, lock.Request{Names: []string{"unreleased", "late"}, Wait: locktest.Patience})
	must(t, kept.Renew(t.Context()))
}

func TestPingReportsNoSpace(t *testing.T) {
	t.Parallel()
	cluster, err := testenv.StartEtcd(testenv.EtcdOptions{Args: []string{"--quota-bytes", "500000"}})
	must(t, err)
	t.Cleanup(cluster.Stop)
	client := connect(t, cluster)
	locker := open(t, client, etcd.Options{})
	must(t, locker.Ping(t.Context()))
	if _, err := client.Put(t.Context(), "filler", strings.Repeat("x", 1<<20)); err == nil {
		t.Fatal("the quota was not reached")
	}
	if err := locker.Ping(t.Context()); err == nil || !strings.Contains(err.Error(), "NOSPACE") {
		t.Fatalf("Ping returned %v", err)
	}
}

func BenchmarkEmbedded(b *testing.B) {
	client := embedded(b)
	locktest.Benchmark(b, open(b, client, etcd.Options{}), open(b, client, etcd.Options{}))
}

func BenchmarkDurable(b *testing.B) {
	cluster := testenv.Etcd(b, 1)
	locktest.Benchmark(b, open(b, connect(b, cluster), etcd.Options{}), open(b, connect(b, cluster), etcd.Options{}))
}

func TestListsBesideAWatchThatStartsAfterTheLastWrite(t *testing.T) {
	client := embedded(t)
	locker := open(t, client, etcd.Options{Prefix: "locks/"})
	takeOnceRecovered(t, locker, "a")
	written, err := client.Put(t.Context(), "other", "")
	must(t, err)
	<-client.Watch(clientv3.WithRequireLeader(t.Context()), "other", clientv3.WithRev(written.Header.Revision+1), clientv3.WithCreatedNotify())
	held, err := locker.List(t.Context())
	if must(t, err); len(held) != 1 {
		t.Errorf("got %+v, want one lock", held)
	}
}
