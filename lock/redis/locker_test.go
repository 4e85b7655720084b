package redis_test

import (
	"errors"
	"testing"
	"time"

	goredis "github.com/redis/go-redis/v9"

	"github.com/stocklock/stocklock/internal/testenv"
	"github.com/stocklock/stocklock/lock"
	"github.com/stocklock/stocklock/lock/locktest"
	"github.com/stocklock/stocklock/lock/redis"
)

func start(t testing.TB, count int) []*testenv.RedisServer {
	servers := make([]*testenv.RedisServer, count)
	for i := range servers {
		servers[i] = testenv.Redis(t)
	}
	return servers
}

func connect(t testing.TB, server *testenv.RedisServer) *goredis.Client {
	client := goredis.NewClient(&goredis.Options{Addr: server.Addr})
	t.Cleanup(func() { _ = client.Close() })
	return client
}

func open(t testing.TB, servers []*testenv.RedisServer, options redis.Options) (locker lock.Locker, disconnect func()) {
	var clients []goredis.UniversalClient
	for _, server := range servers {
		clients = append(clients, connect(t, server))
	}
	locker, err := redis.New(clients, options)
	must(t, err)
	t.Cleanup(func() { _ = locker.Close() })
	return locker, func() {
		for _, client := range clients {
			_ = client.Close()
		}
	}
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func runSuite(t *testing.T, servers []*testenv.RedisServer) {
	locktest.Run(t, func(t *testing.T, prefix string, ttl time.Duration) (lock.Locker, func()) {
		return open(t, servers, redis.Options{Prefix: prefix, TTL: ttl})
	})
}

func TestSuiteOnOneRedis(t *testing.T) { runSuite(t, start(t, 1)) }

func TestSuiteOnAQuorum(t *testing.T) { runSuite(t, start(t, 3)) }

func TestFlush(t *testing.T) {
	t.Parallel()
	servers := start(t, 1)
	locker, _ := open(t, servers, redis.Options{TTL: 3 * time.Second})
	forgotten := locktest.Take(t, locker, "a")
	client := connect(t, servers[0])
	must(t, client.FlushAll(t.Context()).Err())
	must(t, client.ScriptFlush(t.Context()).Err())
	later := locktest.Take(t, locker, "a")
	locktest.Eventually(t, "the forgotten lock is lost", func() bool { return locktest.Closed(forgotten.Lost()) })
	must(t, later.Renew(t.Context()))
	must(t, later.Release(t.Context()))
	if keys := client.Keys(t.Context(), "*").Val(); len(keys) != 0 {
		t.Fatalf("left behind: %q", keys)
	}
}

func TestQuorumOutlivesAMinority(t *testing.T) {
	t.Parallel()
	servers := start(t, 3)
	one, _ := open(t, servers, redis.Options{})
	other, _ := open(t, servers, redis.Options{})
	works := func(name string) {
		t.Helper()
		held := locktest.Take(t, one, name)
		must(t, held.Renew(t.Context()))
		if holders := locktest.Refused(t, other, lock.Request{Names: []string{name}}); holders[0].ID != held.ID() {
			t.Fatalf("held by %v, want %s", holders, held.ID())
		}
		must(t, held.Release(t.Context()))
		locktest.Take(t, other, name)
	}
	before := locktest.Take(t, one, "before")
	must(t, servers[0].Pause())
	works("paused")
	servers[0].Kill()
	works("killed")
	must(t, before.Renew(t.Context()))

	servers[1].Kill()
	_, err := one.Acquire(t.Context(), lock.Request{Names: []string{"no quorum"}})
	if _, held := errors.AsType[*lock.HeldError](err); err == nil || held {
		t.Fatalf("got %v, want a failure of the store", err)
	}
	must(t, servers[0].Restart())
	locktest.Eventually(t, "there is a quorum again", func() bool { return one.Ping(t.Context()) == nil && other.Ping(t.Context()) == nil })
	works("restarted")
}

func TestWorksWithoutPubSub(t *testing.T) {
	t.Parallel()
	servers := start(t, 1)
	must(t, connect(t, servers[0]).Do(t.Context(), "ACL", "SETUSER", "default", "resetchannels").Err())
	locker, _ := open(t, servers, redis.Options{TTL: 3 * time.Second})
	held := locktest.Take(t, locker, "a")
	go func() {
		<-held.Wanted()
		_ = held.Release(t.Context())
	}()
	locktest.Acquire(t, locker, lock.Request{Names: []string{"a"}, Wait: locktest.Patience})
}

func BenchmarkOneRedis(b *testing.B) {
	servers := start(b, 1)
	one, _ := open(b, servers, redis.Options{})
	other, _ := open(b, servers, redis.Options{})
	locktest.Benchmark(b, one, other)
}
