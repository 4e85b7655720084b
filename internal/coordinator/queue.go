package coordinator

import (
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/stocklock/stocklock/internal/wake"
)

const (
	// maxQueueLines bounds the memory of a lane's queue, and is a second or two of work.
	maxQueueLines = 100_000
	// maxQueueAge turns requests away at once when those that were admitted are already late.
	maxQueueAge = 2 * time.Second
)

var errStopping = fmt.Errorf("%w: the node is stopping", ErrUnavailable)

// queue holds a lane's jobs in order of arrival.
type queue struct {
	maxBatch int

	mu   sync.Mutex
	jobs []*job
	// lines sums the jobs' lines.
	lines  int
	closed bool
	// The second seat takes a batch only beside one of the first. It has no worker unless the lane has two.
	first, second seat
	// lookAt is how many jobs must be waiting before a batch beside the running one is worth looking for.
	lookAt int
}

func newQueue(maxBatch int) *queue {
	return &queue{maxBatch: maxBatch, first: seat{ready: wake.New()}, second: seat{ready: wake.New()}}
}

// admit adds one call's jobs at the back, or answers them all at once.
func (q *queue) admit(jobs []*job) {
	if len(jobs) == 0 {
		return
	}
	q.add(jobs, func() error {
		// The job at the front may have waited for a lock, which says nothing about load.
		late := len(q.jobs) > 0 && q.jobs[0].waitingSince.IsZero() && jobs[0].arrived.Sub(q.jobs[0].arrived) > maxQueueAge
		if late || q.lines >= maxQueueLines {
			return ErrOverloaded
		}
		q.jobs = append(q.jobs, jobs...)
		return nil
	})
}

// putBack returns jobs that were admitted before to the front.
func (q *queue) putBack(jobs []*job) {
	if len(jobs) == 0 {
		return
	}
	q.add(jobs, func() error {
		q.jobs = slices.Concat(jobs, q.jobs)
		return nil
	})
}

func (q *queue) add(jobs []*job, insert func() error) {
	q.mu.Lock()
	err := errStopping
	if !q.closed {
		err = insert()
	}
	if err == nil {
		q.lines += linesOf(jobs)
		q.wake()
	}
	q.mu.Unlock()
	if err != nil {
		failAll(jobs, err)
	}
}

// failOverdue answers the jobs that cannot wait until a time.
func (q *queue) failOverdue(until time.Time, err error) {
	q.mu.Lock()
	defer q.mu.Unlock()
	q.jobs = slices.DeleteFunc(q.jobs, func(job *job) bool {
		overdue := until.Sub(job.arrived) > job.patience
		if overdue {
			q.lines -= job.request.Needs.Lines()
			job.fail(err)
		}
		return overdue
	})
}

func (q *queue) close() {
	q.mu.Lock()
	q.closed = true
	q.mu.Unlock()
	q.first.ready.Raise()
	q.second.ready.Raise()
}

func linesOf(jobs []*job) int {
	lines := 0
	for _, job := range jobs {
		lines += job.request.Needs.Lines()
	}
	return lines
}
