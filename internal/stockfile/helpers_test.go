package stockfile

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/xuri/excelize/v2"
)

func read(t *testing.T, content string, options Options) (*File, error) {
	t.Helper()
	path := filepath.Join(t.TempDir(), "upload")
	must(t, os.WriteFile(path, []byte(content), 0o600))
	return Read(t.Context(), path, options)
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// describe puts what was read on one line: the error, or else the problems, or else the entries.
func describe(file *File, err error) string {
	if err != nil {
		return "error: " + err.Error()
	}
	var parts []string
	for _, problem := range file.Problems.List() {
		parts = append(parts, fmt.Sprintf("row %d [%s] %s", problem.Row, problem.Column, problem.Detail))
	}
	if len(parts) > 0 {
		return strings.Join(parts, "; ")
	}
	for i := range file.Entries {
		setting := file.Entries[i].Setting(true)
		part := fmt.Sprintf("%s@%s=%d", setting.SKU, setting.Location, *setting.OnHand)
		for i, value := range []*int64{setting.LowStock, setting.Floor, setting.PerCustomer} {
			if value != nil {
				part += fmt.Sprintf(" %s=%d", numberColumns[i+1], *value)
			}
		}
		parts = append(parts, part)
	}
	return strings.Join(parts, "; ")
}

// expect compares a description with want, in which … stands for any text.
func expect(t *testing.T, content string, options Options, want string) {
	t.Helper()
	got := describe(read(t, content, options))
	pieces := strings.Split(want, "…")
	rest, matches := strings.CutPrefix(got, pieces[0])
	for _, piece := range pieces[1:] {
		var found bool
		_, rest, found = strings.Cut(rest, piece)
		matches = matches && found
	}
	if !matches || (rest != "" && !strings.HasSuffix(want, "…")) {
		t.Errorf("reading %.200q\n got %s\nwant %s", content, got, want)
	}
}

// formatted is a cell with a number format.
type formatted struct {
	value  float64
	format string
}

type sheet struct {
	name   string
	hidden bool
	rows   [][]any
}

func workbook(t testing.TB, sheets ...sheet) string {
	t.Helper()
	book := excelize.NewFile()
	defer book.Close()
	for _, s := range sheets {
		_, err := book.NewSheet(s.name)
		must(t, err)
		must(t, book.SetSheetVisible(s.name, !s.hidden))
		for y, row := range s.rows {
			for x, value := range row {
				at := string(rune('A'+x)) + strconv.Itoa(y+1)
				if cell, ok := value.(formatted); ok {
					style, err := book.NewStyle(&excelize.Style{CustomNumFmt: &cell.format})
					must(t, err)
					must(t, book.SetCellStyle(s.name, at, at, style))
					value = cell.value
				}
				must(t, book.SetCellValue(s.name, at, value))
			}
		}
	}
	var out bytes.Buffer
	must(t, book.Write(&out))
	return out.String()
}

// asWorkbook is what a spreadsheet saves after it has opened a simple CSV file.
func asWorkbook(t testing.TB, text string) string {
	t.Helper()
	var rows [][]any
	for line := range strings.Lines(text) {
		var row []any
		for cell := range strings.SplitSeq(strings.TrimSuffix(line, "\n"), ",") {
			if number, err := strconv.ParseFloat(cell, 64); err == nil {
				row = append(row, number)
			} else {
				row = append(row, cell)
			}
		}
		rows = append(rows, row)
	}
	return workbook(t, sheet{name: "Count", rows: rows})
}
