package coordinator

import (
	"cmp"
	"context"
	"slices"
	"sync"
	"time"

	"github.com/stocklock/stocklock/internal/wake"
	"github.com/stocklock/stocklock/inventory"
	"github.com/stocklock/stocklock/lock"
)

const (
	// maxParked and maxParkedLines bound the memory of the requests that wait for locks.
	maxParked      = 10_000
	maxParkedLines = maxQueueLines
	// shownWaiters is how many of a product's waiters are named.
	shownWaiters = 5
)

// waitingRoom keeps the jobs that name a locked product. They hold nothing while
// they wait, so the other products of their carts stay free.
type waitingRoom struct {
	*Coordinator
	peers func(context.Context) ([]Waiting, error)
	// reviews asks for a review, and changed tells of a change in who waits.
	reviews, changed wake.Signal

	mu sync.Mutex
	// parked is in order of arrival at the room.
	parked []*parked
	lines  int
	// claims has, by product, the claims in the lock store that are known to be lasting.
	claims map[inventory.Key]inventory.Holder
	// line has each request for a lock that has waited, as it last did, also while it tries again.
	line   map[*call]*parked
	closed bool
}

type parked struct {
	*job
	// holders has one for each of the job's products that was locked when it parked.
	holders  []inventory.Holder
	since    time.Time
	deadline time.Time
	// yieldsTo is the older request that it lets go first, and yielding since when.
	yieldsTo Place
	yielding time.Time
}

func newWaitingRoom(c *Coordinator) *waitingRoom {
	return &waitingRoom{
		Coordinator: c, reviews: wake.New(), changed: wake.New(),
		claims: map[inventory.Key]inventory.Holder{}, line: map[*call]*parked{},
	}
}

// parkBehindLocks keeps a job that met locks from the API, at the database's time now.
func (r *waitingRoom) parkBehindLocks(job *job, holders []inventory.Holder, now time.Time) {
	if job.waitingSince.IsZero() {
		job.waitingSince = now
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	if p := r.park(job, holders, job.lockWait); p != nil && job.lockOwner != "" {
		if r.line[job.call] = p; job.inLineSince.IsZero() {
			job.inLineSince = now
		}
	}
}

// noteClaims records claims that outlasted a lane's wait, so that no batch waits for them again.
func (r *waitingRoom) noteClaims(claims []lock.Info) {
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, claim := range claims {
		for _, name := range claim.Names {
			r.claims[inventory.Key(name)] = inventory.Holder{SKU: name, ID: claim.ID, Owner: claim.Owner, Reason: claim.Reason, ExpiresAt: claim.ExpiresAt}
		}
	}
	r.reviews.Raise()
}

// parkBehindClaims keeps the jobs that name a product under a lasting claim, and returns the others.
func (r *waitingRoom) parkBehindClaims(batch []*job) []*job {
	r.mu.Lock()
	defer r.mu.Unlock()
	if len(r.claims) == 0 {
		return batch
	}
	return slices.DeleteFunc(batch, func(job *job) bool {
		var holders []inventory.Holder
		for _, key := range job.request.Needs.Claim {
			if holder, held := r.claims[key]; held {
				holders = append(holders, holder)
			}
		}
		if len(holders) == 0 {
			return false
		}
		if job.waitingSince.IsZero() {
			job.waitingSince = time.Now()
		}
		r.park(job, holders, job.patience)
		return true
	})
}

// park returns nil if it has answered the job instead.
func (r *waitingRoom) park(job *job, holders []inventory.Holder, wait time.Duration) *parked {
	now, deadline := time.Now(), job.arrived.Add(wait)
	switch {
	case !now.Before(deadline):
		r.contention.addBehindLocks(holders, 0)
		job.fail(inventory.HeldBy(holders))
	case r.closed:
		job.fail(errStopping)
	case len(r.parked) >= maxParked || r.lines >= maxParkedLines:
		job.fail(ErrOverloaded)
	default:
		r.parked, r.lines = append(r.parked, &parked{job: job, holders: holders, since: now, deadline: deadline}), r.lines+job.request.Needs.Lines()
		if len(r.parked) == 1 {
			r.reviews.Raise()
		}
		r.changed.Raise()
		return r.parked[len(r.parked)-1]
	}
	return nil
}

// nudge has the room look at once, since a lock has changed on this node.
func (r *waitingRoom) nudge() { r.reviews.Raise() }

func (r *waitingRoom) close() {
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, parked := range r.parked {
		parked.fail(errStopping)
	}
	r.parked, r.lines, r.closed = nil, 0, true
	r.reviews.Raise()
}

// Waiting describes the requests on one node that wait for one product.
type Waiting struct {
	Key   inventory.Key `json:"key"`
	Count int64         `json:"count"`
	First []Waiter      `json:"first"`
	// Head is the place of the oldest request for a lock, if there is one.
	Head Place `json:"head,omitzero"`
}

// Waiter is one request that waits.
type Waiter struct {
	Owner string    `json:"owner"`
	Since time.Time `json:"since"`
}

// Waiting lists who waits on this node, for at most limit products.
func (c *Coordinator) Waiting(limit int) []Waiting {
	c.room.mu.Lock()
	defer c.room.mu.Unlock()
	var list []Waiting
	position := map[inventory.Key]int{}
	// entry returns nil for a product for which the list has no room.
	entry := func(holder inventory.Holder) *Waiting {
		key := inventory.KeyOf(holder.SKU)
		i, listed := position[key]
		if !listed && len(list) == limit {
			return nil
		} else if !listed {
			i, position[key], list = len(list), len(list), append(list, Waiting{Key: key})
		}
		return &list[i]
	}
	for _, parked := range c.room.parked {
		for _, holder := range parked.holders {
			if waiting := entry(holder); waiting != nil {
				waiting.add(parked.job)
			}
		}
	}
	for call, parked := range c.room.line {
		for _, holder := range parked.holders {
			if waiting, place := entry(holder), (Place{call.inLineSince, holder.Token}); waiting != nil && place.isAheadOf(waiting.Head) {
				waiting.Head = place
			}
		}
	}
	return list
}

func (w *Waiting) add(job *job) {
	if w.Count++; len(w.First) < shownWaiters {
		w.First = append(w.First, Waiter{job.owner(), job.waitingSince.UTC()})
	}
}

func (j *job) owner() string {
	if id := cmp.Or(j.request.Needs.NewOrder, j.request.Needs.Order); id != "" {
		return "order " + id
	}
	return cmp.Or(j.lockOwner, j.request.Actor)
}

// WaitingChanged receives, for one listener, when Waiting may have changed.
func (c *Coordinator) WaitingChanged() <-chan struct{} { return c.room.changed }
