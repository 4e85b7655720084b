// Package redis implements lock.Locker with a Redsync mutex for each name, on
// one Redis or on a quorum of independent ones.
//
// The commands of a lock's mutexes travel together, in sorted order, as one
// script for each server, which sets all of them or none. So a request holds
// nothing while it waits, and cannot deadlock. Waiters stand in a line beside
// the mutexes, and free names go to the oldest that is not behind a lasting lock.
//
// What is not promised:
//   - A paused holder outlives its lease, and learns of it only when it wakes.
//   - A Redis that is flushed, restarts empty, fails over or evicts keys forgets
//     locks, and grants their names again before the holders have noticed, which
//     takes them up to a third of the TTL. A quorum survives that on a minority.
//   - Keys expire by each server's wall clock, so a clock that jumps ends locks early.
//   - The line is not strict: a request whose Wait is over takes names that are free.
//   - What cannot be released because Redis is down stays until its TTL has passed.
//
// It is tested on Redis 7. News travels by Pub/Sub, on channels that start with the
// prefix; if an ACL forbids those, locks change hands only as polls and renewals notice.
package redis

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/go-redsync/redsync/v4"
	redsyncredis "github.com/go-redsync/redsync/v4/redis"
	"github.com/redis/go-redis/v9"
	"golang.org/x/sync/errgroup"

	"github.com/stocklock/stocklock/lock"
)

const (
	defaultTTL = 10 * time.Second
	// dropsAtOnce keeps Close within a client's pool of connections.
	dropsAtOnce = 8
)

// Options configure a Locker.
type Options struct {
	// Prefix starts every key. Lockers exclude each other if theirs are equal.
	Prefix string
	// TTL is how long a dead process keeps its locks; a short one loses live locks
	// to pauses. Zero means 10 s, and the least is 1 s.
	TTL time.Duration
}

// Locker implements lock.Locker.
type Locker struct {
	servers []*server
	quorum  int
	redsync *redsync.Redsync
	prefix  string
	ttl     time.Duration
	// name starts the ids of this Locker's requests, and a serial number ends them.
	name   string
	serial atomic.Uint64

	life context.Context
	stop context.CancelFunc

	mu  sync.Mutex
	own map[string]*ticket
}

var _ lock.Locker = (*Locker)(nil)

// New returns a Locker that needs a majority of clients, each for a Redis of its own. It does not wait for them.
func New(clients []redis.UniversalClient, options Options) (*Locker, error) {
	if len(clients) == 0 {
		return nil, errors.New("lock: at least one Redis client is required")
	}
	ttl := cmp.Or(options.TTL, defaultTTL)
	if ttl < time.Second {
		return nil, fmt.Errorf("lock: TTL must be at least 1s on Redis, not %s", ttl)
	}
	l := &Locker{
		quorum: len(clients)/2 + 1,
		prefix: options.Prefix + "{locks}:", // The braces keep a script's keys in one slot of a cluster.
		ttl:    ttl, name: rand.Text(), own: map[string]*ticket{},
	}
	l.life, l.stop = context.WithCancel(context.Background())
	var pools []redsyncredis.Pool
	for i, client := range clients {
		l.servers = append(l.servers, &server{client: client})
		pools = append(pools, pool(i))
		go l.listen(client)
	}
	l.redsync = redsync.New(pools...)
	return l, nil
}

// listen passes one server's news on to the requests that it is about.
func (l *Locker) listen(client redis.UniversalClient) {
	subscription := client.Subscribe(l.life, l.prefix+"news:"+l.name)
	context.AfterFunc(l.life, func() { _ = subscription.Close() })
	for message := range subscription.Channel() {
		news, id, _ := strings.Cut(message.Payload, " ")
		l.mu.Lock()
		t := l.own[id]
		l.mu.Unlock()
		switch {
		case t == nil:
		case news == "wanted":
			t.want()
		case news == "lost":
			t.end()
		default:
			t.changed.Raise()
		}
	}
}

// ForceRelease implements lock.Locker.
func (l *Locker) ForceRelease(ctx context.Context, id string) error {
	return askAll(ctx, l, func(ctx context.Context, client redis.UniversalClient) (string, error) {
		return l.run(ctx, client, dropScript, []any{id, l.ttl.Milliseconds()}).Text()
	}).err
}

// Ping implements lock.Locker. It fails unless a quorum takes writes.
func (l *Locker) Ping(ctx context.Context) error {
	if l.life.Err() != nil {
		return lock.ErrClosed
	}
	return askAll(ctx, l, l.ping).err
}

// Close implements lock.Locker. It leaves the clients open.
func (l *Locker) Close() error {
	l.mu.Lock()
	l.stop()
	tickets := slices.Collect(maps.Values(l.own))
	l.mu.Unlock()
	for _, t := range tickets {
		t.end()
	}
	drops, ctx := errgroup.WithContext(context.Background())
	drops.SetLimit(dropsAtOnce)
	for _, t := range tickets {
		if ctx.Err() != nil {
			break // Redis is down, and the rest run out by themselves.
		}
		drops.Go(func() error { return l.ForceRelease(ctx, t.id) })
	}
	return drops.Wait()
}
