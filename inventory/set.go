package inventory

import (
	"cmp"
	"slices"
	"strings"
)

// Setting creates or updates a product. A nil field stays as it is.
type Setting struct {
	SKU string
	// Location is empty for the product's only one.
	Location string
	// OnHand is what was counted, and Committed the part of it that is already sold.
	OnHand    *int64
	Committed int64
	// FlowAtCount is the level's Flow when it was counted, or nil if that is now.
	FlowAtCount *int64
	// OnlyIfNew ignores OnHand at a location that the product already has.
	OnlyIfNew                    bool
	LowStock, Floor, PerCustomer *int64
	// IfVersion is zero to insist that the product does not exist.
	IfVersion *int64
}

// Outcome is what a Setting did.
type Outcome struct {
	Created, Changed bool
	// Location, Before and After describe the units on hand, if the setting named or counted them.
	Location      string
	Before, After int64
}

// Check refuses a setting that is wrong whatever the stock is, and returns its product's key.
func (c *Setting) Check() (Key, error) {
	key, err := ParseName("sku", c.SKU)
	if c.OnHand == nil && c.Committed != 0 {
		err = cmp.Or[error](err, Invalid("committed", "needs on_hand, from which it is subtracted"))
	}
	return key, cmp.Or(err,
		CheckLocation("location", c.Location),
		checkOptional("on_hand", c.OnHand, -MaxOnHand),
		CheckRange("committed", c.Committed, 0, MaxOnHand),
		checkOptional("low_stock", c.LowStock, -MaxOnHand),
		checkOptional("floor", c.Floor, -MaxOnHand),
		checkOptional("per_customer", c.PerCustomer, 0),
		checkOptional("if_version", c.IfVersion, 0))
}

// CheckLocation checks a location that may be left out.
func CheckLocation(field, location string) error {
	if location == "" {
		return nil
	}
	_, err := ParseName(field, location)
	return err
}

func checkOptional(field string, value *int64, least int64) error {
	if value == nil {
		return nil
	}
	return CheckRange(field, *value, least, MaxOnHand)
}

// Set applies checked settings in order. Holds are kept, even if that leaves fewer than no units available.
func (s *Stock) Set(keys []Key, settings []Setting) ([]Outcome, error) {
	slots, err := s.open(keys...)
	if err != nil {
		return nil, err
	}
	for i, slot := range slots {
		if err := slot.checkVersion(settings[i].IfVersion); err != nil {
			return nil, err
		}
	}
	outcomes := make([]Outcome, len(settings))
	counted := make(map[[2]string]int, len(settings))
	for i, slot := range slots {
		setting := &settings[i]
		if outcomes[i], err = s.set(slot, setting); err != nil {
			return outcomes[:i], err
		}
		if setting.OnHand == nil {
			continue
		}
		// Only now is it known which location a count that names none is of.
		place := [2]string{slot.SKU, outcomes[i].Location}
		if j, again := counted[place]; again && *settings[j].OnHand-settings[j].Committed != *setting.OnHand-setting.Committed {
			return outcomes[:i], Invalid("on_hand", "disagrees with items[%d] about %q", j, setting.SKU)
		}
		counted[place] = i
	}
	return outcomes, nil
}

func (p *Product) checkVersion(expected *int64) error {
	if expected == nil || (*expected == 0 && !p.Exists()) || *expected == p.Version {
		return nil
	}
	return Refuse(VersionConflict, "%q is at version %d, not %d; read it again", cmp.Or(p.SKU, string(p.Key)), p.Version, *expected)
}

