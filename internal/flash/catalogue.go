package flash

import (
	"slices"
	"sync/atomic"

	"github.com/stocklock/stocklock/inventory"
	"github.com/stocklock/stocklock/orders"
)

// catalogue is what a node knows of the sales. It is replaced, never changed. A stale one costs only time.
type catalogue struct {
	sales map[int64]*sale
	// draws has, for each product in a sale and each known kit that uses one, what a unit takes from the sales.
	draws map[inventory.Key][]draw
	// kits has all the products that each of those kits needs.
	kits map[inventory.Key][]inventory.Key
}

type sale struct {
	*inventory.Sale
	// These count the orders that came to this node.
	admitted, refused atomic.Int64
}

type draw struct {
	*offer
	units int64
}

// offer is a product in a sale.
type offer struct {
	product inventory.Key
	sale    *sale
	// soldOut spares Redis the crowd once the database has said that nothing is left. Each sync starts afresh.
	soldOut atomic.Bool
}

// next returns the catalogue of these sales, and of those of the keys that are kits which draw on them.
func (c *catalogue) next(sales []*inventory.Sale, maybeKits []inventory.Key, stock *inventory.Stock) *catalogue {
	next := &catalogue{sales: map[int64]*sale{}, draws: map[inventory.Key][]draw{}, kits: map[inventory.Key][]inventory.Key{}}
	for _, stored := range sales {
		known := c.sales[stored.Serial]
		if known == nil {
			known = &sale{Sale: stored}
		}
		next.sales[stored.Serial] = known
		for _, key := range inventory.KeysOf(stored.SKUs) {
			next.draws[key] = []draw{{&offer{product: key, sale: known}, 1}}
		}
	}
	for _, key := range maybeKits {
		next.addKit(key, stock)
	}
	return next
}

func (c *catalogue) addKit(kit inventory.Key, stock *inventory.Stock) {
	if product := stock.Product(kit); !product.Exists() || !product.IsKit() || len(c.kits) == maxKits {
		return
	}
	// A kit that is broken has no components, and the write path says why.
	components, _ := stock.Flatten(kit)
	var draws []draw
	for _, component := range components {
		if key := inventory.KeyOf(component.SKU); c.draws[key] != nil {
			draws = append(draws, draw{c.draws[key][0].offer, component.Quantity})
		}
	}
	if len(draws) > 0 {
		c.draws[kit], c.kits[kit] = draws, appendParts(nil, kit, stock)
	}
}

// appendParts appends all that is inside a kit which can be flattened, other kits included.
func appendParts(keys []inventory.Key, kit inventory.Key, stock *inventory.Stock) []inventory.Key {
	for _, component := range stock.Product(kit).Recipe {
		key := inventory.KeyOf(component.SKU)
		keys = appendParts(append(keys, key), key, stock)
	}
	return keys
}

func (c *catalogue) covers(key inventory.Key) bool { return c.draws[key] != nil }

func (c *catalogue) setSoldOut(product inventory.Key, soldOut bool) {
	if draws := c.draws[product]; draws != nil && draws[0].product == product {
		draws[0].soldOut.Store(soldOut)
	}
}

// demand is what a cart wants from the sales.
type demand struct {
	sales   []*sale
	lines   []line
	soldOut bool
}

type line struct {
	counter string
	units   int64
}

// demandOf sums the cart's lines and kits for each counter.
func (c *catalogue) demandOf(basket orders.Basket) demand {
	var d demand
	position := map[string]int{}
	add := func(counter string, units int64) {
		i, repeated := position[counter]
		if !repeated {
			i, position[counter], d.lines = len(d.lines), len(d.lines), append(d.lines, line{counter: counter})
		}
		// The cap keeps sums from overflowing. The write path refuses such a cart.
		d.lines[i].units = min(d.lines[i].units+units, inventory.MaxOnHand)
	}
	for i, item := range basket.Items {
		for _, draw := range c.draws[basket.Keys[i]] {
			if !slices.Contains(d.sales, draw.sale) {
				d.sales = append(d.sales, draw.sale)
			}
			d.soldOut = d.soldOut || draw.soldOut.Load()
			add(string(draw.product), item.Quantity*draw.units)
			if item.Location != "" {
				add(counterAt(draw.product, item.Location), item.Quantity*draw.units)
			}
		}
	}
	return d
}
