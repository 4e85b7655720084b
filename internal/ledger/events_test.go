package ledger_test

import (
	"strings"
	"testing"

	"github.com/stocklock/stocklock/api"
	"github.com/stocklock/stocklock/internal/ledger"
	"github.com/stocklock/stocklock/inventory"
	"github.com/stocklock/stocklock/orders"
)

func TestEventsOfAnEntry(t *testing.T) {
	move := []inventory.Move{{SKU: "A"}}
	order := func(cause ledger.Cause, from, to orders.Status) ledger.Entry {
		return ledger.Entry{Cause: cause, Order: &ledger.OrderChange{From: from, To: to}, Moves: move}
	}
	for name, test := range map[string]struct {
		entry ledger.Entry
		want  string
	}{
		"cart":                {order(ledger.CauseCart, "", orders.Cart), "order.created"},
		"direct sale":         {order(ledger.CauseSale, "", orders.Paid), "order.created order.paid"},
		"rejected":            {order(ledger.CauseSale, "", orders.Rejected), "order.updated"},
		"checkout":            {order(ledger.CauseCheckout, orders.Cart, orders.Locked), "order.updated"},
		"part payment":        {order(ledger.CausePay, orders.Locked, orders.Locked), "order.updated"},
		"last payment":        {order(ledger.CausePay, orders.Locked, orders.Paid), "order.paid"},
		"partly paid, due":    {order(ledger.CauseExpire, orders.Locked, orders.Paid), "order.paid"},
		"the rest reacquired": {order(ledger.CausePay, orders.Paid, orders.Paid), "order.updated"},
		"expiry":              {order(ledger.CauseExpire, orders.Locked, orders.Expired), "order.expired"},
		"cancel after expiry": {order(ledger.CauseCancel, orders.Expired, orders.Cancelled), "order.cancelled"},
		"refund":              {order(ledger.CauseRefund, orders.Paid, orders.Paid), "order.refunded"},
		"short count":         {ledger.Entry{Moves: move, Alerts: []inventory.Alert{{Kind: inventory.AlertShort}}}, "stock.changed stock.short"},
		"forced lock":         {ledger.Entry{Forced: &ledger.ForcedLock{}}, "lock.forced"},
		"drifts":              {ledger.Entry{Drifts: make([]ledger.Drift, 2)}, "cache.drift cache.drift"},
	} {
		var names []string
		var types ledger.EventTypes
		for event := range test.entry.Events() {
			names, types = append(names, event.Type.Name()), types|event.Type
			if !api.EventType(event.Type.Name()).Valid() {
				t.Errorf("%s: the API has no type %s", name, event.Type.Name())
			}
		}
		if got := strings.Join(names, " "); got != test.want || ledger.EventTypesIn([]ledger.Entry{test.entry}) != types {
			t.Errorf("%s: got %q, want %q", name, got, test.want)
		}
	}
}
