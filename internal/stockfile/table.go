package stockfile

import (
	"slices"
	"strings"
)

// record is one row of cells.
type record struct {
	row   int
	cells []string
	// shown has the cells as a workbook's number formats show them, if it has any.
	shown []string
	// fault says why the row could not be split into cells.
	fault string
}

func (r *record) cell(i int) cell {
	var c cell
	if i < len(r.cells) {
		c.text = strings.TrimSpace(r.cells[i])
	}
	if i < len(r.shown) && strings.TrimSpace(r.shown[i]) != c.text {
		c.shown = strings.TrimSpace(r.shown[i])
	}
	return c
}

func filled(cells []string) bool {
	return slices.ContainsFunc(cells, func(cell string) bool { return strings.TrimSpace(cell) != "" })
}

// table is a CSV file or a sheet.
type table interface {
	// next returns a record that is good until the next call, or io.EOF.
	next() (*record, error)
}

func nextFilled(rows table) (*record, error) {
	for {
		if r, err := rows.next(); err != nil || r.fault != "" || filled(r.cells) {
			return r, err
		}
	}
}
