package httpapi

import (
	"encoding/json"
	"errors"
	"net/http"
	"strings"
	"time"

	"github.com/labstack/echo/v4"

	"github.com/stocklock/stocklock/api"
	"github.com/stocklock/stocklock/internal/importer"
	"github.com/stocklock/stocklock/internal/stockfile"
	"github.com/stocklock/stocklock/inventory"
)

const (
	ndjsonContent = "application/x-ndjson"

	// progressInterval keeps a progress bar moving, and a proxy from giving up.
	progressInterval = 200 * time.Millisecond
)

func (h *handlers) ImportStock(c echo.Context, params api.ImportStockParams) error {
	if err := inventory.CheckText(idempotencyHeader, params.IdempotencyKey, inventory.MaxNameLength); err != nil {
		return err
	}
	if c.Request().ContentLength > stockfile.MaxBytes {
		return newProblem(api.CodeTooLarge, stockfile.ErrTooManyBytes.Error())
	}
	if strings.HasPrefix(c.Request().Header.Get(echo.HeaderContentType), echo.MIMEMultipartForm) {
		return inventory.Invalid("body", "must be the file itself, not a form; with curl, use --data-binary @FILE")
	}
	request := importer.Request{
		File: c.Request().Body, Location: params.Location, Encoding: params.Encoding, Sheet: params.Sheet,
		DryRun: params.DryRun, AsOf: valueOr(params.AsOf, time.Time{}),
		Actor: caller(c).Name, Token: params.LockToken, IdempotencyKey: params.IdempotencyKey,
	}
	streamed := strings.Contains(c.Request().Header.Get(echo.HeaderAccept), ndjsonContent)
	stream := progressStream{response: c.Response(), line: api.ImportProgress{Phase: api.ImportPhaseChecking}}
	if streamed {
		request.Progress = stream.report
	}
	summary, err := h.Importer.Import(c.Request().Context(), request)
	switch {
	case err != nil && !c.Response().Committed:
		return h.importProblem(c, err)
	case err != nil:
		stream.line.Error = &h.importProblem(c, err).Problem
	case !streamed:
		return respond(c, http.StatusOK, showImport(summary, params.DryRun))
	default:
		stream.line.Result = showImport(summary, params.DryRun)
	}
	stream.send()
	return nil
}

// progressStream starts only once an import takes a while or begins to apply, so that a quick refusal has its own status.
type progressStream struct {
	response *echo.Response
	line     api.ImportProgress
	due      time.Time
}

func (s *progressStream) report(progress importer.Progress) {
	if s.due.IsZero() {
		s.due = time.Now().Add(progressInterval)
	}
	s.line.Done, s.line.Total = int64(progress.Done), int64(progress.Total)
	if progress.Applying && s.line.Phase != api.ImportPhaseApplying {
		// The caller learns at once that a failure from here on may leave changes.
		s.line.Phase = api.ImportPhaseApplying
		s.send()
	} else if time.Now().After(s.due) {
		s.send()
	}
}

func (s *progressStream) send() {
	if !s.response.Committed {
		header := s.response.Header()
		header.Set(echo.HeaderContentType, ndjsonContent)
		header[echo.HeaderXContentTypeOptions] = noSniffing
		header.Set("X-Accel-Buffering", "no") // or nginx holds the lines back
	}
	// A caller that has gone ends the import through its context.
	_ = json.NewEncoder(s.response).Encode(&s.line)
	s.response.Flush()
	s.due = time.Now().Add(progressInterval)
}

func (h *handlers) importProblem(c echo.Context, err error) *problemError {
	if problems, ok := errors.AsType[*stockfile.Problems](err); ok {
		problem := newProblem(api.CodeInvalidRequest, problems.Error())
		problem.Rows = show(problems.List(), func(bad stockfile.Problem) api.RowProblem {
			return api.RowProblem{Row: int64(bad.Row), Column: bad.Column, Detail: bad.Detail}
		})
		return problem
	}
	if errors.Is(err, stockfile.ErrTooLarge) {
		return newProblem(api.CodeTooLarge, err.Error())
	}
	problem := &problemError{*h.explain(c, err)}
	if interrupted, ok := errors.AsType[*importer.Interrupted](err); ok {
		problem.Detail += "; " + interrupted.Advice()
	}
	return problem
}

func showImport(summary *importer.Summary, dryRun bool) *api.ImportResult {
	result := &api.ImportResult{
		DryRun: dryRun, Layout: string(summary.Layout), AsOf: summary.AsOf.UTC(), Rows: int64(summary.Rows), Skipped: int64(summary.Skipped),
		Created: int64(summary.Created), Changed: int64(summary.Changed), Unchanged: int64(summary.Unchanged),
		Changes: make([]api.ImportChange, len(summary.Changes)),
	}
	for i, change := range summary.Changes {
		result.Changes[i] = api.ImportChange{Row: int64(change.Row), SKU: change.SKU, Location: change.Location, After: change.After}
		if !change.Created {
			result.Changes[i].Before = &change.Before
		}
	}
	return result
}
