package stockfile

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"unique"

	"github.com/stocklock/stocklock/inventory"
)

// progressRows is how many rows are read between reports of progress.
const progressRows = 1024

// rowReader turns the rows under a header into entries.
type rowReader struct {
	*File
	options Options
	// separator is zero for a sheet.
	separator rune
	places    map[string]unique.Handle[place]
	// unproven has the problems of each column of ShopifyLocations that has shown no count so far.
	// One that never does holds remarks, and is no location.
	unproven map[int]*Problems

	record *record
	failed bool
}

func readRows(ctx context.Context, rows table, separator rune, options Options) (*File, error) {
	h, err := findHeader(rows)
	if err != nil {
		return nil, err
	}
	if err := h.check(); err != nil {
		return nil, err
	}
	file := &File{Layout: h.layout, Problems: h.problems, header: h}
	if file.Problems.Count > 0 {
		return file, nil
	}
	r := rowReader{File: file, options: options, separator: separator, places: map[string]unique.Handle[place]{}, unproven: map[int]*Problems{}}
	for _, i := range h.locations {
		r.unproven[i] = &Problems{}
	}
	for {
		if r.record, err = nextFilled(rows); errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			return nil, err
		}
		if r.readRow(); file.Rows > MaxRows || len(file.Entries) > MaxRows {
			return nil, errTooManyRows
		}
		if file.Rows%progressRows == 0 && options.Progress != nil {
			options.Progress(file.Rows)
		}
	}
	if len(file.Entries) == 0 {
		for _, i := range h.locations {
			if problems := r.unproven[i]; problems != nil {
				file.Problems.addAll(problems)
			}
		}
	}
	file.reconcile()
	return file, ctx.Err()
}

func (r *rowReader) readRow() {
	r.Rows++
	r.failed = false
	switch {
	case r.record.fault != "":
		r.Problems.Add(r.record.row, "", r.record.fault)
	case r.overflows():
		r.Problems.Add(r.record.row, r.header.headings[len(r.header.headings)-1],
			fmt.Sprintf("is followed by more cells than the header has; put quotes around a value that contains %q", r.separator))
	case r.repeatsHeader():
		r.Skipped++
	case r.Layout == ShopifyLocations:
		r.readLocations()
	case r.carriesNoCount():
		r.Skipped++
	default:
		r.readCount()
	}
}

// overflows reports a line in which a separator inside a value has shifted the cells, as in 1,200 without quotes.
func (r *rowReader) overflows() bool {
	cells, width := r.record.cells, len(r.header.headings)
	if r.separator == 0 || len(cells) <= width {
		return false
	}
	// Spare empty cells are harmless, unless one was pushed there by the thousands of a count.
	count, counted := r.header.index[columnOnHand]
	return filled(cells[width:]) || (r.separator == ',' && counted && len(cells[count+1]) == 3 && allDigits(cells[count+1]))
}

// repeatsHeader reports the header of a further page, or of a file that was appended.
func (r *rowReader) repeatsHeader() bool {
	return slices.EqualFunc(r.record.cells, r.header.headings, func(cell, heading string) bool { return strings.TrimSpace(cell) == heading })
}

func (r *rowReader) cell(c column) cell {
	if i, found := r.header.index[c]; found {
		return r.record.cell(i)
	}
	return cell{}
}

// countColumn is the column that has this row's count.
func (r *rowReader) countColumn() column {
	if r.Layout == ShopifyStates && (r.cell(columnNewOnHand).text != "" || !r.header.has(columnOnHand)) {
		return columnNewOnHand
	}
	return columnOnHand
}

func (r *rowReader) carriesNoCount() bool {
	switch count := r.cell(r.countColumn()); r.Layout {
	case ShopifyStates:
		return r.cell(columnSKU).text == "" || count.notStocked() || (count.text == "" && !r.header.has(columnOnHand))
	case WooCommerce:
		return count.text == "" || strings.EqualFold(count.text, "parent")
	default:
		return false
	}
}

func (r *rowReader) fail(c column, err error) {
	if err != nil {
		r.failed = true
		r.Problems.Add(r.record.row, r.header.heading(c), detailOf(err))
	}
}

// detailOf leaves out the field that a refusal names, since a problem has its column.
func detailOf(err error) string {
	if refusal, ok := errors.AsType[*inventory.Refusal](err); ok {
		return refusal.Detail
	}
	return err.Error()
}

