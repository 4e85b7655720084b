package ledger

import (
	"cmp"

	"github.com/stocklock/stocklock/inventory"
	"github.com/stocklock/stocklock/orders"
)

// MaxBulkItems is the most settings in one command.
const MaxBulkItems = 10_000

// Set creates or updates one product. Its result shows the product.
func Set(setting inventory.Setting) (Command, error) {
	key, err := setting.Check()
	command := set(CauseSet, []inventory.Key{key}, []inventory.Setting{setting}, func(_ int, err error) error { return err })
	command.show = command.Needs.Claim
	return command, err
}

// SetMany applies all the settings or none. Its result shows each product once,
// however many of its locations were set, in the order first named.
func SetMany(settings []inventory.Setting) (Command, error) {
	command, err := setMany(CauseSet, settings)
	shown := make(map[inventory.Key]bool, len(command.Needs.Claim))
	for _, key := range command.Needs.Claim {
		if !shown[key] {
			shown[key], command.show = true, append(command.show, key)
		}
	}
	return command, err
}

// Import is SetMany for the rows of a file. Its result has only outcomes.
func Import(settings []inventory.Setting) (Command, error) { return setMany(CauseImport, settings) }

func setMany(cause Cause, settings []inventory.Setting) (Command, error) {
	if len(settings) == 0 || len(settings) > MaxBulkItems {
		return Command{}, inventory.Invalid("items", "must have from 1 to %d entries", MaxBulkItems)
	}
	inItem := func(i int, err error) error { return inventory.InElement("items", i, err) }
	keys := make([]inventory.Key, len(settings))
	for i := range settings {
		var err error
		if keys[i], err = settings[i].Check(); err != nil {
			return Command{}, inItem(i, err)
		}
	}
	return set(cause, keys, settings, inItem), nil
}

func set(cause Cause, keys []inventory.Key, settings []inventory.Setting, inItem func(int, error) error) Command {
	return Command{Needs: Needs{Claim: keys}, cause: cause, apply: func(d *decision) error {
		outcomes, err := d.Stock.Set(keys, settings)
		d.result.Outcomes = outcomes
		return inItem(len(outcomes), err)
	}}
}

// Adjust records a delivery, a loss or a transfer, once for each id. Its result shows the product.
func Adjust(id, reason string, adjustment inventory.Adjustment) (Command, error) {
	key, err := adjustment.Check()
	cause := CauseAdjust
	if adjustment.ToLocation != "" {
		cause = CauseTransfer
	}
	fingerprint := orders.Fingerprint(uint64(adjustment.Delta), reason,
		string(inventory.KeyOf(adjustment.Location)), string(inventory.KeyOf(adjustment.ToLocation)))
	keys := []inventory.Key{key}
	return Command{
		Needs: Needs{Claim: keys}, cause: cause, reason: reason, show: keys,
		act:   newReceipt("product", string(key), id, fingerprint),
		apply: func(d *decision) error { return d.Stock.Adjust(adjustment) },
	}, cmp.Or(err, checkActID(id), checkReason(reason))
}

// Retire ends a product that nothing holds.
func Retire(sku string) (Command, error) {
	return onProduct(sku, CauseRetire, func(d *decision) error { return d.Stock.Retire(sku) })
}

// SetKit creates a kit or replaces its recipe.
func SetKit(sku string, components []inventory.Component) (Command, error) {
	command, err := onProduct(sku, CauseKit, func(d *decision) error { return d.Stock.SetKit(sku, components) })
	keys, recipeErr := inventory.CheckRecipe(components)
	command.Needs.Products = keys
	return command, cmp.Or(err, recipeErr)
}

// RetireKit ends a kit.
func RetireKit(sku string) (Command, error) {
	return onProduct(sku, CauseRetire, func(d *decision) error { return d.Stock.RetireKit(sku) })
}

func onProduct(sku string, cause Cause, apply func(*decision) error) (Command, error) {
	key, err := inventory.ParseName("sku", sku)
	return Command{Needs: Needs{Claim: []inventory.Key{key}}, cause: cause, apply: apply}, err
}

// ReportDrift puts wrong cached counts into the journal.
func ReportDrift(drifts []Drift) Command {
	return Command{cause: CauseDrift, apply: func(d *decision) error {
		d.entry.Drifts = drifts
		return nil
	}}
}
