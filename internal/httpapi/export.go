package httpapi

import (
	"context"
	"net/http"

	"github.com/labstack/echo/v4"

	"github.com/stocklock/stocklock/api"
	"github.com/stocklock/stocklock/internal/stockfile"
	"github.com/stocklock/stocklock/internal/store"
	"github.com/stocklock/stocklock/inventory"
)

const (
	csvContent  = "text/csv; charset=utf-8"
	xlsxContent = "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet"

	// exportPage is how many products an export holds in memory at once.
	exportPage = 2000
)

func (h *handlers) ExportStock(c echo.Context, params api.ExportStockParams) error {
	write, contentType, name := stockfile.WriteCSV, csvContent, "stock.csv"
	if params.Format == api.ExportFormatXLSX {
		write, contentType, name = stockfile.WriteXLSX, xlsxContent, "stock.xlsx"
		if !h.workbook.TryLock() {
			return newProblem(api.CodeOverloaded, "another xlsx export is in progress; try again, or export as csv")
		}
		defer h.workbook.Unlock()
	} else if params.Format != "" && !params.Format.Valid() {
		return inventory.Invalid("format", "must be csv or xlsx")
	}
	header := c.Response().Header()
	header.Set(echo.HeaderContentType, contentType)
	header.Set(echo.HeaderContentDisposition, `attachment; filename="`+name+`"`)
	header[echo.HeaderXContentTypeOptions] = noSniffing
	err := write(c.Response(), h.allProducts(c.Request().Context()))
	if err != nil && c.Response().Committed {
		// Only a broken connection keeps part of the stock from passing for all of it.
		h.logFor(c).Warn("an export was cut short", "error", err)
		panic(http.ErrAbortHandler)
	}
	if err != nil {
		header.Del(echo.HeaderContentDisposition)
	}
	return err
}

// allProducts reads page by page, so that a slow download holds no connection to the database.
func (h *handlers) allProducts(ctx context.Context) stockfile.Products {
	return func(yield func(*inventory.Product, error) bool) {
		for paging := (store.Paging{Limit: exportPage}); ; {
			page, err := h.Store.Products(ctx, store.ProductFilter{}, paging)
			if err != nil {
				yield(nil, err)
				return
			}
			for _, product := range page.Items {
				if !yield(product, nil) {
					return
				}
			}
			if paging.After = page.Next; page.Next == "" {
				return
			}
		}
	}
}
