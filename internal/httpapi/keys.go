package httpapi

import (
	"cmp"
	"net/http"

	"github.com/labstack/echo/v4"

	"github.com/stocklock/stocklock/api"
	"github.com/stocklock/stocklock/internal/access"
	"github.com/stocklock/stocklock/internal/store"
	"github.com/stocklock/stocklock/inventory"
)

func (h *handlers) CreateKey(c echo.Context, params api.CreateKeyParams) error {
	body, err := decode[api.KeyRequest](c)
	if err != nil {
		return err
	}
	if !body.Role.Valid() {
		return inventory.Invalid("role", "must be read, shop or admin")
	}
	receipt, err := (&write{key: params.IdempotencyKey, body: body}).receipt(c)
	if err := cmp.Or(inventory.CheckID("name", body.Name), err); err != nil {
		return err
	}
	secret, digest := access.NewKey()
	key, created, err := h.Store.AddKey(c.Request().Context(), store.Key{Name: body.Name, Role: string(body.Role), Digest: digest}, receipt)
	if err != nil {
		return err
	}
	shown := showKey(key)
	if !created {
		return respond(c, http.StatusOK, &shown)
	}
	h.logFor(c).Info("a key was created", "key_id", key.ID, "name", key.Name, "role", key.Role, "actor", caller(c).Name)
	shown.Key = secret
	c.Response().Header().Set(echo.HeaderCacheControl, "no-store")
	return respond(c, http.StatusCreated, &shown)
}

func (h *handlers) DeleteKey(c echo.Context, id string, params api.DeleteKeyParams) error {
	receipt, err := (&write{key: params.IdempotencyKey}).receipt(c)
	if err != nil {
		return err
	}
	retried, err := h.Store.DeleteKey(c.Request().Context(), id, receipt)
	if err != nil {
		return err
	}
	if !retried {
		h.logFor(c).Info("a key was revoked", "key_id", id, "actor", caller(c).Name)
	}
	if h.Guard != nil {
		_ = h.Guard.Refresh() // If this fails, the key ends here as soon as on the other nodes.
	}
	return c.NoContent(http.StatusNoContent)
}

func (h *handlers) GetKey(c echo.Context, id string) error {
	key, err := h.Store.Key(c.Request().Context(), id)
	if err != nil {
		return err
	}
	return respond(c, http.StatusOK, new(showKey(key)))
}

func (h *handlers) ListKeys(c echo.Context, params api.ListKeysParams) error {
	keys, err := h.Store.Keys(c.Request().Context())
	if err != nil {
		return err
	}
	page, err := pageByID(keys, func(key store.Key) string { return key.ID }, params.Limit, params.After)
	if err != nil {
		return err
	}
	return respond(c, http.StatusOK, &api.KeyList{Items: show(page.Items, showKey), Next: page.Next})
}

func showKey(key store.Key) api.Key {
	return api.Key{ID: key.ID, Name: key.Name, Role: api.Role(key.Role), CreatedAt: key.Created()}
}
