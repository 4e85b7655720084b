package stockfile

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"

	"github.com/stocklock/stocklock/inventory"
)

var layouts = []struct {
	layout     Layout
	text, want string
	skipped    int
}{
	{Plain, `Name,Qty,SKU,Committed,Low stock,floor,per_customer
Rope,1500,ROPE-9,20,50,-5,2
Crêpe pan,3,Poêle,,,,
`, "Poêle@=3; ROPE-9@=1480 low_stock=50 floor=-5 per_customer=2", 0},
	{ShopifyStates, `Handle,Option1 Name,SKU,Location,Unavailable (not editable),Committed (not editable),Available (not editable),On hand (current),On hand (new)
rope,Size,ROPE-9,Oslo,1,4,25,30,
rope,Size,ROPE-9,Turin,0,1,7,8,16
rope,Size,ROPE-9,York,not stocked,not stocked,not stocked,not stocked,6
peg,Size,PEG,Oslo,0,3,-3,0,
peg,Size,PEG,Turin,not stocked,not stocked,not stocked,not stocked,
voucher,Size,,Oslo,0,0,9,9,
`, "PEG@Oslo=-3; ROPE-9@Oslo=25; ROPE-9@Turin=15; ROPE-9@York=6", 2},
	{ShopifyLocations, `Handle,Title,Option1 Name,Option1 Value,SKU,HS Code,COO,Oslo,Floor,Remarks
rope,Rope,Size,9,ROPE-9,560750,NO,25,7,reorder
peg,Peg,Size,1,PEG,,,-3,not stocked,
tarp,Tarp,Size,2,TARP,,,,not stocked,
voucher,Voucher,Size,1,,,,9,9,
`, "PEG@Oslo=-3; ROPE-9@Floor=7; ROPE-9@Oslo=25", 2},
	{Magento, `source_code,sku,status,quantity
default,ROPE-9,1,6.0000
north,ROPE-9,1,11.0000
default,PEG,0,80.0000
`, "PEG@default=0; ROPE-9@default=6; ROPE-9@north=11", 0},
	{WooCommerce, `ID,Type,SKU,In stock?,Stock,Low stock amount
1,variable,ROPE,1,30,4
2,variation,ROPE-9,1,parent,
3,simple,PEG,backorder,'-3,
4,simple,,1,,
`, "PEG@=-3; ROPE@=30 low_stock=4", 2},
}

func TestEachLayoutHoweverItIsSaved(t *testing.T) {
	replace := func(old, by string) func(string) string {
		return func(text string) string { return strings.ReplaceAll(text, old, by) }
	}
	ways := map[string]func(string) string{
		"clean":               func(text string) string { return text },
		"semicolons":          replace(",", ";"),
		"tabs":                replace(",", "\t"),
		"padded":              replace(",", " , "),
		"CR":                  replace("\n", "\r"),
		"empty rows":          replace("\n", "\n\n,,\n"),
		"trailing separators": replace("\n", ",\n"),
		"extra column":        replace("\n", ",see below\n"),
		"no last newline":     strings.TrimSpace,
		"BOM and CRLF":        func(text string) string { return "\ufeff" + replace("\n", "\r\n")(text) },
		"title":               func(text string) string { return "sep=;\nStock, by SKU, in \"May\"\n\n" + replace(",", ";")(text) },
		"xlsx":                func(text string) string { return asWorkbook(t, "Stock count\n\n"+text) },
		"UTF-16": func(text string) string {
			encoded, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(replace(",", "\t")(text))
			must(t, err)
			return encoded
		},
	}
	for _, sample := range layouts {
		for way, save := range ways {
			t.Run(string(sample.layout)+"/"+way, func(t *testing.T) {
				file, err := read(t, save(sample.text), Options{})
				if got := describe(file, err); got != sample.want {
					t.Fatalf("got  %s\nwant %s", got, sample.want)
				}
				if file.Layout != sample.layout || file.Skipped != sample.skipped {
					t.Errorf("read as %s with %d skipped, want %d", file.Layout, file.Skipped, sample.skipped)
				}
			})
		}
	}
}

