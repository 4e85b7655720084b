package timeouts_test

import (
	"context"
	"errors"
	"log/slog"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/stocklock/stocklock/timeouts"
)

// holds stands in for the table of open holds. Its clock is an hour ahead of the nodes'.
type holds struct {
	mu       sync.Mutex
	open     []time.Time
	lateness []time.Duration // of those that have ended
	passes   int
	failures int // passes that are yet to fail
}

func (*holds) now() time.Time { return time.Now().Add(time.Hour).Round(0) }

// deadline rounds up to a whole second.
func (h *holds) deadline(ttl time.Duration) time.Time {
	return h.now().Add(ttl + time.Second - 1).Truncate(time.Second)
}

func (h *holds) commit(deadline time.Time) {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.open = append(h.open, deadline)
	slices.SortFunc(h.open, time.Time.Compare)
}

func (h *holds) expire(context.Context) (time.Duration, bool, error) {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.passes++
	if h.failures > 0 {
		h.failures--
		return 0, false, errors.New("the database is down")
	}
	for now := h.now(); len(h.open) > 0; h.open = h.open[1:] {
		if h.open[0].After(now) {
			return h.open[0].Sub(now), true, nil
		}
		h.lateness = append(h.lateness, now.Sub(h.open[0]))
	}
	return 0, false, nil
}

func (h *holds) upcoming(_ context.Context, within time.Duration) (time.Time, []time.Time, error) {
	h.mu.Lock()
	defer h.mu.Unlock()
	now := h.now()
	return now, slices.DeleteFunc(slices.Clone(h.open), func(d time.Time) bool { return d.Sub(now) > within }), nil
}

func (h *holds) state() (lateness []time.Duration, passes int) {
	h.mu.Lock()
	defer h.mu.Unlock()
	return slices.Clone(h.lateness), h.passes
}

func (h *holds) wantEnded(t *testing.T, count int, within time.Duration) {
	t.Helper()
	if lateness, _ := h.state(); len(lateness) != count || slices.Max(lateness) > within {
		t.Fatalf("holds ended this late: %v; want %d, each within %s", lateness, count, within)
	}
}

// startNode runs a Timer whose sweeps are too rare to help.
func startNode(t *testing.T, h *holds, alarm timeouts.Alarm) (timer *timeouts.Timer, kill func()) {
	timer, err := timeouts.New(timeouts.Config{
		Alarm: alarm, SweepInterval: time.Hour, Expire: h.expire, Upcoming: h.upcoming, Log: slog.New(slog.DiscardHandler),
	})
	must(t, err)
	ctx, cancel := context.WithCancel(t.Context())
	var running sync.WaitGroup
	running.Go(func() { timer.Run(ctx) })
	kill = func() {
		cancel()
		running.Wait()
	}
	t.Cleanup(kill)
	return timer, kill
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
