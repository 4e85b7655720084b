package httpapi

import (
	"cmp"
	"net/http"
	"time"

	"github.com/labstack/echo/v4"

	"github.com/stocklock/stocklock/api"
	"github.com/stocklock/stocklock/internal/ledger"
	"github.com/stocklock/stocklock/inventory"
	"github.com/stocklock/stocklock/orders"
)

func (h *handlers) ListLocks(c echo.Context, params api.ListLocksParams) error {
	page, err := paging(params.Limit, params.After, "")
	if err != nil {
		return err
	}
	list, err := h.Cluster.Locks(c.Request().Context(), params.SKU, page)
	if err != nil {
		return err
	}
	return respond(c, http.StatusOK, &list)
}

func (h *handlers) TakeLock(c echo.Context, params api.TakeLockParams) error {
	body, err := decode[api.LockRequest](c)
	if err != nil {
		return err
	}
	ttl, ttlErr := orders.ParseTTL(body.TTLSeconds, ledger.LockTTL)
	command, err := ledger.Acquire(ledger.Lock{SKUs: body.SKUs, Owner: body.Owner, Reason: body.Reason, Node: h.Node}, ttl)
	if err = cmp.Or(err, ttlErr, inventory.CheckRange("wait_seconds", body.WaitSeconds, 0, int64(longCallTimeout/time.Second))); err != nil {
		return err
	}
	request, err := (&write{key: params.IdempotencyKey, body: body}).request(c, command)
	if err != nil {
		return err
	}
	result, err := h.Coordinator.DoInLine(c.Request().Context(), request, body.Owner, time.Duration(body.WaitSeconds)*time.Second)
	if err != nil {
		return err
	}
	return respond(c, createdOrOK(result), showGrant(result.Lock))
}

func (h *handlers) RenewLock(c echo.Context, id string, params api.RenewLockParams) error {
	body, err := decode[api.RenewRequest](c)
	if err != nil {
		return err
	}
	ttl, err := orders.ParseTTL(body.TTLSeconds, 0)
	token, known := ledger.LockToken(id)
	if !known || (params.LockToken != 0 && params.LockToken != token) {
		err = cmp.Or(err, ledger.LockLost())
	}
	result, err := h.do(c, write{key: params.IdempotencyKey, body: body}, ledger.Renew(token, ttl), err)
	if err != nil {
		return err
	}
	return respond(c, http.StatusOK, showGrant(result.Lock))
}

func (h *handlers) ReleaseLock(c echo.Context, id string, params api.ReleaseLockParams) error {
	w := write{key: params.IdempotencyKey}
	token, known := ledger.LockToken(id)
	switch {
	case params.LockToken != 0 && params.LockToken != token:
		return ledger.LockLost()
	case params.LockToken != 0:
		return h.doQuietly(c, w, ledger.Release(token), nil)
	case known:
		command, err := ledger.Force(token, params.Reason)
		return h.doQuietly(c, w, command, err)
	}
	if err := ledger.CheckForceReason(params.Reason); err != nil {
		return err
	}
	owner, err := h.Cluster.ForceClaim(c.Request().Context(), id)
	if err == nil && owner == "" {
		return c.NoContent(http.StatusNoContent)
	}
	return h.doQuietly(c, w, ledger.ReportForced(id, owner, params.Reason), err)
}

func showGrant(lock *ledger.Lock) *api.LockGrant {
	return &api.LockGrant{ID: lock.ID(), Token: lock.Token, ExpiresAt: lock.ExpiresAt}
}
