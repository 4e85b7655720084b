package events

import (
	"time"

	"github.com/stocklock/stocklock/api"
	"github.com/stocklock/stocklock/internal/ledger"
	"github.com/stocklock/stocklock/internal/store"
	"github.com/stocklock/stocklock/inventory"
)

// placedEvent is an event with all that is needed to show it.
type placedEvent struct {
	ledger.Event
	entry *ledger.Entry
	time  time.Time
	at    store.Position
}

func (e placedEvent) show() api.Event {
	entry := e.entry
	data := api.EventData{Cause: string(entry.Cause), Actor: entry.Actor, Reason: entry.Reason}
	switch {
	case e.Move != nil:
		data.SKU, data.Location, data.Available = e.Move.SKU, e.Move.After.Location, new(e.Move.After.Counts.Available)
	case e.Alert != nil:
		data.SKU, data.Available, data.Sellable = e.Alert.SKU, new(e.Alert.Available), new(e.Alert.Sellable)
	case e.Drift != nil:
		data.SKU, data.Cached, data.Sellable = e.Drift.SKU, new(e.Drift.Cached), new(e.Drift.Sellable)
	case e.Type == ledger.LockForced:
		data.ID, data.Owner = entry.Forced.ID, entry.Forced.Owner
	default:
		data.ID, data.Status, data.Customer = entry.Order.ID, api.OrderStatus(entry.Order.To), entry.Order.Customer
	}
	return api.Event{ID: e.at.String(), Type: api.EventType(e.Type.Name()), Time: e.time, Data: data}
}

// ParseTypes reads a filter. An empty one lets every event pass.
func ParseTypes(field string, names []api.EventType) (ledger.EventTypes, error) {
	if len(names) == 0 {
		return ledger.AllEvents, nil
	}
	var types ledger.EventTypes
	for _, name := range names {
		named := ledger.EventTypeNamed(string(name))
		if named == 0 {
			return 0, inventory.Invalid(field, "must name types of event, such as stock.low; %.40q is none", name)
		}
		types |= named
	}
	return types, nil
}

// ShowTypes undoes ParseTypes.
func ShowTypes(types ledger.EventTypes) []api.EventType {
	var names []api.EventType
	for ; types != 0 && types != ledger.AllEvents; types &= types - 1 {
		names = append(names, api.EventType(types.Name()))
	}
	return names
}
