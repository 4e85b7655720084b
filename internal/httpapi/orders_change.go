package httpapi

import (
	"cmp"
	"net/http"

	"github.com/labstack/echo/v4"

	"github.com/stocklock/stocklock/api"
	"github.com/stocklock/stocklock/internal/ledger"
	"github.com/stocklock/stocklock/inventory"
	"github.com/stocklock/stocklock/orders"
)

// changeOrder decodes a body, makes a command of it, and answers with the order.
func changeOrder[Body any](h *handlers, c echo.Context, w write, build func(*Body, *write) (ledger.Command, error)) error {
	body, err := decode[Body](c)
	if err != nil {
		return err
	}
	w.body = body
	command, err := build(body, &w)
	result, err := h.do(c, w, command, err)
	if err != nil {
		return h.refuseQueued(command.Needs.Order, err)
	}
	return respond(c, http.StatusOK, new(showOrder(result.Order)))
}

func (h *handlers) SetCartItems(c echo.Context, id string, params api.SetCartItemsParams) error {
	w := write{key: params.IdempotencyKey, token: params.LockToken}
	return changeOrder(h, c, w, func(body *api.CartItemsRequest, _ *write) (ledger.Command, error) {
		items, itemsErr := basket(body.Items)
		command, err := ledger.Edit(id, items, body.Customer)
		return command, cmp.Or(itemsErr, err)
	})
}

func (h *handlers) CheckoutCart(c echo.Context, id string, params api.CheckoutCartParams) error {
	w := write{key: params.IdempotencyKey, token: params.LockToken}
	return changeOrder(h, c, w, func(body *api.CheckoutRequest, _ *write) (ledger.Command, error) {
		var expected orders.Basket
		var itemsErr error
		if body.Items != nil {
			expected, itemsErr = basket(body.Items)
		}
		ttl, ttlErr := orders.ParseTTL(body.TTLSeconds, orders.OrderTTL)
		command, err := ledger.Checkout(id, ttl, body.Customer, expected)
		return command, cmp.Or(itemsErr, ttlErr, err)
	})
}

func (h *handlers) CancelCart(c echo.Context, id string, params api.CancelCartParams) error {
	return h.cancel(c, write{key: params.IdempotencyKey, token: params.LockToken}, ledger.Cancel(id, true))
}

func (h *handlers) CancelOrder(c echo.Context, id string, params api.CancelOrderParams) error {
	return h.cancel(c, write{key: params.IdempotencyKey, token: params.LockToken}, ledger.Cancel(id, false))
}

// cancel takes no fields, so that one sent to cancel only some lines is refused instead of ignored.
func (h *handlers) cancel(c echo.Context, w write, command ledger.Command) error {
	return changeOrder(h, c, w, func(*struct{}, *write) (ledger.Command, error) { return command, nil })
}

func (h *handlers) ExtendOrder(c echo.Context, id string, params api.ExtendOrderParams) error {
	w := write{key: params.IdempotencyKey, token: params.LockToken}
	return changeOrder(h, c, w, func(body *api.ExtendRequest, _ *write) (ledger.Command, error) {
		ttl, err := orders.ParseTTL(new(valueOr(body.TTLSeconds, 0)), 0)
		return ledger.Extend(id, ttl), err
	})
}

func (h *handlers) PayOrder(c echo.Context, id string, params api.PayOrderParams) error {
	w := write{key: params.IdempotencyKey, token: params.LockToken}
	return changeOrder(h, c, w, func(body *api.PayRequest, w *write) (ledger.Command, error) {
		if body.Items == nil {
			return ledger.Pay(id, body.Reacquire), nil
		}
		paymentID, idErr := w.actID(body.ID)
		part, itemsErr := basket(body.Items)
		command, err := ledger.PayPart(id, paymentID, part, body.Reacquire)
		return command, cmp.Or(idErr, itemsErr, err)
	})
}

func (h *handlers) RefundOrder(c echo.Context, id string, params api.RefundOrderParams) error {
	w := write{key: params.IdempotencyKey, token: params.LockToken}
	return changeOrder(h, c, w, func(body *api.RefundRequest, w *write) (ledger.Command, error) {
		if body.Restock == nil {
			return ledger.Command{}, inventory.Invalid("restock", "is needed: true to sell the units again, false to write them off")
		}
		refundID, idErr := w.actID(body.ID)
		part, itemsErr := basket(body.Items)
		command, err := ledger.Refund(id, refundID, part, *body.Restock)
		return command, cmp.Or(idErr, itemsErr, err)
	})
}
