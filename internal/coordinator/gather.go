package coordinator

import (
	"slices"

	"github.com/stocklock/stocklock/internal/wake"
	"github.com/stocklock/stocklock/inventory"
)

const (
	// maxBatchLines keeps a transaction, and so everybody's wait for the next, to a fraction of a second.
	maxBatchLines = 10_000
	// maxSettlingBatch is lower than the store's bound, because an order's size is not known until it is read.
	maxSettlingBatch = 1024
	// leastSplit is the smallest batch that is worth a commit of its own while others wait.
	leastSplit = 32
	// Carts of more than shortCartLines share so many products that one large batch writes far fewer rows than two.
	shortCartLines = 8
)

func areShort(lines, jobs int) bool { return lines <= shortCartLines*jobs }

type keySet map[inventory.Key]struct{}

func (s keySet) add(keys []inventory.Key) {
	for _, key := range keys {
		s[key] = struct{}{}
	}
}

func (s keySet) has(key inventory.Key) bool {
	_, found := s[key]
	return found
}

func claimsOf(jobs []*job) keySet {
	keys := make(keySet, len(jobs))
	for _, job := range jobs {
		keys.add(job.request.Needs.Claim)
	}
	return keys
}

// seat is what the queue knows of one worker. The queue's mutex guards it.
type seat struct {
	// ready has a value whenever there may be something for the worker to take.
	ready wake.Signal
	// size and keys describe the batch that it is committing. The size is zero if there is none.
	size int
	keys keySet
}

// wake tells the worker, if any, that can use what is waiting.
func (q *queue) wake() {
	switch {
	case len(q.jobs) == 0:
	case q.first.size == 0 && (q.second.size == 0 || len(q.jobs) >= q.lookAt):
		q.first.ready.Raise()
	case q.second.size == 0 && len(q.jobs) >= q.lookAt:
		q.second.ready.Raise()
	}
}

// take ends a worker's last batch, and returns its next with the products that
// it claims. A batch is all that is waiting, up to its bounds; it never waits to fill.
// With overlap, some may be left for the next.
func (q *queue) take(mine *seat, overlap bool) (batch []*job, keys keySet, open bool) {
	q.mu.Lock()
	defer q.mu.Unlock()
	defer q.wake()
	other, ended := &q.first, mine.size
	if mine == other {
		other = &q.second
	}
	mine.size, mine.keys = 0, nil
	most := q.maxBatch
	if overlap && areShort(q.lines, len(q.jobs)) {
		// The callers of the batch that has ended are often about to call again. Two
		// even batches keep both this node and the database busy, where a large and a small one would take turns.
		most = min(most, max(leastSplit, (len(q.jobs)+ended+other.size+1)/2))
	}
	switch {
	case other.size > 0:
		batch = q.pickBeside(other, most)
	case mine == &q.first || q.closed:
		// One worker gets all the work of a hot product, and so keeps its claim.
		batch = q.pick(most, func(*job) bool { return true })
	}
	if len(batch) == 0 {
		return nil, nil, !q.closed
	}
	next := 0
	q.jobs = slices.DeleteFunc(q.jobs, func(job *job) bool {
		taken := next < len(batch) && batch[next] == job
		if taken {
			next++
		}
		return taken
	})
	q.lines, q.lookAt = q.lines-linesOf(batch), len(batch)
	mine.size, mine.keys = len(batch), claimsOf(batch)
	return batch, mine.keys, !q.closed
}

// topUp adds to a batch the jobs at the front of the queue that need no products but its own.
func (q *queue) topUp(mine *seat, batch []*job, keys keySet) []*job {
	q.mu.Lock()
	defer q.mu.Unlock()
	count, lines := 0, linesOf(batch)
	for _, job := range q.jobs[:min(len(q.jobs), q.maxBatch-len(batch))] {
		needs := &job.request.Needs
		if lines += needs.Lines(); lines > maxBatchLines || slices.ContainsFunc(needs.Claim, func(key inventory.Key) bool { return !keys.has(key) }) {
			break
		}
		count++
	}
	batch, q.lines, mine.size = append(batch, q.jobs[:count]...), q.lines-linesOf(q.jobs[:count]), mine.size+count
	q.jobs = slices.Delete(q.jobs, 0, count)
	return batch
}

// pick returns the first jobs that fit, up to a batch's bounds.
func (q *queue) pick(most int, fits func(*job) bool) []*job {
	batch, lines := make([]*job, 0, min(most, len(q.jobs))), 0
	for _, job := range q.jobs {
		if len(batch) == most || (len(batch) > 0 && lines+job.request.Needs.Lines() > maxBatchLines) {
			break
		}
		if fits(job) {
			batch, lines = append(batch, job), lines+job.request.Needs.Lines()
		}
	}
	return batch
}

// pickBeside returns jobs that share no product with a running batch, nor with a
// job before them that does. It returns none unless they are most of those that it passed.
func (q *queue) pickBeside(running *seat, most int) []*job {
	if len(q.jobs) < q.lookAt {
		return nil
	}
	passedOver, skipped := keySet{}, 0
	batch := q.pick(most, func(job *job) bool {
		if skipped > most {
			return false
		}
		claim := job.request.Needs.Claim
		if slices.ContainsFunc(claim, running.keys.has) || slices.ContainsFunc(claim, passedOver.has) {
			passedOver.add(claim)
			skipped++
			return false
		}
		return true
	})
	if len(batch) <= skipped {
		q.lookAt = max(2*len(q.jobs), running.size)
		return nil
	}
	return batch
}
