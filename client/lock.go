package client

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/stocklock/stocklock/api"
)

const (
	// defaultLockSeconds is the API's default. It is always sent, so that both sides count with the same time to live.
	defaultLockSeconds = 60
	// renewalsPerTTL leaves two thirds of the time to live for a renewal to get through.
	renewalsPerTTL = 3
)

// ErrReleased is what [Lock.Err] returns after [Lock.Release].
var ErrReleased = errors.New("the lock was released")

// Lock is a lock on products that is renewed until it is released or lost.
//
// A paused holder can outlive its lock before Done closes. Pass [Lock.Fence] to every write that relies on the lock,
// and the server checks it in the transaction.
type Lock struct {
	// LockGrant is the first grant. Renewals leave its ExpiresAt as it was.
	api.LockGrant

	client  *Client
	seconds int64
	held    context.Context
	end     context.CancelCauseFunc
	stopped chan struct{}
}

// HoldLock takes a lock and keeps it renewed. The context bounds only the taking: call [Lock.Release] to let go.
func (c *Client) HoldLock(ctx context.Context, body api.LockRequest, options ...Option) (*Lock, error) {
	if body.TTLSeconds == nil {
		body.TTLSeconds = new(int64(defaultLockSeconds))
	}
	asked := time.Now()
	grant, err := c.TakeLock(ctx, body, options...)
	if err != nil {
		return nil, err
	}
	l := &Lock{LockGrant: *grant, client: c, seconds: *body.TTLSeconds, stopped: make(chan struct{})}
	// The lease is counted from the asking, so that no clock is compared with the server's.
	// After a long wait in line that leaves too little of it.
	if time.Since(asked) > l.ttl()/renewalsPerTTL {
		asked = time.Now()
		if err := l.renew(ctx); err != nil {
			_ = l.free(ctx) // If this fails too, the lock runs out by itself.
			return nil, err
		}
	}
	l.held, l.end = context.WithCancelCause(context.WithoutCancel(ctx))
	go l.keep(asked)
	return l, nil
}

// Fence is the option that passes a write through this lock.
func (l *Lock) Fence() Option { return WithLockToken(l.Token) }

// Done is closed once the lock is lost or released.
func (l *Lock) Done() <-chan struct{} { return l.held.Done() }

// Err is nil while the lock is held. After that it matches [ErrLockLost] or [ErrReleased].
func (l *Lock) Err() error { return context.Cause(l.held) }

// Release stops the renewals and frees the products. If it fails, the lock runs out by itself.
// It works under a context that has already ended, so it can be deferred.
func (l *Lock) Release(ctx context.Context) error {
	l.end(ErrReleased)
	<-l.stopped
	return l.free(ctx)
}

func (l *Lock) free(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), min(l.ttl(), l.client.attemptTimeout))
	defer cancel()
	return l.client.ReleaseLock(ctx, l.ID, "", l.Fence())
}

func (l *Lock) ttl() time.Duration { return time.Duration(l.seconds) * time.Second }

func (l *Lock) renew(ctx context.Context) error {
	_, err := l.client.RenewLock(ctx, l.ID, api.RenewRequest{TTLSeconds: &l.seconds}, l.Fence())
	return err
}

func (l *Lock) keep(renewed time.Time) {
	defer close(l.stopped)
	for sleep(l.held, time.Until(renewed.Add(l.ttl()/renewalsPerTTL))) {
		var err error
		if renewed, err = l.renewBy(renewed.Add(l.ttl())); err != nil {
			if !errors.Is(err, ErrLockLost) {
				err = fmt.Errorf("%w: it could not be renewed: %w", ErrLockLost, err)
			}
			l.end(err)
		}
	}
}

// renewBy tries until the lease would end, and returns when it sent the renewal that got through.
func (l *Lock) renewBy(deadline time.Time) (time.Time, error) {
	lease, cancel := context.WithDeadline(l.held, deadline)
	defer cancel()
	for {
		// One hung connection must not use up the lease.
		ctx, cancel := context.WithTimeout(lease, l.ttl()/renewalsPerTTL)
		asked := time.Now()
		err := l.renew(ctx)
		cancel()
		if err == nil || !transient(err) || !sleep(lease, firstPause) {
			return asked, err
		}
	}
}
