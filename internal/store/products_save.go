package store

import (
	"context"
	"database/sql"
	"slices"

	"github.com/stocklock/stocklock/inventory"
)

// Selling changes only counterColumns. Writing no more is a large part of the speed.
const (
	counterColumns = "sku_key, version, updated_at, available, pre, locked, sold, low, history"
	productColumns = counterColumns + ", location_key, details"
	levelColumns   = "sku_key, location_key, location, available, pre, locked, sold, recounted"
)

var (
	// A new product's row could not be locked, so a race to create it must fail on the key.
	newProducts     = newTable("stock", productColumns, 0)
	changedProducts = newTable("stock", productColumns, 1)
	changedCounters = newTable("stock", counterColumns, 1)
	changedLevels   = newTable("stock_locations", levelColumns, 2)
)

func (r *productRow) changed() bool {
	return r.Version != r.stored.Version || r.Settings != r.stored.Settings
}

// onlyLevel returns the level that the product's own row holds, which is the zero one if it has several.
func onlyLevel(product *inventory.Product) inventory.Level {
	if len(product.Levels) == 1 {
		return product.Levels[0]
	}
	return inventory.Level{}
}

func lowColumn(product *inventory.Product) sql.NullBool {
	return sql.NullBool{Bool: product.IsLow(), Valid: product.Stocked()}
}

// table picks the narrowest statement that saves the row.
func (r *productRow) table() *table {
	now, then := onlyLevel(&r.Product), onlyLevel(&r.stored)
	switch {
	case !r.changed():
		return nil
	case r.stored.Version == 0:
		return newProducts
	case r.Settings != r.stored.Settings || now.Location != then.Location || now.Recounted != then.Recounted || !slices.Equal(r.Recipe, r.stored.Recipe):
		return changedProducts
	default:
		return changedCounters
	}
}

func (b *batch) saveProducts(ctx context.Context, out writer, outcome *Outcome) error {
	byTable := map[*table][]*productRow{}
	for i := range b.products {
		row := &b.products[i]
		if into := row.table(); into != nil {
			byTable[into] = append(byTable[into], row)
			outcome.Products = append(outcome.Products, &row.Product)
		}
	}
	byTable[changedCounters] = b.saveAlike(ctx, out, byTable[changedCounters])
	var values []any
	for into, rows := range byTable {
		for _, row := range rows {
			counts := row.Counts()
			values = append(values[:0], string(row.Key), row.Version, micros(row.UpdatedAt),
				counts.Available, counts.Pre, counts.Locked, counts.Sold, lowColumn(&row.Product), []byte(row.history))
			if into != changedCounters {
				level := onlyLevel(&row.Product)
				encoded, err := (&details{row.SKU, level.Location, level.Recounted, row.Settings, row.Recipe}).MarshalMsg(nil)
				if err != nil {
					return damaged("a product", err)
				}
				values = append(values, string(inventory.KeyOf(level.Location)), encoded)
			}
			out.put(ctx, into, values...)
		}
	}
	for i := range b.products {
		if row := &b.products[i]; row.changed() {
			row.saveLevels(ctx, out)
		}
	}
	return nil
}

func (r *productRow) saveLevels(ctx context.Context, out writer) {
	stored := r.stored.Levels
	if len(stored) <= 1 {
		stored = nil
	} else if !slices.EqualFunc(r.Levels, stored, func(a, b inventory.Level) bool { return a.Location == b.Location }) {
		// The locations are written afresh, or are gone because the SKU now names a kit.
		out.exec(ctx, "DELETE FROM stock_locations WHERE sku_key = ?", string(r.Key))
		stored = nil
	}
	if len(r.Levels) <= 1 {
		return
	}
	for i, level := range r.Levels {
		if counts := level.Counts; stored == nil || level != stored[i] {
			out.put(ctx, changedLevels, string(r.Key), string(inventory.KeyOf(level.Location)), level.Location,
				counts.Available, counts.Pre, counts.Locked, counts.Sold, level.Recounted)
		}
	}
}
