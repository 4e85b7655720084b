package orders

import "github.com/stocklock/stocklock/inventory"

// Purchases sums what one customer holds and has bought. The zero value is empty.
type Purchases struct {
	products map[string]int64
	sales    map[int64]int64
}

// AddUnits counts units of a product, spelled as the product is, taken in a sale or in none (zero).
func (p *Purchases) AddUnits(sku string, sale, units int64) {
	if p.products == nil {
		p.products, p.sales = map[string]int64{}, map[int64]int64{}
	}
	p.products[sku] += units
	p.sales[sale] += units
}

// Add counts an order.
func (p *Purchases) Add(order *Order) { p.count(order, 1) }

// Remove takes back an order that was added.
func (p *Purchases) Remove(order *Order) { p.count(order, -1) }

func (p *Purchases) count(order *Order, sign int64) {
	for line, allocation := range order.Allocations() {
		p.AddUnits(line.ProductOf(allocation), allocation.Sale, sign*(allocation.Units.Held+allocation.Units.Sold))
	}
}

// IsLimited reports whether a product, or the sale that it is in, caps each customer.
func IsLimited(stock *inventory.Stock, product *inventory.Product) bool {
	sale := stock.Sales[product.Sale]
	return product.PerCustomer > 0 || (sale != nil && sale.PerCustomer > 0)
}

// HasLimit reports whether an order draws on any product that IsLimited.
func HasLimit(stock *inventory.Stock, order *Order) bool {
	for line, allocation := range order.Allocations() {
		if IsLimited(stock, stock.Product(inventory.KeyOf(line.ProductOf(allocation)))) {
			return true
		}
	}
	return false
}

// CheckLimits refuses a change from before (nil for a new order) to after that
// takes its customer past a limit. Purchases are the customer's before the
// change. A change that takes no more is never refused.
func CheckLimits(stock *inventory.Stock, before, after *Order, purchases *Purchases) error {
	var gain Purchases
	gain.Add(after)
	if before != nil && before.Customer == after.Customer {
		gain.Remove(before)
	}
	for line, allocation := range after.Allocations() {
		product := stock.Product(inventory.KeyOf(line.ProductOf(allocation)))
		err := after.checkLimit(product.SKU, product.PerCustomer, purchases.products[product.SKU], gain.products[product.SKU])
		if sale := stock.Sales[allocation.Sale]; err == nil && sale != nil {
			err = after.checkLimit(sale.ID, sale.PerCustomer, purchases.sales[sale.Serial], gain.sales[sale.Serial])
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (o *Order) checkLimit(name string, limit, has, gain int64) error {
	switch {
	case limit == 0 || gain <= 0:
		return nil
	case o.Customer == "":
		return inventory.Invalid("customer", "is needed: %q is limited to %d for each customer", name, limit)
	case has+gain > limit:
		return inventory.Refuse(inventory.LimitExceeded, "%q is limited to %d for each customer, and %q would have %d", name, limit, o.Customer, has+gain)
	}
	return nil
}
