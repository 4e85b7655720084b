package httpapi

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"regexp"
	"runtime/debug"

	"github.com/labstack/echo/v4"

	"github.com/stocklock/stocklock/api"
	"github.com/stocklock/stocklock/internal/coordinator"
	"github.com/stocklock/stocklock/internal/flash"
	"github.com/stocklock/stocklock/internal/flash/queue"
	"github.com/stocklock/stocklock/internal/store"
	"github.com/stocklock/stocklock/inventory"
)

// retryAfterSeconds is the least that the header can say.
const retryAfterSeconds = "1"

// badParameter finds the name in the messages of the generated routes.
var badParameter = regexp.MustCompile(`^(?:Invalid format for parameter|Expected one value for) ([\w-]+)`)

var statusOf = map[api.Code]int{
	api.CodeInvalidRequest:    http.StatusBadRequest,
	api.CodeUnauthenticated:   http.StatusUnauthorized,
	api.CodeForbidden:         http.StatusForbidden,
	api.CodeNotFound:          http.StatusNotFound,
	api.CodeMethodNotAllowed:  http.StatusMethodNotAllowed,
	api.CodeInsufficientStock: http.StatusConflict,
	api.CodeIDConflict:        http.StatusConflict,
	api.CodeVersionConflict:   http.StatusConflict,
	api.CodeLimitExceeded:     http.StatusConflict,
	api.CodeSaleNotOpen:       http.StatusConflict,
	api.CodeOrderExpired:      http.StatusConflict,
	api.CodeInvalidState:      http.StatusConflict,
	api.CodeLockLost:          http.StatusConflict,
	api.CodeCursorExpired:     http.StatusGone,
	api.CodeTooLarge:          http.StatusRequestEntityTooLarge,
	api.CodeUnknownSKU:        http.StatusUnprocessableEntity,
	api.CodeProductLocked:     http.StatusLocked,
	api.CodeInternal:          http.StatusInternalServerError,
	api.CodeOverloaded:        http.StatusServiceUnavailable,
	api.CodeUnavailable:       http.StatusServiceUnavailable,
}

// problemError is an error that already has its answer.
type problemError struct{ api.Problem }

func (p *problemError) Error() string { return p.Detail }

func newProblem(code api.Code, detail string) *problemError {
	status := statusOf[code]
	return &problemError{api.Problem{Type: "about:blank", Title: http.StatusText(status), Status: status, Code: code, Detail: detail}}
}

// problemOf says what the caller is told of an error, and counts that.
func (h *handlers) problemOf(c echo.Context, err error) *api.Problem {
	problem := h.explain(c, err)
	h.Metrics.CountProblem(problem)
	return problem
}

// explain leaves a store's own message to the log.
func (h *handlers) explain(c echo.Context, err error) *api.Problem {
	const retry = "; retry with the same id"
	if refusal, ok := errors.AsType[*inventory.Refusal](err); ok {
		return showRefusal(refusal)
	}
	problem, known := errors.AsType[*problemError](err)
	routing, routed := errors.AsType[*echo.HTTPError](err)
	switch {
	case known:
	case routed && routing.Code == http.StatusNotFound:
		problem = newProblem(api.CodeNotFound, "there is no such path; /docs lists them")
	case routed && routing.Code == http.StatusMethodNotAllowed:
		problem = newProblem(api.CodeMethodNotAllowed, "this path does not take that method; the Allow header lists those that it does")
	case routed && routing.Code == http.StatusBadRequest:
		problem = newProblem(api.CodeInvalidRequest, fmt.Sprintf("%.300s", routing.Message))
		if match := badParameter.FindStringSubmatch(problem.Detail); match != nil {
			problem.Field = match[1]
		}
	case errors.Is(err, coordinator.ErrOverloaded):
		problem = newProblem(api.CodeOverloaded, coordinator.ErrOverloaded.Error()+retry)
	case errors.Is(err, store.ErrCommitUnknown):
		problem = newProblem(api.CodeUnavailable, "the change may or may not have been made"+retry)
	case errors.Is(err, queue.ErrUnacknowledged):
		problem = newProblem(api.CodeUnavailable, "the order may or may not have been queued"+retry)
	case errors.Is(err, flash.ErrRedis):
		problem = newProblem(api.CodeUnavailable, flash.ErrRedis.Error()+"; try again later")
	case errors.Is(err, store.ErrUnavailable):
		problem = newProblem(api.CodeUnavailable, store.ErrUnavailable.Error()+retry)
	case errors.Is(err, coordinator.ErrUnavailable), errors.Is(err, context.Canceled), errors.Is(err, context.DeadlineExceeded):
		problem = newProblem(api.CodeUnavailable, "the lock store is unavailable, or the node is stopping"+retry)
	default:
		h.logFor(c).Error("a request failed", "route", c.Path(), "error", err)
		problem = newProblem(api.CodeInternal, "the server failed; its log has the cause")
	}
	return &problem.Problem
}

func showRefusal(refusal *inventory.Refusal) *api.Problem {
	problem := &newProblem(api.Code(refusal.Code), refusal.Error()).Problem
	problem.Field, problem.State = refusal.Field, refusal.State
	if len(refusal.SKUs) > 0 {
		problem.SKUs = refusal.SKUs
	}
	for _, short := range refusal.Shortages {
		problem.Shortages = append(problem.Shortages,
			api.Shortage{SKU: short.SKU, Location: short.Location, Requested: short.Requested, Available: short.Available, Sellable: short.Sellable})
	}
	if len(refusal.Holders) > 0 {
		holder := refusal.Holders[0]
		problem.Holder = &api.LockHolder{ID: holder.ID, SKU: holder.SKU, Owner: holder.Owner, Reason: holder.Reason, ExpiresAt: holder.ExpiresAt.UTC()}
	}
	return problem
}

func (h *handlers) answerError(err error, c echo.Context) {
	problem := h.problemOf(c, err)
	if c.Response().Committed {
		return
	}
	if problem.Status == http.StatusServiceUnavailable || problem.Status == http.StatusLocked {
		c.Response().Header().Set(echo.HeaderRetryAfter, retryAfterSeconds)
	}
	if err := respondAs(c, problem.Status, problemContent, problem); err != nil {
		h.logFor(c).Error("a problem could not be encoded", "error", err)
	}
}

func (h *handlers) recoverPanic(next echo.HandlerFunc) echo.HandlerFunc {
	return func(c echo.Context) (err error) {
		defer func() {
			if bug := recover(); bug == http.ErrAbortHandler { //nolint:errorlint // net/http compares it so too.
				panic(bug)
			} else if bug != nil {
				err = fmt.Errorf("panic: %v\n%s", bug, debug.Stack())
			}
		}()
		return next(c)
	}
}
