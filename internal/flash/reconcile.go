package flash

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"time"

	"github.com/redis/go-redis/v9"

	"github.com/stocklock/stocklock/internal/coordinator"
	"github.com/stocklock/stocklock/internal/ledger"
	"github.com/stocklock/stocklock/internal/wake"
	"github.com/stocklock/stocklock/inventory"
)

const (
	// cacheRightWithin is how long a change has to reach the cache before its entry counts as drift.
	cacheRightWithin = time.Second
	// maxSuspects bounds the wrong entries that are remembered while that time passes.
	maxSuspects = 100_000
	// driftsPerEntry keeps each entry of the journal small.
	driftsPerEntry = 128
	// The nodes ask whose turn it is turnChecks times in each interval.
	turnChecks = 10
)

// Reconciliation counts the products in the gate and in the cache, and those that were wrong.
type Reconciliation struct{ Checked, Repaired int }

// Reconcile compares Redis with the database, repairs Redis, and raises cache.drift for what was wrong.
func (s *Service) Reconcile(ctx context.Context) (Reconciliation, error) {
	done, err := s.gate.sync(ctx)
	if err != nil {
		return done, err
	}
	var suspects []suspect
	for cursor, more := uint64(0), true; more; more = cursor != 0 {
		var keys []inventory.Key
		if keys, cursor, err = s.cache.scan(cursor); err != nil {
			return done, err
		}
		checked, wrong, err := s.cache.compare(ctx, keys)
		if err != nil {
			return done, err
		}
		done.Checked, suspects = done.Checked+checked, append(suspects, wrong...)
		if len(suspects) > 0 && (cursor == 0 || len(suspects) >= maxSuspects) {
			drifts, err := s.cache.convict(ctx, suspects)
			if err = cmp.Or(err, reportDrift(ctx, s.config.Coordinator, drifts)); err != nil {
				return done, err
			}
			done.Repaired, suspects = done.Repaired+len(drifts), nil
		}
	}
	return done, nil
}

// reconcileInTurn reconciles once in each interval, on whichever node asks first.
func (s *Service) reconcileInTurn(ctx context.Context) {
	interval := s.config.ReconcileInterval
	for wake.Sleep(ctx, interval/turnChecks) {
		var turn *redis.BoolCmd
		err := s.outbox.send(func(ctx context.Context, pipe redis.Pipeliner) {
			turn = pipe.SetNX(ctx, s.outbox.reconciling, s.config.Node, interval)
		})
		if err != nil || !turn.Val() {
			continue
		}
		if done, err := s.Reconcile(ctx); err == nil {
			s.config.Log.InfoContext(ctx, "reconciled Redis with the database", "checked", done.Checked, "repaired", done.Repaired)
		} else if ctx.Err() == nil {
			s.config.Log.WarnContext(ctx, "reconciliation failed", "error", err)
		}
	}
}

func reportDrift(ctx context.Context, writer *coordinator.Coordinator, drifts []ledger.Drift) error {
	var requests []*ledger.Request
	for chunk := range slices.Chunk(drifts, driftsPerEntry) {
		requests = append(requests, &ledger.Request{Command: ledger.ReportDrift(chunk), Actor: ledger.SystemActor})
	}
	// The repair is made, so its report goes ahead even if the caller has left.
	for _, verdict := range writer.DoAll(context.WithoutCancel(ctx), requests) {
		if verdict.Err != nil {
			return verdict.Err
		}
	}
	return nil
}

// suspect is an entry that differed from the database, which a change in flight would explain.
type suspect struct {
	replacement
	drift ledger.Drift
}

func (c *cache) scan(cursor uint64) (keys []inventory.Key, next uint64, err error) {
	var page *redis.ScanCmd
	prefix := c.cached("")
	if err := c.send(func(ctx context.Context, pipe redis.Pipeliner) {
		page = pipe.Scan(ctx, cursor, prefix+"*", keysPerCall)
	}); err != nil {
		return nil, 0, err
	}
	names, next := page.Val()
	for _, name := range names {
		keys = append(keys, inventory.Key(strings.TrimPrefix(name, prefix)))
	}
	return keys, next, nil
}

func (c *cache) compare(ctx context.Context, keys []inventory.Key) (checked int, suspects []suspect, err error) {
	entries, err := c.entries(keys)
	if err != nil {
		return 0, nil, err
	}
	stock, err := c.store.Stock(ctx, keys)
	if err != nil {
		return 0, nil, err
	}
	for i, entry := range entries {
		if entry == "" {
			continue
		}
		checked++
		product := stock.Product(keys[i])
		if entry[leaseBytes:] == summarise(product) {
			continue
		}
		drift := ledger.Drift{SKU: cmp.Or(product.SKU, string(product.Key)), Sellable: sellable(product)}
		if cached := readEntry(keys[i], entry); cached != nil {
			drift.Cached = sellable(cached)
		}
		suspects = append(suspects, suspect{replacement{key: keys[i], seen: entry}, drift})
	}
	return checked, suspects, nil
}

// convict gives changes in flight time to arrive, and then deletes the suspects that are still there.
// An entry that was deleted and read again is never the same, since it has the token of another lease.
func (c *cache) convict(ctx context.Context, suspects []suspect) ([]ledger.Drift, error) {
	if !wake.Sleep(ctx, cacheRightWithin) {
		return nil, ctx.Err()
	}
	c.flush()
	var drifts []ledger.Drift
	for chunk := range slices.Chunk(suspects, keysPerCall) {
		deletes := make([]replacement, len(chunk))
		for i := range chunk {
			deletes[i] = chunk[i].replacement
		}
		deleted, err := c.replace(deletes)
		if err != nil {
			return drifts, err
		}
		for i, wasStill := range deleted {
			if wasStill {
				drifts = append(drifts, chunk[i].drift)
			}
		}
	}
	return drifts, nil
}
