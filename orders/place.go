package orders

import (
	"cmp"
	"errors"
	"slices"
	"time"

	"github.com/stocklock/stocklock/inventory"
)

const (
	// MaxMetadataBytes is the most JSON that an order carries for its caller.
	MaxMetadataBytes = 4 << 10
	// MaxProducts bounds the products that an order draws on once its kits are expanded.
	MaxProducts = 2 * MaxLines
)

// Request asks for a new cart or order.
type Request struct {
	ID string
	// Status is Cart, Locked or, for a direct sale, Paid.
	Status   Status
	Basket   Basket
	TTL      time.Duration
	Customer string
	// Metadata is a JSON object. The same members must come in the same order to count as a retry.
	Metadata []byte
}

// Check refuses a request that is wrong whatever the stock is.
func (r *Request) Check() error {
	if len(r.Metadata) > MaxMetadataBytes {
		return inventory.Invalid("metadata", "must be at most %d bytes", MaxMetadataBytes)
	}
	return cmp.Or(inventory.CheckID("id", r.ID), CheckCustomer(r.Customer))
}

// CheckCustomer checks a customer that may be left out.
func CheckCustomer(customer string) error {
	return inventory.CheckText("customer", customer, inventory.MaxNameLength)
}

// Fingerprint is the same for a request and its retries.
func (r *Request) Fingerprint() uint64 {
	return r.Basket.Fingerprint() + Fingerprint(uint64(r.TTL), string(r.Status), r.Customer, string(r.Metadata))
}

func (r *Request) order(status Status) *Order {
	return &Order{
		ID: r.ID, Status: status, Customer: r.Customer, Metadata: r.Metadata,
		Fingerprint: r.Fingerprint(), CheckedOut: r.Status != Cart,
	}
}

// Place takes all that a request asks for, or nothing.
func Place(stock *inventory.Stock, request *Request) (*Order, error) {
	order := request.order(request.Status)
	if order.Status.IsOpen() {
		order.ExpiresAt = Deadline(stock.Now, request.TTL)
	}
	return order, order.fill(stock, request.Basket)
}

// Reject returns the record of a request that was refused, for a caller who is no longer waiting.
func Reject(request *Request, refusal *inventory.Refusal) *Order {
	order := request.order(Rejected)
	order.Rejection = refusal
	for _, item := range request.Basket.Items {
		order.Lines = append(order.Lines, Line{SKU: item.SKU, Location: item.Location, Units: Tally{Released: item.Quantity}})
	}
	return order
}

// fill makes the order's lines those of a basket, moving only the difference.
func (o *Order) fill(stock *inventory.Stock, basket Basket) error {
	lines, err := o.keepLines(stock, basket)
	if err != nil {
		return err
	}
	o.Lines = lines
	var unprepared inventory.Unprepared
	more := make([]int64, len(lines))
	for i, item := range basket.Items {
		more[i] = item.Quantity - lines[i].Units.Held
		if lines[i].SKU != "" {
			continue
		}
		lines[i], err = o.newLine(stock, basket.Keys[i], item)
		// Asking for every kit's components at once saves a read for each kit.
		if wanted, ok := errors.AsType[*inventory.Unprepared](err); ok {
			unprepared.Keys = append(unprepared.Keys, wanted.Keys...)
		} else if err != nil {
			return err
		}
		if len(unprepared.Keys) > MaxProducts {
			return tooManyProducts()
		}
	}
	if len(unprepared.Keys) > 0 {
		return &inventory.Unprepared{Keys: unprepared.Keys, Claim: true}
	}
	return o.take(stock, more)
}

// keepLines returns a line for each item: the one that the order has, cut down
// to the item's quantity, or else an empty one. It frees what is left over.
func (o *Order) keepLines(stock *inventory.Stock, basket Basket) ([]Line, error) {
	lines := make([]Line, len(basket.Items))
	if len(o.Lines) == 0 {
		return lines, nil
	}
	position := make(map[lineKey]int, len(lines))
	for i := range lines {
		position[basket.lineKey(i)] = i
	}
	drop := transition{from: held, source: o.Status.State(), target: inventory.Available, lastFirst: true}
	for _, line := range o.Lines {
		excess := line.Units.Held
		i, kept := position[line.key()]
		if kept {
			excess = max(0, excess-basket.Items[i].Quantity)
		}
		if err := line.shift(stock, drop, excess, nil); err != nil {
			return nil, err
		}
		if kept {
			line.dropEmpty()
			lines[i] = line
		}
	}
	return lines, nil
}

func (o *Order) newLine(stock *inventory.Stock, key inventory.Key, item Item) (Line, error) {
	line := Line{SKU: item.SKU, Location: item.Location, Since: o.Revision + 1}
	product := stock.Product(key)
	if product == nil {
		return line, &inventory.Unprepared{Keys: []inventory.Key{key}}
	}
	if !product.Exists() {
		// Take names every unknown product at once.
		return line, nil
	}
	line.SKU = product.SKU
	if !product.IsKit() {
		return line, nil
	}
	var err error
	line.Recipe, err = stock.Flatten(key)
	stock.Mention(key)
	return line, err
}

// take adds more[i] available units to line i.
func (o *Order) take(stock *inventory.Stock, more []int64) error {
	to := sold
	if o.Status.IsOpen() {
		to = held
	}
	demands := make([]inventory.Demand, 0, len(o.Lines))
	type taker struct {
		line    *Line
		earlier int
	}
	takers := make([]taker, 0, len(o.Lines))
	for i, quantity := range more {
		if quantity == 0 {
			continue
		}
		line := &o.Lines[i]
		line.Units.move(nil, to, quantity)
		for _, part := range line.parts() {
			sku := cmp.Or(part.SKU, line.SKU)
			if part.Quantity > inventory.MaxQuantity/line.Units.Quantity() {
				return inventory.TooMany(sku)
			}
			demands = append(demands, inventory.Demand{Key: inventory.KeyOf(sku), SKU: sku, Location: line.Location, Quantity: quantity * part.Quantity})
			takers = append(takers, taker{line, len(line.Allocations)})
		}
	}
	if len(demands) > MaxProducts {
		return tooManyProducts()
	}
	return stock.Take(demands, o.Status.State(), func(demand int, product *inventory.Product, share inventory.Share) {
		takers[demand].line.allocate(product, share, to, takers[demand].earlier)
	})
}

func tooManyProducts() error {
	return inventory.Invalid("items", "must come to at most %d lines once kits are expanded", MaxProducts)
}

// matches reports whether the order's lines are those of a basket.
func (o *Order) matches(basket Basket) bool {
	quantities := make(map[lineKey]int64, len(basket.Items))
	for i, item := range basket.Items {
		quantities[basket.lineKey(i)] = item.Quantity
	}
	return len(o.Lines) == len(quantities) &&
		!slices.ContainsFunc(o.Lines, func(line Line) bool { return quantities[line.key()] != line.Units.Quantity() })
}
