package httpapi

import (
	"net/http"

	"github.com/labstack/echo/v4"

	"github.com/stocklock/stocklock/api"
	"github.com/stocklock/stocklock/internal/store"
	"github.com/stocklock/stocklock/inventory"
	"github.com/stocklock/stocklock/orders"
)

func (h *handlers) GetCart(c echo.Context, id string) error { return h.GetOrder(c, id) }

func (h *handlers) GetOrder(c echo.Context, id string) error {
	order, err := h.findOrder(c.Request().Context(), id)
	if err != nil {
		return err
	}
	return respond(c, http.StatusOK, new(showOrder(order)))
}

func (h *handlers) GetOrderTimeline(c echo.Context, id string) error {
	order, err := h.findOrder(c.Request().Context(), id)
	if err != nil {
		return err
	}
	return respond(c, http.StatusOK, &api.Timeline{Items: show(order.Steps, func(step orders.Step) api.TimelineEntry {
		return api.TimelineEntry{Time: step.Time, Cause: step.Cause, Status: api.OrderStatus(step.Status), Actor: step.Actor}
	})})
}

func (h *handlers) ListOrders(c echo.Context, params api.ListOrdersParams) error {
	page, err := paging(params.Limit, params.After, params.Sort)
	if err != nil {
		return err
	}
	if params.Status != "" && !params.Status.Valid() {
		return inventory.Invalid("status", "must be cart, locked, paid, cancelled, expired or rejected")
	}
	filter := store.OrderFilter{Status: orders.Status(params.Status), Customer: params.Customer, SKU: params.SKU}
	list, err := h.Store.Orders(c.Request().Context(), filter, page)
	if err != nil {
		return err
	}
	return respond(c, http.StatusOK, &api.OrderList{Items: show(list.Items, showOrder), Next: list.Next})
}

func showOrder(order *orders.Order) api.Order {
	shown := api.Order{
		ID: order.ID, Status: api.OrderStatus(order.Status), Customer: order.Customer, Items: show(order.Lines, showLine),
		CreatedAt: order.CreatedAt(), UpdatedAt: order.UpdatedAt(),
	}
	if len(order.Metadata) > 0 {
		shown.Metadata = order.Metadata
	}
	if order.Status.IsOpen() || order.Lapsed {
		shown.ExpiresAt = order.ExpiresAt
	}
	if order.Rejection != nil {
		shown.Error = showRefusal(order.Rejection)
	}
	return shown
}

func showLine(line orders.Line) api.Line {
	shown := api.Line{
		SKU: line.SKU, Location: line.Location,
		Quantity: line.Units.Quantity(), Paid: line.Units.Paid(), Refunded: line.Units.Refunded, Released: line.Units.Released,
		Allocations: show(line.Allocations, func(allocation orders.Allocation) api.Allocation {
			return api.Allocation{SKU: allocation.Component, Location: allocation.Location, Quantity: allocation.Units.Quantity()}
		}),
	}
	if len(line.Recipe) > 0 {
		shown.Components = show(line.Recipe, showComponent)
	}
	return shown
}
