package flash

import (
	"context"
	"slices"
	"sync"
	"time"

	"github.com/redis/go-redis/v9"

	"github.com/stocklock/stocklock/internal/wake"
	"github.com/stocklock/stocklock/inventory"
)

const (
	// beatInterval and silentAfter add up to the second within which the cache is right, even if its writer dies.
	beatInterval = 250 * time.Millisecond
	silentAfter  = 750 * time.Millisecond
	// forgetNodeAfter is how long a silent node is taken to be cut off from Redis and still committing.
	forgetNodeAfter = time.Minute
)

// outbox carries what follows from commits to Redis, so that the write path never waits for it.
// What cannot be sent is dropped: the gap in the beats then empties the cache, and the gate's counts are compared anyway.
type outbox struct {
	*link
	node  string
	added wake.Signal

	mu      sync.Mutex
	pending parcel

	// sending keeps parcels in order, and guards sent, which numbers them.
	sending sync.Mutex
	sent    int64
}

// parcel is what one round trip carries. It is applied in the order of its fields.
type parcel struct {
	stale    []inventory.Key
	allStale bool
	position string
	counts   []correction
	attempts []any
}

func (p *parcel) isEmpty() bool {
	return len(p.stale)+len(p.position)+len(p.counts)+len(p.attempts) == 0 && !p.allStale
}

func (o *outbox) add(change func(*parcel)) {
	o.mu.Lock()
	change(&o.pending)
	o.mu.Unlock()
	o.added.Raise()
}

func (o *outbox) run(ctx context.Context) {
	beats := time.NewTicker(beatInterval)
	defer beats.Stop()
	for {
		select {
		case <-ctx.Done():
			return
		case <-o.added:
			o.flush()
		case <-beats.C:
			o.deliver(true)
		}
	}
}

// flush returns once Redis has all that was added before, unless it is down.
func (o *outbox) flush() {
	if !o.down.Load() {
		o.deliver(false)
	}
}

func (o *outbox) deliver(beat bool) {
	o.sending.Lock()
	defer o.sending.Unlock()
	if !beat && o.down.Load() {
		return
	}
	o.mu.Lock()
	p := o.pending
	o.pending = parcel{}
	o.mu.Unlock()
	if !beat && p.isEmpty() {
		return
	}
	o.sent++
	wasDown := o.down.Load()
	if err := o.try(func(ctx context.Context, pipe redis.Pipeliner) { o.pack(ctx, pipe, &p) }); err != nil {
		// The next beat must show a gap, even if this one arrived.
		o.sent++
	} else if wasDown {
		o.down.Store(false)
		o.log.Info("Redis is back")
	}
}

func (o *outbox) pack(ctx context.Context, pipe redis.Pipeliner, p *parcel) {
	for keys := range slices.Chunk(p.stale, keysPerCall) {
		pipe.Del(ctx, o.allCached(keys)...)
	}
	if p.allStale {
		pipe.Del(ctx, o.epoch)
	}
	if p.position != "" {
		pipe.Set(ctx, o.position, p.position, 0)
	}
	for counts := range slices.Chunk(p.counts, keysPerCall) {
		o.correct(ctx, pipe, counts)
	}
	for attempts := range slices.Chunk(p.attempts, keysPerCall) {
		giveBackScript.EvalSha(ctx, pipe, o.gate, attempts...)
	}
	beatScript.EvalSha(ctx, pipe, []string{o.beats, o.epoch}, o.node, o.sent, silentAfter.Milliseconds(), forgetNodeAfter.Milliseconds())
}

// leave tells the other nodes that this one owes Redis nothing. If that fails, they find it silent.
func (o *outbox) leave() {
	o.deliver(true)
	_ = o.send(func(ctx context.Context, pipe redis.Pipeliner) { pipe.HDel(ctx, o.beats, o.node) })
}
