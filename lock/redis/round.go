package redis

import (
	"context"
	"errors"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/go-redsync/redsync/v4"
	redsyncredis "github.com/go-redsync/redsync/v4/redis"
	"github.com/redis/go-redis/v9"
)

// round does one thing to all the mutexes of a lock. Each mutex sends a command
// to each server; the round holds those back, and sends one script in their place.
type round struct {
	ticket *ticket
	// send is called once, with Redsync's script if the commands have one.
	send    func(*redsyncredis.Script) answers[[]int64]
	missing atomic.Int64 // commands yet to come
	sent    chan struct{}
	answers answers[[]int64]
}

type roundKey struct{}

// inRound calls act on every mutex at once. It returns what the servers said, and whether every call succeeded.
func (t *ticket) inRound(ctx context.Context, script func(*redsyncredis.Script) *redis.Script, args []any,
	act func(*redsync.Mutex, context.Context) bool,
) (answers[[]int64], bool) {
	l := t.locker
	r := &round{ticket: t, sent: make(chan struct{})}
	r.missing.Store(int64(len(t.mutexes) * len(l.servers)))
	r.send = func(inner *redsyncredis.Script) answers[[]int64] {
		return askAll(ctx, l, func(ctx context.Context, client redis.UniversalClient) ([]int64, error) {
			return l.run(ctx, client, script(inner), args).Int64Slice()
		})
	}
	// Only send heeds ctx, so that every mutex gets as far as its commands.
	carrier := context.WithValue(context.WithoutCancel(ctx), roundKey{}, r)
	var failed atomic.Bool
	var calls sync.WaitGroup
	for _, mutex := range t.mutexes {
		calls.Go(func() {
			if !act(mutex, carrier) {
				failed.Store(true)
			}
		})
	}
	calls.Wait()
	return r.answers, !failed.Load()
}

// join waits for the answer of a server.
func (r *round) join(server int, script *redsyncredis.Script) ([]int64, error) {
	switch missing := r.missing.Add(-1); {
	case missing < 0:
		return nil, errRoundOver
	case missing == 0:
		r.answers = r.send(script)
		close(r.sent)
	}
	<-r.sent
	return r.answers.values[server], r.answers.errs[server]
}

// errRoundOver answers a mutex that cleans up after failing to lock. Acquire does that for all at once.
var errRoundOver = errors.New("the round is over")

// pool is a Redsync pool for the server of that index. It serves only calls in a round.
type pool int

func (p pool) Get(ctx context.Context) (redsyncredis.Conn, error) {
	r, ok := ctx.Value(roundKey{}).(*round)
	if !ok {
		return nil, errors.ErrUnsupported
	}
	return conn{r, int(p)}, nil
}

type conn struct {
	round  *round
	server int
}

func (c conn) SetNX(string, string, time.Duration) (bool, error) {
	reply, err := c.round.join(c.server, nil)
	return err == nil && reply[takeGranted] == 1, err
}

func (c conn) Eval(script *redsyncredis.Script, keyAndArgs ...any) (any, error) {
	reply, err := c.round.join(c.server, script)
	if err != nil {
		return nil, err
	}
	name, _ := keyAndArgs[0].(string)
	i, _ := slices.BinarySearch(c.round.ticket.names, name)
	return reply[firstResult+i], nil
}

func (conn) Close() error { return nil }

// Locking, extending and unlocking use none of these.
func (conn) Get(string) (string, error)            { return "", errors.ErrUnsupported }
func (conn) Set(string, string) (bool, error)      { return false, errors.ErrUnsupported }
func (conn) PTTL(string) (time.Duration, error)    { return 0, errors.ErrUnsupported }
func (conn) ScriptLoad(*redsyncredis.Script) error { return errors.ErrUnsupported }

// Places in the replies of take.lua, and of extend.lua and unlock.lua.
const (
	takeGranted, takeWanted, takeTime = 0, 1, 2
	extendWanted, firstResult         = 0, 1
)

// anySaid reports whether a server's reply has a 1 at that place.
func anySaid(all answers[[]int64], place int) bool {
	return slices.ContainsFunc(all.values, func(reply []int64) bool { return reply != nil && reply[place] == 1 })
}
