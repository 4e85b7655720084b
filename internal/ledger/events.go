package ledger

import (
	"iter"
	"math/bits"
	"slices"

	"github.com/stocklock/stocklock/inventory"
	"github.com/stocklock/stocklock/orders"
)

// EventTypes is a set of types of event. The bits are stored, so a new one goes last.
type EventTypes uint32

// The types of event, each as the set that has only it.
const (
	OrderCreated EventTypes = 1 << iota
	OrderUpdated
	OrderPaid
	OrderCancelled
	OrderExpired
	OrderRefunded
	StockChanged
	StockLow
	StockOut
	StockBack
	StockShort
	LockForced
	CacheDrift

	// AllEvents also has any type that is added later.
	AllEvents = ^EventTypes(0)
)

// eventNames is in the order of the bits. The values are part of the API.
var eventNames = []string{
	"order.created", "order.updated", "order.paid", "order.cancelled", "order.expired", "order.refunded", "stock.changed",
	string(inventory.AlertLow), string(inventory.AlertOut), string(inventory.AlertBack), string(inventory.AlertShort),
	"lock.forced", "cache.drift",
}

// EventTypeNamed returns the empty set for an unknown name.
func EventTypeNamed(name string) EventTypes {
	if bit := slices.Index(eventNames, name); bit >= 0 {
		return 1 << bit
	}
	return 0
}

// Name is that of the first type in the set.
func (t EventTypes) Name() string { return eventNames[bits.TrailingZeros32(uint32(t))] }

// Event is one thing that an entry tells other systems. One that is about
// neither the entry's order nor its lock points to its move, alert or drift.
type Event struct {
	Type  EventTypes
	Move  *inventory.Move
	Alert *inventory.Alert
	Drift *Drift
}

// Events yields an entry's events. Their ids depend on this order.
func (e *Entry) Events() iter.Seq[Event] {
	return func(yield func(Event) bool) {
		if e.Order != nil {
			// The lowest bit comes first, so a direct sale is created and then paid.
			for types := e.orderEvents(); types != 0; types &= types - 1 {
				if !yield(Event{Type: types & -types}) {
					return
				}
			}
		} else {
			for i := range e.Moves {
				if !yield(Event{Type: StockChanged, Move: &e.Moves[i]}) {
					return
				}
			}
		}
		for i := range e.Alerts {
			if !yield(Event{Type: EventTypeNamed(string(e.Alerts[i].Kind)), Alert: &e.Alerts[i]}) {
				return
			}
		}
		for i := range e.Drifts {
			if !yield(Event{Type: CacheDrift, Drift: &e.Drifts[i]}) {
				return
			}
		}
		if e.Forced != nil {
			yield(Event{Type: LockForced})
		}
	}
}

func (e *Entry) orderEvents() EventTypes {
	switch from, to := e.Order.From, e.Order.To; {
	case e.Cause == CauseRefund:
		return OrderRefunded
	case from == to, to == orders.Rejected: // A rejected order never held anything, so nobody must take it for a new one.
		return OrderUpdated
	case from == "" && to == orders.Paid:
		return OrderCreated | OrderPaid
	case from == "":
		return OrderCreated
	case to == orders.Paid:
		return OrderPaid
	case to == orders.Cancelled:
		return OrderCancelled
	case to == orders.Expired:
		return OrderExpired
	default:
		return OrderUpdated
	}
}

// EventTypesIn returns the types of all the entries' events.
func EventTypesIn(entries []Entry) EventTypes {
	var types EventTypes
	for i := range entries {
		for event := range entries[i].Events() {
			types |= event.Type
		}
	}
	return types
}
