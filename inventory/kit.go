package inventory

import (
	"cmp"
	"errors"
	"math"
	"slices"
	"strings"
)

const (
	// MaxComponents bounds a kit's components, counting those of the kits inside it.
	MaxComponents = 100
	// MaxKitDepth bounds kits inside kits, since each level costs another read.
	MaxKitDepth = 5
)

// CheckRecipe refuses components that are wrong whatever the stock is, and returns their keys.
func CheckRecipe(components []Component) ([]Key, error) {
	if len(components) == 0 || len(components) > MaxComponents {
		return nil, Invalid("components", "must have from 1 to %d entries", MaxComponents)
	}
	keys := make([]Key, len(components))
	for i, component := range components {
		key, err := ParseName("sku", component.SKU)
		if err = cmp.Or(err, CheckRange("quantity", component.Quantity, 1, MaxQuantity)); err != nil {
			return nil, InElement("components", i, err)
		}
		keys[i] = key
	}
	return keys, nil
}

// SetKit creates a kit or replaces its checked recipe.
func (s *Stock) SetKit(sku string, components []Component) error {
	slots, err := s.open(KeyOf(sku))
	if err != nil {
		return err
	}
	kit := slots[0]
	if kit.Stocked() || kit.Counts().Sold > 0 || kit.Sale != 0 {
		return Invalid("sku", "names the product %q, which has stock or sales; give the kit a SKU of its own", kit.SKU)
	}
	s.edit(kit)
	kit.SKU = cmp.Or(kit.SKU, strings.TrimSpace(sku))
	kit.Retired, kit.Levels, kit.Recipe = false, nil, components
	if _, err := s.Flatten(kit.Key); err != nil {
		return err
	}
	kit.Recipe = nil
	for _, component := range components {
		kit.Recipe = addComponent(kit.Recipe, s.Product(KeyOf(component.SKU)).SKU, component.Quantity)
	}
	s.Mention(kit.Key)
	return nil
}

// RetireKit ends a kit. Orders keep the recipe that they were placed with.
func (s *Stock) RetireKit(sku string) error {
	slots, err := s.open(KeyOf(sku))
	if err != nil {
		return err
	}
	if !slots[0].Exists() || !slots[0].IsKit() {
		return NoKit(sku)
	}
	s.Mention(slots[0].Key)
	slots[0].Retired = true
	return nil
}

// NoKit builds the refusal of a call on a kit that does not exist.
func NoKit(sku string) *Refusal { return Refuse(NotFound, "there is no kit %q", sku) }

// Flatten returns the products that one unit of a kit takes, through any kits inside it.
func (s *Stock) Flatten(kit Key) ([]Component, error) {
	walk := kitWalk{stock: s}
	if err := walk.visit([]*Product{s.Product(kit)}, 1); err != nil {
		return nil, err
	}
	if len(walk.unloaded) > 0 {
		return nil, &Unprepared{Keys: walk.unloaded, Claim: true}
	}
	if len(walk.missing) > 0 {
		return nil, unknown(walk.missing)
	}
	// Repeats are summed in a stored recipe too, so this also keeps a walk's products from overflowing.
	for _, component := range walk.flat {
		if component.Quantity > MaxQuantity {
			return nil, tooManyInKit(component.SKU)
		}
	}
	return walk.flat, nil
}

func tooManyInKit(sku string) *Refusal {
	return Invalid("components", "must not add up to more than %d units of %q in one kit", MaxQuantity, sku)
}

type kitWalk struct {
	stock    *Stock
	visited  int
	flat     []Component
	unloaded []Key
	missing  []string
}

// visit adds the components of the last kit on the path.
func (w *kitWalk) visit(path []*Product, times int64) error {
	for _, component := range path[len(path)-1].Recipe {
		key, quantity := KeyOf(component.SKU), component.Quantity*times
		product := w.stock.Product(key)
		w.visited++
		switch {
		case slices.Contains(path, product):
			return Invalid("components", "put the kit %q inside itself", product.SKU)
		case w.visited > MaxComponents || len(path) > MaxKitDepth:
			return Invalid("components", "of %q must be at most %d in all, and at most %d kits deep", path[0].SKU, MaxComponents, MaxKitDepth)
		case quantity > MaxQuantity:
			return tooManyInKit(component.SKU)
		case product == nil:
			w.unloaded = append(w.unloaded, key)
		case !product.Exists():
			w.missing = append(w.missing, component.SKU)
		case product.IsKit():
			if err := w.visit(append(path, product), quantity); err != nil {
				return err
			}
		default:
			w.flat = addComponent(w.flat, product.SKU, quantity)
		}
	}
	return nil
}

func addComponent(components []Component, sku string, quantity int64) []Component {
	if i := slices.IndexFunc(components, func(c Component) bool { return c.SKU == sku }); i >= 0 {
		components[i].Quantity += quantity
		return components
	}
	return append(components, Component{sku, quantity})
}

// Availability returns the available and sellable units of a product or kit that
// exists. A kit with a component that is gone has none. Its only error is *Unprepared.
func (s *Stock) Availability(key Key) (available, sellable int64, err error) {
	product := s.Product(key)
	if !product.IsKit() {
		return product.Counts().Available, product.Sellable(), nil
	}
	components, err := s.Flatten(key)
	if _, refused := errors.AsType[*Refusal](err); refused {
		return 0, 0, nil
	} else if err != nil {
		return 0, 0, err
	}
	available, sellable = math.MaxInt64, math.MaxInt64
	for _, component := range components {
		part := s.Product(KeyOf(component.SKU))
		available = min(available, max(0, part.Counts().Available)/component.Quantity)
		sellable = min(sellable, part.Sellable()/component.Quantity)
	}
	return available, sellable, nil
}
