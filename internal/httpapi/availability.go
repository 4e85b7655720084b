package httpapi

import (
	"context"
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
	stock, err := h.availability(c.Request().Context(), keys)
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

func (h *handlers) availability(ctx context.Context, keys []inventory.Key) (*inventory.Stock, error) {
	if h.Flash != nil {
		return h.Flash.Availability(keys)
	}
	return h.Store.Stock(ctx, keys)
}