func (r *rowReader) newEntry() (Entry, inventory.Key) {
	entry := Entry{row: int32(r.record.row)}
	sku, key, err := r.cell(columnSKU).name()
	r.fail(columnSKU, err)
	entry.setSKU(sku, key)
	return entry, key
}

// placeOf reads a location. An empty cell means that of the options, if any.
func (r *rowReader) placeOf(c cell) (unique.Handle[place], error) {
	if known, found := r.places[c.text]; found && c.shown == "" {
		return known, nil
	}
	name, key := strings.TrimSpace(r.options.Location), inventory.KeyOf(r.options.Location)
	var err error
	if c.text != "" {
		name, key, err = c.name()
	}
	handle := unique.Make(place{name, key})
	if err == nil && c.shown == "" && len(r.places) < inventory.MaxLocations {
		r.places[strings.Clone(c.text)] = handle
	}
	return handle, err
}

// number reads a cell that may be empty.
func (r *rowReader) number(c column, least int64) (int64, origin) {
	cell := r.cell(c)
	if cell.text == "" {
		return 0, absent
	}
	value, err := cell.number(least, r.separator)
	r.fail(c, err)
	return value, typed
}

// deduction reads units that are in the count but are not for sale.
func (r *rowReader) deduction(c column) int64 {
	if r.Layout == ShopifyStates && r.cell(c).notStocked() {
		return 0
	}
	units, _ := r.number(c, 0)
	return units
}

func (r *rowReader) readCount() {
	entry, key := r.newEntry()
	var err error
	entry.place, err = r.placeOf(r.cell(columnLocation))
	r.fail(columnLocation, err)

	counted := r.countColumn()
	if entry.numbers[onHand], entry.origins[onHand] = r.number(counted, -inventory.MaxOnHand); entry.origins[onHand] == absent {
		r.fail(counted, errors.New("is empty; write 0 if there are none, or remove the row"))
	}
	entry.numbers[onHand] -= r.deduction(columnCommitted) + r.deduction(columnUnavailable)
	if r.header.has(columnStatus) && !r.forSale() {
		entry.numbers[onHand] = 0
	}
	entry.numbers[lowStock], entry.origins[lowStock] = r.number(columnLowStock, -inventory.MaxOnHand)
	entry.numbers[floor], entry.origins[floor] = r.number(columnFloor, -inventory.MaxOnHand)
	entry.numbers[perCustomer], entry.origins[perCustomer] = r.number(columnPerCustomer, 0)
	if !r.failed {
		r.fail(counted, inventory.CheckRange("", entry.numbers[onHand], -inventory.MaxOnHand, inventory.MaxOnHand))
	}
	if stamp := r.cell(columnExported).text; stamp != "" && !r.failed {
		r.fail(columnExported, entry.compareWithStamp(key, stamp))
	}
	if !r.failed {
		r.Entries = append(r.Entries, entry)
	}
}

// forSale reads Magento's status.
func (r *rowReader) forSale() bool {
	status := r.cell(columnStatus)
	switch simplify(status.text) {
	case "instock", "true":
		return true
	case "outofstock", "false":
		return false
	}
	value, err := status.number(0, r.separator)
	if err != nil || value > 1 {
		r.fail(columnStatus, fmt.Errorf("is %s; write 1 for in stock, or 0 for out of stock", quote(status.text)))
	}
	return value == 1
}

// readLocations reads a row that has a column for each location.
func (r *rowReader) readLocations() {
	if r.cell(columnSKU).text == "" {
		r.Skipped++
		return
	}
	entry, _ := r.newEntry()
	entry.origins[onHand] = typed
	before := len(r.Entries)
	for _, i := range r.header.locations {
		count, heading := r.record.cell(i), r.header.headings[i]
		if count.text == "" || count.notStocked() {
			continue
		}
		var countErr, placeErr error
		entry.numbers[onHand], countErr = count.number(-inventory.MaxOnHand, r.separator)
		entry.place, placeErr = r.placeOf(cell{text: heading})
		problems := r.unproven[i]
		if problems != nil && count.startsLikeNumber() {
			r.Problems.addAll(problems)
			delete(r.unproven, i)
		}
		if problems = r.unproven[i]; problems == nil {
			problems = &r.Problems
		}
		if err := cmp.Or(countErr, placeErr); err != nil {
			problems.Add(r.record.row, heading, detailOf(err))
		} else if !r.failed {
			r.Entries = append(r.Entries, entry)
		}
	}
	if len(r.Entries) == before {
		r.Skipped++
	}
}
