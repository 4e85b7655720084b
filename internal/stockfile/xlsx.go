package stockfile

import (
	"context"
	"io"
	"slices"
	"strings"

	"github.com/xuri/excelize/v2"

	"github.com/stocklock/stocklock/inventory"
)

const (
	// maxPartInMemory sends a larger sheet, or table of strings, to a temporary file.
	maxPartInMemory = 1 << 20
	// maxCells is as many as a CSV file has room for. A cell far to the right costs all those before it.
	maxCells = MaxBytes

	generalFormat, textFormat = 0, 49
)

func damaged(cause any) error {
	return unreadable("the file cannot be read as an xlsx workbook (%.200v); save it again as xlsx or CSV", cause)
}

func readWorkbook(ctx context.Context, path string, options Options) (file *File, err error) {
	if err := checkArchive(ctx, path); err != nil {
		return nil, err
	}
	// excelize trusts some of what a workbook says about itself, and panics where that is false.
	defer func() {
		if cause := recover(); cause != nil {
			file, err = nil, damaged(cause)
		}
	}()
	book, err := excelize.OpenFile(path, excelize.Options{UnzipSizeLimit: MaxBytes, UnzipXMLSizeLimit: maxPartInMemory})
	if book != nil {
		defer book.Close()
	}
	if err != nil {
		return nil, damaged(err)
	}
	name, err := pickSheet(ctx, book, options.Sheet)
	if err != nil {
		return nil, err
	}
	rows, err := openSheet(ctx, book, name)
	if err != nil {
		return nil, err
	}
	defer rows.close()
	return readRows(ctx, rows, 0, options)
}

// pickSheet finds the sheet that is named, or else the only visible one that has a header.
func pickSheet(ctx context.Context, book *excelize.File, wanted string) (string, error) {
	names := book.GetSheetList()
	if len(names) == 0 {
		return "", damaged("it has no sheet")
	}
	if wanted != "" {
		if !slices.ContainsFunc(names, func(name string) bool { return strings.EqualFold(name, wanted) }) {
			return "", inventory.Invalid("sheet", "is not in the workbook, which has %q", names)
		}
		return wanted, nil
	}
	var stocked []string
	var nearest *header
	for _, name := range names {
		if visible, _ := book.GetSheetVisible(name); !visible {
			continue
		}
		rows, err := openSheet(ctx, book, name)
		if err != nil {
			return "", err
		}
		h, err := findHeader(rows)
		if rows.close(); err != nil {
			return "", err
		}
		if nearest = nearer(nearest, h); h != nil && h.complete() {
			stocked = append(stocked, name)
		}
	}
	switch len(stocked) {
	case 0:
		return "", nearest.check()
	case 1:
		return stocked[0], nil
	}
	return "", inventory.Invalid("sheet", "is needed: the workbook has stock in each of %q", stocked)
}

// sheetTable reads each row as it is stored, since a format may round a count, and as it is shown,
// since a format may give a SKU its leading zeros or reveal a date.
type sheetTable struct {
	ctx context.Context //nolint:containedctx // A table lives for one call.
	// shown is nil in a workbook with no number formats.
	stored, shown *excelize.Rows
	cells         int
	record        record
}

func openSheet(ctx context.Context, book *excelize.File, name string) (*sheetTable, error) {
	t := &sheetTable{ctx: ctx}
	var err error
	if t.stored, err = book.Rows(name); err == nil && hasNumberFormats(book) {
		t.shown, err = book.Rows(name)
	}
	if err != nil {
		t.close()
		return nil, damaged(err)
	}
	return t, nil
}

func hasNumberFormats(book *excelize.File) bool {
	if book.Styles == nil || book.Styles.CellXfs == nil {
		return false
	}
	for _, style := range book.Styles.CellXfs.Xf {
		if id := style.NumFmtID; id != nil && *id != generalFormat && *id != textFormat {
			return true
		}
	}
	return false
}

func (t *sheetTable) next() (*record, error) {
	if err := t.ctx.Err(); err != nil {
		return nil, err
	}
	if !t.stored.Next() {
		if err := t.stored.Error(); err != nil {
			return nil, damaged(err)
		}
		return nil, io.EOF
	}
	t.record = record{row: t.record.row + 1}
	var err error
	t.record.cells, err = t.stored.Columns(excelize.Options{RawCellValue: true})
	if err == nil && t.shown != nil && t.shown.Next() {
		t.record.shown, err = t.shown.Columns()
	}
	if err != nil {
		return nil, damaged(err)
	}
	if t.cells += len(t.record.cells); t.cells > maxCells {
		return nil, ErrTooManyBytes
	}
	return &t.record, nil
}

func (t *sheetTable) close() {
	for _, rows := range [...]*excelize.Rows{t.stored, t.shown} {
		if rows != nil {
			_ = rows.Close() // it was only read
		}
	}
}
