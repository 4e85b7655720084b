package store

import (
	"bytes"
	"database/sql"
	"strconv"

	"github.com/stocklock/stocklock/inventory"
)

const selectProducts = "SELECT sku_key, version, updated_at, available, pre, locked, sold, history, details FROM stock"

// productRow is a product with what only the store knows about it.
type productRow struct {
	inventory.Product
	history history
	// totals is what the row says the locations add up to.
	totals inventory.Counts
	// stored and storedHistory are as a batch found them.
	stored        inventory.Product
	storedHistory history
	// lastPage is the last that the batch has added to the history.
	lastPage int64
}

// products returns a row for each key, sorted. A SKU that was never used has only its key.
func (s *session) products(keys []inventory.Key) ([]productRow, error) {
	keys = sortedSet(keys)
	found := make([]productRow, len(keys))
	names := make([]string, len(keys))
	for i, key := range keys {
		found[i].Key, names[i] = key, string(key)
	}
	var scanner productScanner
	next := 0
	query := selectProducts + s.dialect.useIndex("PRIMARY") + " WHERE sku_key IN (?) ORDER BY sku_key" + s.forUpdate
	err := eachIn(s, query, names, func(rows *sql.Rows) error {
		if err := scanner.scan(rows); err != nil {
			return err
		}
		for keys[next] != inventory.Key(scanner.key) {
			next++
		}
		return scanner.fill(&found[next])
	})
	if err != nil {
		return nil, err
	}
	return found, s.addLevels(found)
}

// productsWhere returns the rows that the rest of a query selects, which must be in key order.
func (s *session) productsWhere(rest string, args ...any) ([]productRow, error) {
	var found []productRow
	var scanner productScanner
	err := s.each(selectProducts+rest, args, func(rows *sql.Rows) error {
		if err := scanner.scan(rows); err != nil {
			return err
		}
		found = append(found, productRow{Product: inventory.Product{Key: inventory.Key(scanner.key)}})
		return scanner.fill(&found[len(found)-1])
	})
	if err != nil {
		return nil, err
	}
	return found, s.addLevels(found)
}

// productScanner reads rows of selectProducts into the same variables, to spare allocations.
type productScanner struct {
	key, history, details sql.RawBytes
	version, updatedAt    int64
	counts                inventory.Counts
	targets               []any
}

func (p *productScanner) scan(rows *sql.Rows) error {
	if p.targets == nil {
		counts := &p.counts
		p.targets = []any{&p.key, &p.version, &p.updatedAt, &counts.Available, &counts.Pre, &counts.Locked, &counts.Sold, &p.history, &p.details}
	}
	return rows.Scan(p.targets...)
}

func (p *productScanner) fill(row *productRow) error {
	var stored details
	if _, err := stored.UnmarshalMsg(p.details); err != nil {
		return damaged("the product "+strconv.Quote(string(row.Key)), err)
	}
	row.SKU, row.Settings, row.Recipe = stored.SKU, stored.Settings, stored.Recipe
	row.Version, row.UpdatedAt, row.totals = p.version, fromMicros(p.updatedAt), p.counts
	row.history = append(make(history, 0, historyBytes), bytes.TrimRight(p.history, "\x00")...)
	if stored.Location != "" {
		row.Levels = []inventory.Level{{Location: stored.Location, Counts: p.counts, Recounted: stored.Recounted}}
	}
	return nil
}

// addLevels reads the locations of the rows that have several. The rows are in key order.
func (s *session) addLevels(products []productRow) error {
	var keys []string
	for i := range products {
		if row := &products[i]; row.SKU != "" && len(row.Levels) == 0 && !row.IsKit() {
			keys = append(keys, string(row.Key))
		}
	}
	next := 0
	const query = "SELECT sku_key, location, available, pre, locked, sold, recounted FROM stock_locations WHERE sku_key IN (?) ORDER BY sku_key, location_key"
	return eachIn(s, query, keys, func(rows *sql.Rows) error {
		var key sql.RawBytes
		var level inventory.Level
		counts := &level.Counts
		if err := rows.Scan(&key, &level.Location, &counts.Available, &counts.Pre, &counts.Locked, &counts.Sold, &level.Recounted); err != nil {
			return err
		}
		for products[next].Key != inventory.Key(key) {
			next++
		}
		products[next].Levels = append(products[next].Levels, level)
		return nil
	})
}
