package flash

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"time"

	"github.com/redis/go-redis/v9"

	"github.com/stocklock/stocklock/internal/ledger"
	"github.com/stocklock/stocklock/internal/wake"
	"github.com/stocklock/stocklock/inventory"
)

const (
	// A sync is followed by idleRest times as long a rest, between these bounds. With attemptSeconds,
	// the longer one puts the gate right within ten seconds of any fault.
	leastSyncInterval = 2 * time.Second
	mostSyncInterval  = 5 * time.Second
	idleRest          = 200
	// doubtRest keeps early syncs to a tenth of the time.
	doubtRest = 10
	// attemptSeconds is how long the units of a node that died stay held. Ending a live attempt early is harmless.
	attemptSeconds = 3
)

// run keeps the catalogue and the counts in step with the database.
func (g *gate) run(ctx context.Context) {
	for took := time.Duration(0); wake.Sleep(ctx, min(doubtRest*took, leastSyncInterval)); {
		select {
		case <-ctx.Done():
			return
		case <-g.doubted:
		case <-time.After(min(max(idleRest*took, leastSyncInterval), mostSyncInterval) - doubtRest*took):
		}
		started := time.Now()
		g.refresh(ctx)
		took = time.Since(started)
	}
}

// refresh is sync for a caller that can only try again later. The requests that meet a store's failure report it.
func (g *gate) refresh(ctx context.Context) {
	if _, err := g.sync(ctx); err != nil {
		g.log.DebugContext(ctx, "the gate could not be compared with the database", "error", err)
	}
}

// sync learns the sales, ends abandoned attempts, and repairs and reports the counts that are wrong.
func (g *gate) sync(ctx context.Context) (Reconciliation, error) {
	g.syncing.Lock()
	defer g.syncing.Unlock()
	ctx, cancel := context.WithTimeout(ctx, databaseTimeout)
	defer cancel()

	// Redis is read first, so whatever it rightly has, the database has too.
	g.flush()
	var stored *redis.MapStringStringCmd
	redisErr := g.send(func(ctx context.Context, pipe redis.Pipeliner) {
		expireScript.EvalSha(ctx, pipe, g.gate, attemptSeconds)
		g.saveTallies(ctx, pipe)
		stored = pipe.HGetAll(ctx, g.counts())
	})
	products, now, err := g.readSales(ctx)
	if err = cmp.Or(err, redisErr); err != nil {
		return Reconciliation{}, err
	}
	drifts, err := g.repair(stored.Val(), products, now)
	return Reconciliation{Checked: len(products), Repaired: len(drifts)}, cmp.Or(err, reportDrift(ctx, g.coordinator, drifts))
}

// readSales replaces the catalogue, and returns the sales' products with a time from before they were read.
func (g *gate) readSales(ctx context.Context) (products []*inventory.Product, now time.Time, err error) {
	sales, err := g.store.Sales(ctx)
	if err == nil && len(sales) > 0 {
		now, err = g.store.Now(ctx)
	}
	if err != nil {
		return nil, now, err
	}
	known := g.catalogue.Load()
	maybeKits := slices.AppendSeq(g.takeSuspects(), maps.Keys(known.kits))
	var keys []inventory.Key
	for _, sale := range sales {
		keys = append(keys, inventory.KeysOf(sale.SKUs)...)
	}
	stock, err := g.store.Stock(ctx, slices.Concat(keys, maybeKits))
	if err != nil {
		return nil, now, err
	}
	g.catalogue.Store(known.next(sales, maybeKits, stock))
	for _, key := range keys {
		if product := stock.Product(key); product.Sale != 0 {
			products = append(products, product)
		}
	}
	return products, now, nil
}

// repair makes the stored counts those of the products, and returns one drift for each product that had any.
func (g *gate) repair(stored map[string]string, products []*inventory.Product, now time.Time) ([]ledger.Drift, error) {
	var corrections []correction
	suspected := map[string]ledger.Drift{}
	for _, product := range products {
		for counter, right := range countsOf(product) {
			seen := stored[counter]
			delete(stored, counter)
			if seen == right.String() {
				continue
			}
			corrections = append(corrections, correction{counter, right.String(), seen})
			if wrong := parseCount(seen); hasDrifted(wrong, right, product, now) {
				suspected[counter] = ledger.Drift{SKU: product.SKU, Cached: wrong.units, Sellable: right.units}
			}
		}
	}
	// What is left belongs to sales that were deleted.
	for counter, seen := range stored {
		corrections = append(corrections, correction{counter: counter, seen: seen})
	}
	var drifts []ledger.Drift
	for chunk := range slices.Chunk(corrections, keysPerCall) {
		var reply *redis.Cmd
		if err := g.send(func(ctx context.Context, pipe redis.Pipeliner) { reply = g.correct(ctx, pipe, chunk) }); err != nil {
			return nil, err
		}
		replaced, _ := reply.BoolSlice()
		for i, wasStill := range replaced {
			if drift, drifted := suspected[chunk[i].counter]; drifted && wasStill {
				drifts = append(drifts, drift)
			}
		}
	}
	return slices.CompactFunc(drifts, func(a, b ledger.Drift) bool { return a.SKU == b.SKU }), nil
}
