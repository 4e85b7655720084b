package flash

import (
	"context"
	"embed"
	"errors"
	"fmt"
	"log/slog"
	"sync/atomic"
	"time"

	"github.com/redis/go-redis/v9"

	"github.com/stocklock/stocklock/inventory"
)

const (
	// redisTimeout is the most that a Redis which has stopped answering delays the requests that find it so.
	redisTimeout = 500 * time.Millisecond
	// databaseTimeout ends a shared read, which no one caller's context may end.
	databaseTimeout = 5 * time.Second
	// keysPerCall keeps one command from holding Redis up for more than a few milliseconds.
	keysPerCall = 1000
)

// ErrRedis marks a call that needs Redis, and found it down.
var ErrRedis = errors.New("the Redis server is unavailable")

//go:embed lua
var lua embed.FS

// Every script is safe to run twice, since go-redis sends one again after a network error.
var (
	sources []string

	takeScript     = newScript("take")
	giveBackScript = newScript("give_back")
	expireScript   = newScript("expire")
	countScript    = newScript("count")
	leaseScript    = newScript("lease")
	replaceScript  = newScript("replace")
	beatScript     = newScript("beat")
)

func newScript(name string) *redis.Script {
	source, err := lua.ReadFile("lua/" + name + ".lua")
	if err != nil {
		panic(err)
	}
	sources = append(sources, string(source))
	return redis.NewScript(string(source))
}

// keyspace names every key in Redis.
type keyspace struct {
	prefix string
	// gate has the hashes of counts, of held units and of attempts, as the gate's scripts take them.
	gate                                []string
	epoch, beats, position, reconciling string
}

func newKeyspace(prefix string) keyspace {
	// The braces put all keys into one slot, as a proxy in front of a cluster demands of a script's keys.
	prefix = "{" + prefix + "}"
	return keyspace{
		prefix: prefix, gate: []string{prefix + "gate/counts", prefix + "gate/held", prefix + "gate/attempts"},
		epoch: prefix + "epoch", beats: prefix + "beats", position: prefix + "binlog", reconciling: prefix + "reconciling",
	}
}

func (k *keyspace) counts() string                  { return k.gate[0] }
func (k *keyspace) held() string                    { return k.gate[1] }
func (k *keyspace) tally(sale int64) string         { return fmt.Sprintf("%sgate/tally/%d", k.prefix, sale) }
func (k *keyspace) queued(id string) string         { return k.prefix + "queued/" + id }
func (k *keyspace) cached(key inventory.Key) string { return k.prefix + "cache/" + string(key) }

func (k *keyspace) allCached(keys []inventory.Key) []string {
	names := make([]string, len(keys))
	for i, key := range keys {
		names[i] = k.cached(key)
	}
	return names
}

// link is this node's way to Redis. After a failure nothing is sent but the outbox's beat, until one is answered.
type link struct {
	keyspace
	client redis.UniversalClient
	log    *slog.Logger
	down   atomic.Bool
}

// send runs the commands that fill adds in one round trip, unless Redis is known to be down.
func (l *link) send(fill func(context.Context, redis.Pipeliner)) error {
	if l.down.Load() {
		return ErrRedis
	}
	return l.try(fill)
}

// try may call fill twice.
func (l *link) try(fill func(context.Context, redis.Pipeliner)) error {
	ctx, cancel := context.WithTimeout(context.Background(), redisTimeout)
	defer cancel()
	err := l.exchange(ctx, fill)
	if redis.HasErrorPrefix(err, "NOSCRIPT") {
		err = l.exchange(ctx, func(ctx context.Context, pipe redis.Pipeliner) {
			for _, source := range sources {
				pipe.ScriptLoad(ctx, source)
			}
			fill(ctx, pipe)
		})
	}
	if err == nil {
		return nil
	}
	if !l.down.Swap(true) {
		l.log.Warn("Redis is unavailable, so orders and availability go to the database", "error", err)
	}
	return fmt.Errorf("%w: %w", ErrRedis, err)
}

func (l *link) exchange(ctx context.Context, fill func(context.Context, redis.Pipeliner)) error {
	pipe := l.client.Pipeline()
	fill(ctx, pipe)
	commands, err := pipe.Exec(ctx)
	if !errors.Is(err, redis.Nil) {
		return err
	}
	// A missing key is no failure, but it hides any that came after it.
	for _, command := range commands {
		if err := command.Err(); err != nil && !errors.Is(err, redis.Nil) {
			return err
		}
	}
	return nil
}

// texts returns the strings of a reply, with "" for each that is missing.
func texts(reply []any) []string {
	values := make([]string, len(reply))
	for i, value := range reply {
		values[i], _ = value.(string)
	}
	return values
}
