package stockfile

import (
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"unicode"

	"github.com/stocklock/stocklock/inventory"
)

// Layout names a way in which shops arrange a stock file.
type Layout string

// The layouts that are read.
const (
	Plain Layout = "plain"
	// Export is Plain with a column that says what each row was exported as.
	Export           Layout = "export"
	ShopifyStates    Layout = "shopify-states"
	ShopifyLocations Layout = "shopify-locations"
	Magento          Layout = "magento"
	WooCommerce      Layout = "woocommerce"
)

// column is the meaning of a column. Where a setting has such a field, it is that field's name.
type column string

const (
	columnSKU         column = "sku"
	columnLocation    column = "location"
	columnOnHand      column = "on_hand"
	columnNewOnHand   column = "on_hand_new"
	columnCommitted   column = "committed"
	columnUnavailable column = "unavailable"
	columnStatus      column = "status"
	columnLowStock    column = "low_stock"
	columnFloor       column = "floor"
	columnPerCustomer column = "per_customer"
	columnExported    column = "as_exported"
)

// The tables below have headings as simplify leaves them.
var plainColumns = map[string]column{
	"sku": columnSKU, "location": columnLocation, "committed": columnCommitted,
	"onhand": columnOnHand, "quantity": columnOnHand, "qty": columnOnHand, "stock": columnOnHand, "count": columnOnHand,
	"lowstock": columnLowStock, "floor": columnFloor, "percustomer": columnPerCustomer, "asexported": columnExported,
}

// ownColumns has what each layout reads besides plainColumns.
var ownColumns = map[Layout]map[string]column{
	ShopifyStates: {
		"onhandcurrent": columnOnHand, "onhandnew": columnNewOnHand, "committednoteditable": columnCommitted,
		"unavailable": columnUnavailable, "unavailablenoteditable": columnUnavailable,
	},
	Magento:     {"sourcecode": columnLocation, "status": columnStatus},
	WooCommerce: {"lowstockamount": columnLowStock},
}

// shopifyDescriptions are the columns of ShopifyLocations that are not locations.
var shopifyDescriptions = []string{
	"handle", "title", "sku", "hscode", "coo",
	"option1name", "option1value", "option2name", "option2value", "option3name", "option3value",
}

// maxTitleRows is how many rows that are not empty may stand above the header.
const maxTitleRows = 50

// header says where a file keeps what.
type header struct {
	layout   Layout
	row      int
	headings []string
	index    map[column]int
	// locations has the columns of ShopifyLocations that may be locations.
	locations []int
	// problems has the columns that mean the same as an earlier one.
	problems Problems
}

// heading returns a column's name as the file spells it.
func (h *header) heading(c column) string {
	if i, found := h.index[c]; found {
		return h.headings[i]
	}
	return string(c)
}

// simplify keeps only letters and digits, so that "On hand" is on_hand.
func simplify(heading string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsLetter(r) || unicode.IsDigit(r) {
			return unicode.ToLower(r)
		}
		return -1
	}, heading)
}

func layoutOf(names []string) Layout {
	has := func(wanted ...string) bool {
		return slices.ContainsFunc(names, func(name string) bool { return slices.Contains(wanted, name) })
	}
	counted := slices.ContainsFunc(names, func(name string) bool { return plainColumns[name] == columnOnHand })
	switch {
	case has("asexported"):
		return Export
	case has("onhandcurrent", "onhandnew"), has("handle") && has("location") && has("onhand"):
		return ShopifyStates
	case has("handle") && has("option1name", "option1value", "hscode", "coo") && !has("location") && !counted:
		return ShopifyLocations
	case has("sourcecode"):
		return Magento
	case has("stock") && has("instock", "lowstockamount", "backordersallowed", "soldindividually", "published"):
		return WooCommerce
	}
	return Plain
}

// parseHeader reads a row as if it were the header.
func parseHeader(r *record) *header {
	h := &header{row: r.row, index: map[column]int{}}
	names := make([]string, len(r.cells))
	for i, cell := range r.cells {
		h.headings, names[i] = append(h.headings, strings.TrimSpace(cell)), simplify(cell)
	}
	h.layout = layoutOf(names)
	for i, name := range names {
		if h.layout == ShopifyLocations && name != "sku" {
			if h.headings[i] != "" && !slices.Contains(shopifyDescriptions, name) {
				h.locations = append(h.locations, i)
			}
			continue
		}
		meaning, known := ownColumns[h.layout][name]
		if !known {
			meaning, known = plainColumns[name]
		}
		if earlier, again := h.index[meaning]; again {
			h.problems.Add(h.row, h.headings[i], fmt.Sprintf("means the same as the column %s; remove or rename one of them", quote(h.headings[earlier])))
		} else if known {
			h.index[meaning] = i
		}
	}
	return h
}

func (h *header) has(c column) bool {
	_, found := h.index[c]
	return found
}

func (h *header) complete() bool {
	return h.has(columnSKU) && (h.has(columnOnHand) || h.has(columnNewOnHand) || len(h.locations) > 0)
}

// findHeader reads up to the first row that names a SKU column and a count. Without one, it returns the row that came nearest, or nil.
func findHeader(rows table) (*header, error) {
	var nearest *header
	for range maxTitleRows + 1 {
		r, err := nextFilled(rows)
		if errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			return nil, err
		}
		h := parseHeader(r)
		if h.complete() {
			return h, nil
		}
		nearest = nearer(nearest, h)
	}
	return nearest, nil
}

// nearer returns the row that is more like a header. Either may be nil.
func nearer(a, b *header) *header {
	if a == nil || (b != nil && !a.complete() && (b.complete() || len(b.index) > len(a.index))) {
		return b
	}
	return a
}

// check refuses what findHeader returned, unless the rows under it can be read.
func (h *header) check() error {
	const counts = "on_hand, quantity, qty, stock or count"
	switch {
	case h == nil:
		return unreadable("the file is empty; it needs a header such as sku,on_hand")
	case strings.Contains(strings.Join(h.headings, ""), "\x00"):
		return unreadable("row %d %s", h.row, notText)
	case len(h.locations) > inventory.MaxLocations:
		// Each such column is looked at in every row, and may keep MaxProblems of its own.
		return unreadable("the header in row %d has %d columns that may be locations, and the limit is %d; split the file",
			h.row, len(h.locations), inventory.MaxLocations)
	case h.complete():
		return nil
	case h.has(columnSKU):
		return unreadable("the header in row %d has no column for the count; name it %s", h.row, counts)
	}
	return unreadable("no header was found: a row must name a column sku, and another %s; row %d has %s",
		counts, h.row, quote(strings.Join(h.headings, ", ")))
}
