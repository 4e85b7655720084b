package store

import (
	"context"

	"github.com/stocklock/stocklock/inventory"
)

// leastAlike is where an UPDATE of its own starts to pay: MySQL takes about 55 µs for a statement, and saves 9 µs on a row.
const leastAlike = 7

// shift is what a batch did to a product's counters. Most products in a batch
// were ordered once, in a small quantity, so a few shifts describe most of them.
type shift struct {
	counts   inventory.Counts
	versions int64
	// pages is what the history gained.
	pages string
}

// shift fails for a row that changed in more than its counters and the end of its history.
func (r *productRow) shift() (shift, bool) {
	if len(r.history) <= len(r.storedHistory) || lowColumn(&r.Product) != lowColumn(&r.stored) {
		return shift{}, false
	}
	return shift{r.Counts().Minus(r.totals), r.Version - r.stored.Version, string(r.history[len(r.storedHistory):])}, true
}

// saveAlike writes one UPDATE for each shift that enough rows share, and returns the other rows.
func (b *batch) saveAlike(ctx context.Context, out writer, rows []*productRow) []*productRow {
	var rest []*productRow
	alike := map[shift][]*productRow{}
	for _, row := range rows {
		if shift, ok := row.shift(); ok {
			alike[shift] = append(alike[shift], row)
		} else {
			rest = append(rest, row)
		}
	}
	for shift, group := range alike {
		if len(group) < min(leastAlike, len(rows)) {
			rest = append(rest, group...)
			continue
		}
		keys := make([]string, len(group))
		for i, row := range group {
			keys[i] = string(row.Key)
		}
		statement, args := b.update(shift)
		for list, all := range inLists(b.dialect, keys, args...) {
			out.exec(ctx, statement+list, all...)
		}
	}
	return rest
}

// update returns a statement that ends in IN, and the arguments before those.
func (b *batch) update(shift shift) (statement string, args []any) {
	statement = "UPDATE stock" + b.dialect.useIndex("PRIMARY") + " SET updated_at = ?, history = " + b.dialect.extendHistory
	args = []any{micros(b.book.Stock.Now), []byte(shift.pages)}
	for _, column := range []struct {
		name string
		by   int64
	}{{"version", shift.versions}, {"available", shift.counts.Available}, {"pre", shift.counts.Pre}, {"locked", shift.counts.Locked}, {"sold", shift.counts.Sold}} {
		if column.by != 0 {
			statement, args = statement+", "+column.name+" = "+column.name+" + ?", append(args, column.by)
		}
	}
	return statement + " WHERE sku_key IN ", args
}
