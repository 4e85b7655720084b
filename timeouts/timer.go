// Package timeouts decides when to look for holds that are due. It only rings:
// deadlines live in the database, and it is handed the functions that read them.
//
// It does not promise that a hold is due when it rings, so Expire must compare
// deadlines itself. It measures only lengths of time, and never compares the
// database's clock with this node's. While the Alarm is broken, the holds of a
// node that has died may wait for the next sweep.
package timeouts

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"sync"
	"time"

	"github.com/stocklock/stocklock/internal/wake"
)

const (
	// After a ring, Expire is called every followUpInterval until the deadline is
	// well past: a hold may still commit with the second whose alarm has rung.
	followUpInterval = time.Second
	followUpWindow   = MaxEarly + followUpInterval
	// retryInterval leaves time for several tries in the 2 s that a hold may run late.
	retryInterval = 250 * time.Millisecond
	// minPause keeps a due hold that Expire cannot end yet from making a busy loop.
	minPause = 10 * time.Millisecond
)

// Config holds the parts of a Timer.
type Config struct {
	// Alarm wakes the other nodes. If it is nil they rely on their sweeps. The caller closes it.
	Alarm Alarm
	// SweepInterval is the longest time between two calls of Expire.
	SweepInterval time.Duration
	// Expire ends all due holds. If others are pending, next is the time to the
	// earliest of their deadlines, by the database's clock.
	Expire func(ctx context.Context) (next time.Duration, pending bool, err error)
	// Upcoming returns the database's time, and the distinct deadlines of the
	// open holds that end within the given time of it. Only an Alarm needs it.
	Upcoming func(ctx context.Context, within time.Duration) (now time.Time, deadlines []time.Time, err error)
	// Log hears when a part fails and when it works again. Nil means slog.Default.
	Log *slog.Logger
}

// Timer calls Expire when holds may be due.
type Timer struct {
	config Config

	rescheduled wake.Signal // a second was added
	unset       wake.Signal // an alarm needs setting
	reload      wake.Signal // Upcoming should be called now
	ring        wake.Signal // Expire should be called now

	mu      sync.Mutex
	seconds map[int64]*second // by Unix time on the database's clock
	// broken holds from a Set that failed or was slow until one succeeds.
	broken bool
}

// New checks config. The Timer does nothing until Run is called.
func New(config Config) (*Timer, error) {
	switch {
	case config.SweepInterval <= 0:
		return nil, fmt.Errorf("timeouts: SweepInterval must be positive, not %s", config.SweepInterval)
	case config.Expire == nil:
		return nil, errors.New("timeouts: Expire is required")
	case config.Alarm != nil && config.Upcoming == nil:
		return nil, errors.New("timeouts: an Alarm requires Upcoming")
	}
	config.Log = cmp.Or(config.Log, slog.Default())
	return &Timer{
		config:      config,
		rescheduled: wake.New(),
		unset:       wake.New(),
		reload:      wake.New(),
		ring:        wake.New(),
		seconds:     make(map[int64]*second),
	}, nil
}

// Run calls Expire at once, and then whenever holds may be due, until ctx ends.
func (t *Timer) Run(ctx context.Context) {
	var loops sync.WaitGroup
	defer loops.Wait()
	var rings <-chan struct{}
	if t.config.Alarm != nil {
		rings = t.config.Alarm.Rings()
		loops.Go(func() { t.setAlarms(ctx) })
		loops.Go(func() { t.lookAhead(ctx) })
	}
	health := outage{log: t.config.Log, job: "expiring holds"}
	var rang time.Time
	for ctx.Err() == nil {
		started := time.Now()
		pause := t.config.SweepInterval
		next, pending, err := t.config.Expire(ctx)
		health.report(ctx, err)
		if err != nil {
			pause = min(pause, retryInterval)
		} else if pending {
			pause = min(pause, max(next, minPause))
		}
		if started.Sub(rang) < followUpWindow {
			pause = min(pause, followUpInterval)
		}
		if t.wait(ctx, rings, started, time.Now().Add(pause)) {
			rang = time.Now()
		}
	}
}

// wait returns at the latest time given, or when a second falls due that the
// last pass was too early for. It returns true if a ring cut it short.
func (t *Timer) wait(ctx context.Context, rings <-chan struct{}, lastPass, latest time.Time) bool {
	for {
		select {
		case <-t.rescheduled:
		case <-rings:
			return true
		case <-t.ring:
			return true
		case <-time.After(time.Until(t.nextDue(lastPass, latest))):
			return false
		case <-ctx.Done():
			return false
		}
	}
}

// outage logs the start and the end of a run of failures, not each one.
type outage struct {
	log     *slog.Logger
	job     string
	failing bool
}

func (o *outage) report(ctx context.Context, err error) {
	if ctx.Err() != nil || o.failing == (err != nil) {
		return
	}
	o.failing = err != nil
	if o.failing {
		o.log.Warn(o.job+" failed, and will be retried", "error", err)
	} else {
		o.log.Info(o.job + " works again")
	}
}