func TestCounts(t *testing.T) {
	for text, want := range map[string]int64{
		"6.0000": 6, "6,0": 6, "0.000": 0, "007": 7, "+4": 4, "-4": -4, "−4": -4, "4-": -4, "(4)": -4, "１２": 12, "2.0E+01": 20,
		"1,200": 1200, "1,000": 1000, "1 200": 1200, "1\u00a0200": 1200, "1'200": 1200, "1,200.00": 1200, "1.200,00": 1200,
		"1.200.000": 1_200_000, "12,00,000": 1_200_000, "1000000000000": inventory.MaxOnHand,
	} {
		expect(t, "sku,qty\nA,\""+text+`"`, Options{}, fmt.Sprint("A@=", want))
	}
	for text, want := range map[string]string{
		"": "is empty", "2.5": "never rounded", "2,5": "never rounded", "0,500": "never rounded", "1,200.5": "never rounded", "2.5E+00": "never rounded",
		"1.200": "may have decimals", "1.000": "may have decimals", "1.2E+03": "dropped digits",
		"-": "whole number", "12 34": "whole number", "ten": "whole number", "--4": "whole number",
		"1000000000001": "to 1000000000000", "99999999999999999999999": "to 1000000000000",
	} {
		expect(t, "sku,qty\nA,\""+text+`"`, Options{}, "row 2 [qty] …"+want+"…")
	}
	expect(t, "sku;qty\nA;1,200", Options{}, "A@=1200")
	expect(t, "sku;qty\nA;6,000", Options{}, "row 2 [qty] …may have decimals…")
}

func TestRows(t *testing.T) {
	for _, c := range []struct{ name, text, want string }{
		{"a SKU is no number", "sku,count\n00123,1\n123,2\n1.50,3\n12E3,4", "00123@=1; 1.50@=3; 123@=2; 12E3@=4"},
		{"mangled SKUs", "sku,count\n1.23E+12,1\n\"5,01E+12\",1\n#REF!,1", "row 2 [sku] …dropped digits…row 3 [sku] …row 4 [sku] …formula…"},
		{"guarded SKUs", "sku,count\n'007,1\n'tis,2\n=\"008\",3\n'1.23E+12,4", "'tis@=2; 007@=1; 008@=3; 1.23E+12@=4"},
		{"totals", "sku,count\nA,1\nTotal,1", "row 3 [sku] …row of totals…"},
		{"no SKU", "sku,count\n,1", "row 2 [sku] must not be empty"},
		{"rows that agree", "sku,count,floor\nCafé,1,\nCAFE\u0301,1,2", "Café@=1 floor=2"},
		{"counts that disagree", "sku,count\nabc,1\nx,1\nABC,2", `row 4 [count] gives 2 for "ABC", but row 2 gives 1…`},
		{"settings that disagree", "sku,location,count,floor\nA,x,1,1\nA,y,1,2", "row 3 [floor] gives 2…"},
		{"a location only in some rows", "sku,location,count\nA,,1\nA,y,1", "row 2 [location] is empty…"},
		{"first spelling", "sku,location,count\nMug,z,1\nMUG,a,2", "Mug@a=2; Mug@z=1"},
		{"thousands without quotes", "sku,count\nA,1,200", "row 2 [count] is followed by more cells…"},
		{"thousands that push out an empty cell", "sku,count,floor\nA,1,200,", "row 2 [floor] is followed by more cells…"},
		{"an inch mark", "sku,name,count\nA,12\" pan,1\nB,pot,2", "A@=1; B@=2"},
		{"an open quote", "sku,count,name\nA,1,\"pan\nB,2,pot\n", "row 2 [] has a quote that is not closed…"},
		{"rows as a spreadsheet numbers them", "Title\r\n\r\nsku,name,count\r\nA,\"two\r\nlines\",1\r\n\r\nB,,x", "row 6 [count] …"},
		{"a repeated header", "sku,count\nA,1\nsku,count\nB,2", "A@=1; B@=2"},
		{"two counts", "sku,qty,stock\nA,1,2", `row 1 [stock] means the same as the column "qty"…`},
		{"no count", "sku;price\nA;1", "error: the header in row 1 has no column for the count…"},
		{"no header", "A,1", "error: no header was found…"},
		{"nothing", "", "error: the file is empty…"},
		{"not UTF-8", "sku,count\nA,1\nPo\xeale,2", "row 3 [sku] has bytes that are not valid text…"},
		{"not UTF-8 where it does not matter", "sku,name,count\nA,Po\xeale,2", "A@=2"},
		{"UTF-16 with no mark", "s\x00k\x00u\x00,\x00q\x00t\x00y\x00\n\x00A\x00,\x001\x00", "error: row 1 has bytes that are not valid text…"},
		{"an old workbook", "\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1", "error: the file is an old .xls…"},
		{"an unknown status", "source_code,sku,status,quantity\nx,A,2,1", "row 2 [status] …"},
		{"a word among a location's counts", "Handle,Option1 Name,SKU,Oslo\na,,A,few\nb,,B,2", "row 2 [Oslo] …"},
		{"too many locations", "Handle,COO,SKU" + strings.Repeat(",Oslo", inventory.MaxLocations+1), "error: the header in row 1 has 1001 columns that may be locations…"},
		{"an endless row", "sku,count\n\"" + strings.Repeat("x", 2*maxRowBytes), "error: row 2 is longer than 1 MiB…"},
	} {
		t.Run(c.name, func(t *testing.T) { expect(t, c.text, Options{}, c.want) })
	}
}

