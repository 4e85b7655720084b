package httpapi

import (
	"errors"
	"io"
	"net/http"
	"strconv"

	"github.com/labstack/echo/v4"

	"github.com/stocklock/stocklock/api"
	"github.com/stocklock/stocklock/internal/store"
)

const sqliteContent = "application/vnd.sqlite3"

func (h *handlers) GetBackup(c echo.Context) error {
	if err := h.Disk.CheckBackup(); err != nil {
		return newProblem(api.CodeUnavailable, err.Error())
	}
	err := h.Store.Backup(c.Request().Context(), func(file io.Reader, size int64) error {
		header := c.Response().Header()
		header.Set(echo.HeaderContentLength, strconv.FormatInt(size, 10))
		header.Set(echo.HeaderContentDisposition, `attachment; filename="stocklock.db"`)
		header.Set(echo.HeaderCacheControl, "no-store")
		header[echo.HeaderXContentTypeOptions] = noSniffing
		return c.Stream(http.StatusOK, sqliteContent, file)
	})
	if errors.Is(err, store.ErrNotEmbedded) {
		return newProblem(api.CodeInvalidState, err.Error())
	}
	if err != nil {
		h.Log.WarnContext(c.Request().Context(), "a backup failed", "error", err)
		if c.Response().Committed {
			panic(http.ErrAbortHandler)
		}
	}
	return err
}
