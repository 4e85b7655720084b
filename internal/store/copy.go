package store

import (
	"context"
	"database/sql"
	"fmt"
	"strings"
)

// headTable is the one table in which a new database has a row.
const headTable = "journal_head"

// CopyTo copies all that a SQLite store has to an empty store, and calls copied after each
// table. It is one transaction, so a copy that is interrupted leaves the target empty.
func (s *Store) CopyTo(ctx context.Context, target *Store, copied func(table string, rows int64)) error {
	return s.snapshot(ctx, func(source *session) error {
		tables, err := source.lastingTables()
		if err != nil {
			return err
		}
		var occupied error
		err = target.transact(ctx, func(tx *session, out writer) error {
			// This row's lock also keeps a second copy out.
			out.exec(ctx, "DELETE FROM "+headTable)
			if err := out.flush(ctx); err != nil {
				return err
			}
			if occupied = tx.checkEmpty(tables); occupied != nil {
				return occupied
			}
			for _, table := range tables {
				rows, err := source.copyRows(table, out)
				if err != nil {
					return fmt.Errorf("table %s: %w", table.name, err)
				}
				copied(table.name, rows)
			}
			return nil
		})
		if occupied != nil {
			return occupied
		}
		return err
	})
}

// lastingTables reads SQLite's own catalogue, so that no table or column can be forgotten.
func (s *session) lastingTables() ([]*table, error) {
	const query = "SELECT tables.name, group_concat(columns.name, ', ') FROM sqlite_schema AS tables, pragma_table_info(tables.name) AS columns " +
		"WHERE tables.type = 'table' AND tables.name NOT LIKE 'sqlite%' GROUP BY tables.name ORDER BY tables.name"
	var tables []*table
	err := s.each(query, nil, func(rows *sql.Rows) error {
		var name, columns string
		err := rows.Scan(&name, &columns)
		if name != versionsTable && name != nodesTable {
			tables = append(tables, newTable(name, columns, 0))
		}
		return err
	})
	return tables, err
}

func (s *session) checkEmpty(tables []*table) error {
	for _, table := range tables {
		if found, err := s.number("SELECT 1 FROM " + table.name + " LIMIT 1"); err != nil {
			return err
		} else if found != 0 {
			return fmt.Errorf("the target already has data, in its table %s; copy to an empty database", table.name)
		}
	}
	return nil
}

func (s *session) copyRows(table *table, out writer) (count int64, err error) {
	// A writer keeps its first error to itself until it is flushed.
	const rowsPerFlush = 5000
	err = s.each("SELECT "+strings.Join(table.columns, ", ")+" FROM "+table.name, nil, func(rows *sql.Rows) error {
		values, targets := make([]any, len(table.columns)), make([]any, len(table.columns))
		for i := range values {
			targets[i] = &values[i]
		}
		if err := rows.Scan(targets...); err != nil {
			return err
		}
		for i, value := range values {
			// SQLite's driver gives an empty blob as a nil slice, which MySQL's would write as NULL.
			if blob, isBlob := value.([]byte); isBlob && blob == nil {
				values[i] = []byte{}
			}
		}
		out.put(s.ctx, table, values...)
		if count++; count%rowsPerFlush == 0 {
			return out.flush(s.ctx)
		}
		return nil
	})
	if err != nil {
		return count, err
	}
	return count, out.flush(s.ctx)
}
