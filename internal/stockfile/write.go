package stockfile

import (
	"archive/zip"
	"bufio"
	"bytes"
	"errors"
	"io"
	"iter"
	"strconv"
	"strings"

	"github.com/xuri/excelize/v2"

	"github.com/stocklock/stocklock/inventory"
)

const (
	exportSheet = "Stock"
	// nameWidth shows most SKUs whole, in characters.
	nameWidth = 28
	// writeBufferBytes makes each write to the network worth its system call.
	writeBufferBytes = 64 << 10
)

var exportHeadings = []string{
	string(columnSKU), string(columnLocation), string(columnOnHand),
	string(columnLowStock), string(columnFloor), string(columnPerCustomer), string(columnExported),
}

var errTooMuchForXLSX = inventory.Invalid("format",
	"cannot be xlsx: this much stock would unpack to more than the %d MiB that an import reads; export as csv", MaxBytes>>20)

// Products yields what is to be exported, or an error that ends it.
type Products = iter.Seq2[*inventory.Product, error]

// exportRow is a product at one location.
type exportRow struct {
	sku, location string
	numbers       [numberCount]int64
	stamp         string
}

func eachRow(products Products, write func(exportRow) error) error {
	for product, err := range products {
		if err != nil {
			return err
		}
		for _, level := range product.Levels {
			numbers := [numberCount]int64{level.Counts.OnHand(), product.LowStock, product.Floor, product.PerCustomer}
			if err := write(exportRow{product.SKU, level.Location, numbers, stamp(product.Key, inventory.KeyOf(level.Location), numbers)}); err != nil {
				return err
			}
		}
	}
	return nil
}

// WriteCSV streams an export as CSV. It starts with a byte order mark, without which Excel does not read UTF-8.
func WriteCSV(to io.Writer, products Products) error {
	out := bufio.NewWriterSize(to, writeBufferBytes)
	line := []byte("\ufeff" + strings.Join(exportHeadings, ",") + "\n")
	if _, err := out.Write(line); err != nil {
		return err
	}
	err := eachRow(products, func(row exportRow) error {
		line = appendName(appendName(line[:0], row.sku), row.location)
		for _, number := range row.numbers {
			line = append(strconv.AppendInt(line, number, 10), ',')
		}
		line = append(append(line, row.stamp...), '\n')
		_, err := out.Write(line)
		return err
	})
	if err != nil {
		return err
	}
	return out.Flush()
}

// appendName also quotes a semicolon, which encoding/csv cannot be made to do. Many spreadsheets split there, and would run what follows.
func appendName(line []byte, name string) []byte {
	if name = guard(name); strings.ContainsAny(name, `,;"`) {
		name = `"` + strings.ReplaceAll(name, `"`, `""`) + `"`
	}
	return append(append(line, name...), ',')
}

// WriteXLSX writes an export as a workbook. The sheet is gathered in a temporary file, and nothing is written until it is whole.
// A workbook that Read would find too large is refused.
func WriteXLSX(to io.Writer, products Products) error { return writeXLSX(to, products, MaxBytes) }

func writeXLSX(to io.Writer, products Products, maxUnpacked uint64) error {
	book := excelize.NewFile()
	defer book.Close()
	sheet, text, err := startSheet(book)
	if err != nil {
		return err
	}
	rows := 1
	err = eachRow(products, func(row exportRow) error {
		if rows++; rows > MaxRows {
			return errTooMuchForXLSX
		}
		return sheet.SetRow("A"+strconv.Itoa(rows), []any{
			excelize.Cell{StyleID: text, Value: guardInSheet(row.sku)},
			excelize.Cell{StyleID: text, Value: guardInSheet(row.location)},
			row.numbers[onHand], row.numbers[lowStock], row.numbers[floor], row.numbers[perCustomer], row.stamp,
		})
	})
	if err != nil {
		return err
	}
	if err := sheet.Flush(); err != nil {
		return err
	}
	packed, err := book.WriteToBuffer()
	if err != nil {
		return err
	}
	archive, err := zip.NewReader(bytes.NewReader(packed.Bytes()), int64(packed.Len()))
	if err != nil {
		return err
	}
	if size, _ := unpackedBytes(archive.File); size > maxUnpacked {
		return errTooMuchForXLSX
	}
	_, err = packed.WriteTo(to)
	return err
}

// startSheet writes the header, and returns the style that keeps a name as text even when it is edited.
func startSheet(book *excelize.File) (sheet *excelize.StreamWriter, text int, err error) {
	if err := book.SetSheetName(book.GetSheetName(0), exportSheet); err != nil {
		return nil, 0, err
	}
	if text, err = book.NewStyle(&excelize.Style{NumFmt: textFormat}); err != nil {
		return nil, 0, err
	}
	if sheet, err = book.NewStreamWriter(exportSheet); err != nil {
		return nil, 0, err
	}
	headings := make([]any, len(exportHeadings))
	for i, heading := range exportHeadings {
		headings[i] = heading
	}
	return sheet, text, errors.Join(
		sheet.SetColStyle(1, 2, text),
		sheet.SetColWidth(1, 2, nameWidth),
		sheet.SetPanes(&excelize.Panes{Freeze: true, YSplit: 1, TopLeftCell: "A2", ActivePane: "bottomLeft"}),
		sheet.SetRow("A1", headings))
}

// guardInSheet guards only a name that would not be read back, since a cell of text is never run or converted.
func guardInSheet(name string) string {
	if read, _, err := (cell{text: name}).name(); err == nil && read == name {
		return name
	}
	return guard(name)
}
