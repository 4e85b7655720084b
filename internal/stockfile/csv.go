package stockfile

import (
	"bufio"
	"bytes"
	"context"
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"strings"

	"golang.org/x/text/encoding/htmlindex"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/stocklock/stocklock/inventory"
)

// headBytes is the start of a file, in which its header must be.
const headBytes = 256 << 10

var (
	separators = [...]rune{',', ';', '\t', '|'}

	errLongRow = fmt.Errorf("is longer than %d MiB", maxRowBytes>>20)
)

func readCSV(ctx context.Context, content io.Reader, options Options) (*File, error) {
	encoding := unicode.UTF8
	if options.Encoding != "" {
		var err error
		if encoding, err = htmlindex.Get(options.Encoding); err != nil {
			return nil, inventory.Invalid("encoding", "is not known; name one such as utf-8, windows-1252 or shift_jis")
		}
	}
	text := bufio.NewReaderSize(transform.NewReader(content, unicode.BOMOverride(encoding.NewDecoder())), headBytes)
	head, err := text.Peek(headBytes)
	if err != nil && !errors.Is(err, io.EOF) {
		return nil, err
	}
	separator := findSeparator(ctx, head)
	return readRows(ctx, newCSVTable(ctx, text, separator), separator, options)
}

// findSeparator picks the one by which the header can be read.
func findSeparator(ctx context.Context, head []byte) rune {
	var nearest *header
	best := separators[0]
	for _, separator := range separators {
		// An error is met again, and reported, when the file is read.
		if h, _ := findHeader(newCSVTable(ctx, bytes.NewReader(head), separator)); nearer(nearest, h) != nearest {
			nearest, best = h, separator
		}
	}
	return best
}

type csvTable struct {
	ctx    context.Context //nolint:containedctx // A table lives for one call.
	lines  *lineTap
	reader *csv.Reader
	record record
}

func newCSVTable(ctx context.Context, text io.Reader, separator rune) *csvTable {
	lines := &lineTap{text: text}
	return &csvTable{ctx: ctx, lines: lines, reader: newCSVReader(lines, separator)}
}

func newCSVReader(text io.Reader, separator rune) *csv.Reader {
	reader := csv.NewReader(text)
	reader.Comma, reader.FieldsPerRecord, reader.ReuseRecord = separator, -1, true
	reader.TrimLeadingSpace = separator != '\t'
	return reader
}

func (t *csvTable) next() (*record, error) {
	if err := t.ctx.Err(); err != nil {
		return nil, err
	}
	cells, err := t.reader.Read()
	raw := t.lines.take(t.reader.InputOffset())
	// The reader passes over empty lines, which a spreadsheet numbers.
	line := bytes.TrimLeft(raw, "\n")
	t.record = record{row: t.record.row + len(raw) - len(line) + 1, cells: cells}
	if errors.Is(err, csv.ErrBareQuote) {
		t.record.cells, err = splitWithBareQuotes(string(line), t.reader.Comma)
	}
	switch {
	case errors.Is(err, csv.ErrQuote):
		t.record.fault = `has a quote that is not closed at the end of its cell; inside quotes, write a quote as ""`
	case errors.Is(err, errLongRow):
		return nil, unreadable("row %d %v; look for a quote that is not closed", t.record.row, errLongRow)
	case err != nil:
		return nil, err
	}
	return &t.record, nil
}

// splitWithBareQuotes reads a line with a cell such as 12" pizza. Only that line is read
// leniently: over a whole file, a quote that is never closed would swallow rows unnoticed.
func splitWithBareQuotes(line string, separator rune) ([]string, error) {
	reader := newCSVReader(strings.NewReader(strings.TrimSuffix(line, "\n")+"\n"), separator)
	reader.LazyQuotes = true
	cells, err := reader.Read()
	if err != nil || strings.HasSuffix(cells[len(cells)-1], "\n") {
		return nil, csv.ErrQuote
	}
	return cells, nil
}

// lineTap passes text on with every line ending as \n, and keeps the row that is being read.
type lineTap struct {
	text io.Reader
	// kept is what has been passed on from offset onwards.
	kept    bytes.Buffer
	offset  int64
	afterCR bool
}

func (l *lineTap) Read(p []byte) (int, error) {
	if l.kept.Len() > maxRowBytes {
		return 0, errLongRow
	}
	n, err := l.text.Read(p)
	passed := p[:0]
	for _, c := range p[:n] {
		if c == '\r' {
			passed = append(passed, '\n')
		} else if c != '\n' || !l.afterCR {
			passed = append(passed, c)
		}
		l.afterCR = c == '\r'
	}
	l.kept.Write(passed)
	return len(passed), err
}

// take returns the text from the last call's offset up to this one.
func (l *lineTap) take(offset int64) []byte {
	taken := l.kept.Next(int(offset - l.offset))
	l.offset = offset
	return taken
}
