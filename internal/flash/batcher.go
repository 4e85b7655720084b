package flash

import (
	"runtime"
	"sync"
	"time"

	"github.com/stocklock/stocklock/internal/coordinator"
)

const (
	// maxRound keeps one round trip to a few milliseconds. One caller's share is never split, so it may be more.
	maxRound = 2048
	// maxRoundWait is how long a round may stand in line. Callers cannot leave
	// one, so without this they would pile up behind a server that is slow or silent.
	maxRoundWait = databaseTimeout
)

// batcher serves the concurrent callers of a remote call with one round trip. It never waits for a
// round to fill, and a round starts after its callers asked, so none gets an answer older than its question.
type batcher[In, Out any] struct {
	// serve returns an answer for each question, in bounded time.
	serve func([]In) ([]Out, error)

	mu      sync.Mutex
	waiting []*round[In, Out]
	running bool
}

type round[In, Out any] struct {
	opened    time.Time
	questions []In
	answers   []Out
	err       error
	done      sync.WaitGroup
}

func (b *batcher[In, Out]) ask(questions ...In) ([]Out, error) {
	if len(questions) == 0 {
		return nil, nil
	}
	b.mu.Lock()
	if n := len(b.waiting); n == 0 || len(b.waiting[n-1].questions)+len(questions) > maxRound {
		b.waiting = append(b.waiting, &round[In, Out]{opened: time.Now()})
		b.waiting[n].done.Add(1)
	}
	joined := b.waiting[len(b.waiting)-1]
	first := len(joined.questions)
	joined.questions = append(joined.questions, questions...)
	if !b.running {
		b.running = true
		go b.run()
	}
	b.mu.Unlock()

	joined.done.Wait()
	if joined.err != nil {
		return nil, joined.err
	}
	return joined.answers[first : first+len(questions)], nil
}

func (b *batcher[In, Out]) run() {
	for {
		// Requests that are ready to run get to join the round.
		runtime.Gosched()
		b.mu.Lock()
		if b.running = len(b.waiting) > 0; !b.running {
			b.mu.Unlock()
			return
		}
		next := b.waiting[0]
		b.waiting[0], b.waiting = nil, b.waiting[1:]
		b.mu.Unlock()

		if time.Since(next.opened) < maxRoundWait {
			next.answers, next.err = b.serve(next.questions)
		} else {
			next.err = coordinator.ErrOverloaded
		}
		next.done.Done()
	}
}
