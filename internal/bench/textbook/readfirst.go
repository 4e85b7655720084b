package textbook

import (
	"context"
	"database/sql"
	"errors"
	"time"
)

// forUpdate locks the rows with SELECT … FOR UPDATE, checks them in the application and then writes them.
type forUpdate struct{ database }

func (f forUpdate) place(_ context.Context, o order) error {
	return f.record(o, func(tx *sql.Tx) error {
		if _, err := check(tx, o.lines, " FOR UPDATE"); err != nil {
			return err
		}
		return move(tx, o.lines, "available", "locked")
	})
}

// optimistic reads without a lock, writes only rows whose version is unchanged, and starts again if one has changed.
type optimistic struct{ database }

var errStale = errors.New("the stock kept changing")

func (p optimistic) place(_ context.Context, o order) error {
	const update = "UPDATE stock SET available = available - ?, locked = locked + ?, version = version + 1 WHERE sku = ? AND version = ?"
	for {
		err := p.record(o, func(tx *sql.Tx) error {
			versions, err := check(tx, o.lines, "")
			if err != nil {
				return err
			}
			for i, l := range o.lines {
				if err := updateOne(tx, errStale, update, l.Quantity, l.Quantity, l.SKU, versions[i]); err != nil {
					return err
				}
			}
			return nil
		})
		if !errors.Is(err, errStale) || time.Since(o.created) > waitLimit {
			return err
		}
	}
}

// check reads the lines' products, and returns their versions if each has enough.
func check(tx *sql.Tx, lines []line, locking string) ([]int64, error) {
	skus := make([]any, len(lines))
	for i, l := range lines {
		skus[i] = l.SKU
	}
	rows, err := tx.Query("SELECT sku, available, version FROM stock WHERE sku IN ("+repeat("?", len(skus))+") ORDER BY sku"+locking, skus...)
	if err != nil {
		return nil, err
	}
	defer rows.Close()
	var versions []int64
	for rows.Next() {
		var have line
		var version int64
		if err := rows.Scan(&have.SKU, &have.Quantity, &version); err != nil {
			return nil, err
		}
		if want := lines[len(versions)]; have.SKU == want.SKU && have.Quantity >= want.Quantity {
			versions = append(versions, version)
		}
	}
	if err := rows.Err(); err != nil {
		return nil, err
	}
	if len(versions) < len(lines) {
		return nil, errShort
	}
	return versions, nil
}
