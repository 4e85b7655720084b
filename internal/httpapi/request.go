package httpapi

import (
	"context"
	"io"
	"net/http"
	"net/url"
	"slices"
	"sync/atomic"
	"time"
	"unicode/utf8"

	"github.com/labstack/echo/v4"

	"github.com/stocklock/stocklock/api"
	"github.com/stocklock/stocklock/internal/coordinator"
	"github.com/stocklock/stocklock/internal/ledger"
	"github.com/stocklock/stocklock/inventory"
)

const (
	// readTimeout ends a read that waits on a database that has stopped answering.
	readTimeout = 10 * time.Second
	// longCallTimeout replaces the server's timeouts for the calls that move or read everything.
	longCallTimeout = time.Hour

	// Bodies of largeBodyBytes or more may together take maxBodiesBytes. Smaller ones cost about as much as their connections.
	largeBodyBytes = 32 << 10
	maxBodiesBytes = 128 << 20
)

// longCalls take as long as the data is large, or as the caller asks.
var longCalls = []string{"getAudit", "getBackup", "importStock", "exportStock", "listEvents", "reconcile", "takeLock"}

// checkRequest refuses a path or query that no handler should see, and bounds the call's time and memory.
func (h *handlers) checkRequest(operation *operation) echo.MiddlewareFunc {
	long, streamed := slices.Contains(longCalls, operation.ID), operation.ID == "importStock"
	reads := operation.route.method == http.MethodGet
	return func(next echo.HandlerFunc) echo.HandlerFunc {
		return func(c echo.Context) error {
			request := c.Request()
			if err := operation.checkURL(request.URL); err != nil {
				return err
			}
			if !reads {
				if err := h.Disk.CheckWrite(); err != nil {
					return newProblem(api.CodeUnavailable, err.Error())
				}
			}
			// A token of zero would otherwise pass for none.
			if request.Header.Get("Lock-Token") == "0" {
				return ledger.LockLost()
			}
			if size := min(request.ContentLength, maxBodyBytes); size >= largeBodyBytes && !streamed {
				defer h.bodyBytes.Add(-size)
				if h.bodyBytes.Add(size) > maxBodiesBytes {
					return coordinator.ErrOverloaded
				}
			} else if size < 0 && !streamed {
				body := &budgetedBody{ReadCloser: request.Body, spent: &h.bodyBytes}
				request.Body = body
				defer func() {
					h.bodyBytes.Add(-body.read)
					// The server looks at its own body to decide whether the connection can be used again.
					request.Body = body.ReadCloser
				}()
			}
			if long {
				extendDeadlines(c, streamed)
			} else if reads {
				ctx, cancel := context.WithTimeout(request.Context(), readTimeout)
				defer cancel()
				c.SetRequest(request.WithContext(ctx))
			}
			return next(c)
		}
	}
}

// budgetedBody is of unknown length, so it charges the budget for large bodies as it is read.
type budgetedBody struct {
	io.ReadCloser
	spent *atomic.Int64
	read  int64
}

func (b *budgetedBody) Read(into []byte) (int, error) {
	n, err := b.ReadCloser.Read(into)
	if b.read += int64(n); b.spent.Add(int64(n)) > maxBodiesBytes {
		return n, coordinator.ErrOverloaded
	}
	return n, err
}

func extendDeadlines(c echo.Context, readToo bool) {
	// These fail only where there is no connection, and so no deadline.
	control, deadline := http.NewResponseController(c.Response().Writer), time.Now().Add(longCallTimeout+time.Minute)
	_ = control.SetWriteDeadline(deadline)
	if readToo {
		_ = control.SetReadDeadline(deadline)
	}
}

func (o *operation) checkURL(address *url.URL) error {
	if !utf8.ValidString(address.Path) {
		return inventory.Invalid("path", "must be valid UTF-8")
	}
	if address.RawQuery == "" {
		return nil
	}
	query, err := url.ParseQuery(address.RawQuery)
	if err != nil {
		return inventory.Invalid("query", "is malformed: %v", err)
	}
	for name, values := range query {
		if !slices.ContainsFunc(o.Parameters, func(p parameter) bool { return p.In == "query" && p.Name == name }) {
			return inventory.Invalid(shorten(name), "is not a query parameter of this call")
		}
		if slices.ContainsFunc(values, func(value string) bool { return !utf8.ValidString(value) }) {
			return inventory.Invalid(name, "must be valid UTF-8")
		}
	}
	return nil
}

func valueOr[Value any](value *Value, otherwise Value) Value {
	if value == nil {
		return otherwise
	}
	return *value
}
