package flash

import (
	"context"
	"crypto/rand"
	"errors"
	mathrand "math/rand/v2"
	"slices"
	"sync/atomic"
	"time"

	"github.com/redis/go-redis/v9"

	"github.com/stocklock/stocklock/internal/store"
	"github.com/stocklock/stocklock/inventory"
)

const (
	// An entry lasts from entryTTL to twice that, so that those read together do not expire together.
	entryTTL = 5 * time.Minute
	// unknownTTL is short, since callers can name any number of SKUs that do not exist.
	unknownTTL = 10 * time.Second
	// secondDeleteAfter outlasts a commit that was announced before it could be seen.
	secondDeleteAfter = 500 * time.Millisecond
)

// cache keeps in Redis what product pages ask for.
type cache struct {
	*outbox
	store        *store.Store
	hits, misses batcher[inventory.Key, *inventory.Product]
	// blind is set while the binlog should be followed, and is not.
	blind atomic.Bool
}

// stock returns the products with these keys, and the components of any that are kits.
func (c *cache) stock(keys []inventory.Key) (*inventory.Stock, error) {
	stock := inventory.NewStock(len(keys))
	for wanted := keys; len(wanted) > 0; {
		if err := c.fetch(wanted, stock); err != nil {
			return nil, err
		}
		wanted = nil
		for _, key := range keys {
			_, _, err := stock.Availability(key)
			if more, ok := errors.AsType[*inventory.Unprepared](err); ok {
				wanted = append(wanted, more.Keys...)
			}
		}
	}
	return stock, nil
}

func (c *cache) fetch(keys []inventory.Key, into *inventory.Stock) error {
	missing := keys
	if c.isUsable() {
		if found, err := c.hits.ask(keys...); err == nil {
			missing = nil
			for i, product := range found {
				if product == nil {
					missing = append(missing, keys[i])
				} else {
					into.Add(product, false)
				}
			}
		}
	}
	loaded, err := c.misses.ask(missing...)
	for _, product := range loaded {
		into.Add(product, false)
	}
	return err
}

func (c *cache) isUsable() bool { return !c.down.Load() && !c.blind.Load() }

// eachOnce lets serve see each key of a round once, and at most keysPerCall at a time.
func eachOnce(serve func([]inventory.Key) ([]*inventory.Product, error)) func([]inventory.Key) ([]*inventory.Product, error) {
	return func(keys []inventory.Key) ([]*inventory.Product, error) {
		distinct := slices.Compact(slices.Sorted(slices.Values(keys)))
		var found []*inventory.Product
		for chunk := range slices.Chunk(distinct, keysPerCall) {
			products, err := serve(chunk)
			if err != nil {
				return nil, err
			}
			found = append(found, products...)
		}
		answers := make([]*inventory.Product, len(keys))
		for i, key := range keys {
			at, _ := slices.BinarySearch(distinct, key)
			answers[i] = found[at]
		}
		return answers, nil
	}
}

// entries returns what Redis has for each key, with "" for a lease and for an entry of an earlier epoch.
func (c *cache) entries(keys []inventory.Key) ([]string, error) {
	// This node's own changes are never read back stale.
	c.flush()
	var reply *redis.SliceCmd
	if err := c.send(func(ctx context.Context, pipe redis.Pipeliner) {
		reply = pipe.MGet(ctx, append(c.allCached(keys), c.epoch)...)
	}); err != nil {
		return nil, err
	}
	entries := texts(reply.Val())
	for i, entry := range entries[:len(keys)] {
		if !inEpoch(entry, entries[len(keys)]) {
			entries[i] = ""
		}
	}
	return entries[:len(keys)], nil
}

// read returns nil for each product that is not cached.
func (c *cache) read(keys []inventory.Key) ([]*inventory.Product, error) {
	entries, err := c.entries(keys)
	products := make([]*inventory.Product, len(keys))
	for i, entry := range entries {
		products[i] = readEntry(keys[i], entry)
	}
	return products, err
}

// load reads from the database those products that no earlier round has cached meanwhile, and caches them.
func (c *cache) load(keys []inventory.Key) ([]*inventory.Product, error) {
	leases := c.lease(keys)
	products := make([]*inventory.Product, len(keys))
	var missing []inventory.Key
	for i, key := range keys {
		if products[i] = readEntry(key, leases[i]); products[i] == nil {
			missing = append(missing, key)
		}
	}
	ctx, cancel := context.WithTimeout(context.Background(), databaseTimeout)
	defer cancel()
	stock, err := c.store.Stock(ctx, missing)
	if err != nil {
		return nil, err
	}
	var fills []replacement
	for i, key := range keys {
		if products[i] != nil {
			continue
		}
		products[i] = stock.Product(key)
		ttl := unknownTTL
		if products[i].Exists() {
			ttl = entryTTL + mathrand.N(entryTTL)
		}
		if leases[i] != "" {
			fills = append(fills, replacement{key, leases[i], leases[i][:leaseBytes] + summarise(products[i]), ttl})
		}
	}
	// If this fails, the next reader misses too.
	_, _ = c.replace(fills)
	return products, nil
}

// lease returns an entry or a lease for each key, or "" for each if the cache cannot be used.
func (c *cache) lease(keys []inventory.Key) []string {
	var reply *redis.Cmd
	if !c.isUsable() || c.send(func(ctx context.Context, pipe redis.Pipeliner) {
		reply = leaseScript.EvalSha(ctx, pipe, append([]string{c.epoch}, c.allCached(keys)...), rand.Text()[:tokenBytes], databaseTimeout.Milliseconds())
	}) != nil {
		return make([]string, len(keys))
	}
	entries, _ := reply.Slice()
	return texts(entries)
}

// replacement changes an entry if it is still as it was seen. An empty entry deletes it.
type replacement struct {
	key         inventory.Key
	seen, entry string
	ttl         time.Duration
}

func (c *cache) replace(replacements []replacement) (replaced []bool, err error) {
	if len(replacements) == 0 {
		return nil, nil
	}
	var names []string
	var args []any
	for _, r := range replacements {
		names, args = append(names, c.cached(r.key)), append(args, r.seen, r.entry, r.ttl.Milliseconds())
	}
	var reply *redis.Cmd
	if err := c.send(func(ctx context.Context, pipe redis.Pipeliner) {
		reply = replaceScript.EvalSha(ctx, pipe, names, args...)
	}); err != nil {
		return nil, err
	}
	return reply.BoolSlice()
}

func (c *cache) forget(keys []inventory.Key) {
	if len(keys) > 0 {
		c.add(func(p *parcel) { p.stale = append(p.stale, keys...) })
	}
}

func (c *cache) forgetTwice(keys []inventory.Key) {
	if len(keys) > 0 {
		c.forget(keys)
		time.AfterFunc(secondDeleteAfter, func() { c.forget(keys) })
	}
}

func (c *cache) forgetAll() { c.add(func(p *parcel) { p.allStale = true }) }

func changedKeys(outcome *store.Outcome) []inventory.Key {
	keys := make([]inventory.Key, len(outcome.Products))
	for i, product := range outcome.Products {
		keys[i] = product.Key
	}
	return keys
}
