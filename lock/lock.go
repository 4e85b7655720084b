// Package lock locks a set of names, all or none, for the length of a lease.
//
// A lock orders work; it does not make work safe. A holder that is paused or
// cut off can outlive its lease without knowing, so whatever it writes must be
// checked by the store that takes the write.
package lock

import (
	"context"
	"errors"
	"fmt"
	"time"
)

// MaxNames bounds one request, so that it fits in one message to any backend.
const MaxNames = 20_000

// ErrLost reports a lock that has expired, or was released or forced out.
var ErrLost = errors.New("lock: no longer held")

// Locker grants locks. It is safe for concurrent use, and two locks from one
// Locker exclude each other just as locks from two do.
type Locker interface {
	// Acquire locks every name in the request or none. It returns a *HeldError
	// if some are still held by others after Request.Wait. Any other error means
	// that ctx ended or the store failed. A failed call leaves nothing behind.
	Acquire(ctx context.Context, request Request) (Lock, error)
	// List returns the granted locks: all of them, or those that hold one of names.
	List(ctx context.Context, names ...string) ([]Info, error)
	// ForceRelease frees a lock whoever holds it. An unknown id is not an error.
	ForceRelease(ctx context.Context, id string) error
	// Ping reports why the store cannot grant locks, or nil if it can.
	Ping(ctx context.Context) error
	// Close releases every lock that this Locker holds.
	Close() error
}

// Request describes the lock to take.
type Request struct {
	// Names are any strings, in any order. Repeats count once.
	Names []string
	// Owner and Reason are shown by List.
	Owner, Reason string
	// Wait is how long to wait behind other holders. Zero does not wait.
	Wait time.Duration
	// Replaces is a lock from the same Locker that Acquire releases, whatever
	// its outcome, in the same round trip where the backend can.
	Replaces Lock
}

// Lock is a granted lock. Its Locker renews it until it is released.
type Lock interface {
	// ID names this grant, and no other ever.
	ID() string
	// Lost is closed once the lock is known to have ended, for any reason.
	Lost() <-chan struct{}
	// Wanted is closed once another request is known to wait for one of its names.
	Wanted() <-chan struct{}
	// Renew restarts the lease now. It returns ErrLost if the lock has ended.
	Renew(ctx context.Context) error
	// Release frees the names, and never touches a later holder's lock.
	// Releasing a lock that has ended is not an error.
	Release(ctx context.Context) error
}

// Info describes a granted lock.
type Info struct {
	ID            string
	Names         []string
	Owner, Reason string
	AcquiredAt    time.Time
	// ExpiresAt is when the lock ends unless it is renewed.
	ExpiresAt time.Time
	// Waiters are the requests that wait for one of Names.
	Waiters []Waiter
}

// Waiter is a request that waits for a lock.
type Waiter struct {
	Owner string
	// Names are those that it shares with the lock.
	Names []string
	Since time.Time
}

// HeldError reports the locks that stood in a request's way. The Names of each
// are only those that the request also named, spelled as the request did.
type HeldError struct {
	Holders []Info
}

func (e *HeldError) Error() string {
	if len(e.Holders) == 0 || len(e.Holders[0].Names) == 0 {
		return "lock: held by others"
	}
	return fmt.Sprintf("lock: %q is held by %q", e.Holders[0].Names[0], e.Holders[0].Owner)
}
