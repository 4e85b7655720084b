package coordinator

import (
	"context"
	"sync"
	"time"

	"github.com/stocklock/stocklock/internal/ledger"
)

// call is one caller, who waits until each of its jobs is answered.
type call struct {
	ctx     context.Context //nolint:containedctx // Its jobs pass between goroutines.
	arrived time.Time
	// lockWait bounds the wait for a lock from the API, and patience for anything else.
	lockWait, patience time.Duration
	// lockOwner is set for a request for a lock.
	lockOwner string
	// inLineSince is when such a request first met a lock from the API. The waiting room's mutex guards it.
	inLineSince time.Time
	pending     sync.WaitGroup
}

// job is one request. At any time it belongs to one queue, one worker or the waiting room.
type job struct {
	*call
	request *ledger.Request
	verdict *ledger.Verdict
	// rounds counts the times that it needed more products than were loaded.
	rounds int
	// waitingSince is when it first met a lock, by the database's clock.
	waitingSince time.Time
}

func (j *job) fail(err error) {
	j.verdict.Err = err
	j.pending.Done()
}

func failAll(jobs []*job, err error) {
	for _, job := range jobs {
		job.fail(err)
	}
}

// failIfAbandoned answers a job whose caller has hung up, and reports whether it did.
func (j *job) failIfAbandoned() bool {
	err := j.ctx.Err()
	if err != nil {
		j.fail(err)
	}
	return err != nil
}
