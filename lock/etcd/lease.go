package etcd

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"go.etcd.io/etcd/api/v3/v3rpc/rpctypes"
	clientv3 "go.etcd.io/etcd/client/v3"

	"github.com/stocklock/stocklock/lock"
)

const (
	// renewalsPerTTL lets two renewals in a row fail without losing the lease.
	renewalsPerTTL = 3
	// maxTxnOps is etcd's default limit on the operations in a transaction.
	maxTxnOps = 128
)

// lease carries all of a Locker's claims.
type lease struct {
	id clientv3.LeaseID
	// expiry gives the lease up when etcd may have, whether or not etcd can be reached.
	expiry *time.Timer
}

// liveLease returns the Locker's lease, after asking for one if it has none.
func (l *Locker) liveLease(ctx context.Context) (*lease, error) {
	if current := l.lease.Load(); current != nil {
		return current, nil
	}
	select {
	case l.granting <- struct{}{}:
		defer func() { <-l.granting }()
	case <-ctx.Done():
		return nil, ctx.Err()
	}
	if current := l.lease.Load(); current != nil {
		return current, nil
	}
	asked := time.Now()
	granted, err := l.client.Grant(ctx, int64((l.ttl+time.Second-1)/time.Second))
	if err != nil {
		return nil, err
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.life.Err() != nil {
		return nil, lock.ErrClosed
	}
	fresh := &lease{id: granted.ID}
	fresh.expiry = time.AfterFunc(timeLeft(asked, granted.TTL), func() { l.dropLease(fresh) })
	l.lease.Store(fresh)
	return fresh, nil
}

func timeLeft(asked time.Time, ttlSeconds int64) time.Duration {
	return time.Duration(ttlSeconds)*time.Second - time.Since(asked)
}

// dropLease ends every lock on a lease. Waiting requests write their claims again.
func (l *Locker) dropLease(gone *lease) {
	l.mu.Lock()
	if !l.lease.CompareAndSwap(gone, nil) {
		l.mu.Unlock()
		return
	}
	gone.expiry.Stop()
	for _, own := range l.own {
		if own.held {
			l.disown(own)
		}
		own.changed.Raise()
	}
	l.mu.Unlock()
	l.distrust() // A lease also vanishes when etcd is wiped.
}

// renew restarts the lease. It returns lock.ErrLost if etcd no longer has it.
func (l *Locker) renew(ctx context.Context, current *lease) error {
	asked := time.Now()
	renewed, err := l.client.KeepAliveOnce(ctx, current.id)
	if errors.Is(err, rpctypes.ErrLeaseNotFound) {
		l.dropLease(current)
		return lock.ErrLost
	}
	if err != nil {
		return fmt.Errorf("lock: renew the etcd lease: %w", err)
	}
	current.expiry.Reset(timeLeft(asked, renewed.TTL))
	return nil
}

// maintain keeps the lease alive, the mirror true and etcd free of orphans, until the Locker is closed.
func (l *Locker) maintain() {
	interval := l.ttl / renewalsPerTTL
	for {
		pause := interval
		if l.doChores(min(interval, callTimeout)) != nil {
			pause = retryInterval
		}
		select {
		case <-time.After(pause):
		case <-l.chores:
		case <-l.life.Done():
			return
		}
	}
}

func (l *Locker) doChores(timeout time.Duration) error {
	ctx, cancel := context.WithTimeout(l.life, timeout)
	defer cancel()
	current, err := l.liveLease(ctx)
	if err == nil {
		err = l.renew(ctx, current)
	}
	l.audit(ctx)
	return errors.Join(err, l.deleteOrphans(ctx))
}

// deleteOrphans removes what a failed delete left, and what a write that timed
// out or a restore brought in later. On a live lease it would stay for ever.
func (l *Locker) deleteOrphans(ctx context.Context) error {
	var deletes []clientv3.Op
	l.mu.Lock()
	for id := range l.claims {
		if l.orphaned(id) {
			deletes = append(deletes, clientv3.OpDelete(l.prefix+id))
		}
	}
	l.mu.Unlock()
	for some := range slices.Chunk(deletes, maxTxnOps) {
		if _, err := l.client.Txn(ctx).Then(some...).Commit(); err != nil {
			return err
		}
	}
	return nil
}
