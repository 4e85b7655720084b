package textbook

import (
	"context"
	"encoding/json"
	"errors"
	"net/http"

	"github.com/labstack/echo/v4"

	"github.com/stocklock/stocklock/api"
	"github.com/stocklock/stocklock/internal/bench/workload"
)

// HeldPath answers with the units that orders have taken, as a [load.Units].
const HeldPath = "/held"

// NewHandler creates the scheme's tables and returns its HTTP API. Its connections last as long as the process.
func NewHandler(ctx context.Context, config Config) (http.Handler, error) {
	db, err := openDatabase(ctx, config.MySQL)
	if err != nil {
		return nil, err
	}
	chosen, err := newScheme(config, db)
	if err != nil {
		return nil, err
	}
	e := echo.New()
	e.PUT("/v1/stock", setStock(chosen))
	e.GET(HeldPath, showHeld(chosen))
	e.POST("/v1/orders", create(chosen, api.OrderStatusLocked))
	if config.Scheme == ConditionalUpdate {
		e.POST("/v1/carts", create(db, api.OrderStatusCart))
		e.POST("/v1/carts/:id/checkout", advance(db, api.OrderStatusCart, api.OrderStatusLocked))
		e.POST("/v1/orders/:id/pay", advance(db, api.OrderStatusLocked, api.OrderStatusPaid))
	}
	return e, nil
}

func create(s scheme, status api.OrderStatus) echo.HandlerFunc {
	return func(c echo.Context) error {
		var request api.OrderRequest
		if err := json.NewDecoder(c.Request().Body).Decode(&request); err != nil || request.ID == nil || len(request.Items) == 0 {
			return echo.NewHTTPError(http.StatusBadRequest, "want an id and items")
		}
		o := newOrder(*request.ID, status, request.Items)
		if err := s.place(c.Request().Context(), o); err != nil {
			return refusal(err)
		}
		return c.JSON(http.StatusCreated, o.answer())
	}
}

func advance(db database, from, to api.OrderStatus) echo.HandlerFunc {
	return func(c echo.Context) error {
		o, err := db.advance(c.Param("id"), from, to)
		if err != nil {
			return refusal(err)
		}
		return c.JSON(http.StatusOK, o.answer())
	}
}

func setStock(s scheme) echo.HandlerFunc {
	return func(c echo.Context) error {
		var request api.BulkStockRequest
		if err := c.Bind(&request); err != nil {
			return err
		}
		products := make([]line, len(request.Items))
		for i, item := range request.Items {
			products[i] = line{SKU: workload.Key(item.SKU), Quantity: *item.OnHand}
		}
		if err := s.stock(c.Request().Context(), products); err != nil {
			return refusal(err)
		}
		return c.NoContent(http.StatusOK)
	}
}

func showHeld(s scheme) echo.HandlerFunc {
	return func(c echo.Context) error {
		units, err := s.held(c.Request().Context())
		if err != nil {
			return refusal(err)
		}
		return c.JSON(http.StatusOK, units)
	}
}

func refusal(err error) error {
	if errors.Is(err, errShort) {
		return echo.NewHTTPError(http.StatusConflict, err.Error())
	}
	return echo.NewHTTPError(http.StatusServiceUnavailable, err.Error())
}

// answer has the fields that stocklock's has, so that both cost as much to write and to read.
func (o order) answer() api.Order {
	lines := make([]api.Line, len(o.lines))
	for i, l := range o.lines {
		lines[i] = api.Line{SKU: l.SKU, Quantity: l.Quantity, Allocations: []api.Allocation{{Location: "default", Quantity: l.Quantity}}}
	}
	return api.Order{ID: o.id, Status: o.status, Items: lines, CreatedAt: o.created, UpdatedAt: o.created, ExpiresAt: o.created.Add(holdTime)}
}
