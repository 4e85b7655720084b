package httpapi

import (
	"net/http"

	"github.com/labstack/echo/v4"

	"github.com/stocklock/stocklock/api"
	"github.com/stocklock/stocklock/internal/store"
	"github.com/stocklock/stocklock/inventory"
)

func (h *handlers) GetStock(c echo.Context, sku string) error {
	key, err := inventory.ParseName("sku", sku)
	if err != nil {
		return err
	}
	stock, err := h.Store.Stock(c.Request().Context(), []inventory.Key{key})
	if err != nil {
		return err
	}
	product := stock.Product(key)
	if err := product.CheckStocked(sku); err != nil {
		return err
	}
	return respond(c, http.StatusOK, new(showStock(*product)))
}

func (h *handlers) ListStock(c echo.Context, params api.ListStockParams) error {
	page, err := paging(params.Limit, params.After, "")
	if err != nil {
		return err
	}
	list, err := h.Store.Products(c.Request().Context(), store.ProductFilter{Contains: params.Q, Low: params.Low, Location: params.Location}, page)
	if err != nil {
		return err
	}
	return respond(c, http.StatusOK, &api.StockList{Next: list.Next, Items: show(list.Items, func(product *inventory.Product) api.Stock { return showStock(*product) })})
}

func (h *handlers) ListMovements(c echo.Context, sku string, params api.ListMovementsParams) error {
	page, err := paging(params.Limit, params.After, params.Sort)
	if err != nil {
		return err
	}
	list, err := h.Store.Movements(c.Request().Context(), sku, page)
	if err != nil {
		return err
	}
	return respond(c, http.StatusOK, &api.MovementList{Items: show(list.Items, showMovement), Next: list.Next})
}

func showStock(product inventory.Product) api.Stock {
	counts := product.Counts()
	shown := api.Stock{
		SKU: product.SKU, Version: product.Version, UpdatedAt: product.UpdatedAt, Sale: product.SaleID,
		Total: counts.Total(), OnHand: counts.OnHand(), Sellable: product.Sellable(),
		Available: counts.Available, Pre: counts.Pre, Locked: counts.Locked, Sold: counts.Sold,
		LowStock: new(product.LowStock), Floor: product.Floor,
		Locations: show(product.Levels, func(level inventory.Level) api.LocationStock {
			counts := level.Counts
			return api.LocationStock{
				Location: level.Location, Total: counts.Total(), OnHand: counts.OnHand(), Sellable: product.SellableAt(&level),
				Available: counts.Available, Pre: counts.Pre, Locked: counts.Locked, Sold: counts.Sold,
			}
		}),
	}
	if product.PerCustomer > 0 {
		shown.PerCustomer = new(product.PerCustomer)
	}
	return shown
}

func showMovement(movement store.Movement) api.Movement {
	entry, move := movement.Entry, movement.Move
	shown := api.Movement{
		Time: movement.Time, Cause: string(entry.Cause), Actor: entry.Actor, Reason: entry.Reason,
		SKU: move.SKU, Location: move.After.Location, Change: showCounts(move.Change), After: showCounts(move.After.Counts),
	}
	if entry.Order != nil {
		shown.Order = entry.Order.ID
	}
	return shown
}

func showCounts(counts inventory.Counts) api.Counts {
	return api.Counts{Available: counts.Available, Pre: counts.Pre, Locked: counts.Locked, Sold: counts.Sold}
}
