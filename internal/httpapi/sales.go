package httpapi

import (
	"cmp"
	"context"
	"net/http"
	"slices"
	"time"

	"github.com/labstack/echo/v4"

	"github.com/stocklock/stocklock/api"
	"github.com/stocklock/stocklock/internal/flash"
	"github.com/stocklock/stocklock/internal/ledger"
	"github.com/stocklock/stocklock/internal/store"
	"github.com/stocklock/stocklock/inventory"
)

// maxSaleProducts ends a page of sales early, since each sale shows every one of its products.
const maxSaleProducts = 10_000

func (h *handlers) CreateSale(c echo.Context, params api.CreateSaleParams) error {
	body, err := decode[api.SaleRequest](c)
	if err != nil {
		return err
	}
	w := write{params.IdempotencyKey, params.LockToken, body}
	id, idErr := w.recordID(body.ID)
	command, err := ledger.StartSale(inventory.Sale{
		ID: id, SKUs: body.SKUs, StartsAt: body.StartsAt, EndsAt: body.EndsAt, PerCustomer: valueOr(body.PerCustomer, 0),
	})
	result, err := h.do(c, w, command, cmp.Or(idErr, err))
	if err != nil {
		return err
	}
	if result.Sale == nil {
		// This is a retry, and the sale has been deleted since.
		return ledger.NoSale(id)
	}
	h.warm(c)
	return h.respondWithSale(c, createdOrOK(result), result.Sale)
}

func (h *handlers) GetSale(c echo.Context, id string) error {
	sale, err := h.Store.Sale(c.Request().Context(), id)
	if err != nil {
		return err
	}
	return h.respondWithSale(c, http.StatusOK, sale)
}

func (h *handlers) DeleteSale(c echo.Context, id string, params api.DeleteSaleParams) error {
	if _, err := h.do(c, write{key: params.IdempotencyKey, token: params.LockToken}, ledger.EndSale(id), nil); err != nil {
		return err
	}
	h.warm(c)
	return c.NoContent(http.StatusNoContent)
}

func (h *handlers) warm(c echo.Context) {
	if h.Flash != nil {
		h.Flash.Warm(c.Request().Context())
	}
}

// queueLag is zero without Kafka, and while it is down, which the status shows.
func (h *handlers) queueLag(ctx context.Context) int64 {
	if h.Queue == nil {
		return 0
	}
	lag, _ := h.Queue.Lag(ctx)
	return lag
}

func (h *handlers) ListSales(c echo.Context, params api.ListSalesParams) error {
	page, err := paging(params.Limit, params.After, "")
	var after int64
	if err = cmp.Or(err, store.ParseNumberCursor(params.After, &after)); err != nil {
		return err
	}
	ctx := c.Request().Context()
	sales, err := h.Store.Sales(ctx)
	if err != nil {
		return err
	}
	var list api.SaleList
	products, lag := 0, h.queueLag(ctx)
	for _, sale := range slices.DeleteFunc(sales, func(sale *inventory.Sale) bool { return sale.Serial <= after }) {
		if len(list.Items) == page.Limit || products >= maxSaleProducts {
			list.Next = store.NumberCursor(after)
			break
		}
		shown, err := h.showSale(ctx, sale, lag)
		if err != nil {
			return err
		}
		list.Items, products, after = append(list.Items, *shown), products+len(sale.SKUs), sale.Serial
	}
	return respond(c, http.StatusOK, &list)
}

func (h *handlers) respondWithSale(c echo.Context, status int, sale *inventory.Sale) error {
	ctx := c.Request().Context()
	shown, err := h.showSale(ctx, sale, h.queueLag(ctx))
	if err != nil {
		return err
	}
	return respond(c, status, shown)
}

func (h *handlers) showSale(ctx context.Context, sale *inventory.Sale, lag int64) (*api.Sale, error) {
	var gate *flash.Progress
	if h.Flash != nil {
		// While Redis is down, the sale is shown as it is without one.
		gate, _ = h.Flash.Progress(sale)
	}
	keys := inventory.KeysOf(sale.SKUs)
	now, nowErr := h.Store.Now(ctx)
	stock, stockErr := h.Store.Stock(ctx, keys)
	if err := cmp.Or(stockErr, nowErr); err != nil {
		return nil, err
	}
	shown := &api.Sale{ID: sale.ID, SKUs: sale.SKUs, StartsAt: sale.StartsAt.UTC(), EndsAt: sale.EndsAt.UTC(), State: saleState(sale, now), QueueLag: lag}
	if gate != nil {
		shown.Admitted, shown.Refused = gate.Admitted, gate.Refused
	}
	if sale.PerCustomer > 0 {
		shown.PerCustomer = &sale.PerCustomer
	}
	for i, key := range keys {
		left, product := api.SaleProduct{SKU: sale.SKUs[i]}, stock.Product(key)
		if product.Stocked() {
			left.Available, left.Sellable = product.Counts().Available, product.Sellable()
		}
		if gate != nil {
			left.Gate, shown.Drift = gate.Units(i), shown.Drift+gate.Drift(i, product, now)
		}
		shown.Products = append(shown.Products, left)
	}
	return shown, nil
}

func saleState(sale *inventory.Sale, now time.Time) api.SaleState {
	switch {
	case sale.CheckOpen(now) == nil:
		return api.SaleStateOpen
	case now.Before(sale.StartsAt):
		return api.SaleStateScheduled
	default:
		return api.SaleStateClosed
	}
}

func (h *handlers) Reconcile(c echo.Context, _ api.ReconcileParams) error {
	if h.Flash == nil {
		return respond(c, http.StatusOK, &api.Reconciliation{})
	}
	done, err := h.Flash.Reconcile(c.Request().Context())
	if err != nil {
		return err
	}
	return respond(c, http.StatusOK, &api.Reconciliation{Checked: int64(done.Checked), Repaired: int64(done.Repaired)})
}
