package flash

import (
	"encoding/json"
	"slices"
	"strings"

	"github.com/stocklock/stocklock/inventory"
)

// A cache entry is the epoch that it belongs to, the token of the lease under which it was read, and a
// summary. One with no summary is a lease: a delete removes it, and so stops the slow reader that took it.
const (
	tokenBytes = 13
	leaseBytes = 2 * tokenBytes
)

// summary is as much of a product as its availability depends on. A kit has only its
// recipe, so a change to a component leaves the kit's entry right.
type summary struct {
	// SKU is empty for a product that does not exist.
	SKU   string `json:"sku,omitempty"`
	Floor int64  `json:"floor,omitempty"`
	// Available has the units at each location.
	Available []int64               `json:"available,omitempty"`
	Recipe    []inventory.Component `json:"recipe,omitempty"`
}

func summarise(product *inventory.Product) string {
	var s summary
	if product.Exists() {
		s = summary{SKU: product.SKU, Floor: product.Floor, Recipe: product.Recipe}
		for _, level := range product.Levels {
			s.Available = append(s.Available, level.Counts.Available)
		}
	}
	encoded, _ := json.Marshal(s) // Strings and whole numbers always have a JSON form.
	return string(encoded)
}

func inEpoch(entry, epoch string) bool {
	return len(epoch) == tokenBytes && len(entry) > leaseBytes && strings.HasPrefix(entry, epoch)
}

// readEntry returns nil for a lease, and for an entry that is damaged.
func readEntry(key inventory.Key, entry string) *inventory.Product {
	var s summary
	if len(entry) <= leaseBytes || json.Unmarshal([]byte(entry[leaseBytes:]), &s) != nil {
		return nil
	}
	if slices.ContainsFunc(s.Recipe, func(c inventory.Component) bool { return c.Quantity < 1 }) {
		return nil
	}
	product := &inventory.Product{Key: key, SKU: s.SKU, Settings: inventory.Settings{Floor: s.Floor}, Recipe: s.Recipe}
	for _, available := range s.Available {
		product.Levels = append(product.Levels, inventory.Level{Counts: inventory.Counts{Available: available}})
	}
	return product
}
