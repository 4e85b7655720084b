package flash

import (
	"context"
	"strconv"
	"strings"
	"time"

	"github.com/redis/go-redis/v9"

	"github.com/stocklock/stocklock/inventory"
)

const (
	// tallyTTL removes the figures of a deleted sale. Those of any other are kept alive.
	tallyTTL = 24 * time.Hour

	admittedField = "admitted/"
	refusedField  = "refused/"
)

func (g *gate) saveTallies(ctx context.Context, pipe redis.Pipeliner) {
	for _, sale := range g.catalogue.Load().sales {
		g.saveTally(ctx, pipe, sale)
	}
}

// saveTally writes this node's totals, which unlike increments can be sent twice, and come back after a flush.
func (g *gate) saveTally(ctx context.Context, pipe redis.Pipeliner, sale *sale) {
	pipe.HSet(ctx, g.tally(sale.Serial), admittedField+g.node, sale.admitted.Load(), refusedField+g.node, sale.refused.Load())
	pipe.Expire(ctx, g.tally(sale.Serial), tallyTTL)
}

// Progress is what the gate knows of a sale.
type Progress struct {
	// Admitted and Refused count orders, over all nodes.
	Admitted, Refused int64

	counts, held []string
}

// Progress reads the gate. Read the sale's products afterwards, to compare them with it.
func (s *Service) Progress(sale *inventory.Sale) (*Progress, error) {
	g := s.gate
	counters := make([]string, len(sale.SKUs))
	for i, sku := range sale.SKUs {
		counters[i] = string(inventory.KeyOf(sku))
	}
	var tally *redis.MapStringStringCmd
	var counts, held *redis.SliceCmd
	g.flush()
	err := g.send(func(ctx context.Context, pipe redis.Pipeliner) {
		if known := g.catalogue.Load().sales[sale.Serial]; known != nil {
			g.saveTally(ctx, pipe, known)
		}
		tally, counts, held = pipe.HGetAll(ctx, g.tally(sale.Serial)), pipe.HMGet(ctx, g.counts(), counters...), pipe.HMGet(ctx, g.held(), counters...)
	})
	if err != nil {
		return nil, err
	}
	progress := &Progress{counts: texts(counts.Val()), held: texts(held.Val())}
	for field, value := range tally.Val() {
		if orders, _ := strconv.ParseInt(value, 10, 64); strings.HasPrefix(field, admittedField) {
			progress.Admitted += orders
		} else {
			progress.Refused += orders
		}
	}
	return progress, nil
}

// Units returns what the gate has left of the sale's product number i, or nil if it has no count.
func (p *Progress) Units(i int) *int64 {
	if p.counts[i] == "" {
		return nil
	}
	held, _ := strconv.ParseInt(p.held[i], 10, 64)
	return new(max(0, parseCount(p.counts[i]).units-held))
}

// Drift returns by how many units the gate is wrong about the sale's product number i.
func (p *Progress) Drift(i int, product *inventory.Product, now time.Time) int64 {
	stored, right := parseCount(p.counts[i]), count{product.Version, sellable(product)}
	if !hasDrifted(stored, right, product, now) {
		return 0
	}
	return max(stored.units-right.units, right.units-stored.units)
}
