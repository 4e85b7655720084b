package flash

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"sync/atomic"
	"time"

	"github.com/redis/go-redis/v9"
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
