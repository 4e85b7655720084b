package orders

import "github.com/stocklock/stocklock/inventory"

// Pay sells the items of part or, if it has none, all that is unpaid. With
// reacquire, units that the deadline released are taken anew.
func (o *Order) Pay(stock *inventory.Stock, part Basket, reacquire bool) (bool, error) {
	if reacquire && o.Lapsed && o.CheckedOut {
		return true, o.reacquire(stock, part)
	}
	if err := o.checkAlive("pay"); err != nil {
		return false, err
	}
	if o.Status == Cart {
		return false, o.wrongState("pay")
	}
	if o.Status == Paid && len(part.Items) == 0 {
		return false, nil
	}
	_, err := o.shiftPart(stock, transition{from: held, to: sold, source: inventory.Locked, target: inventory.Sold}, part, "left to pay")
	if !o.has(held) {
		o.Status = Paid
	}
	return true, err
}

func (o *Order) reacquire(stock *inventory.Stock, part Basket) error {
	more, err := o.shiftPart(stock, transition{from: released}, part, "left to pay")
	if err != nil {
		return err
	}
	for i := range o.Lines {
		o.Lines[i].dropEmpty()
	}
	o.Status, o.Lapsed = Paid, o.has(released)
	return o.take(stock, more)
}

// Refund gives up sold units: to where they came from with restock, and otherwise for good.
func (o *Order) Refund(stock *inventory.Stock, part Basket, restock bool) (bool, error) {
	how := transition{from: sold, to: refunded, source: inventory.Sold, target: inventory.Outside, lastFirst: true}
	if restock {
		how.target = inventory.Available
	}
	_, err := o.shiftPart(stock, how, part, "paid and not refunded")
	return true, err
}

// shiftPart moves the items of part or, if it has none, every unit that can
// move. It returns how many units of each line moved.
func (o *Order) shiftPart(stock *inventory.Stock, how transition, part Basket, movable string) ([]int64, error) {
	moved := make([]int64, len(o.Lines))
	// shift moves up to wanted units of a line, and returns how many it could not.
	shift := func(from source, wanted int64) (int64, error) {
		line := &o.Lines[from.line]
		quantity := min(wanted, line.capacity(how.from, from.among))
		moved[from.line] += quantity
		return wanted - quantity, line.shift(stock, how, quantity, from.among)
	}
	if len(part.Items) == 0 {
		for i := range o.Lines {
			if _, err := shift(source{line: i}, inventory.MaxQuantity); err != nil {
				return nil, err
			}
		}
		return moved, nil
	}

	sources := o.sources(how)
	// Items that name a location go first, so that the others cannot use it up.
	for _, located := range [...]bool{true, false} {
		for n, item := range part.Items {
			if (item.Location != "") != located {
				continue
			}
			left := item.Quantity
			for _, from := range sources[part.lineKey(n)] {
				var err error
				if left, err = shift(from, left); err != nil {
					return nil, err
				}
			}
			if left > 0 {
				return nil, o.tooFew(item, item.Quantity-left, movable)
			}
		}
	}
	return moved, nil
}

// source is a line, or the part of one that is at one location.
type source struct {
	line  int
	among selection
}

// sources lists what an item can draw on, in the order of a transition, by the product and any location that it names.
func (o *Order) sources(how transition) map[lineKey][]source {
	sources := make(map[lineKey][]source, len(o.Lines))
	for n := range o.Lines {
		i := how.nth(n, len(o.Lines))
		anywhere := lineKey{product: inventory.KeyOf(o.Lines[i].SKU)}
		sources[anywhere] = append(sources[anywhere], source{line: i})
		for j, allocation := range o.Lines[i].Allocations {
			at := lineKey{anywhere.product, inventory.KeyOf(allocation.Location)}
			if found := sources[at]; len(found) > 0 && found[len(found)-1].line == i {
				found[len(found)-1].among = append(found[len(found)-1].among, j)
			} else {
				sources[at] = append(found, source{i, selection{j}})
			}
		}
	}
	return sources
}

func (o *Order) tooFew(item Item, have int64, movable string) error {
	if item.Location != "" {
		movable += " at " + item.Location
	}
	return o.invalidState("%q is %s, with %d of %q %s, not %d", o.ID, o.Status, have, item.SKU, movable, item.Quantity)
}
