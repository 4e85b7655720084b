package coordinator

import (
	"context"
	"slices"
	"sync/atomic"
	"time"

	"github.com/stocklock/stocklock/lock"
)

const (
	// claimWait outlasts another node's batch. A claim that is held longer is probably a dead node's.
	claimWait = 250 * time.Millisecond
	// claimTimeout is the least time that the lock store gets. It keeps the answer within a second of the lock wait while that is down.
	claimTimeout = claimWait + 400*time.Millisecond
	// claimLinger spans the gap between one client's requests, and is too short for anybody to notice.
	claimLinger = 5 * time.Millisecond

	claimReason = "committing a batch"
)

// claim is a worker's lock in the lock store. It is kept from one batch
// to the next while it covers them and nobody else wants it, which spares a hot
// product the round trip. A nil claim does nothing.
type claim struct {
	locker lock.Locker
	owner  string
	held   lock.Lock
	keys   keySet
	// took is how long the last try lasted. The next gets twice that, so a slow store is not taken for a dead one.
	took time.Duration
	// idle has the ID of the held lock while no batch is using it.
	idle atomic.Pointer[string]
}

// cover makes the claim hold all the keys, for callers that can wait a while longer.
func (c *claim) cover(keys keySet, patience time.Duration) error {
	if c == nil {
		return nil
	}
	if c.idle.Store(nil); c.covers(keys) {
		return nil
	}
	names := make([]string, 0, len(keys))
	for key := range keys {
		names = append(names, string(key))
	}
	started := time.Now()
	ctx, cancel := context.WithTimeout(context.Background(), max(claimTimeout, min(2*c.took, patience)))
	defer cancel()
	held, err := c.locker.Acquire(ctx, lock.Request{Names: names, Owner: c.owner, Reason: claimReason, Wait: claimWait, Replaces: c.held})
	if c.held, c.keys, c.took = held, keys, time.Since(started); err != nil {
		c.held = nil
	}
	return err
}

func (c *claim) isWanted() bool { return c != nil && c.held != nil && isClosed(c.held.Wanted()) }

func isClosed(channel <-chan struct{}) bool {
	select {
	case <-channel:
		return true
	default:
		return false
	}
}

func (c *claim) covers(keys keySet) bool {
	if c.held == nil || c.isWanted() || isClosed(c.held.Lost()) {
		return false
	}
	for key := range keys {
		if !c.keys.has(key) {
			return false
		}
	}
	return true
}

// keepUntil waits for more work, and lets the claim go if that takes long or somebody wants it.
func (c *claim) keepUntil(work <-chan struct{}) {
	if c != nil && c.held != nil {
		select {
		case <-work:
			return
		case <-c.held.Wanted():
		case <-time.After(claimLinger):
		}
		c.release()
	}
	<-work
}

func (c *claim) release() {
	if c == nil || c.held == nil {
		return
	}
	ctx, cancel := context.WithTimeout(context.Background(), claimTimeout)
	defer cancel()
	// If this fails, the locker or the lease ends the claim.
	_ = c.held.Release(ctx)
	c.held, c.keys = nil, nil
}

// rest marks the end of the batch that was using the claim.
func (c *claim) rest() {
	if c != nil && c.held != nil {
		c.idle.Store(new(c.held.ID()))
	}
}

// IsIdleClaim reports a claim that this node only keeps in case it needs it again. It holds nobody up.
func (c *Coordinator) IsIdleClaim(id string) bool {
	return slices.ContainsFunc(c.workers, func(w *worker) bool {
		if w.claim == nil {
			return false
		}
		idle := w.claim.idle.Load()
		return idle != nil && *idle == id
	})
}
