package httpapi

import (
	"context"
	"errors"
	"strings"

	"github.com/stocklock/stocklock/internal/flash"
	"github.com/stocklock/stocklock/internal/flash/queue"
	"github.com/stocklock/stocklock/internal/ledger"
	"github.com/stocklock/stocklock/inventory"
	"github.com/stocklock/stocklock/orders"
)

const respondAsync = "respond-async"

// prefersAsync reads a Prefer header, which is a list of preferences that may have parameters.
func prefersAsync(prefer string) bool {
	for preference := range strings.SplitSeq(prefer, ",") {
		if name, _, _ := strings.Cut(preference, ";"); strings.EqualFold(strings.TrimSpace(name), respondAsync) {
			return true
		}
	}
	return false
}

// place sends new carts and orders down the write path, through the gate where there is one.
func (h *handlers) place(ctx context.Context, placements ...flash.Placement) []ledger.Verdict {
	if h.Flash != nil {
		return h.Flash.Place(ctx, placements...)
	}
	return h.Coordinator.DoAll(ctx, show(placements, func(p flash.Placement) *ledger.Request { return p.Request }))
}

// findOrder also finds an order that is queued.
func (h *handlers) findOrder(ctx context.Context, id string) (*orders.Order, error) {
	order, err := h.Store.Order(ctx, id)
	if queued := h.queued(id, err); queued != nil {
		return queued, nil
	}
	return order, err
}

// refuseQueued replaces the refusal of an action on an order that is missing only because it is queued.
func (h *handlers) refuseQueued(id string, err error) error {
	if h.queued(id, err) == nil {
		return err
	}
	refusal := inventory.Refuse(inventory.InvalidState, "the order %q is queued; read it until it is decided, then try again", id)
	refusal.State = string(queue.Queued)
	return refusal
}

// queued returns the queued order with this id, if err says that the database has none.
func (h *handlers) queued(id string, err error) *orders.Order {
	if refusal, refused := errors.AsType[*inventory.Refusal](err); !refused || refusal.Code != inventory.NotFound || h.Flash == nil {
		return nil
	}
	return h.Flash.Queued(id)
}
