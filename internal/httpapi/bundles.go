package httpapi

import (
	"net/http"

	"github.com/labstack/echo/v4"

	"github.com/stocklock/stocklock/api"
	"github.com/stocklock/stocklock/internal/ledger"
	"github.com/stocklock/stocklock/inventory"
)

func (h *handlers) SetBundle(c echo.Context, sku string, params api.SetBundleParams) error {
	body, err := decode[api.BundleRequest](c)
	if err != nil {
		return err
	}
	command, err := ledger.SetKit(sku, show(body.Components, func(component api.Component) inventory.Component {
		return inventory.Component{SKU: component.SKU, Quantity: component.Quantity}
	}))
	if _, err := h.do(c, write{params.IdempotencyKey, params.LockToken, body}, command, err); err != nil {
		return err
	}
	return h.GetBundle(c, sku)
}

func (h *handlers) GetBundle(c echo.Context, sku string) error {
	key := inventory.KeyOf(sku)
	stock, err := h.Store.Stock(c.Request().Context(), []inventory.Key{key})
	if err != nil {
		return err
	}
	kit := stock.Product(key)
	if !kit.Exists() || !kit.IsKit() {
		return inventory.NoKit(sku)
	}
	bundle := api.Bundle{SKU: kit.SKU, Components: show(kit.Recipe, showComponent)}
	if bundle.Available, bundle.Sellable, err = stock.Availability(key); err != nil {
		return err
	}
	return respond(c, http.StatusOK, &bundle)
}

func (h *handlers) DeleteBundle(c echo.Context, sku string, params api.DeleteBundleParams) error {
	command, err := ledger.RetireKit(sku)
	return h.doQuietly(c, write{key: params.IdempotencyKey, token: params.LockToken}, command, err)
}

func showComponent(component inventory.Component) api.Component {
	return api.Component{SKU: component.SKU, Quantity: component.Quantity}
}
