package flash

import (
	"maps"
	"slices"

	"github.com/stocklock/stocklock/inventory"
)

// maxKits bounds the kits that each sync reads. Orders for any more take the normal path.
const maxKits = 10_000

// lookForKits notes the lines of an order that the write path found to draw on a sale through a kit
// which the catalogue lacks. Listing every kit instead would mean reading the whole stock table.
func (g *gate) lookForKits(known *catalogue, placement Placement) {
	lines, needed := placement.Order.Basket.Keys, placement.Needs.Claim
	if len(known.sales) == 0 || slices.Equal(lines, needed) {
		return
	}
	expected := map[inventory.Key]bool{}
	for _, key := range lines {
		for _, draw := range known.draws[key] {
			expected[draw.product] = true
		}
	}
	unexpected := func(key inventory.Key) bool { return known.covers(key) && known.kits[key] == nil && !expected[key] }
	if slices.ContainsFunc(needed, unexpected) {
		g.suspect(known, lines...)
		g.doubted.Raise()
	}
}

// suspect has the next sync find out whether these are kits that draw on a sale.
func (g *gate) suspect(known *catalogue, keys ...inventory.Key) {
	g.suspectsMu.Lock()
	defer g.suspectsMu.Unlock()
	for _, key := range keys {
		if !known.covers(key) && len(g.suspects) < maxKits {
			g.suspects[key] = struct{}{}
		}
	}
}

func (g *gate) takeSuspects() []inventory.Key {
	g.suspectsMu.Lock()
	defer g.suspectsMu.Unlock()
	defer clear(g.suspects)
	return slices.Collect(maps.Keys(g.suspects))
}
