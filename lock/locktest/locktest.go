// Package locktest is the suite that every lock.Locker must pass.
package locktest

import (
	"context"
	"crypto/rand"
	"errors"
	"testing"
	"time"

	"github.com/stocklock/stocklock/lock"
)

const (
	// shortTTL is etcd's least. Only the cases that wait for a lease to pass use it.
	shortTTL = 2 * time.Second
	// Patience is how long a test waits for what must happen. It allows for a very busy machine.
	Patience = 30 * time.Second
	// pollInterval paces Eventually.
	pollInterval = 5 * time.Millisecond
)

// Open returns a new Locker on the store under test. Those with the same prefix
// must exclude each other. After disconnect, the Locker must be unable to reach the store.
type Open func(t *testing.T, prefix string, ttl time.Duration) (locker lock.Locker, disconnect func())

// Run checks the promises of package lock, each in a subtest.
func Run(t *testing.T, open Open) {
	for _, c := range cases {
		t.Run(c.name, func(t *testing.T) {
			ttl := 2 * Patience
			if c.outlastsLease {
				t.Parallel()
				ttl = shortTTL
			}
			prefix := rand.Text() + "/"
			var p pair
			p.a, p.disconnectA = open(t, prefix, ttl)
			p.b, _ = open(t, prefix, ttl)
			t.Cleanup(func() { _, _ = p.a.Close(), p.b.Close() })
			c.run(t, p)
		})
	}
}

// pair is two Lockers on one store, as on two nodes.
type pair struct {
	a, b        lock.Locker
	disconnectA func()
}

// Take acquires names that must be free.
func Take(t testing.TB, locker lock.Locker, names ...string) lock.Lock {
	t.Helper()
	return Acquire(t, locker, lock.Request{Names: names})
}

// Acquire makes a request that must be granted.
func Acquire(t testing.TB, locker lock.Locker, request lock.Request) lock.Lock {
	t.Helper()
	granted, err := locker.Acquire(t.Context(), request)
	must(t, err)
	return granted
}

// Refused makes a request that must meet a holder, and returns the holders.
func Refused(t testing.TB, locker lock.Locker, request lock.Request) []lock.Info {
	t.Helper()
	_, err := locker.Acquire(t.Context(), request)
	held, ok := errors.AsType[*lock.HeldError](err)
	if !ok || len(held.Holders) == 0 {
		t.Fatalf("got %v, want a HeldError with holders", err)
	}
	return held.Holders
}

// Eventually waits for what to become true.
func Eventually(t testing.TB, what string, holds func() bool) {
	t.Helper()
	for deadline := time.Now().Add(Patience); !holds(); time.Sleep(pollInterval) {
		if time.Now().After(deadline) {
			t.Fatalf("gave up waiting until %s", what)
		}
	}
}

// Closed reports whether a channel such as Lost or Wanted is closed.
func Closed(signal <-chan struct{}) bool {
	select {
	case <-signal:
		return true
	default:
		return false
	}
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func list(t *testing.T, locker lock.Locker, names ...string) []lock.Info {
	t.Helper()
	locks, err := locker.List(t.Context(), names...)
	must(t, err)
	return locks
}

type outcome struct {
	lock lock.Lock
	err  error
}

// enqueue starts a request, and returns once it is listed as a waiter for its first name.
func enqueue(ctx context.Context, t *testing.T, locker lock.Locker, owner string, names ...string) <-chan outcome {
	t.Helper()
	done := make(chan outcome, 1)
	go func() {
		granted, err := locker.Acquire(ctx, lock.Request{Names: names, Owner: owner, Wait: Patience})
		done <- outcome{granted, err}
	}()
	Eventually(t, owner+" waits", func() bool {
		for _, holder := range list(t, locker, names[0]) {
			for _, waiter := range holder.Waiters {
				if waiter.Owner == owner {
					return true
				}
			}
		}
		return false
	})
	return done
}

func granted(t *testing.T, waiter <-chan outcome) lock.Lock {
	t.Helper()
	result := <-waiter
	must(t, result.err)
	return result.lock
}
