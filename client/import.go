package client

import (
	"context"
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"time"

	"github.com/stocklock/stocklock/api"
)

// Import is a stock file and how to read it.
type Import struct {
	// File is CSV or xlsx. It is streamed, and not closed.
	File io.Reader
	// Size is the file's length, or zero if that is not known. With it, a file past the limit is refused before it is sent.
	Size int64
	// DryRun shows the changes and makes none.
	DryRun bool
	// AsOf is when the stock was counted. Zero means the import's start.
	AsOf time.Time
	// Location is for rows that name none.
	Location string
	// Encoding names a CSV file's encoding, if it is not UTF-8 and has no byte order mark.
	Encoding string
	// Sheet names the sheet of a workbook.
	Sheet string
	// Progress, if set, is called as the server gets on, on the caller's goroutine.
	Progress func(api.ImportProgress)
}

// ImportStock calls POST /v1/import: import a stock file. A file with bad rows changes nothing, and the [*Error] lists them.
//
// The file can be read only once, so this call is never retried. An interrupted import may be partly applied, and is safe
// to run again with the same AsOf. So set AsOf, from [Client.GetStatus] if the count has no time of its own.
func (c *Client) ImportStock(ctx context.Context, in Import, options ...Option) (*api.ImportResult, error) {
	r := newRequest(http.MethodPost, "/v1/import", options)
	r.setQuery("dry_run", in.DryRun)
	r.setQuery("as_of", in.AsOf)
	r.setQuery("location", in.Location)
	r.setQuery("encoding", in.Encoding)
	r.setQuery("sheet", in.Sheet)
	r.header.Set("Content-Type", "application/octet-stream")
	r.header.Set("Accept", "application/x-ndjson")
	r.header.Set("Expect", "100-continue")
	answer, err := c.send(ctx, r, io.NopCloser(in.File), in.Size)
	if err != nil {
		return nil, err
	}
	defer func() { _ = answer.Close() }()
	for lines := json.NewDecoder(answer); ; {
		var line api.ImportProgress
		switch err := lines.Decode(&line); {
		case errors.Is(err, io.EOF):
			return nil, noAnswer(io.ErrUnexpectedEOF)
		case err != nil:
			return nil, noAnswer(err)
		case line.Error != nil:
			return nil, &Error{Problem: *line.Error}
		case line.Result != nil:
			return line.Result, nil
		case in.Progress != nil:
			in.Progress(line)
		}
	}
}
