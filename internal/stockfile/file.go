// Package stockfile reads and writes stock files, as CSV or xlsx. It knows how
// shops lay them out and what spreadsheets do to them, and nothing of the database.
package stockfile

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"

	"github.com/stocklock/stocklock/inventory"
)

const (
	// MaxRows is the most rows, and the most counts, in a file. All are kept in memory, to be checked against each other.
	MaxRows = 1_000_000
	// MaxBytes is the largest file, and the most that a workbook may unpack to.
	MaxBytes = 256 << 20
	// maxRowBytes leaves room for product descriptions, and stops one endless cell from filling the memory.
	maxRowBytes = 1 << 20
)

// ErrTooLarge marks a file that is past a limit.
var ErrTooLarge = errors.New("the file is too large")

// ErrTooManyBytes refuses a file of more than MaxBytes.
var ErrTooManyBytes = fmt.Errorf("%w: the limit is %d MiB; split it", ErrTooLarge, MaxBytes>>20)

var errTooManyRows = fmt.Errorf("%w: the limit is %d rows or counts; split it", ErrTooLarge, MaxRows)

// Options say how to read a file. All may be left out.
type Options struct {
	// Location is for rows that name none.
	Location string
	// Encoding is that of a CSV file with no byte order mark. Empty means UTF-8.
	Encoding string
	// Sheet is empty for a workbook's only sheet of stock.
	Sheet string
	// Progress is called now and then with the number of rows read.
	Progress func(rows int)
}

// File is what a stock file says.
type File struct {
	Layout Layout
	// Entries has one for each product and location of the good rows, in the order of the products' keys.
	Entries []Entry
	// Rows counts those under the header that are not empty, Skipped those that by their
	// layout carry no count, and Repeated the counts that an earlier row had already given.
	Rows, Skipped, Repeated int
	Problems                Problems

	header *header
}

// Read reads the CSV file or workbook at a path. Bad rows are listed in the result. A file that cannot be
// read at all gets an *inventory.Refusal or ErrTooLarge.
func Read(ctx context.Context, path string, options Options) (*File, error) {
	if err := inventory.CheckLocation("location", options.Location); err != nil {
		return nil, err
	}
	content, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer content.Close()
	var magic [4]byte
	if _, err := content.ReadAt(magic[:], 0); err != nil && !errors.Is(err, io.EOF) {
		return nil, err
	}
	switch {
	case bytes.Equal(magic[:], []byte("PK\x03\x04")):
		return readWorkbook(ctx, path, options)
	case bytes.Equal(magic[:], []byte("\xd0\xcf\x11\xe0")):
		return nil, unreadable("the file is an old .xls workbook, or has a password; save it as xlsx or CSV, without a password")
	case options.Sheet != "":
		return nil, inventory.Invalid("sheet", "is for a workbook, and this file is not one")
	}
	return readCSV(ctx, content, options)
}

// ColumnOf returns the file's own heading for a field of a setting.
func (f *File) ColumnOf(field string) string { return f.header.heading(column(field)) }

func unreadable(format string, args ...any) error {
	return inventory.Refuse(inventory.InvalidRequest, format, args...)
}
