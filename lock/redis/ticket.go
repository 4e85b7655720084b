package redis

import (
	"context"
	"slices"
	"sync"
	"time"

	"github.com/go-redsync/redsync/v4"

	"github.com/stocklock/stocklock/internal/wake"
	"github.com/stocklock/stocklock/lock"
)

// renewalsPerTTL lets two renewals in a row fail without losing the lock.
const renewalsPerTTL = 3

// ticket is one request. Once granted, it is the lock.Lock.
type ticket struct {
	locker  *Locker
	id      string
	names   []string // sorted
	mutexes []*redsync.Mutex

	changed wake.Signal // wakes its Acquire
	// life ends with the lock. wanted is a context only for its channel, which may be closed twice.
	life, wanted context.Context
	cancel, want context.CancelFunc

	renewing sync.Mutex
	// expiry ends the lock when Redis may have, whether or not Redis can be reached.
	expiry *time.Timer
}

func (t *ticket) ID() string              { return t.id }
func (t *ticket) Lost() <-chan struct{}   { return t.life.Done() }
func (t *ticket) Wanted() <-chan struct{} { return t.wanted.Done() }

// end marks the lock as lost, and reports whether it was live until now.
func (t *ticket) end() bool {
	l := t.locker
	l.mu.Lock()
	defer l.mu.Unlock()
	_, live := l.own[t.id]
	delete(l.own, t.id)
	t.cancel()
	return live
}

// startRenewing keeps a lock that has just been granted, until it ends.
func (t *ticket) startRenewing() {
	t.expiry = time.AfterFunc(t.timeLeft(), func() { t.end() })
	go func() {
		defer t.expiry.Stop()
		interval := t.locker.ttl / renewalsPerTTL
		for pause := interval; wake.Sleep(t.life, pause); {
			if pause = interval; t.Renew(t.life) != nil {
				pause = retryInterval
			}
		}
	}()
}

func (t *ticket) timeLeft() time.Duration {
	first := slices.MinFunc(t.mutexes, func(a, b *redsync.Mutex) int { return a.Until().Compare(b.Until()) })
	return time.Until(first.Until())
}

func (t *ticket) Renew(ctx context.Context) error {
	l := t.locker
	t.renewing.Lock()
	defer t.renewing.Unlock()
	if t.life.Err() != nil {
		return lock.ErrLost
	}
	all, extended := t.inRound(ctx, extendScript.around, withNames(t.names, t.id, l.ttl.Milliseconds()),
		func(mutex *redsync.Mutex, ctx context.Context) bool {
			ok, _ := mutex.ExtendContext(ctx) // The round has the servers' errors.
			return ok
		})
	if anySaid(all, extendWanted) {
		t.want()
	}
	switch {
	case t.life.Err() != nil:
		return lock.ErrLost
	case extended:
		t.expiry.Reset(t.timeLeft())
		return nil
	case all.err != nil:
		return all.err
	}
	if t.end() {
		_ = t.unlock(ctx) // What is left on a minority would also run out by itself.
	}
	return lock.ErrLost
}

func (t *ticket) Release(ctx context.Context) error {
	if !t.end() {
		return nil
	}
	return t.unlock(ctx)
}

func (t *ticket) unlock(ctx context.Context) error {
	all, _ := t.inRound(ctx, unlockScript.around, withNames(t.names, t.id),
		func(mutex *redsync.Mutex, ctx context.Context) bool {
			ok, _ := mutex.UnlockContext(ctx) // A mutex that had ended is as good as unlocked.
			return ok
		})
	return all.err
}
