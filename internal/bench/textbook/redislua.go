package textbook

import (
	"context"
	"database/sql"
	"errors"

	"github.com/redis/go-redis/v9"

	"github.com/stocklock/stocklock/internal/bench/load"
)

// redisLua keeps the counts in Redis, where one script takes a whole cart, and then writes the order to MySQL. It
// touches no stock row, so its counts are not durable, and a crash between the two steps strands units.
type redisLua struct {
	database
	redis *redis.Client
}

// countsKey is a hash of each product's available units.
const countsKey = "available"

// takeScript gets pairs of product and quantity. A negative quantity gives units back.
var takeScript = redis.NewScript(`
for i = 1, #ARGV, 2 do
	if tonumber(redis.call('HGET', KEYS[1], ARGV[i]) or 0) < tonumber(ARGV[i + 1]) then return 0 end
end
for i = 1, #ARGV, 2 do
	redis.call('HINCRBY', KEYS[1], ARGV[i], -tonumber(ARGV[i + 1]))
end
return 1`)

func newRedisLua(db database, url string) (redisLua, error) {
	client, err := openRedis(url)
	return redisLua{database: db, redis: client}, err
}

func openRedis(url string) (*redis.Client, error) {
	options, err := redis.ParseURL(url)
	if err != nil {
		return nil, err
	}
	options.PoolSize = poolSize
	return redis.NewClient(options), nil
}

func (r redisLua) stock(ctx context.Context, products []line) error {
	return r.redis.HSet(ctx, countsKey, pairs(products, 1)...).Err()
}

func (r redisLua) place(ctx context.Context, o order) error {
	taken, err := takeScript.Run(ctx, r.redis, []string{countsKey}, pairs(o.lines, 1)...).Bool()
	if err != nil {
		return err
	}
	if !taken {
		return errShort
	}
	if err := r.record(o, func(*sql.Tx) error { return nil }); err != nil {
		return errors.Join(err, takeScript.Run(ctx, r.redis, []string{countsKey}, pairs(o.lines, -1)...).Err())
	}
	return nil
}

func (r redisLua) held(ctx context.Context) (units load.Units, err error) {
	err = r.pool.QueryRowContext(ctx, "SELECT COALESCE(SUM(quantity), 0) FROM journal").Scan(&units.Locked)
	return units, err
}

func pairs(lines []line, sign int64) []any {
	args := make([]any, 0, 2*len(lines))
	for _, l := range lines {
		args = append(args, l.SKU, sign*l.Quantity)
	}
	return args
}
