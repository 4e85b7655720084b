package httpapi

import (
	"net/http"

	"github.com/labstack/echo/v4"

	"github.com/stocklock/stocklock/api"
	"github.com/stocklock/stocklock/internal/ledger"
)

var healthy = &api.Probe{Status: "ok"}

func (h *handlers) GetHealth(c echo.Context) error { return respond(c, http.StatusOK, healthy) }

// GetReadiness ignores the lock store: without it a node still reads, pays and cancels, and its peers can do no better.
func (h *handlers) GetReadiness(c echo.Context) error {
	select {
	case <-h.Stopping:
		return newProblem(api.CodeUnavailable, "the node is stopping; use another")
	default:
	}
	if err := h.Store.Ping(c.Request().Context()); err != nil {
		return err
	}
	return respond(c, http.StatusOK, healthy)
}

func (h *handlers) GetStatus(c echo.Context) error {
	status, err := h.Cluster.Status(c.Request().Context())
	if err != nil {
		return err
	}
	return respond(c, http.StatusOK, &status)
}

func (h *handlers) GetAudit(c echo.Context) error {
	report, err := h.Store.Audit(c.Request().Context())
	if err != nil {
		return err
	}
	return respond(c, http.StatusOK, &api.Audit{
		OK: len(report.Problems) == 0, Products: report.Products, Orders: report.Orders,
		Problems: show(report.Problems, func(problem ledger.Problem) api.AuditProblem {
			return api.AuditProblem{SKU: problem.SKU, Location: problem.Location, Order: problem.Order, Detail: problem.Detail}
		}),
	})
}
