// Package etcd implements lock.Locker on etcd.
//
// A request writes one key, its claim, which names all that it wants. The claim
// is granted once no older claim shares a name with it, so requests are served
// in order and cannot deadlock. Each Locker keeps one lease for its claims, and
// a copy of everybody's that one watch feeds. A request that meets a lasting
// lock steps aside: it is listed as a waiter, but holds up nobody else.
//
// What is not promised:
//   - A paused holder outlives its lease, and learns of it only when it wakes.
//   - A wiped or restored etcd forgets locks, and grants their names again
//     before the holders have noticed, which takes them up to a third of the TTL.
//   - An election restarts every lease, so a dead holder's locks last longer.
//   - Names are compared by a 64-bit hash. Two that collide exclude each other.
//   - If a request's names exceed 1 MiB, List abbreviates the long ones, except
//     those that it was asked about.
//
// Clocks need not agree, but must run at about the same rate. Every request
// adds a revision, so etcd must have auto-compaction on.
package etcd

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"sync"
	"sync/atomic"
	"time"

	"go.etcd.io/etcd/api/v3/etcdserverpb"
	"go.etcd.io/etcd/api/v3/v3rpc/rpctypes"
	clientv3 "go.etcd.io/etcd/client/v3"

	"github.com/stocklock/stocklock/internal/wake"
	"github.com/stocklock/stocklock/lock"
)

const (
	defaultTTL = 10 * time.Second
	// callTimeout bounds one call, since the client would wait for ever for an
	// etcd that is down. It is longer than an election.
	callTimeout = 3 * time.Second
	// cleanupTimeout bounds how long a caller that is leaving waits for its claim
	// to be deleted. After that it is deleted in the background.
	cleanupTimeout = 250 * time.Millisecond
	// retryInterval paces the background's tries to reach etcd.
	retryInterval = 100 * time.Millisecond
)

// Options configure a Locker.
type Options struct {
	// Prefix starts every key. Lockers exclude each other if theirs are equal.
	Prefix string
	// TTL is how long a dead process keeps its locks; a short one loses live locks
	// to pauses. Zero means 10 s. etcd rounds it up to whole seconds, at least 2.
	TTL time.Duration
}

// Locker implements lock.Locker.
type Locker struct {
	client *clientv3.Client
	prefix string
	ttl    time.Duration
	// name starts the ids of this Locker's claims, and a serial number ends them.
	name   string
	serial atomic.Uint64

	life     context.Context
	stop     context.CancelFunc
	loops    sync.WaitGroup
	chores   wake.Signal   // wakes maintain
	granting chan struct{} // held while asking for a lease

	mu    sync.Mutex
	lease atomic.Pointer[lease] // changed under mu
	own   map[string]*ticket
	mirror
}

var _ lock.Locker = (*Locker)(nil)

// New returns a Locker, without waiting for etcd. It works until Close, even after ctx has ended.
func New(ctx context.Context, client *clientv3.Client, options Options) (*Locker, error) {
	if client == nil {
		return nil, errors.New("lock: an etcd client is required")
	}
	ttl := cmp.Or(options.TTL, defaultTTL)
	if ttl < time.Second {
		return nil, fmt.Errorf("lock: TTL must be at least 1s on etcd, not %s", ttl)
	}
	l := &Locker{
		client: client, prefix: options.Prefix + "claims/", ttl: ttl, name: rand.Text() + "-",
		chores: wake.New(), granting: make(chan struct{}, 1),
		own: map[string]*ticket{}, mirror: mirror{unfollow: func() {}},
	}
	l.life, l.stop = context.WithCancel(context.WithoutCancel(ctx))
	l.loops.Go(l.maintain)
	l.loops.Go(func() {
		for l.life.Err() == nil {
			pause := time.After(retryInterval) // Counted from the start, so a watch that lasted is replaced at once.
			l.follow(l.life)
			select {
			case <-pause:
			case <-l.life.Done():
			}
		}
	})
	return l, nil
}

// ForceRelease implements lock.Locker.
func (l *Locker) ForceRelease(ctx context.Context, id string) error {
	ctx, cancel := context.WithTimeout(ctx, callTimeout)
	defer cancel()
	if _, err := l.client.Delete(ctx, l.prefix+id); err != nil {
		return fmt.Errorf("lock: delete a claim from etcd: %w", err)
	}
	return nil
}

// Ping implements lock.Locker. It also fails while etcd is out of space.
func (l *Locker) Ping(ctx context.Context) error {
	if l.life.Err() != nil {
		return lock.ErrClosed
	}
	ctx, cancel := context.WithTimeout(ctx, callTimeout)
	defer cancel()
	if err := l.catchUp(ctx); err != nil {
		return fmt.Errorf("lock: read from etcd: %w", err)
	}
	raised, err := l.client.AlarmList(ctx)
	if err != nil {
		return fmt.Errorf("lock: list etcd's alarms: %w", err)
	}
	for _, alarm := range raised.Alarms {
		if alarm.Alarm != etcdserverpb.AlarmType_NONE {
			return fmt.Errorf("lock: etcd refuses writes: member %x has raised the %s alarm", alarm.MemberID, alarm.Alarm)
		}
	}
	return nil
}

// Close implements lock.Locker. It leaves the client open.
func (l *Locker) Close() error {
	l.mu.Lock()
	l.stop()
	last := l.lease.Load()
	l.mu.Unlock()
	l.loops.Wait()
	if last == nil {
		return nil
	}
	l.dropLease(last)
	ctx, cancel := context.WithTimeout(context.Background(), callTimeout)
	defer cancel()
	if _, err := l.client.Revoke(ctx, last.id); err != nil && !errors.Is(err, rpctypes.ErrLeaseNotFound) {
		return fmt.Errorf("lock: revoke the etcd lease, which will now run out by itself: %w", err)
	}
	return nil
}
