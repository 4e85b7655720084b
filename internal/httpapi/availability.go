package httpapi

import (
	"net/http"

	"github.com/labstack/echo/v4"

	"github.com/stocklock/stocklock/api"
	"github.com/stocklock/stocklock/inventory"
)

const maxAvailabilitySKUs = 1000

func (h *handlers) GetAvailability(c echo.Context, params api.GetAvailabilityParams) error {
	if len(params.SKU) > maxAvailabilitySKUs {
		return inventory.Invalid("sku", "may be given at most %d times", maxAvailabilitySKUs)
	}
	keys := make([]inventory.Key, len(params.SKU))
	for i, sku := range params.SKU {
		var err error
		if keys[i], err = inventory.ParseName("sku", sku); err != nil {
			return err
		}
	}
	stock, err := h.Store.Stock(c.Request().Context(), keys)
	if err != nil {
		return err
	}
	var list api.AvailabilityList
	for i, key := range keys {
		item := api.Availability{SKU: params.SKU[i]}
		if product := stock.Product(key); product.Exists() {
			item.SKU = product.SKU
			if item.Available, item.Sellable, err = stock.Availability(key); err != nil {
				return err
			}
		}
		list.Items = append(list.Items, item)
	}
	return respond(c, http.StatusOK, &list)
}
