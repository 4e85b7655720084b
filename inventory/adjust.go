package inventory

import "cmp"

// Adjustment is a delivery or a loss or, with ToLocation, a transfer.
type Adjustment struct {
	SKU                  string
	Location, ToLocation string
	Delta                int64
}

// Check refuses an adjustment that is wrong whatever the stock is, and returns its product's key.
func (a *Adjustment) Check() (Key, error) {
	key, err := ParseName("sku", a.SKU)
	least := int64(-MaxOnHand)
	if a.ToLocation != "" {
		least = 1
	}
	if a.Delta == 0 {
		err = cmp.Or[error](err, Invalid("delta", "is needed, and must not be zero"))
	}
	return key, cmp.Or(err,
		CheckRange("delta", a.Delta, least, MaxOnHand),
		CheckLocation("location", a.Location),
		CheckLocation("to_location", a.ToLocation))
}

// Adjust applies a checked adjustment. A loss is a fact, so it is accepted even
// if fewer units are available; a transfer is not.
func (s *Stock) Adjust(adjustment Adjustment) error {
	slot, err := s.openStocked(adjustment.SKU)
	if err != nil {
		return err
	}
	level, added, err := s.levelForWrite(slot, "location", adjustment.Location)
	if err != nil {
		return err
	}
	if added && (adjustment.Delta < 0 || adjustment.ToLocation != "") {
		return Invalid("location", "is %q, where %q has never been stocked", adjustment.Location, slot.SKU)
	}
	if adjustment.ToLocation != "" {
		if KeyOf(adjustment.ToLocation) == KeyOf(level.Location) {
			return Invalid("to_location", "must differ from location")
		}
		if available := level.Counts.Available; available < adjustment.Delta {
			return Short([]Shortage{{slot.SKU, level.Location, adjustment.Delta, available, slot.SellableAt(level)}})
		}
		s.move(slot, level, Counts{Available: -adjustment.Delta})
		if level, _, err = s.levelForWrite(slot, "to_location", adjustment.ToLocation); err != nil {
			return err
		}
	}
	s.move(slot, level, Counts{Available: adjustment.Delta})
	return slot.checkOnHand("delta", level)
}
