package client_test

import (
	"io"
	"strings"
	"testing"

	"github.com/stocklock/stocklock/api"
	"github.com/stocklock/stocklock/client"
)

func TestImportReportsProgressAndExportReadsBack(t *testing.T) {
	c, ctx := shop(t, 5, client.Config{}), t.Context()
	reports := 0
	result := must(c.ImportStock(ctx, client.Import{
		File:     strings.NewReader("sku,quantity\nMUG,7\nTEA,3\n"),
		Progress: func(api.ImportProgress) { reports++ },
	}))(t)
	equal(t, [2]int64{result.Created, result.Changed}, [2]int64{1, 1})
	equal(t, reports > 0, true)

	_, err := c.ImportStock(ctx, client.Import{File: strings.NewReader("sku,quantity\nMUG,2.5\n")})
	is(t, err, client.ErrInvalidRequest)
	equal(t, refusal(t, err).Rows[0].Row, 2)

	for _, format := range []api.ExportFormat{api.ExportFormatCSV, api.ExportFormatXLSX} {
		file := must(c.ExportStock(ctx, api.ExportStockParams{Format: format}))(t)
		equal(t, must(c.ImportStock(ctx, client.Import{File: file, DryRun: true}))(t).Unchanged, 2)
		is(t, file.Close(), nil)
	}
}

func TestBackupIsASQLiteFile(t *testing.T) {
	backup := must(shop(t, 5, client.Config{}).GetBackup(t.Context()))(t)
	equal(t, strings.HasPrefix(string(must(io.ReadAll(backup))(t)), "SQLite format 3\x00"), true)
	is(t, backup.Close(), nil)
}
