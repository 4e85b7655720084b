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
	"slices"
	"time"
)

// MaxNames bounds one request, so that it fits in one message to any backend.
const MaxNames = 20_000

// MaxLabelBytes bounds a request's Owner and Reason together, for the same reason.
const MaxLabelBytes = 16 << 10

// ErrClosed reports a call on a Locker that has been closed.
var ErrClosed = errors.New("lock: the locker is closed")

// ErrLost reports a lock that has expired, or was released or forced out.
var ErrLost = errors.New("lock: no longer held")

// Locker grants locks. It is safe for concurrent use, and two locks from one
// Locker exclude each other just as locks from two do.
type Locker interface {
	// Acquire locks every name in the request or none. It returns a *HeldError
	// if some are still held by others after Request.Wait. Any other error means
	// that the request is invalid, ctx ended, the store failed or the Locker is
	// closed. A failed call leaves nothing behind once the store can be reached.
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
	// Names are any strings, in any order: from one to MaxNames. Repeats count once.
	Names []string
	// Owner and Reason are shown by List.
	Owner, Reason string
	// Wait is how long to wait behind other holders. Zero does not wait.
	Wait time.Duration
	// Replaces is a lock from the same Locker that Acquire releases, whatever
	// its outcome, in the same round trip where the backend can.
	Replaces Lock
}

// SortedNames returns a sorted copy of Names without repeats, or the reason why
// no backend takes the request.
func (r Request) SortedNames() ([]string, error) {
	names := slices.Clone(r.Names)
	slices.Sort(names)
	names = slices.Compact(names)
	if len(names) == 0 || len(names) > MaxNames {
		return nil, fmt.Errorf("lock: a request needs from 1 to %d names, not %d", MaxNames, len(names))
	}
	if size := len(r.Owner) + len(r.Reason); size > MaxLabelBytes {
		return nil, fmt.Errorf("lock: Owner and Reason may have %d bytes together, not %d", MaxLabelBytes, size)
	}
	return names, nil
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
	// AcquiredAt is by the holder's clock.
	AcquiredAt time.Time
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
// If no granted lock was in the way, it reports the requests that were ahead
// in line, which List does not show as locks: trying again soon may succeed.
type HeldError struct {
	Holders []Info
}

func (e *HeldError) Error() string {
	if len(e.Holders) == 0 || len(e.Holders[0].Names) == 0 {
		return "lock: held by others"
	}
	return fmt.Sprintf("lock: %q is held by %q", e.Holders[0].Names[0], e.Holders[0].Owner)
}
