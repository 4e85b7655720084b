package stockfile

import (
	"cmp"
	"fmt"
	"iter"
	"slices"
	"strings"
	"unicode/utf8"
	"unique"

	"github.com/stocklock/stocklock/inventory"
)

// The numbers of a row, in the order in which they are exported.
const (
	onHand = iota
	lowStock
	floor
	perCustomer
	numberCount
)

var numberColumns = [numberCount]column{columnOnHand, columnLowStock, columnFloor, columnPerCustomer}

// origin says where a row's number came from.
type origin uint8

const (
	absent origin = iota
	// exported is a number that is still as it was exported.
	exported
	typed
)

// place is a location, of which all the rows that spell it alike share one copy.
type place struct {
	name string
	key  inventory.Key
}

// Entry is the count of one product at one location. It is kept small, since there may be a million.
type Entry struct {
	SKU string
	// order is the product's key but for the case of ASCII letters, so that it is nearly always the SKU's own bytes.
	order   string
	place   unique.Handle[place]
	numbers [numberCount]int64
	origins [numberCount]origin
	row     int32
}

func (e *Entry) setSKU(sku string, key inventory.Key) {
	e.SKU = strings.Clone(sku) // it would keep its whole row in memory
	if e.order = e.SKU; utf8.RuneCountInString(sku) != len(sku) {
		e.order = strings.Clone(string(key))
	}
}

// Row counts from 1, as a spreadsheet shows it.
func (e *Entry) Row() int { return int(e.row) }

// Location is empty for the product's only one.
func (e *Entry) Location() string { return e.place.Value().name }

// LeftAlone reports a row of an export in which no number was edited.
func (e *Entry) LeftAlone() bool { return !slices.Contains(e.origins[:], typed) }

// Setting returns what the row asks for. What is still as it was exported must not undo later
// changes, so such a count applies only to a new location, and such a setting only to a new product.
func (e *Entry) Setting(newProduct bool) inventory.Setting {
	wanted := func(number int) *int64 {
		if e.origins[number] == typed || (e.origins[number] == exported && newProduct) {
			return &e.numbers[number]
		}
		return nil
	}
	return inventory.Setting{
		SKU: e.SKU, Location: e.Location(), OnHand: &e.numbers[onHand], OnlyIfNew: e.origins[onHand] == exported,
		LowStock: wanted(lowStock), Floor: wanted(floor), PerCustomer: wanted(perCustomer),
	}
}

func compareProducts(a, b *Entry) int {
	for i := range min(len(a.order), len(b.order)) {
		if x, y := a.order[i], b.order[i]; x != y && lower(x) != lower(y) {
			return cmp.Compare(lower(x), lower(y))
		}
	}
	return cmp.Compare(len(a.order), len(b.order))
}

func lower(c byte) byte {
	if 'A' <= c && c <= 'Z' {
		return c - 'A' + 'a'
	}
	return c
}

// Chunks cuts sorted entries into runs of about size, and never between those of one product.
func Chunks(entries []Entry, size int) iter.Seq[[]Entry] {
	return func(yield func([]Entry) bool) {
		for rest := entries; len(rest) > 0; {
			end := min(size, len(rest))
			for end < len(rest) && compareProducts(&rest[end-1], &rest[end]) == 0 {
				end++
			}
			if !yield(rest[:end]) {
				return
			}
			rest = rest[end:]
		}
	}
}

// reconcile sorts the entries, reports those that disagree, and leaves one for each product and location.
func (f *File) reconcile() {
	slices.SortFunc(f.Entries, func(a, b Entry) int {
		if order := compareProducts(&a, &b); order != 0 {
			return order
		}
		return cmp.Or(cmp.Compare(a.place.Value().key, b.place.Value().key), cmp.Compare(a.row, b.row))
	})
	kept := f.Entries[:0]
	for product := range Chunks(f.Entries, 1) {
		if len(product) > 1 {
			for number := lowStock; number < numberCount; number++ {
				f.reconcileSetting(product, number)
			}
			product = f.reconcileCounts(product)
		}
		kept = append(kept, product...)
	}
	f.Entries = kept
}

// reconcileSetting lets an edit in one of a product's rows win over its other rows as they were exported.
func (f *File) reconcileSetting(product []Entry, number int) {
	first := slices.IndexFunc(product, func(e Entry) bool { return e.origins[number] == typed })
	if first < 0 {
		return
	}
	for i := range product {
		switch entry := &product[i]; {
		case entry.origins[number] == exported:
			entry.origins[number] = absent
		case entry.origins[number] == typed && entry.numbers[number] != product[first].numbers[number]:
			f.disagree(entry, &product[first], number)
		}
	}
}

func (f *File) reconcileCounts(product []Entry) []Entry {
	// The file's first spelling is the one that a new product gets.
	sku := slices.MinFunc(product, func(a, b Entry) int { return cmp.Compare(a.row, b.row) }).SKU
	product[0].SKU = sku
	kept := product[:1]
	for _, entry := range product[1:] {
		switch last := &kept[len(kept)-1]; {
		case entry.place.Value().key == last.place.Value().key:
			f.mergeRepeat(last, &entry)
		case last.Location() == "":
			f.Problems.Add(last.Row(), f.header.heading(columnLocation),
				fmt.Sprintf("is empty, but row %d has %s at %s; name this row's location too", entry.row, quote(sku), quote(entry.Location())))
			*last = entry
		case len(kept) == inventory.MaxLocations:
			f.Problems.Add(entry.Row(), f.header.heading(columnLocation),
				fmt.Sprintf("is one too many: a product may have %d locations", inventory.MaxLocations))
		default:
			kept = append(kept, entry)
		}
	}
	return kept
}

func (f *File) mergeRepeat(first, repeat *Entry) {
	if repeat.numbers[onHand] != first.numbers[onHand] {
		f.disagree(repeat, first, onHand)
		return
	}
	f.Repeated++
	for number, origin := range repeat.origins {
		if origin > first.origins[number] {
			first.numbers[number], first.origins[number] = repeat.numbers[number], origin
		}
	}
}

func (f *File) disagree(entry, other *Entry, number int) {
	heading := f.header.heading(numberColumns[number])
	if f.Layout == ShopifyLocations {
		heading = entry.Location()
	}
	f.Problems.Add(entry.Row(), heading, fmt.Sprintf("gives %d for %s, but row %d gives %d; keep one of them",
		entry.numbers[number], quote(entry.SKU), other.row, other.numbers[number]))
}
