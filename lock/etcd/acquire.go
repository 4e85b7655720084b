package etcd

import (
	"context"
	"errors"
	"fmt"
	"math"
	"strconv"
	"time"

	"go.etcd.io/etcd/api/v3/v3rpc/rpctypes"
	clientv3 "go.etcd.io/etcd/client/v3"

	"github.com/stocklock/stocklock/internal/wake"
	"github.com/stocklock/stocklock/lock"
)

// recheckInterval is how often a waiter looks at what only time changes.
const recheckInterval = patience / 4

var errWatchStalled = errors.New("lock: etcd took a claim, but its watch did not report it")

// acquisition is one call of Acquire.
type acquisition struct {
	*ticket
	names               []string
	body                []byte
	requested, deadline time.Time
	// replaces is the id of a claim that is still to be deleted.
	replaces string
	// sent says that etcd may have the claim.
	sent bool
}

// Acquire implements lock.Locker.
func (l *Locker) Acquire(ctx context.Context, request lock.Request) (lock.Lock, error) {
	now := time.Now()
	a := &acquisition{requested: now, deadline: now.Add(request.Wait), ticket: &ticket{
		locker: l, id: l.name + strconv.FormatUint(l.serial.Add(1), 10),
		changed: wake.New(), lost: make(chan struct{}), wanted: make(chan struct{}),
	}}
	if err := a.run(ctx, request); err != nil {
		a.abandon(ctx)
		return nil, err
	}
	return a.ticket, nil
}

func (a *acquisition) run(ctx context.Context, request lock.Request) (err error) {
	l := a.locker
	old, ours := request.Replaces.(*ticket)
	if request.Replaces != nil && (!ours || old.locker != l) {
		return errors.New("lock: Replaces is from another Locker")
	}
	l.mu.Lock()
	l.own[a.id] = a.ticket
	if old != nil {
		l.disown(old)
		a.replaces = old.id
	}
	l.mu.Unlock()
	if a.names, err = request.SortedNames(); err != nil {
		return err
	}
	a.body = encodeBody(request.Owner, request.Reason, a.names)

	aside := request.Wait > 0 && a.startsAside()
	for {
		if err := a.write(ctx, aside); err != nil {
			return err
		}
		next, err := a.wait(ctx)
		if err != nil || next == take {
			return err
		}
		aside = next == stepAside
	}
}

func (a *acquisition) startsAside() bool {
	l, now := a.locker, time.Now()
	newcomer := &claim{digests: digests(a.names), seniority: math.MaxInt64}
	l.mu.Lock()
	defer l.mu.Unlock()
	leaving := l.claims[a.replaces]
	return l.queues.behindLongLock(newcomer, leaving, now) || l.queues.owesTurn(newcomer, leaving, now)
}

// write puts the claim, and returns once the mirror has come as far.
func (a *acquisition) write(caller context.Context, aside bool) error {
	l := a.locker
	ctx, cancel := context.WithTimeout(caller, callTimeout)
	defer cancel()
	revision, err := a.put(ctx, aside)
	if errors.Is(err, rpctypes.ErrLeaseNotFound) {
		revision, err = a.put(ctx, aside) // On a new lease.
	}
	if err != nil {
		return fmt.Errorf("lock: write a claim to etcd: %w", err)
	}
	for {
		if applied, _ := l.mirrored(); applied >= revision {
			return nil
		}
		select {
		case <-a.changed:
		case <-l.life.Done():
			return lock.ErrClosed
		case <-ctx.Done():
			if caller.Err() != nil {
				return caller.Err()
			}
			l.distrust()
			return errWatchStalled
		}
	}
}

func (a *acquisition) put(ctx context.Context, aside bool) (revision int64, err error) {
	l := a.locker
	if l.life.Err() != nil {
		return 0, lock.ErrClosed
	}
	current, err := l.liveLease(ctx)
	if err != nil {
		return 0, err
	}
	var ops []clientv3.Op
	if a.replaces != "" {
		ops = append(ops, clientv3.OpDelete(l.prefix+a.replaces))
	}
	ops = append(ops, clientv3.OpPut(l.prefix+a.id, encodeClaim(aside, a.requested, a.body), clientv3.WithLease(current.id)))
	_, before := l.mirrored()
	a.sent = true
	written, err := l.client.Txn(ctx).Then(ops...).Commit()
	if errors.Is(err, rpctypes.ErrLeaseNotFound) {
		l.dropLease(current)
	}
	if err != nil {
		return 0, err
	}
	a.replaces = ""
	if written.Header.Revision <= before {
		l.distrust() // etcd was restored.
	}
	return written.Header.Revision, nil
}

// move is what a request does next.
type move int

const (
	take move = iota
	giveUp
	stepAside
	joinLine
	waitForChange // in the claims
	waitAMoment   // or for a change
)

// wait returns when the lock is held, or the claim must be written again.
func (a *acquisition) wait(ctx context.Context) (move, error) {
	l := a.locker
	for {
		next, holders := a.decide()
		pause := time.Until(a.deadline)
		switch next {
		case take, stepAside, joinLine:
			return next, nil
		case giveUp:
			return next, l.heldError(ctx, holders)
		case waitAMoment:
			pause = min(pause, recheckInterval)
		case waitForChange:
		}
		select {
		case <-a.changed:
		case <-time.After(pause):
		case <-l.life.Done():
			return giveUp, lock.ErrClosed
		case <-ctx.Done():
			return giveUp, ctx.Err()
		}
	}
}

func (a *acquisition) decide() (move, []sighting) {
	l, now := a.locker, time.Now()
	l.mu.Lock()
	defer l.mu.Unlock()
	c, current := l.claims[a.id], l.lease.Load()
	late := !now.Before(a.deadline)
	switch {
	case l.revision == 0 || c == nil || current == nil || c.lease != current.id:
		return joinLine, nil
	case c.granted:
		a.held = true
		if l.queues.wanted(c) {
			a.want()
		}
		return take, nil
	case late:
		if holders := l.inTheWay(c, a.names); len(holders) > 0 {
			return giveUp, holders
		}
		return joinLine, nil
	}
	blocked := l.queues.behindLongLock(c, nil, now)
	switch {
	case blocked && c.aside:
		return waitForChange, nil
	case blocked:
		return stepAside, nil
	case c.aside && !l.queues.owesTurn(c, nil, now):
		return joinLine, nil
	}
	return waitAMoment, nil
}

// abandon deletes what a failed call leaves, even if its caller has hung up.
func (a *acquisition) abandon(ctx context.Context) {
	l := a.locker
	l.mu.Lock()
	l.disown(a.ticket)
	l.mu.Unlock()
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), cleanupTimeout)
	defer cancel()
	if a.replaces != "" {
		_ = l.withdraw(ctx, a.replaces)
	}
	if a.sent {
		_ = l.withdraw(ctx, a.id)
	}
}
