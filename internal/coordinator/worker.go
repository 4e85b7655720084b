package coordinator

import (
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/stocklock/stocklock/internal/ledger"
	"github.com/stocklock/stocklock/internal/store"
	"github.com/stocklock/stocklock/inventory"
	"github.com/stocklock/stocklock/lock"
)

const (
	// retryPause keeps a worker from hammering a store that is down.
	retryPause = 100 * time.Millisecond
	// maxRounds is more than the deepest kit needs, so reaching it is a bug.
	maxRounds = 2 * inventory.MaxKitDepth
	// maxAnswerDelay bounds how long a batch's answers wait for the next batch to reach its writes.
	maxAnswerDelay = 10 * time.Millisecond
	// headStart lets those writes reach the database before the answers take every core.
	headStart = 300 * time.Microsecond
	// failureLogInterval keeps an outage to a few lines of log.
	failureLogInterval = 5 * time.Second
)

// worker commits one batch at a time, from one goroutine.
type worker struct {
	*Coordinator
	queue *queue
	seat  *seat
	// claim is nil in the settling lane, and without a lock store.
	claim *claim
	// previous has the products of the last batch, which held them until previousEnd.
	previous    keySet
	previousEnd time.Time
	lastLogged  time.Time
	// answer gives the last batch's callers their verdicts. It acts once.
	answer func()
}

func (w *worker) run() {
	defer w.claim.release()
	for w.answer = func() {}; ; {
		// While another node takes turns at the claim, its batch keeps the database busy.
		overlap := !w.claim.isWanted()
		batch, keys, open := w.queue.take(w.seat, overlap)
		switch {
		case len(batch) > 0:
			w.serve(batch, keys, overlap)
		case open:
			w.answer()
			w.claim.keepUntil(w.seat.ready)
		default:
			w.answer()
			return
		}
	}
}

// serve answers the batch before, and commits this one.
//
// Answering takes every core for a while. Under load it waits for this batch's
// writes, so that it fills the database's time instead of slowing the short
// round trips that come before them.
func (w *worker) serve(batch []*job, keys keySet, overlap bool) {
	answerPrevious := w.answer
	defer answerPrevious()
	if overlap && w.config.Store.IsRemote() && len(batch) >= leastSplit/2 && areShort(linesOf(batch), len(batch)) {
		defer time.AfterFunc(maxAnswerDelay, answerPrevious).Stop()
	} else {
		answerPrevious()
	}

	gathered := len(batch)
	batch = w.room.parkBehindClaims(slices.DeleteFunc(batch, (*job).failIfAbandoned))
	if len(batch) == 0 {
		return
	}
	if len(batch) < gathered {
		keys = claimsOf(batch)
	}
	w.claimAndCommit(batch, keys)
}

func (w *worker) claimAndCommit(batch []*job, keys keySet) {
	// While claims are granted at once, the transaction reads and decides during that round trip.
	if w.askForClaim(batch, keys) && !w.claim.isCalm() {
		if !w.awaitClaim(batch) {
			return
		}
		// Those that came for the same products during the wait need not wait for another turn.
		batch = slices.DeleteFunc(w.queue.topUp(w.seat, batch, keys), (*job).failIfAbandoned)
	}
	w.commit(batch)
}

// askForClaim reports whether the batch must wait for the lock store.
func (w *worker) askForClaim(batch []*job, keys keySet) bool {
	if len(keys) == 0 {
		return false
	}
	w.contention.addBehindBatch(batch, w.previous, w.previousEnd)
	w.previous = keys
	now, patience := time.Now(), max(w.config.LockWait, leastPatience)
	for _, job := range batch {
		patience = min(patience, job.patience-now.Sub(job.arrived))
	}
	return w.claim.ask(keys, patience)
}