func TestOptions(t *testing.T) {
	expect(t, "sku,count\nPo\xeale,2", Options{Encoding: "windows-1252"}, "Poêle@=2")
	expect(t, "\ufeffsku,count\nPoêle,2", Options{Encoding: "windows-1252"}, "Poêle@=2")
	expect(t, "sku,count", Options{Encoding: "runes"}, "error: encoding is not known…")
	expect(t, "sku,count", Options{Sheet: "Count"}, "error: sheet is for a workbook…")
	expect(t, "sku,location,count\nA,,1\nA,York,2", Options{Location: "Oslo"}, "A@Oslo=1; A@York=2")
}

func TestTooManyRows(t *testing.T) {
	if _, err := read(t, "sku,stock,published\n"+strings.Repeat("A,,1\n", MaxRows+1), Options{}); !errors.Is(err, ErrTooLarge) {
		t.Errorf("got %v", err)
	}
}

func TestOnlyTheFirstProblemsAreKept(t *testing.T) {
	file, err := read(t, "sku,count\n"+strings.Repeat("A,x\n", MaxProblems+5), Options{})
	must(t, err)
	if problems := &file.Problems; problems.Count != MaxProblems+5 || len(problems.List()) != MaxProblems {
		t.Errorf("%d listed: %v", len(problems.List()), problems)
	}
}

func TestChunksKeepAProductTogether(t *testing.T) {
	file, err := read(t, "sku,location,count\nc,x,1\nB,x,1\na,x,1\nb,y,1\nd,x,1\ne,x,1", Options{})
	must(t, err)
	var got []string
	for chunk := range Chunks(file.Entries, 2) {
		got = append(got, describe(&File{Entries: chunk}, nil))
	}
	if want := "a@x=1; B@x=1; b@y=1 | c@x=1; d@x=1 | e@x=1"; strings.Join(got, " | ") != want {
		t.Errorf("got %q, want %s", got, want)
	}
}

// FuzzRead checks that any file is refused with a reason, or gives settings that the rules accept, once each and in order.
func FuzzRead(f *testing.F) {
	for _, sample := range layouts {
		f.Add([]byte(sample.text))
	}
	f.Add([]byte(asWorkbook(f, layouts[0].text)))
	f.Add([]byte("sku;location;qty;as_exported\r\n'007;\"a;b\";1 200;\r\n12\" pan;;2.0E+01;was 1/0/0/0 #00000000\r\n"))
	path := filepath.Join(f.TempDir(), "upload")
	f.Fuzz(func(t *testing.T, content []byte) {
		must(t, os.WriteFile(path, content, 0o600))
		file, err := Read(t.Context(), path, Options{})
		if _, refused := errors.AsType[*inventory.Refusal](err); refused || errors.Is(err, ErrTooLarge) {
			return
		}
		must(t, err)
		last := ""
		for i := range file.Entries {
			setting := file.Entries[i].Setting(true)
			key, err := setting.Check()
			must(t, err)
			place := string(key) + "\x00" + string(inventory.KeyOf(setting.Location))
			if place <= last {
				t.Fatalf("%q follows %q", place, last)
			}
			last = place
		}
		for _, problem := range file.Problems.List() {
			if problem.Row < 1 || problem.Detail == "" || !utf8.ValidString(problem.Detail) {
				t.Fatalf("a problem is %+v", problem)
			}
		}
	})
}
