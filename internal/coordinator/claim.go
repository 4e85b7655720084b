package coordinator

import (
	"context"
	"errors"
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
	// claimGrace is how long a transaction that is ready to commit keeps its rows while its claim is on the way.
	claimGrace = 10 * time.Millisecond
	// waryFor is how long claims come before rows again after one was late or contested.
	waryFor = time.Second

	claimReason = "committing a batch"
)

// errUnclaimed rolls back a transaction whose claim did not arrive in time.
var errUnclaimed = errors.New("the products are not claimed yet")

// claim is a worker's lock in the lock store. It is kept from one batch
// to the next while it covers them and nobody else wants it, which spares a hot
// product the round trip. A nil claim does nothing.
type claim struct {
	locker lock.Locker
	owner  string
	keys   keySet
	// grant is the answer to the last request, and pending delivers the next while that is on its way.
	grant
	pending chan grant
	// kept is set if the current batch needed no request.
	kept bool
	// troubled is when a claim was last late or contested, or a row was held.
	troubled time.Time
	// idle has the ID of the held lock while no batch is using it.
	idle atomic.Pointer[string]
}

// grant is the lock store's answer to a request.
type grant struct {
	held lock.Lock
	err  error
	took time.Duration
}

// ask makes the claim hold all the keys, for callers that can wait a while
// longer. If that needs the lock store, it reports true, and await must follow.
func (c *claim) ask(keys keySet, patience time.Duration) bool {
	if c == nil {
		return false
	}
	c.idle.Store(nil)
	if c.kept = c.covers(keys); c.kept {
		return false
	}
	if c.isWanted() {
		c.beWary()
	}
	request := lock.Request{Names: make([]string, 0, len(keys)), Owner: c.owner, Reason: claimReason, Wait: claimWait, Replaces: c.held}
	for key := range keys {
		request.Names = append(request.Names, string(key))
	}
	// Twice the time of the last try keeps a slow store from being taken for a dead one.
	timeout, answer := max(claimTimeout, min(2*c.took, patience)), make(chan grant, 1)
	c.keys, c.grant, c.pending = keys, grant{}, answer
	go func() {
		started := time.Now()
		ctx, cancel := context.WithTimeout(context.Background(), timeout)
		defer cancel()
		held, err := c.locker.Acquire(ctx, request)
		answer <- grant{held, err, time.Since(started)}
	}()
	return true
}

// await returns the error of the last request, once that is answered.
func (c *claim) await() error {
	if c == nil {
		return nil
	}
	if c.pending != nil {
		c.accept(<-c.pending)
	}
	return c.err
}

// confirm is await for a transaction, which must not keep its rows from payments or from the claim's holder.
func (c *claim) confirm() error {
	if c == nil {
		return nil
	}
	if c.pending != nil {
		select {
		case answer := <-c.pending:
			c.accept(answer)
		case <-time.After(claimGrace):
		}
	}
	if c.pending != nil || c.err != nil {
		return errUnclaimed
	}
	return nil
}

func (c *claim) accept(answer grant) {
	if c.grant, c.pending = answer, nil; c.err != nil {
		c.beWary()
	}
}

func (c *claim) isPending() bool { return c != nil && c.pending != nil }

// isCalm reports that claims and rows have lately come at once.
func (c *claim) isCalm() bool { return c == nil || time.Since(c.troubled) > waryFor }

func (c *claim) beWary() { c.troubled = time.Now() }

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

// rest marks the end of the batch that was using the claim, and returns how long the lock store took to grant it for that.
func (c *claim) rest() time.Duration {
	if c == nil || c.held == nil {
		return 0
	}
	if c.idle.Store(new(c.held.ID())); c.kept {
		return 0
	}
	return c.took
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
