package httpapi

import (
	"cmp"
	"net/http"
	"time"

	"github.com/labstack/echo/v4"

	"github.com/stocklock/stocklock/api"
	"github.com/stocklock/stocklock/internal/ledger"
	"github.com/stocklock/stocklock/inventory"
)

func settingOf(item api.BulkStockItem) inventory.Setting {
	return inventory.Setting{
		SKU: item.SKU, Location: item.Location, OnHand: item.OnHand, Committed: valueOr(item.Committed, 0),
		LowStock: item.LowStock, Floor: item.Floor, PerCustomer: item.PerCustomer, IfVersion: item.IfVersion,
	}
}

func (h *handlers) SetStock(c echo.Context, sku string, params api.SetStockParams) error {
	body, err := decode[api.StockRequest](c)
	if err != nil {
		return err
	}
	settings := []inventory.Setting{settingOf(api.BulkStockItem{
		SKU: sku, Location: body.Location, OnHand: body.OnHand, Committed: body.Committed,
		LowStock: body.LowStock, Floor: body.Floor, PerCustomer: body.PerCustomer, IfVersion: body.IfVersion,
	})}
	if _, err := h.Store.Backdate(c.Request().Context(), settings, func(int) time.Time { return valueOr(body.AsOf, time.Time{}) }); err != nil {
		return err
	}
	command, err := ledger.Set(settings[0])
	return h.changeProduct(c, write{params.IdempotencyKey, params.LockToken, body}, command, err)
}

func (h *handlers) SetStockBulk(c echo.Context, params api.SetStockBulkParams) error {
	body, err := decode[api.BulkStockRequest](c)
	if err != nil {
		return err
	}
	settings := show(body.Items, settingOf)
	// The command keeps these settings, so it sees what Backdate adds. Making it first checks them.
	command, err := ledger.SetMany(settings)
	if err != nil {
		return err
	}
	if i, err := h.Store.Backdate(c.Request().Context(), settings, func(i int) time.Time { return valueOr(body.Items[i].AsOf, time.Time{}) }); err != nil {
		return inventory.InElement("items", i, err)
	}
	result, err := h.do(c, write{params.IdempotencyKey, params.LockToken, body}, command, nil)
	if err != nil {
		return err
	}
	return respond(c, http.StatusOK, &api.StockList{Items: show(result.Products, showStock)})
}

func (h *handlers) AdjustStock(c echo.Context, sku string, params api.AdjustStockParams) error {
	body, err := decode[api.AdjustmentRequest](c)
	if err != nil {
		return err
	}
	w := write{params.IdempotencyKey, params.LockToken, body}
	id, idErr := w.actID(body.ID)
	command, err := ledger.Adjust(id, body.Reason, inventory.Adjustment{SKU: sku, Location: body.Location, ToLocation: body.ToLocation, Delta: body.Delta})
	return h.changeProduct(c, w, command, cmp.Or(idErr, err))
}

func (h *handlers) changeProduct(c echo.Context, w write, command ledger.Command, refused error) error {
	result, err := h.do(c, w, command, refused)
	if err != nil {
		return err
	}
	return respond(c, http.StatusOK, new(showStock(result.Products[0])))
}

func (h *handlers) RetireStock(c echo.Context, sku string, params api.RetireStockParams) error {
	command, err := ledger.Retire(sku)
	return h.doQuietly(c, write{key: params.IdempotencyKey, token: params.LockToken}, command, err)
}
