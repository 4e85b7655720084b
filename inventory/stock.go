package inventory

import (
	"fmt"
	"slices"
	"time"
)

// Change is what one request did.
type Change struct {
	Moves  []Move
	Alerts []Alert
}

// Stock is the set of products that a batch of requests works on. The rules
// change it in place, and each request ends with Keep or Undo.
type Stock struct {
	// Now is the time at which the batch is decided.
	Now time.Time
	// Token is the lock token that the current request carries, or zero.
	Token int64
	// Sales has, by serial, the sale of each product that is in one.
	Sales map[int64]*Sale

	slots map[Key]*slot
	// The rest belongs to the current request, and is reused by the next.
	edited      []edit
	savedLevels []Level
	moves       []Move
}

type slot struct {
	*Product
	claimed, editing bool
	// wanted and wantedAt sum the demands of the take in progress.
	wanted   int64
	wantedAt []Share
}

type edit struct {
	slot   *slot
	before Product
}

// NewStock returns an empty set with room for size products.
func NewStock(size int) *Stock {
	return &Stock{slots: make(map[Key]*slot, size), Sales: map[int64]*Sale{}}
}

// Add puts a product at hand, and changes it in place from then on. For a SKU
// that was never used, it has only its Key. Only a claimed product can be taken or set.
func (s *Stock) Add(product *Product, claimed bool) {
	s.slots[product.Key] = &slot{Product: product, claimed: claimed}
}

// Product returns a product for reading, or nil if it is not at hand.
func (s *Stock) Product(key Key) *Product {
	if slot := s.slots[key]; slot != nil {
		return slot.Product
	}
	return nil
}

// Require returns *Unprepared unless all the products are at hand.
func (s *Stock) Require(keys []Key) error {
	if slices.ContainsFunc(keys, func(key Key) bool { return s.slots[key] == nil }) {
		return &Unprepared{Keys: keys}
	}
	return nil
}

// open returns the products, if they are claimed and nobody else has locked them.
func (s *Stock) open(keys ...Key) ([]*slot, error) {
	slots, err := s.claimed(keys)
	if err != nil {
		return nil, err
	}
	return slots, s.checkFences(slots)
}

func (s *Stock) claimed(keys []Key) ([]*slot, error) {
	slots := make([]*slot, len(keys))
	for i, key := range keys {
		if slots[i] = s.slots[key]; slots[i] == nil || !slots[i].claimed {
			return nil, &Unprepared{Keys: keys, Claim: true}
		}
	}
	return slots, nil
}

// edit must precede any change to a product.
func (s *Stock) edit(slot *slot) {
	if slot.editing {
		return
	}
	slot.editing = true
	before, start := *slot.Product, len(s.savedLevels)
	s.savedLevels = append(s.savedLevels, slot.Levels...)
	before.Levels = s.savedLevels[start:]
	s.edited = append(s.edited, edit{slot, before})
}

func (s *Stock) move(slot *slot, level *Level, change Counts) {
	s.edit(slot)
	level.Counts = level.Counts.Plus(change)
	s.moves = append(s.moves, Move{SKU: slot.SKU, Change: change, After: *level})
}

// Shift moves units that an order already has. It never refuses, so that a hold
// can always end. To take available units, use Take.
func (s *Stock) Shift(sku, location string, from, to State, quantity int64) error {
	var level *Level
	slot := s.slots[KeyOf(sku)]
	if slot != nil {
		level = slot.Level(location)
	}
	if level == nil {
		return fmt.Errorf("an order has units of %q at %q, which has no stock there", sku, location)
	}
	s.move(slot, level, Units(to, quantity).Minus(Units(from, quantity)))
	if to == Available {
		// Units that come back to a retired product would otherwise be stranded.
		slot.Retired = false
	}
	return nil
}

// Mention puts the current request into a kit's history.
func (s *Stock) Mention(kit Key) {
	s.move(s.slots[kit], &Level{}, Counts{})
}

// Keep ends the current request and returns what it changed. If that would
// break an invariant, it undoes the request instead.
func (s *Stock) Keep() (Change, error) {
	for i := range s.edited {
		if err := s.edited[i].slot.checkInvariants(); err != nil {
			s.Undo()
			return Change{}, err
		}
	}
	change := Change{Moves: slices.Clone(s.moves)}
	for i := range s.edited {
		edit := &s.edited[i]
		edit.slot.Version++
		edit.slot.UpdatedAt = s.Now
		change.Alerts = appendCrossings(change.Alerts, &edit.before, edit.slot.Product)
	}
	s.reset()
	return change, nil
}

// Undo ends the current request and leaves every product as it found it.
func (s *Stock) Undo() {
	for i := range s.edited {
		*s.edited[i].slot.Product = s.edited[i].before.Clone()
	}
	s.reset()
}

func (s *Stock) reset() {
	for i := range s.edited {
		s.edited[i].slot.editing = false
	}
	s.edited, s.savedLevels, s.moves = s.edited[:0], s.savedLevels[:0], s.moves[:0]
}
