package flash

import (
	"context"
	"time"

	"github.com/redis/go-redis/v9"

	"github.com/stocklock/stocklock/inventory"
)

// binlogSink applies the binlog to the cache. The position is kept beside the entries, so a Redis that loses writes loses both.
type binlogSink struct{ *cache }

func (b binlogSink) Changed(keys []inventory.Key) { b.forgetTwice(keys) }

func (b binlogSink) AllChanged() {
	b.forgetAll()
	time.AfterFunc(secondDeleteAfter, b.forgetAll)
}

func (b binlogSink) Following(following bool) { b.blind.Store(!following) }

// Save waits for the second deletes, which a follower that resumes at the position would not repeat.
func (b binlogSink) Save(position string) {
	time.AfterFunc(2*secondDeleteAfter, func() { b.add(func(p *parcel) { p.position = position }) })
}

// Saved has no position while Redis is down. That only empties the cache.
func (b binlogSink) Saved() string {
	var position *redis.StringCmd
	if b.send(func(ctx context.Context, pipe redis.Pipeliner) { position = pipe.Get(ctx, b.position) }) != nil {
		return ""
	}
	return position.Val()
}
