package timeouts_test

import (
	"context"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stocklock/stocklock/timeouts"
)

// These tests run on synctest's clock, so their sleeps take no time and their times are exact.

// handBell is an Alarm that rings only when the test says so.
type handBell struct {
	rings, resets chan struct{}
	hanging       atomic.Bool
	sets          atomic.Int32
}

func newHandBell() *handBell {
	return &handBell{rings: make(chan struct{}), resets: make(chan struct{})}
}

func (b *handBell) Rings() <-chan struct{}  { return b.rings }
func (b *handBell) Resets() <-chan struct{} { return b.resets }
func (b *handBell) Close() error            { return nil }

func (b *handBell) Set(ctx context.Context, _ time.Time, _ time.Duration) error {
	if b.hanging.Load() {
		<-ctx.Done()
		return ctx.Err()
	}
	b.sets.Add(1)
	return nil
}

func (b *handBell) wantSets(t *testing.T, want int32) {
	t.Helper()
	synctest.Wait()
	if got := b.sets.Load(); got != want {
		t.Fatalf("%d alarms were set, want %d", got, want)
	}
}

func TestNewRefusesAnIncompleteConfig(t *testing.T) {
	var h holds
	for _, config := range []timeouts.Config{
		{Expire: h.expire},
		{SweepInterval: time.Second},
		{SweepInterval: time.Second, Expire: h.expire, Alarm: newHandBell()},
	} {
		if _, err := timeouts.New(config); err == nil {
			t.Errorf("accepted %+v", config)
		}
	}
}

func TestWithoutAnAlarm(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		h := &holds{failures: 2}
		h.commit(h.now())
		timer, _ := startNode(t, h, nil)
		time.Sleep(time.Minute)
		h.wantEnded(t, 1, time.Second) // At start, in spite of the failures.

		own := h.deadline(time.Second)
		timer.Arm(t.Context(), h.now(), []time.Time{own})
		h.commit(own)
		time.Sleep(time.Minute)
		h.wantEnded(t, 2, time.Second)

		_, before := h.state()
		h.commit(h.now()) // By another node.
		time.Sleep(time.Hour)
		h.wantEnded(t, 3, time.Hour)
		if _, passes := h.state(); passes != before+1 {
			t.Fatalf("an idle hour took %d passes, want one sweep", passes-before)
		}
	})
}

func TestHoldThatCommitsAfterItsSecondHasRung(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		h, bell := &holds{}, newHandBell()
		startNode(t, h, bell)
		deadline := h.deadline(timeouts.MaxEarly)
		bell.rings <- struct{}{}
		time.Sleep(timeouts.MaxEarly + 500*time.Millisecond)
		h.commit(deadline)
		time.Sleep(time.Minute)
		h.wantEnded(t, 1, time.Second)
	})
}

func TestEachSecondIsSetOnceAsItComesNear(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		h, bell := &holds{}, newHandBell()
		timer, _ := startNode(t, h, bell)
		near, far := h.deadline(time.Minute), h.deadline(2*time.Hour)
		for range 3 {
			timer.Arm(t.Context(), h.now(), []time.Time{near, far, near})
		}
		h.commit(near)
		h.commit(far)
		bell.wantSets(t, 1)
		bell.resets <- struct{}{}
		bell.wantSets(t, 2)
		time.Sleep(time.Hour + 2*time.Minute)
		bell.wantSets(t, 3)
	})
}

func TestArmWaitsOnlyOnceForABrokenAlarm(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		h, bell := &holds{}, newHandBell()
		bell.hanging.Store(true)
		timer, _ := startNode(t, h, bell)
		started := time.Now()
		for i := range 40 {
			timer.Arm(t.Context(), h.now(), []time.Time{h.deadline(time.Minute + time.Duration(i)*2*time.Second)})
		}
		if waited := time.Since(started); waited != 100*time.Millisecond {
			t.Fatalf("waited %s in all", waited)
		}
		time.Sleep(10 * time.Second)
		bell.hanging.Store(false)
		time.Sleep(2 * time.Second)
		bell.wantSets(t, 40)
	})
}
