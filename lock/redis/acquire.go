package redis

import (
	"context"
	"errors"
	"slices"
	"strconv"
	"time"

	"github.com/go-redsync/redsync/v4"
	redsyncredis "github.com/go-redsync/redsync/v4/redis"
	"github.com/redis/go-redis/v9"

	"github.com/stocklock/stocklock/internal/wake"
	"github.com/stocklock/stocklock/lock"
)

const (
	// patience is how long a lock is held before its waiters let others pass. It
	// is longer than a batch of writes, and shorter than a person notices.
	patience = 50 * time.Millisecond
	// A waiter also polls, since no news tells it that a lock has grown old or expired.
	pollInLine, pollAside = patience / 2, 4 * patience
	// waiterTTL is how long a dead waiter keeps its turn. A live one that loses it gets it back.
	waiterTTL = 3 * pollAside
	// cleanupTimeout bounds how long a caller that is leaving waits for its traces to be removed.
	cleanupTimeout = 250 * time.Millisecond
)

// acquisition is one call of Acquire.
type acquisition struct {
	*ticket
	owner, reason       string
	requested, deadline time.Time
	// place is its rank in line on every server: their latest time when it was first refused.
	place int64
}

// Acquire implements lock.Locker.
func (l *Locker) Acquire(ctx context.Context, request lock.Request) (lock.Lock, error) {
	now := time.Now()
	if request.Replaces != nil {
		if old, ours := request.Replaces.(*ticket); !ours || old.locker != l {
			return nil, errors.New("lock: Replaces is from another Locker")
		}
		if err := request.Replaces.Release(ctx); err != nil {
			return nil, err
		}
	}
	names, err := request.SortedNames()
	if err != nil {
		return nil, err
	}
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	t, err := l.newTicket(names)
	if err != nil {
		return nil, err
	}
	a := &acquisition{ticket: t, owner: request.Owner, reason: request.Reason, requested: now, deadline: now.Add(request.Wait)}
	if err := a.run(ctx); err != nil {
		t.end()
		ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), cleanupTimeout)
		defer cancel()
		_ = l.ForceRelease(ctx, t.id) // If this fails too, the keys run out by themselves.
		return nil, err
	}
	t.startRenewing()
	return t, nil
}

func (l *Locker) newTicket(names []string) (*ticket, error) {
	t := &ticket{
		locker: l, id: l.name + "-" + strconv.FormatUint(l.serial.Add(1), 10),
		names: names, mutexes: make([]*redsync.Mutex, len(names)), changed: wake.New(),
	}
	t.life, t.cancel = context.WithCancel(context.Background())
	t.wanted, t.want = context.WithCancel(context.Background())
	options := []redsync.Option{
		redsync.WithExpiry(l.ttl), redsync.WithValue(t.id),
		redsync.WithGenValueFunc(func() (string, error) { return t.id, nil }),
	}
	for i, name := range names {
		t.mutexes[i] = l.redsync.NewMutex(name, options...)
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.life.Err() != nil {
		return nil, lock.ErrClosed
	}
	l.own[t.id] = t
	return t, nil
}

func (a *acquisition) run(ctx context.Context) error {
	for {
		late := a.late()
		granted, err := a.try(ctx, late)
		if granted || err != nil {
			return err
		}
		if err := a.waitForTurn(ctx, late); err != nil {
			return err
		}
	}
}

func (a *acquisition) late() bool { return !time.Now().Before(a.deadline) }

// try locks every mutex, or else none.
func (a *acquisition) try(ctx context.Context, jumpLine bool) (granted bool, err error) {
	args := withNames(a.names, a.id, a.locker.ttl.Milliseconds(), jumpLine, a.owner, a.reason, time.Now().UnixMicro())
	all, granted := a.inRound(ctx, func(*redsyncredis.Script) *redis.Script { return takeScript }, args,
		func(mutex *redsync.Mutex, ctx context.Context) bool { return mutex.TryLockContext(ctx) == nil })
	switch {
	case all.err != nil:
		return false, all.err
	case a.life.Err() != nil:
		return false, a.whyEnded()
	case granted:
		if anySaid(all, takeWanted) {
			a.want()
		}
		return true, nil
	}
	if a.place == 0 {
		for _, reply := range all.values {
			if reply != nil {
				a.place = max(a.place, reply[takeTime])
			}
		}
	}
	if all.failed == 0 && !slices.ContainsFunc(all.values, func(reply []int64) bool { return reply[takeGranted] == 0 }) {
		return false, errTooSlow
	}
	if anySaid(all, takeGranted) {
		return false, a.unlock(ctx)
	}
	return false, nil
}

var errTooSlow = errors.New("lock: Redis took longer than the TTL to grant the lock")

func (a *acquisition) whyEnded() error {
	if a.locker.life.Err() != nil {
		return lock.ErrClosed
	}
	return lock.ErrLost
}

// waitForTurn stands in line until a try is likely to succeed.
func (a *acquisition) waitForTurn(ctx context.Context, triedLate bool) error {
	l := a.locker
	for {
		late := a.late()
		all := askAll(ctx, l, a.standInLine)
		if all.err != nil {
			return all.err
		}
		turns, free, pause := 0, 0, pollInLine
		var sightings [][]record
		for i, view := range all.values {
			if all.errs[i] == nil && len(view.holders) == 0 {
				free++
			}
			if view.turn {
				turns++
			}
			if view.aside {
				pause = pollAside
			}
			sightings = append(sightings, view.holders)
		}
		switch {
		case turns >= l.quorum, late && free >= l.quorum:
			return nil
		case late:
			if holders := agreed(sightings, l.quorum-all.failed); len(holders) > 0 {
				return &lock.HeldError{Holders: holders}
			}
			if triedLate {
				return &lock.HeldError{Holders: agreed(sightings, 1)} // The servers are split.
			}
			return nil
		}
		select {
		case <-a.changed:
		case <-time.After(min(pause, time.Until(a.deadline))):
		case <-a.life.Done():
			return a.whyEnded()
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}

// view is what one server says of a waiter.
type view struct {
	turn, aside bool
	holders     []record
}

func (a *acquisition) standInLine(ctx context.Context, client redis.UniversalClient) (view, error) {
	l := a.locker
	args := []any{a.id, waiterTTL.Milliseconds(), a.place, patience.Milliseconds()}
	reply, err := l.run(ctx, client, waitScript, args).Slice()
	if errors.Is(err, redis.Nil) {
		args = withNames(a.names, append(args, a.owner, a.reason, a.requested.UnixMicro())...)
		reply, err = l.run(ctx, client, waitScript, args).Slice()
	}
	if err != nil {
		return view{}, err
	}
	return view{turn: as[int64](reply[0]) == 1, aside: as[int64](reply[1]) == 1, holders: parseRecords(reply[2])}, nil
}
