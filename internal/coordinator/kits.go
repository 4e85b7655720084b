package coordinator

import (
	lru "github.com/hashicorp/golang-lru/v2"

	"github.com/stocklock/stocklock/internal/ledger"
	"github.com/stocklock/stocklock/inventory"
)

// maxKitHints is more kits than a shop sells at a time.
const maxKitHints = 10_000

// kitHints remembers the components of kits, so that an order can claim them at
// once instead of going round again. A stale hint costs time, and nothing else.
type kitHints struct {
	components *lru.Cache[inventory.Key, []inventory.Key]
}

func newKitHints() *kitHints {
	components, _ := lru.New[inventory.Key, []inventory.Key](maxKitHints) // It fails only for a size below one.
	return &kitHints{components}
}

func (h *kitHints) learn(products []*inventory.Product) {
	for _, product := range products {
		if !product.IsKit() {
			continue
		}
		keys := make([]inventory.Key, len(product.Recipe))
		for i, component := range product.Recipe {
			keys[i] = inventory.KeyOf(component.SKU)
		}
		h.components.Add(product.Key, keys)
	}
}

// expand adds the known components of the kits that an order names.
func (h *kitHints) expand(needs *ledger.Needs) {
	if !needs.Limits || h.components.Len() == 0 {
		return
	}
	var more []inventory.Key
	for depth, level := 0, needs.Claim; depth < inventory.MaxKitDepth && len(level) > 0; depth++ {
		start := len(more)
		for _, key := range level {
			components, _ := h.components.Get(key)
			if more = append(more, components...); len(more) > maxBatchLines {
				return
			}
		}
		level = more[start:]
	}
	if len(more) > 0 {
		needs.Add(&inventory.Unprepared{Keys: more, Claim: true})
	}
}