// awaitClaim reports whether the batch can go on. If not, its jobs have been dealt with.
func (w *worker) awaitClaim(batch []*job) bool {
	err := w.claim.await()
	if held, ok := errors.AsType[*lock.HeldError](err); ok {
		// Those that name a held product step aside, and the rest go on without them.
		w.room.noteClaims(held.Holders)
		w.queue.putBack(w.room.parkBehindClaims(batch))
	} else if err != nil {
		w.retryLater(batch, fmt.Errorf("%w: the lock store failed: %w", ErrUnavailable, err), w.claim.took)
	}
	return err == nil
}

func (w *worker) commit(batch []*job) {
	requests := make([]*ledger.Request, len(batch))
	for i, job := range batch {
		requests[i] = job.request
	}
	started, commit := time.Now(), w.config.Store.Commit
	if w.claim.isPending() {
		commit = w.config.Store.TryCommit
	}
	outcome, err := commit(requests, func(outcome *store.Outcome) error {
		if err := w.claim.confirm(); err != nil {
			return err
		}
		if len(batch) < leastSplit {
			w.answer()
		} else {
			time.AfterFunc(headStart, w.answer)
		}
		for _, hook := range w.beforeCommit {
			hook(outcome)
		}
		return nil
	})
	w.answer()
	took := time.Since(started)
	if !w.awaitClaim(batch) {
		return
	}
	if errors.Is(err, errUnclaimed) || errors.Is(err, store.ErrRowsHeld) {
		w.claim.beWary()
		w.commit(batch)
		return
	}
	w.previousEnd = time.Now()
	claimTime := w.claim.rest()
	switch {
	case err == nil:
		for _, hook := range w.afterCommit {
			hook(Batch{outcome, claimTime, took})
		}
		w.deliver(batch, outcome)
	case errors.Is(err, store.ErrUnstorable) && len(batch) > 1:
		// Halving finds the request at fault, and spares the others.
		for half := range slices.Chunk(batch, (len(batch)+1)/2) {
			w.claimAndCommit(half, claimsOf(half))
		}
	case errors.Is(err, store.ErrUnstorable), errors.Is(err, store.ErrCommitUnknown):
		w.logFailure(err)
		failAll(batch, err)
	default:
		w.retryLater(batch, err, took)
	}
}

// retryLater puts back a batch that changed nothing, and gives up on each job
// that has waited long enough, or has no time for another try as slow as the last.
func (w *worker) retryLater(batch []*job, err error, took time.Duration) {
	w.queue.putBack(batch)
	if errors.Is(err, store.ErrConflict) {
		w.queue.failOverdue(time.Now(), err)
		return
	}
	w.logFailure(err)
	w.claim.release()
	w.queue.failOverdue(time.Now().Add(retryPause+min(took, claimTimeout)), err)
	time.Sleep(retryPause)
}

func (w *worker) logFailure(err error) {
	if time.Since(w.lastLogged) >= failureLogInterval {
		w.lastLogged = time.Now()
		w.config.Log.Error("a batch failed", "error", err)
	}
}

// deliver gives each job its verdict, unless it must wait for a lock or go round again with more products.
func (w *worker) deliver(batch []*job, outcome *store.Outcome) {
	w.kits.learn(outcome.Products)
	if len(outcome.Changes.Locks) > 0 {
		w.room.nudge()
	}
	again, decided := map[*queue][]*job{}, make([]*job, 0, len(batch))
	for i, job := range batch {
		verdict := outcome.Verdicts[i]
		if more, ok := errors.AsType[*inventory.Unprepared](verdict.Err); ok {
			if err := job.prepare(more); err != nil {
				job.fail(err)
			} else {
				again[w.queueFor(job)] = append(again[w.queueFor(job)], job)
			}
		} else if refusal, ok := errors.AsType[*inventory.Refusal](verdict.Err); ok && refusal.Code == inventory.ProductLocked {
			w.room.parkBehindLocks(job, refusal.Holders, outcome.Now)
		} else {
			*job.verdict, decided = verdict, append(decided, job)
		}
	}
	for queue, jobs := range again {
		queue.putBack(jobs)
	}
	w.answer = sync.OnceFunc(func() {
		for _, job := range decided {
			job.pending.Done()
		}
	})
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
