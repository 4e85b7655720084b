package timeouts

import (
	"cmp"
	"context"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"
)

const (
	// horizon bounds the alarms that exist at once: one a second makes 3,600.
	horizon = time.Hour
	// lookAheadInterval is how often the deadlines that crossed the horizon are armed.
	lookAheadInterval = time.Minute
	// armWait bounds how long a slow alarm store keeps a transaction open.
	armWait = 100 * time.Millisecond
	// setTimeout gives up on a call to a store that has lost its leader or its link.
	setTimeout = time.Second
	// setsAtOnce lets alarms share a flush, while a new one soon gets its turn.
	setsAtOnce = 16
)

// second stands for all the deadlines of one second.
type second struct {
	unix int64
	due  time.Time // on this node's monotonic clock
	// awaited puts it ahead of those that no transaction waits for.
	awaited bool
	// set is closed once the Alarm has it, and then nil. Timer.mu guards the field.
	set chan struct{}
}

// Arm makes sure that Expire is called at each of deadlines, on every node.
// They and now are by the database's clock. Call it before the commit. It waits
// only for a second that is new, and then briefly; what fails is retried later.
func (t *Timer) Arm(ctx context.Context, now time.Time, deadlines []time.Time) {
	unset := t.add(now, deadlines, true)
	if len(unset) == 0 {
		return
	}
	timeout := time.After(armWait)
	for _, set := range unset {
		select {
		case <-set:
		case <-ctx.Done():
			return
		case <-timeout:
			t.setBroken(true)
			return
		}
	}
}

// add records deadlines, and returns the alarms that are worth waiting for.
func (t *Timer) add(now time.Time, deadlines []time.Time, awaited bool) (unset []chan struct{}) {
	t.mu.Lock()
	defer t.mu.Unlock()
	for _, deadline := range deadlines {
		s := t.seconds[deadline.Unix()]
		if s == nil {
			in := deadline.Sub(now)
			if in > horizon {
				continue
			}
			s = &second{unix: deadline.Unix(), due: time.Now().Add(max(in, 0))}
			t.seconds[s.unix] = s
			t.rescheduled.Raise()
			if t.config.Alarm != nil {
				s.set = make(chan struct{})
				t.unset.Raise()
			}
		}
		if s.set != nil && awaited && !t.broken {
			s.awaited = true
			unset = append(unset, s.set)
		}
	}
	return unset
}

// nextDue returns when the first second after lastPass is due, or latest if
// that is sooner. It forgets the seconds that are long past.
func (t *Timer) nextDue(lastPass, latest time.Time) time.Time {
	t.mu.Lock()
	defer t.mu.Unlock()
	for unix, s := range t.seconds {
		if lastPass.Sub(s.due) > followUpWindow {
			delete(t.seconds, unix)
		} else if s.due.After(lastPass) && s.due.Before(latest) {
			latest = s.due
		}
	}
	return latest
}

func (t *Timer) setBroken(broken bool) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.broken = broken
}

// setAlarms hands every second to the Alarm, until ctx ends.
func (t *Timer) setAlarms(ctx context.Context) {
	health := outage{log: t.config.Log, job: "setting the expiry alarm"}
	for {
		wakeUp, retry := t.unset, (<-chan time.Time)(nil)
		if round := t.mostUrgent(); len(round) > 0 {
			var sets errgroup.Group
			for _, s := range round {
				sets.Go(func() error { return t.setAlarm(ctx, s) })
			}
			err := sets.Wait()
			health.report(ctx, err)
			t.setBroken(err != nil)
			if err == nil {
				continue
			}
			wakeUp, retry = nil, time.After(retryInterval)
		}
		select {
		case <-wakeUp:
		case <-retry:
		case <-t.config.Alarm.Resets():
			t.unsetAll()
			t.reload.Raise()
			t.ring.Raise()
		case <-ctx.Done():
			return
		}
	}
}

func (t *Timer) mostUrgent() []*second {
	t.mu.Lock()
	defer t.mu.Unlock()
	var awaited, others []*second
	for _, s := range t.seconds {
		if s.set != nil && s.awaited {
			awaited = append(awaited, s)
		} else if s.set != nil {
			others = append(others, s)
		}
	}
	slices.SortFunc(others, func(a, b *second) int { return cmp.Compare(a.unix, b.unix) })
	unset := append(awaited, others...)
	return unset[:min(len(unset), setsAtOnce)]
}

func (t *Timer) setAlarm(ctx context.Context, s *second) error {
	ctx, cancel := context.WithTimeout(ctx, setTimeout)
	defer cancel()
	if err := t.config.Alarm.Set(ctx, time.Unix(s.unix, 0), time.Until(s.due)); err != nil {
		return err
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	close(s.set)
	s.set = nil
	return nil
}

// lookAhead arms the deadlines in the database: at start, as they come near,
// and when the Alarm may have lost them.
func (t *Timer) lookAhead(ctx context.Context) {
	health := outage{log: t.config.Log, job: "reading upcoming deadlines"}
	for {
		pause := lookAheadInterval
		now, deadlines, err := t.config.Upcoming(ctx, horizon)
		health.report(ctx, err)
		if err != nil {
			pause = followUpInterval
		} else {
			// A backlog needs no alarms: Expire is working on it.
			t.add(now, slices.DeleteFunc(slices.Clone(deadlines), now.After), false)
		}
		select {
		case <-time.After(pause):
		case <-t.reload:
		case <-ctx.Done():
			return
		}
	}
}

// unsetAll has every alarm set again. No Set may be in flight.
func (t *Timer) unsetAll() {
	t.mu.Lock()
	defer t.mu.Unlock()
	for _, s := range t.seconds {
		if s.set == nil {
			s.set, s.awaited = make(chan struct{}), false
		}
	}
}
