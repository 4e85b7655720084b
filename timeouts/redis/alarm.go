// Package redis is a timeouts.Alarm on Redis: an expiring key for each second.
//
// Keyspace notifications are off by default, are lost while a link is down, and
// come only when Redis gets round to a key. So every node instead asks twice a
// second whether the earliest key is still there, which is exact and needs no
// setting. A failover that loses the last few alarms may go unnoticed.
package redis

import (
	"context"
	"crypto/rand"
	"fmt"
	"strconv"
	"time"

	"github.com/redis/go-redis/v9"

	"github.com/stocklock/stocklock/internal/wake"
)

const (
	// pollInterval matches the pace at which etcd looks at its leases.
	pollInterval = 500 * time.Millisecond
	// lead is how early a key expires, so that a poll sees it before the deadline.
	lead = 2 * pollInterval
	// callTimeout bounds a poll, if the client heeds contexts.
	callTimeout = 2 * time.Second
)

// setScript takes the alarm's key and the index, then the second and the milliseconds to live.
var setScript = redis.NewScript(`
redis.call('SET', KEYS[1], '', 'NX', 'PX', ARGV[2])
return redis.call('ZADD', KEYS[2], ARGV[1], KEYS[1])`)

// pollScript takes the index and the state, then an epoch for a Redis that has
// none. It counts the expired keys in the state, where every node sees them.
var pollScript = redis.NewScript(`
if redis.call('HEXISTS', KEYS[2], 'epoch') == 0 then
	redis.call('HSET', KEYS[2], 'epoch', ARGV[1], 'rung', 0)
end
while true do
	local first = redis.call('ZRANGE', KEYS[1], 0, 0)[1]
	if not first or redis.call('EXISTS', first) == 1 then
		return redis.call('HMGET', KEYS[2], 'epoch', 'rung')
	end
	redis.call('ZREM', KEYS[1], first)
	redis.call('HINCRBY', KEYS[2], 'rung', 1)
end`)

// Alarm implements timeouts.Alarm.
type Alarm struct {
	client        redis.UniversalClient
	prefix        string
	rings, resets wake.Signal
	stop          context.CancelFunc
	stopped       chan struct{}
}

// New returns an Alarm whose keys start with prefix. It does not wait for Redis.
func New(client redis.UniversalClient, prefix string) *Alarm {
	ctx, stop := context.WithCancel(context.Background())
	a := &Alarm{
		client: client,
		prefix: prefix + "{alarms}:", // The braces keep a script's keys in one slot of a cluster.
		rings:  wake.New(), resets: wake.New(),
		stop: stop, stopped: make(chan struct{}),
	}
	go a.listen(ctx)
	return a
}

// Set implements timeouts.Alarm.
func (a *Alarm) Set(ctx context.Context, deadline time.Time, in time.Duration) error {
	keys := []string{a.prefix + strconv.FormatInt(deadline.Unix(), 10), a.prefix + "index"}
	if err := setScript.Run(ctx, a.client, keys, deadline.Unix(), max((in-lead).Milliseconds(), 1)).Err(); err != nil {
		return fmt.Errorf("set a Redis alarm: %w", err)
	}
	return nil
}

// Rings implements timeouts.Alarm.
func (a *Alarm) Rings() <-chan struct{} { return a.rings }

// Resets implements timeouts.Alarm.
func (a *Alarm) Resets() <-chan struct{} { return a.resets }

// Close implements timeouts.Alarm. It leaves the client open.
func (a *Alarm) Close() error {
	a.stop()
	<-a.stopped
	return nil
}

// state is zero while Redis cannot be reached. A flush changes its epoch.
type state struct{ epoch, rung string }

func (a *Alarm) listen(ctx context.Context) {
	defer close(a.stopped)
	tick := time.NewTicker(pollInterval)
	defer tick.Stop()
	var last state
	for {
		current := a.poll(ctx)
		switch {
		case current == state{}:
		case current.epoch != last.epoch:
			a.resets.Raise()
		case current.rung != last.rung:
			a.rings.Raise()
		}
		last = current
		select {
		case <-tick.C:
		case <-ctx.Done():
			return
		}
	}
}

func (a *Alarm) poll(ctx context.Context) state {
	ctx, cancel := context.WithTimeout(ctx, callTimeout)
	defer cancel()
	fields, err := pollScript.Run(ctx, a.client, []string{a.prefix + "index", a.prefix + "state"}, rand.Text()).StringSlice()
	if err != nil {
		return state{}
	}
	return state{epoch: fields[0], rung: fields[1]}
}
