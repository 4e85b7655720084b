package httpapi

import (
	"cmp"
	"context"
	"errors"
	"net/http"
	"time"

	"github.com/labstack/echo/v4"

	"github.com/stocklock/stocklock/api"
	"github.com/stocklock/stocklock/internal/events"
	"github.com/stocklock/stocklock/internal/store"
	"github.com/stocklock/stocklock/inventory"
)

// maxEventWaitSeconds is about as long as proxies let a connection be silent.
const maxEventWaitSeconds = 60

func (h *handlers) ListEvents(c echo.Context, params api.ListEventsParams) error {
	paging, pagingErr := paging(params.Limit, params.After, params.Sort)
	after, afterErr := store.ParsePosition(params.After)
	types, typesErr := events.ParseTypes("type", params.Type)
	wait := params.WaitSeconds
	if err := cmp.Or(pagingErr, afterErr, typesErr, inventory.CheckRange("wait_seconds", wait, 0, maxEventWaitSeconds)); err != nil {
		return err
	}
	query := events.Query{After: after, Types: types, Limit: paging.Limit, Newest: paging.Newest}
	page, err := h.readEvents(c.Request().Context(), query, time.Duration(wait)*time.Second)
	if errors.Is(err, events.ErrCursorExpired) {
		return newProblem(api.CodeCursorExpired, err.Error()+"; read the current state, and start again without after")
	} else if err != nil {
		return err
	}
	return respond(c, http.StatusOK, &api.EventList{Items: page.Events, Next: page.Next.String()})
}

func (h *handlers) readEvents(ctx context.Context, query events.Query, wait time.Duration) (events.Page, error) {
	if wait == 0 {
		return h.Feed.Read(ctx, query)
	}
	if query.Newest {
		return events.Page{}, inventory.Invalid("wait_seconds", "cannot be used with sort=newest, which reads into the past")
	}
	waiting, stop := context.WithTimeout(ctx, wait)
	defer stop()
	go func() {
		select {
		case <-h.Stopping:
			stop()
		case <-waiting.Done():
		}
	}()
	return h.Feed.Wait(ctx, query, waiting.Done())
}
