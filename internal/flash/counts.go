package flash

import (
	"context"
	"iter"
	"strconv"
	"strings"
	"time"

	"github.com/redis/go-redis/v9"

	"github.com/stocklock/stocklock/inventory"
)

// inFlightFor is how long after its transaction began a change may still be on its way to Redis.
const inFlightFor = 2 * time.Second

// The gate has a counter for each product of a sale, named by its key, and one for each of its locations.
// No key has a control character.
func counterAt(product inventory.Key, location string) string {
	return string(product) + "\x00" + string(inventory.KeyOf(location))
}

// count is what an order could take from a counter, as of one version of its product.
type count struct{ version, units int64 }

func (c count) String() string {
	return strconv.FormatInt(c.version, 10) + " " + strconv.FormatInt(c.units, 10)
}

// parseCount reads a missing or damaged count as no units at no version, as the scripts do.
func parseCount(stored string) count {
	version, units, _ := strings.Cut(stored, " ")
	var c count
	c.version, _ = strconv.ParseInt(version, 10, 64)
	c.units, _ = strconv.ParseInt(units, 10, 64)
	return c
}

// countsOf yields a product's counters, its own first.
func countsOf(product *inventory.Product) iter.Seq2[string, count] {
	return func(yield func(string, count) bool) {
		more := yield(string(product.Key), count{product.Version, sellable(product)})
		for i := 0; more && i < len(product.Levels); i++ {
			level := &product.Levels[i]
			more = yield(counterAt(product.Key, level.Location), count{product.Version, product.SellableAt(level)})
		}
	}
}

func sellable(product *inventory.Product) int64 {
	if !product.Stocked() {
		return 0
	}
	return product.Sellable()
}

// hasDrifted reports whether a count, read before its product, is wrong for another reason than work in flight.
func hasDrifted(stored, right count, product *inventory.Product, now time.Time) bool {
	// A sale's serial is the time of its creation.
	recent := now.Sub(product.UpdatedAt) < inFlightFor || now.Sub(time.UnixMicro(product.Sale)) < inFlightFor
	return stored.units != right.units && (stored.version >= right.version || !recent)
}

// correction is a count for Redis, with the value that it may replace whatever that value's version.
type correction struct{ counter, count, seen string }

func (l *link) correct(ctx context.Context, pipe redis.Pipeliner, corrections []correction) *redis.Cmd {
	args := make([]any, 0, 3*len(corrections))
	for _, c := range corrections {
		args = append(args, c.counter, c.count, c.seen)
	}
	return countScript.EvalSha(ctx, pipe, []string{l.counts()}, args...)
}
