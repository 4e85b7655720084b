package httpapi

import (
	"cmp"
	"net/http"
	"strconv"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/google/uuid"
	"github.com/labstack/echo/v4"

	"github.com/stocklock/stocklock/api"
	"github.com/stocklock/stocklock/internal/flash"
	"github.com/stocklock/stocklock/internal/flash/queue"
	"github.com/stocklock/stocklock/internal/ledger"
	"github.com/stocklock/stocklock/inventory"
	"github.com/stocklock/stocklock/orders"
)

const maxBatchOrders = 1000

func (h *handlers) CreateCart(c echo.Context, params api.CreateCartParams) error {
	body, err := decode[api.CartRequest](c)
	if err != nil {
		return err
	}
	order := &api.OrderRequest{ID: body.ID, Items: body.Items, TTLSeconds: body.TTLSeconds, Customer: body.Customer, Metadata: body.Metadata}
	return h.create(c, write{params.IdempotencyKey, params.LockToken, order}, order, orders.Cart, false)
}

func (h *handlers) CreateOrder(c echo.Context, params api.CreateOrderParams) error {
	body, err := decode[api.OrderRequest](c)
	if err != nil {
		return err
	}
	return h.create(c, write{params.IdempotencyKey, params.LockToken, body}, body, orders.Locked, prefersAsync(params.Prefer))
}

func (h *handlers) create(c echo.Context, w write, body *api.OrderRequest, status orders.Status, async bool) error {
	request, err := placement(c, w, body, status)
	if err != nil {
		return err
	}
	var verdict ledger.Verdict
	if async && h.Flash != nil {
		verdict = h.Flash.Submit(c.Request().Context(), request)
	} else {
		verdict = h.place(c.Request().Context(), request)[0]
	}
	if verdict.Err != nil {
		return verdict.Err
	}
	order, answer := verdict.Result.Order, createdOrOK(verdict.Result)
	if order.Status == queue.Queued && verdict.Result.Created {
		answer = http.StatusAccepted
		c.Response().Header().Set("Preference-Applied", respondAsync)
	}
	return respond(c, answer, new(showOrder(order)))
}

// placement checks a request for a new cart or order.
func placement(c echo.Context, w write, body *api.OrderRequest, status orders.Status) (flash.Placement, error) {
	order := &orders.Request{Status: status, Customer: body.Customer}
	defaultTTL := orders.OrderTTL
	if status == orders.Cart {
		defaultTTL = orders.CartTTL
	} else if body.Paid {
		order.Status = orders.Paid
	}
	var idErr, itemsErr, ttlErr, metadataErr error
	order.ID, idErr = w.recordID(body.ID)
	order.Basket, itemsErr = basket(body.Items)
	order.TTL, ttlErr = orders.ParseTTL(body.TTLSeconds, defaultTTL)
	// The body is rewritten too, since an Idempotency-Key stands for it.
	body.Metadata, metadataErr = metadata(body.Metadata)
	order.Metadata = body.Metadata
	command, err := ledger.Place(order)
	if err = cmp.Or(idErr, itemsErr, ttlErr, metadataErr, err); err != nil {
		return flash.Placement{}, err
	}
	request, err := w.request(c, command)
	return flash.Placement{Request: request, Order: order}, err
}

func basket(items []api.Item) (orders.Basket, error) {
	return orders.NewBasket(show(items, func(item api.Item) orders.Item {
		return orders.Item{SKU: item.SKU, Quantity: item.Quantity, Location: item.Location}
	}))
}

// metadata drops spaces and sorts members, in place, so that a retry is recognised however its JSON is laid out.
func metadata(raw []byte) ([]byte, error) {
	value := jsontext.Value(raw)
	if len(value) == 0 || value.Kind() == 'n' {
		return nil, nil
	}
	if value.Kind() != '{' || value.Format(jsontext.ReorderRawObjects(true)) != nil {
		return nil, inventory.Invalid("metadata", "must be an object")
	}
	return value, nil
}

func (h *handlers) CreateBatch(c echo.Context, params api.CreateBatchParams) error {
	// Each order is decoded on its own, so that a bad one is refused alone.
	body, err := decode[struct {
		Orders []jsontext.Value `json:"orders"`
	}](c)
	if err != nil {
		return err
	}
	if len(body.Orders) == 0 || len(body.Orders) > maxBatchOrders {
		return inventory.Invalid("orders", "must have from 1 to %d entries", maxBatchOrders)
	}
	if params.IdempotencyKey != "" {
		// This only records the key, so that it cannot be used for another batch.
		if _, err := h.do(c, write{key: params.IdempotencyKey, body: body}, ledger.Acknowledge(), sortMembers(body.Orders)); err != nil {
			return err
		}
	}
	results := make([]api.BatchResult, len(body.Orders))
	refuse := func(i int, err error) {
		results[i].Error = h.problemOf(c, err)
		results[i].Status = results[i].Error.Status
	}
	requests, positions := make([]flash.Placement, 0, len(results)), make([]int, 0, len(results))
	for i, encoded := range body.Orders {
		if request, err := batchPlacement(c, params, i, encoded); err != nil {
			refuse(i, inventory.InElement("orders", i, err))
		} else {
			requests, positions = append(requests, request), append(positions, i)
		}
	}
	for n, verdict := range h.place(c.Request().Context(), requests...) {
		if i := positions[n]; verdict.Err != nil {
			refuse(i, verdict.Err)
		} else {
			results[i] = api.BatchResult{Status: createdOrOK(verdict.Result), Order: new(showOrder(verdict.Result.Order))}
		}
	}
	return respond(c, http.StatusOK, &api.BatchResponse{Results: results})
}

func sortMembers(values []jsontext.Value) error {
	for i := range values {
		if err := values[i].Format(jsontext.ReorderRawObjects(true)); err != nil {
			return err
		}
	}
	return nil
}

func batchPlacement(c echo.Context, params api.CreateBatchParams, position int, encoded []byte) (flash.Placement, error) {
	var order api.OrderRequest
	if err := unmarshal(encoded, &order); err != nil {
		return flash.Placement{}, err
	}
	if order.ID == nil && params.IdempotencyKey != "" {
		order.ID = new(uuid.NewSHA1(uuid.Nil, []byte(strconv.Itoa(position)+" "+params.IdempotencyKey)).String())
	}
	return placement(c, write{token: params.LockToken}, &order, orders.Locked)
}
