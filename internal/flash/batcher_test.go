package flash

import (
	"context"
	"errors"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stocklock/stocklock/internal/coordinator"
)

func TestCallersDoNotPileUpBehindASilentServer(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		b := batcher[int, int]{serve: func([]int) ([]int, error) {
			time.Sleep(databaseTimeout)
			return nil, context.DeadlineExceeded
		}}
		started := time.Now()
		var callers sync.WaitGroup
		for range 100 {
			callers.Go(func() {
				if _, err := b.ask(make([]int, maxRound)...); !errors.Is(err, context.DeadlineExceeded) && !errors.Is(err, coordinator.ErrOverloaded) {
					t.Errorf("a caller got %v", err)
				}
			})
		}
		callers.Wait()
		if waited := time.Since(started); waited > 2*databaseTimeout {
			t.Errorf("the last caller waited %s", waited)
		}

		b.serve = func(questions []int) ([]int, error) { return questions, nil }
		if answers, err := b.ask(7); err != nil || answers[0] != 7 {
			t.Errorf("once the server was back, a caller got %v, %v", answers, err)
		}
	})
}
