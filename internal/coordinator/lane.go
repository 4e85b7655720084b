package coordinator

import (
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/stocklock/stocklock/internal/ledger"
	"github.com/stocklock/stocklock/internal/store"
	"github.com/stocklock/stocklock/inventory"
	"github.com/stocklock/stocklock/lock"
)

const (
	// retryPause keeps a lane from hammering a store that is down.
	retryPause = 100 * time.Millisecond
	// maxRounds is more than the deepest kit needs, so reaching it is a bug.
	maxRounds = 2 * inventory.MaxKitDepth
	// failureLogInterval keeps an outage to a few lines of log.
	failureLogInterval = 5 * time.Second
)

// lane commits one batch at a time, from one goroutine.
type lane struct {
	*Coordinator
	queue *queue
	// claim is nil in the settling lane, and without a lock store.
	claim *claim
	// previous has the products of the last batch, which held them until previousEnd.
	previous    keySet
	previousEnd time.Time
	lastLogged  time.Time
}

type keySet map[inventory.Key]struct{}

func (l *lane) run() {
	defer l.claim.release()
	for {
		batch, open := l.queue.take()
		switch {
		case len(batch) > 0:
			l.serve(batch)
		case open:
			l.claim.keepUntil(l.queue.ready)
		default:
			return
		}
	}
}

func (l *lane) serve(batch []*job) {
	batch = slices.DeleteFunc(batch, (*job).failIfAbandoned)
	started := time.Now()
	if l == l.taking {
		if batch = l.room.parkBehindClaims(batch); len(batch) == 0 || !l.claimProducts(batch) {
			return
		}
	}
	if len(batch) > 0 {
		l.commit(batch, time.Since(started))
	}
}

// claimProducts reports whether the batch can go on. If not, its jobs have been dealt with.
func (l *lane) claimProducts(batch []*job) bool {
	keys := make(keySet, len(l.previous))
	for _, job := range batch {
		for _, key := range job.request.Needs.Claim {
			keys[key] = struct{}{}
		}
	}
	l.contention.addBehindBatch(batch, l.previous, l.previousEnd)
	l.previous = keys
	started := time.Now()
	err := l.claim.cover(keys)
	if held, ok := errors.AsType[*lock.HeldError](err); ok {
		// Those that name a held product step aside, and the rest go on without them.
		l.room.noteClaims(held.Holders)
		l.queue.putBack(l.room.parkBehindClaims(batch))
	} else if err != nil {
		l.retryLater(batch, fmt.Errorf("%w: the lock store failed: %w", ErrUnavailable, err), time.Since(started))
	}
	return err == nil
}

func (l *lane) commit(batch []*job, claimTime time.Duration) {
	requests := make([]*ledger.Request, len(batch))
	for i, job := range batch {
		requests[i] = job.request
	}
	started := time.Now()
	outcome, err := l.config.Store.Commit(requests, func(outcome *store.Outcome) {
		for _, hook := range l.beforeCommit {
			hook(outcome)
		}
	})
	l.previousEnd = time.Now()
	l.claim.rest()
	switch {
	case err == nil:
		for _, hook := range l.afterCommit {
			hook(Batch{outcome, claimTime, l.previousEnd.Sub(started)})
		}
		l.deliver(batch, outcome)
	case errors.Is(err, store.ErrUnstorable) && len(batch) > 1:
		// Halving finds the request at fault, and spares the others.
		l.commit(batch[:len(batch)/2], 0)
		l.commit(batch[len(batch)/2:], 0)
	case errors.Is(err, store.ErrUnstorable), errors.Is(err, store.ErrCommitUnknown):
		l.logFailure(err)
		failAll(batch, err)
	default:
		l.retryLater(batch, err, time.Since(started))
	}
}

// retryLater puts back a batch that changed nothing, and gives up on each job
// that has waited long enough, or has no time for another try as slow as the last.
func (l *lane) retryLater(batch []*job, err error, took time.Duration) {
	l.queue.putBack(batch)
	if errors.Is(err, store.ErrConflict) {
		l.queue.failOverdue(time.Now(), err)
		return
	}
	l.logFailure(err)
	l.claim.release()
	l.queue.failOverdue(time.Now().Add(retryPause+min(took, claimTimeout)), err)
	time.Sleep(retryPause)
}

func (l *lane) logFailure(err error) {
	if time.Since(l.lastLogged) >= failureLogInterval {
		l.lastLogged = time.Now()
		l.config.Log.Error("a batch failed", "error", err)
	}
}

// deliver answers each job, unless it must wait for a lock or go round again with more products.
func (l *lane) deliver(batch []*job, outcome *store.Outcome) {
	l.kits.learn(outcome.Products)
	if len(outcome.Changes.Locks) > 0 {
		l.room.nudge()
	}
	again := map[*lane][]*job{}
	for i, job := range batch {
		verdict := outcome.Verdicts[i]
		if more, ok := errors.AsType[*inventory.Unprepared](verdict.Err); ok {
			if err := job.prepare(more); err != nil {
				job.fail(err)
			} else {
				again[l.laneFor(job)] = append(again[l.laneFor(job)], job)
			}
		} else if refusal, ok := errors.AsType[*inventory.Refusal](verdict.Err); ok && refusal.Code == inventory.ProductLocked {
			l.room.parkBehindLocks(job, refusal.Holders, outcome.Now)
		} else {
			job.answer(verdict)
		}
	}
	for lane, jobs := range again {
		lane.queue.putBack(jobs)
	}
}

func (j *job) prepare(more *inventory.Unprepared) error {
	j.request.Needs.Add(more)
	if j.rounds++; j.rounds > maxRounds {
		return fmt.Errorf("a request was decided %d times: %v", j.rounds, more) //nolint:errorlint // It must not pass for Unprepared.
	}
	if len(j.request.Needs.Claim) > lock.MaxNames {
		return inventory.Invalid("items", "must name at most %d products and kits in all", lock.MaxNames)
	}
	return nil
}
