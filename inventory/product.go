package inventory

import (
	"cmp"
	"fmt"
	"slices"
	"time"
)

const (
	// MaxQuantity is the most units of one product in one order.
	MaxQuantity = 1_000_000_000
	// MaxOnHand bounds a count either side of zero, far below where sums overflow.
	MaxOnHand = 1_000_000_000_000
	// MaxLocations bounds the rows that are read for each order of one product.
	MaxLocations = 1000
	// DefaultLocation holds the stock of a product that was never given another.
	DefaultLocation = "default"
)

// State is where a unit stands.
type State uint8

// A unit is Outside before it is delivered and once it is written off.
const (
	Outside State = iota
	Available
	Pre
	Locked
	Sold
)

// OnHand counts the unsold units.
func (c Counts) OnHand() int64 { return c.Available + c.Pre + c.Locked }

// Total counts the units in every state.
func (c Counts) Total() int64 { return c.OnHand() + c.Sold }

// Plus adds two sets of counts.
func (c Counts) Plus(d Counts) Counts {
	return Counts{c.Available + d.Available, c.Pre + d.Pre, c.Locked + d.Locked, c.Sold + d.Sold}
}

// Minus subtracts d.
func (c Counts) Minus(d Counts) Counts {
	return Counts{c.Available - d.Available, c.Pre - d.Pre, c.Locked - d.Locked, c.Sold - d.Sold}
}

// Units returns the counts that have quantity units in one state.
func Units(state State, quantity int64) Counts {
	switch state {
	case Available:
		return Counts{Available: quantity}
	case Pre:
		return Counts{Pre: quantity}
	case Locked:
		return Counts{Locked: quantity}
	case Sold:
		return Counts{Sold: quantity}
	default:
		return Counts{}
	}
}

// Flow sums the sales, refunds and adjustments that have changed the units on
// hand. The difference between two readings is what happened in between.
func (l Level) Flow() int64 { return l.Counts.OnHand() - l.Recounted }

// Product is everything that is kept under one SKU: stock, or a kit's recipe.
type Product struct {
	Key Key
	// SKU is spelled as it first was.
	SKU string
	// Version grows with each change. It is zero for a SKU that was never used.
	Version   int64
	UpdatedAt time.Time
	Settings
	// SaleID names the sale that the product is in. It is only for showing.
	SaleID string
	// Levels are sorted by the key of their location. A kit has none.
	Levels []Level
	Recipe []Component
}

// Exists reports whether the product or kit can be ordered.
func (p *Product) Exists() bool { return p.SKU != "" && !p.Retired }

// IsKit reports whether the product draws on components.
func (p *Product) IsKit() bool { return len(p.Recipe) > 0 }

// Stocked reports whether the product exists and has counters of its own.
func (p *Product) Stocked() bool { return p.Exists() && !p.IsKit() }

// CheckStocked refuses a call on the stock of a product, spelled as its caller did, that is not Stocked.
func (p *Product) CheckStocked(sku string) error {
	switch {
	case !p.Exists():
		return NoProduct(sku)
	case p.IsKit():
		return Refuse(NotFound, "%q is a kit, which has no stock of its own; use its components, or /v1/bundles", sku)
	}
	return nil
}

// Counts sums the product's locations.
func (p *Product) Counts() Counts {
	var sum Counts
	for i := range p.Levels {
		sum = sum.Plus(p.Levels[i].Counts)
	}
	return sum
}

// Sellable is what an order could take now, over all locations.
func (p *Product) Sellable() int64 {
	var sum int64
	for i := range p.Levels {
		sum += p.SellableAt(&p.Levels[i])
	}
	return sum
}

// SellableAt is what an order could take now from one of the product's levels.
func (p *Product) SellableAt(level *Level) int64 {
	return max(0, level.Counts.Available-p.Floor)
}

// IsLow reports whether the available units are at or below the threshold.
func (p *Product) IsLow() bool { return p.Stocked() && p.Counts().Available <= p.LowStock }

// Level finds a location however it is spelled, or returns nil.
func (p *Product) Level(location string) *Level {
	if len(p.Levels) == 1 && p.Levels[0].Location == location {
		return &p.Levels[0]
	}
	if i, found := p.findLevel(location); found {
		return &p.Levels[i]
	}
	return nil
}

func (p *Product) findLevel(location string) (int, bool) {
	return slices.BinarySearchFunc(p.Levels, KeyOf(location), func(level Level, key Key) int {
		return cmp.Compare(KeyOf(level.Location), key)
	})
}

// Clone returns a copy that later changes leave alone.
func (p *Product) Clone() Product {
	clone := *p
	clone.Levels = slices.Clone(p.Levels)
	return clone
}

func (p *Product) checkInvariants() error {
	for _, level := range p.Levels {
		if c := level.Counts; c.Pre < 0 || c.Locked < 0 || c.Sold < 0 {
			return fmt.Errorf("the books of %q at %q would not balance: %+v", p.SKU, level.Location, c)
		}
	}
	return nil
}
