package stockfile

import (
	"archive/zip"
	"bytes"
	"errors"
	"io"
	"strings"
	"testing"
)

func TestNumberFormats(t *testing.T) {
	for _, c := range []struct {
		name       string
		sku, count any
		want       string
	}{
		{"leading zeros", formatted{123, "00000"}, 1, "00123@=1"},
		{"a barcode shown with an exponent", formatted{5012345678900, "0.00E+00"}, 1, "5012345678900@=1"},
		{"thousands", formatted{1234, "#,##0"}, formatted{1200, "#,##0.00"}, "1234@=1200"},
		{"a fraction shown rounded", "A", formatted{2.5, "0"}, "row 2 [qty] …never rounded"},
		{"a SKU that became a date", formatted{46082, "mmm-yy"}, 1, `row 2 [sku] shows "Mar-26" but holds "46082"…`},
		{"a count that became a date", "A", formatted{46082, "d-mmm"}, "row 2 [qty] shows…"},
	} {
		t.Run(c.name, func(t *testing.T) {
			expect(t, workbook(t, sheet{name: "Count", rows: [][]any{{"sku", "qty"}, {c.sku, c.count}}}), Options{}, c.want)
		})
	}
}

func TestChoiceOfSheet(t *testing.T) {
	stock := func(name string, hidden bool) sheet { return sheet{name, hidden, [][]any{{"sku", "qty"}, {name, 1}}} }
	notes := sheet{name: "Notes", rows: [][]any{{"Counted on Monday"}}}
	expect(t, workbook(t, notes, stock("Old", true), stock("Oslo", false)), Options{}, "Oslo@=1")
	expect(t, workbook(t, notes), Options{}, "error: no header was found…")
	both := workbook(t, stock("Oslo", false), stock("York", false))
	expect(t, both, Options{}, `error: sheet is needed…["Oslo" "York"]`)
	expect(t, both, Options{Sheet: "york"}, "York@=1")
	expect(t, both, Options{Sheet: "Rome"}, "error: sheet is not in the workbook…")
}

// repack passes each part of a workbook through edit.
func repack(t *testing.T, book string, edit func(string) string) string {
	t.Helper()
	archive, err := zip.NewReader(strings.NewReader(book), int64(len(book)))
	must(t, err)
	var out bytes.Buffer
	packer := zip.NewWriter(&out)
	for _, part := range archive.File {
		from, err := part.Open()
		must(t, err)
		content, err := io.ReadAll(from)
		must(t, err)
		to, err := packer.Create(part.Name)
		must(t, err)
		_, err = io.WriteString(to, edit(string(content)))
		must(t, err)
	}
	must(t, packer.Close())
	return out.String()
}

func TestDamagedWorkbookIsNotReadInPart(t *testing.T) {
	book := asWorkbook(t, "sku,qty\nA,1\nB,2\n")
	before3 := func(text string) string {
		return repack(t, book, func(part string) string { return strings.Replace(part, `<row r="3"`, text+`<row r="3"`, 1) })
	}
	expect(t, before3(""), Options{}, "A@=1; B@=2")
	expect(t, before3("&"), Options{}, "error: the file cannot be read as an xlsx workbook…syntax error…")
	expect(t, before3("<row>"+strings.Repeat("<c/>", maxRowBytes/2)+"</row>"), Options{}, "error: …a row is longer than 1 MiB…")
	expect(t, book[:len(book)/2], Options{}, "error: the file cannot be read as an xlsx workbook…")
}

func TestWorkbookIsRefusedByItsDeclaredSize(t *testing.T) {
	for name, size := range map[string]uint64{"xl/worksheets/sheet1.xml": MaxBytes + 1, "xl/styles.xml": maxOtherBytes + 1} {
		var out bytes.Buffer
		packer := zip.NewWriter(&out)
		_, err := packer.CreateRaw(&zip.FileHeader{Name: name, Method: zip.Deflate, UncompressedSize64: size})
		must(t, errors.Join(err, packer.Close()))
		if _, err := read(t, out.String(), Options{}); !errors.Is(err, ErrTooLarge) {
			t.Errorf("%s: got %v", name, err)
		}
	}
}
