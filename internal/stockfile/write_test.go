package stockfile

import (
	"bytes"
	"encoding/csv"
	"io"
	"slices"
	"strings"
	"testing"

	"github.com/xuri/excelize/v2"

	"github.com/stocklock/stocklock/inventory"
)

var (
	formulas     = []string{"=1+1", "+A", "-5", "@x", "＝1", `="007"`, "=a,b"}
	convertibles = []string{"00123", "1.23E+12", "5012345678900", "1.50", "1-2", "MAR1", "TRUE"}
	otherNames   = []string{
		"'quoted", "''", "'", "'=1", "'007", "a;=1+1", `12" pan`, `"`, "Total", "#N/A", "sku", "Poêle", "a\uFFFDb", "_x0041_", "<b>&amp;", "\ufeffA",
	}
)

func product(sku string, counts ...int64) *inventory.Product {
	p := &inventory.Product{Key: inventory.KeyOf(sku), SKU: sku, Settings: inventory.Settings{LowStock: 5, Floor: -2, PerCustomer: 3}}
	for i, count := range counts {
		p.Levels = append(p.Levels, inventory.Level{Location: []string{"Oslo", "York"}[i], Counts: inventory.Counts{Available: count - 1, Locked: 1, Sold: 9}})
	}
	return p
}

func listed(products []*inventory.Product) Products {
	return func(yield func(*inventory.Product, error) bool) {
		for _, p := range products {
			if !yield(p, nil) {
				return
			}
		}
	}
}

func export(t *testing.T, write func(io.Writer, Products) error, products ...*inventory.Product) string {
	t.Helper()
	var out bytes.Buffer
	must(t, write(&out, listed(products)))
	return out.String()
}

func TestAnyNameIsReadBack(t *testing.T) {
	for _, names := range [][]string{formulas, convertibles, otherNames} {
		for _, name := range names {
			p := product(name, -7)
			p.Levels[0].Location = name
			for _, write := range []func(io.Writer, Products) error{WriteCSV, WriteXLSX} {
				expect(t, export(t, write, p), Options{}, name+"@"+name+"=-7 low_stock=5 floor=-2 per_customer=3")
			}
		}
	}
}

func TestASpreadsheetOpensNamesAsText(t *testing.T) {
	for _, name := range append(formulas, convertibles...) {
		rows, err := csv.NewReader(strings.NewReader(export(t, WriteCSV, product(name, 1)))).ReadAll()
		must(t, err)
		if rows[1][0] != "'"+name {
			t.Errorf("%s is in CSV as %s", name, rows[1][0])
		}
		book, err := excelize.OpenReader(strings.NewReader(export(t, WriteXLSX, product(name, 1))))
		must(t, err)
		kind, err := book.GetCellType(exportSheet, "A2")
		must(t, err)
		if kind != excelize.CellTypeInlineString {
			t.Errorf("%s is in a cell of type %d", name, kind)
		}
		must(t, book.Close())
	}
}

func TestAWorkbookThatCouldNotBeReadBackIsNotWritten(t *testing.T) {
	const maxUnpacked = 64 << 10
	for rows, fits := range map[int]bool{50: true, 200: false} {
		var out bytes.Buffer
		err := writeXLSX(&out, listed(slices.Repeat([]*inventory.Product{product("A", 1)}, rows)), maxUnpacked)
		if fits {
			must(t, err)
		} else if err == nil || !strings.Contains(err.Error(), "export as csv") || out.Len() > 0 {
			t.Errorf("%d rows gave %d bytes and %v", rows, out.Len(), err)
		}
	}
}

func TestEditedExport(t *testing.T) {
	text := export(t, WriteCSV, product("00123", 10, 20))
	edited := func(pairs ...string) string { return strings.NewReplacer(pairs...).Replace(text) }

	file, err := read(t, edited("York,20,5", "York,20,8"), Options{})
	must(t, err)
	oslo, york := &file.Entries[0], &file.Entries[1]
	if setting := york.Setting(false); !oslo.LeftAlone() || york.LeftAlone() || !setting.OnlyIfNew || *setting.LowStock != 8 || setting.Floor != nil {
		t.Errorf("an edit of low_stock alone asks for %+v", setting)
	}
	if oslo.Setting(true).LowStock != nil {
		t.Error("the row that was left alone would undo the edit")
	}
	expect(t, edited("York,20,5", "York,20,8", "Oslo,10,5", "Oslo,10,9"), Options{}, "row 3 [low_stock] gives 8…")
	expect(t, edited("'00123", "00123"), Options{}, "00123@Oslo=10…")
	expect(t, edited("'00123,York", "123,York"), Options{}, "row 3 [as_exported] …leading zeros…")
	expect(t, edited("York", "Rome"), Options{}, "row 3 [as_exported] …clear this cell")
	expect(t, edited("York,20", "York,25", "was 20", "was 25"), Options{}, "row 3 [as_exported] …has been edited…")
}
