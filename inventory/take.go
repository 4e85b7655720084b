package inventory

import (
	"slices"
)

// Demand asks for available units of one product.
type Demand struct {
	Key Key
	// SKU is the caller's spelling, which a refusal repeats.
	SKU string
	// Location is empty for any.
	Location string
	Quantity int64
}

// Share is the part of a demand that one location fills.
type Share struct {
	Location string
	Quantity int64
}

// Take moves available units to another state: for every demand, or for none.
// Demands for one product are summed before the check. It calls filled for each
// share, with the index of its demand.
func (s *Stock) Take(demands []Demand, to State, filled func(demand int, product *Product, share Share)) error {
	slots, err := s.checkDemands(demands)
	if err != nil {
		return err
	}
	take := func(i int, level *Level, quantity int64) {
		s.move(slots[i], level, Units(to, quantity).Minus(Units(Available, quantity)))
		filled(i, slots[i].Product, Share{level.Location, quantity})
	}
	// Named locations go first, so that the other demands cannot use them up.
	for i, demand := range demands {
		if demand.Location != "" {
			take(i, slots[i].Level(demand.Location), demand.Quantity)
		}
	}
	for i, demand := range demands {
		if demand.Location == "" {
			slots[i].allocate(demand.Quantity, func(level *Level, quantity int64) { take(i, level, quantity) })
		}
	}
	return nil
}

// checkDemands returns the product of each demand, if all can be filled.
func (s *Stock) checkDemands(demands []Demand) ([]*slot, error) {
	keys := make([]Key, len(demands))
	for i := range demands {
		keys[i] = demands[i].Key
	}
	slots, err := s.claimed(keys)
	if err != nil {
		return nil, err
	}
	if err := checkStocked(slots, func(i int) string { return demands[i].SKU }); err != nil {
		return nil, err
	}
	if err := s.checkSalesOpen(slots); err != nil {
		return nil, err
	}
	if err := s.checkFences(slots); err != nil {
		return nil, err
	}
	return slots, checkEnough(slots, demands)
}

func checkStocked(slots []*slot, spelling func(int) string) error {
	var missing []string
	seen := map[Key]bool{}
	for i, slot := range slots {
		if !slot.Stocked() && !seen[slot.Key] {
			seen[slot.Key] = true
			missing = append(missing, spelling(i))
		}
	}
	if len(missing) > 0 {
		return unknown(missing)
	}
	return nil
}

func checkEnough(slots []*slot, demands []Demand) error {
	for i, demand := range demands {
		slots[i].want(demand)
	}
	var shortages []Shortage
	var tooMany error
	for _, slot := range slots {
		if slot.wanted > MaxQuantity {
			tooMany = TooMany(slot.SKU)
		}
		shortages = slot.appendShortages(shortages)
		slot.wanted, slot.wantedAt = 0, nil
	}
	if tooMany == nil && len(shortages) > 0 {
		return Short(shortages)
	}
	return tooMany
}

// TooMany builds the refusal of an order for more than MaxQuantity of a product.
func TooMany(sku string) *Refusal {
	return Invalid("items", "must not add up to more than %d units of %q", MaxQuantity, sku)
}

func (s *slot) want(demand Demand) {
	s.wanted += demand.Quantity
	if demand.Location == "" {
		return
	}
	location := demand.Location
	if level := s.Level(location); level != nil {
		location = level.Location
	}
	if i := slices.IndexFunc(s.wantedAt, func(share Share) bool { return share.Location == location }); i >= 0 {
		s.wantedAt[i].Quantity += demand.Quantity
		return
	}
	s.wantedAt = append(s.wantedAt, Share{location, demand.Quantity})
}

func (s *slot) appendShortages(shortages []Shortage) []Shortage {
	before := len(shortages)
	for _, share := range s.wantedAt {
		shortage := Shortage{SKU: s.SKU, Location: share.Location, Requested: share.Quantity}
		if level := s.Level(share.Location); level != nil {
			shortage.Available, shortage.Sellable = level.Counts.Available, s.SellableAt(level)
		}
		if shortage.Requested > shortage.Sellable {
			shortages = append(shortages, shortage)
		}
	}
	if sellable := s.Sellable(); len(shortages) == before && s.wanted > sellable {
		shortages = append(shortages, Shortage{SKU: s.SKU, Requested: s.wanted, Available: s.Counts().Available, Sellable: sellable})
	}
	return shortages
}
