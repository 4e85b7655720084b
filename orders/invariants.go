package orders

import "fmt"

// CheckInvariants reports an order whose lines, allocations and status disagree, which is a bug.
func (o *Order) CheckInvariants() error {
	if o.Status == Rejected {
		return nil
	}
	if o.has(held) != o.Status.IsOpen() {
		return fmt.Errorf("the order %q is %s, which does not fit the units that it holds", o.ID, o.Status)
	}
	for i := range o.Lines {
		line := &o.Lines[i]
		for _, part := range line.parts() {
			if !line.isAllocated(part.SKU, part.Quantity) {
				return fmt.Errorf("the allocations of %q in the order %q do not add up to %+v", line.SKU, o.ID, line.Units)
			}
		}
	}
	return nil
}

func (l *Line) isAllocated(component string, each int64) bool {
	rest := Tally{l.Units.Held * each, l.Units.Sold * each, l.Units.Refunded * each, l.Units.Released * each}
	for _, allocation := range l.Allocations {
		if units := allocation.Units; allocation.Component == component {
			if min(units.Held, units.Sold, units.Refunded, units.Released) < 0 {
				return false
			}
			rest = Tally{rest.Held - units.Held, rest.Sold - units.Sold, rest.Refunded - units.Refunded, rest.Released - units.Released}
		}
	}
	return rest == Tally{}
}
