package httpapi

import (
	"net/http"

	"github.com/go-json-experiment/json"
	"github.com/google/uuid"
	"github.com/labstack/echo/v4"

	"github.com/stocklock/stocklock/internal/ledger"
	"github.com/stocklock/stocklock/inventory"
	"github.com/stocklock/stocklock/orders"
)

const idempotencyHeader = "Idempotency-Key"

// write has what comes with a command: its headers, and the body that its Idempotency-Key stands for.
type write struct {
	key   string
	token int64
	body  any
}

// actID returns the id that names the act: the body's, or else the
// Idempotency-Key, which then needs no receipt of its own.
func (w *write) actID(id *string) (string, error) {
	if id != nil && (*id != w.key || w.key == "") {
		return *id, inventory.CheckID("id", *id)
	}
	key := w.key
	w.key = ""
	return key, inventory.CheckText(idempotencyHeader, key, inventory.MaxNameLength)
}

// recordID is actID for a new record, which gets an id from the server if it has none.
func (w *write) recordID(id *string) (string, error) {
	if id == nil && w.key == "" {
		// Ids that grow keep inserts at the end of the index.
		fresh, err := uuid.NewV7()
		return fresh.String(), err
	}
	return w.actID(id)
}

func (w *write) request(c echo.Context, command ledger.Command) (*ledger.Request, error) {
	receipt, err := w.receipt(c)
	return &ledger.Request{Command: command, Actor: caller(c).Name, Token: w.token, Retry: receipt}, err
}

// receipt is zero for a call with no Idempotency-Key.
func (w *write) receipt(c echo.Context) (ledger.Receipt, error) {
	if w.key == "" {
		return ledger.Receipt{}, nil
	}
	fingerprint, err := w.fingerprint(c)
	return ledger.IdempotencyReceipt(w.key, fingerprint), err
}

// fingerprint is the same for a call and its retries, however their JSON is laid out.
func (w *write) fingerprint(c echo.Context) (uint64, error) {
	if err := inventory.CheckID(idempotencyHeader, w.key); err != nil {
		return 0, err
	}
	body, err := json.Marshal(w.body)
	request := c.Request()
	return orders.Fingerprint(0, request.Method, request.URL.Path, request.URL.Query().Encode(), string(body)), err
}

// do sends a command down the write path, unless its constructor refused it.
func (h *handlers) do(c echo.Context, w write, command ledger.Command, refused error) (ledger.Result, error) {
	if refused != nil {
		return ledger.Result{}, refused
	}
	request, err := w.request(c, command)
	if err != nil {
		return ledger.Result{}, err
	}
	return h.Coordinator.Do(c.Request().Context(), request)
}

// doQuietly is do for a call that answers with no content.
func (h *handlers) doQuietly(c echo.Context, w write, command ledger.Command, refused error) error {
	if _, err := h.do(c, w, command, refused); err != nil {
		return err
	}
	return c.NoContent(http.StatusNoContent)
}

func createdOrOK(result ledger.Result) int {
	if result.Created {
		return http.StatusCreated
	}
	return http.StatusOK
}