func (s *Stock) set(slot *slot, setting *Setting) (Outcome, error) {
	if slot.Exists() && slot.IsKit() {
		return Outcome{}, Invalid("sku", "names the kit %q, which has no stock of its own; set its components", slot.SKU)
	}
	outcome := Outcome{Created: !slot.Exists()}
	settings := slot.Settings
	settings.Retired = false
	assign(&settings.LowStock, setting.LowStock)
	assign(&settings.Floor, setting.Floor)
	assign(&settings.PerCustomer, setting.PerCustomer)
	if outcome.Changed = outcome.Created || settings != slot.Settings; outcome.Changed {
		s.edit(slot)
		slot.SKU = cmp.Or(slot.SKU, strings.TrimSpace(setting.SKU))
		slot.Settings, slot.Recipe = settings, nil
	}
	if setting.OnHand == nil && setting.Location == "" && len(slot.Levels) > 0 {
		if outcome.Changed {
			s.move(slot, &slot.Levels[0], Counts{})
		}
		return outcome, nil
	}

	level, added, err := s.levelForWrite(slot, "location", setting.Location)
	if err != nil {
		return Outcome{}, err
	}
	outcome.Created = outcome.Created || added
	outcome.Location, outcome.Before, outcome.After = level.Location, level.Counts.OnHand(), level.Counts.OnHand()
	if setting.OnHand != nil && (outcome.Created || !setting.OnlyIfNew) {
		outcome.After = *setting.OnHand - setting.Committed
		if setting.FlowAtCount != nil {
			outcome.After += level.Flow() - *setting.FlowAtCount
		}
	}
	if outcome.Changed = outcome.Changed || added || outcome.After != outcome.Before; outcome.Changed {
		s.recount(slot, level, outcome.After)
	}
	return outcome, slot.checkOnHand("on_hand", level)
}

func assign(field, value *int64) {
	if value != nil {
		*field = *value
	}
}

func (s *Stock) recount(slot *slot, level *Level, onHand int64) {
	s.edit(slot)
	correction := onHand - level.Counts.OnHand()
	level.Recounted += correction
	s.move(slot, level, Counts{Available: correction})
}

func (p *Product) checkOnHand(field string, level *Level) error {
	for _, onHand := range [...]int64{level.Counts.OnHand(), p.Counts().OnHand()} {
		if onHand > MaxOnHand || onHand < -MaxOnHand {
			return Invalid(field, "would leave %d of %q on hand; the limit is %d", onHand, p.SKU, MaxOnHand)
		}
	}
	return nil
}

// levelForWrite finds the level that a write means, and adds it if it is new.
func (s *Stock) levelForWrite(slot *slot, field, location string) (level *Level, added bool, err error) {
	if location == "" {
		switch len(slot.Levels) {
		case 0:
			location = DefaultLocation
		case 1:
			return &slot.Levels[0], false, nil
		default:
			return nil, false, Invalid(field, "is needed: %q is stocked at %d locations", slot.SKU, len(slot.Levels))
		}
	}
	i, found := slot.findLevel(location)
	if !found {
		if len(slot.Levels) == MaxLocations {
			return nil, false, Invalid(field, "is one too many: %q is already stocked at %d locations", slot.SKU, MaxLocations)
		}
		s.edit(slot)
		slot.Levels = slices.Insert(slot.Levels, i, Level{Location: strings.TrimSpace(location)})
	}
	return &slot.Levels[i], !found, nil
}

// Retire ends a product that nothing holds, and writes off what is available.
func (s *Stock) Retire(sku string) error {
	slot, err := s.openStocked(sku)
	if err != nil {
		return err
	}
	if counts := slot.Counts(); counts.Pre+counts.Locked > 0 {
		return Refuse(InvalidState, "carts and orders hold %d of %q; finish or cancel them first", counts.Pre+counts.Locked, slot.SKU)
	}
	for i := range slot.Levels {
		s.recount(slot, &slot.Levels[i], 0)
	}
	slot.Settings = Settings{Retired: true, Fence: slot.Fence, Sale: slot.Sale}
	return nil
}

func (s *Stock) openStocked(sku string) (*slot, error) {
	slots, err := s.open(KeyOf(sku))
	if err != nil {
		return nil, err
	}
	return slots[0], slots[0].CheckStocked(sku)
}
