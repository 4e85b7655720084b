package etcd

import (
	"context"
	"fmt"

	clientv3 "go.etcd.io/etcd/client/v3"

	"github.com/stocklock/stocklock/internal/wake"
	"github.com/stocklock/stocklock/lock"
)

// ticket is this process's side of a claim. Once held, it is the lock.Lock.
type ticket struct {
	locker       *Locker
	id           string
	changed      wake.Signal // wakes its Acquire
	lost, wanted chan struct{}
	// Locker.mu guards these.
	held, isWanted, ended bool
}

func (t *ticket) ID() string              { return t.id }
func (t *ticket) Lost() <-chan struct{}   { return t.lost }
func (t *ticket) Wanted() <-chan struct{} { return t.wanted }

func (t *ticket) Renew(ctx context.Context) error {
	l := t.locker
	l.mu.Lock()
	current, ended := l.lease.Load(), t.ended
	l.mu.Unlock()
	if ended {
		return lock.ErrLost
	}
	ctx, cancel := context.WithTimeout(ctx, callTimeout)
	defer cancel()
	if err := l.renew(ctx, current); err != nil {
		return err
	}
	found, err := l.client.Get(ctx, l.prefix+t.id, clientv3.WithCountOnly())
	if err != nil {
		return fmt.Errorf("lock: read a claim from etcd: %w", err)
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	if found.Count == 0 || t.ended {
		l.disown(t)
		return lock.ErrLost
	}
	return nil
}

func (t *ticket) Release(ctx context.Context) error {
	l := t.locker
	l.mu.Lock()
	ended := t.ended
	l.disown(t)
	l.mu.Unlock()
	if ended {
		return nil
	}
	return l.withdraw(ctx, t.id)
}

// withdraw deletes a disowned claim, or else leaves that to the background.
func (l *Locker) withdraw(ctx context.Context, id string) error {
	err := l.ForceRelease(ctx, id)
	if err != nil {
		l.chores.Raise()
	}
	return err
}

// disown ends a ticket. Its claim is an orphan until it is deleted. The caller holds mu.
func (l *Locker) disown(t *ticket) {
	if !t.ended {
		t.ended = true
		close(t.lost)
		delete(l.own, t.id)
	}
}

// want closes Wanted. The caller holds Locker.mu.
func (t *ticket) want() {
	if !t.isWanted {
		t.isWanted = true
		close(t.wanted)
	}
}
