package httpapi

import (
	"net/http"

	"github.com/labstack/echo/v4"

	"github.com/stocklock/stocklock/api"
)

func (h *handlers) CreateWebhook(c echo.Context, params api.CreateWebhookParams) error {
	body, err := decode[api.WebhookRequest](c)
	if err != nil {
		return err
	}
	receipt, err := (&write{key: params.IdempotencyKey, body: body}).receipt(c)
	if err != nil {
		return err
	}
	webhook, created, err := h.Webhooks.Create(c.Request().Context(), body, receipt)
	if err != nil {
		return err
	}
	c.Response().Header().Set(echo.HeaderCacheControl, "no-store")
	if !created {
		return respond(c, http.StatusOK, &webhook)
	}
	h.logFor(c).Info("a webhook was created", "webhook", webhook.ID, "actor", caller(c).Name)
	return respond(c, http.StatusCreated, &webhook)
}

func (h *handlers) DeleteWebhook(c echo.Context, id string, params api.DeleteWebhookParams) error {
	receipt, err := (&write{key: params.IdempotencyKey}).receipt(c)
	if err != nil {
		return err
	}
	retried, err := h.Webhooks.Delete(c.Request().Context(), id, receipt)
	if err != nil {
		return err
	}
	if !retried {
		h.logFor(c).Info("a webhook was deleted", "webhook", id, "actor", caller(c).Name)
	}
	return c.NoContent(http.StatusNoContent)
}

func (h *handlers) GetWebhook(c echo.Context, id string) error {
	webhook, err := h.Store.Webhook(c.Request().Context(), id)
	if err != nil {
		return err
	}
	shown, err := h.Webhooks.Describe(c.Request().Context(), webhook)
	if err != nil {
		return err
	}
	return respond(c, http.StatusOK, &shown)
}

func (h *handlers) ListWebhooks(c echo.Context, params api.ListWebhooksParams) error {
	webhooks, err := h.Webhooks.DescribeAll(c.Request().Context())
	if err != nil {
		return err
	}
	page, err := pageByID(webhooks, func(webhook api.Webhook) string { return webhook.ID }, params.Limit, params.After)
	if err != nil {
		return err
	}
	return respond(c, http.StatusOK, &api.WebhookList{Items: page.Items, Next: page.Next})
}
