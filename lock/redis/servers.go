package redis

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"sync/atomic"
	"time"

	"github.com/redis/go-redis/v9"

	"github.com/stocklock/stocklock/internal/wake"
)

const (
	// callTimeout bounds one call, whatever the client's own settings.
	callTimeout = 3 * time.Second
	// stragglerGrace is how long the rest may take once a quorum has answered,
	// on top of the time that the quorum took.
	stragglerGrace = 100 * time.Millisecond
	// retryInterval paces the background's tries to reach a server.
	retryInterval = 100 * time.Millisecond
)

var errNoAnswer = errors.New("no answer")

// server is one independent Redis.
type server struct {
	client redis.UniversalClient
	// down keeps a server that failed from slowing every call, until it answers again.
	down atomic.Bool
}

// answers has one value for each server, or the error that it gave.
type answers[T any] struct {
	values []T
	errs   []error
	// failed counts the errors, and err is set if they leave no quorum.
	failed int
	err    error
}

// askAll calls the servers side by side. If it returns first, the calls still run to their end.
func askAll[T any](ctx context.Context, l *Locker, call func(context.Context, redis.UniversalClient) (T, error)) answers[T] {
	type reply struct {
		from  int
		value T
		err   error
	}
	all := answers[T]{values: make([]T, len(l.servers)), errs: make([]error, len(l.servers)), failed: len(l.servers)}
	for i := range all.errs {
		all.errs[i] = errNoAnswer
	}
	asked, started := l.worthAsking(), time.Now()
	replies := make(chan reply, len(asked))
	for _, i := range asked {
		go func() {
			ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), callTimeout)
			defer cancel()
			value, err := call(ctx, l.servers[i].client)
			replies <- reply{i, value, err}
		}()
	}
	timeout := time.NewTimer(callTimeout)
	defer timeout.Stop()
gather:
	for range asked {
		select {
		case r := <-replies:
			if all.errs[r.from] = r.err; r.err != nil {
				continue
			}
			all.values[r.from] = r.value
			if all.failed--; len(l.servers)-all.failed == l.quorum {
				timeout.Reset(time.Since(started) + stragglerGrace)
			}
		case <-timeout.C:
			break gather
		case <-ctx.Done():
			all.err = ctx.Err()
			return all
		}
	}
	for _, i := range asked {
		if all.errs[i] != nil {
			l.markDown(l.servers[i])
		}
	}
	if reached := len(l.servers) - all.failed; reached < l.quorum {
		all.err = fmt.Errorf("lock: %d of %d Redis servers answered: %w", reached, len(l.servers), joinDistinct(all.errs))
	}
	return all
}

// joinDistinct keeps an error to one line, and says once what several servers said.
func joinDistinct(errs []error) (joined error) {
	for _, err := range errs {
		if joined == nil {
			joined = err
		} else if err != nil && !strings.Contains(joined.Error(), err.Error()) {
			joined = fmt.Errorf("%w; %w", joined, err)
		}
	}
	return joined
}

// worthAsking returns the servers that are up or, if those are too few, all of them.
func (l *Locker) worthAsking() []int {
	var up, all []int
	for i, s := range l.servers {
		all = append(all, i)
		if !s.down.Load() {
			up = append(up, i)
		}
	}
	if len(up) < l.quorum {
		return all
	}
	return up
}

func (l *Locker) markDown(s *server) {
	if len(l.servers) == 1 || s.down.Swap(true) {
		return
	}
	go func() {
		defer s.down.Store(false)
		for wake.Sleep(l.life, retryInterval) {
			if _, err := l.ping(l.life, s.client); err == nil {
				return
			}
		}
	}()
}

// ping writes, since a replica or a full server still answers PING.
func (l *Locker) ping(ctx context.Context, client redis.UniversalClient) (string, error) {
	return client.Set(ctx, l.prefix+"ping", "", time.Second).Result()
}

func (l *Locker) run(ctx context.Context, client redis.UniversalClient, script *redis.Script, args []any) *redis.Cmd {
	return script.Run(ctx, client, []string{l.prefix}, args...)
}
