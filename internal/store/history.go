package store

import (
	"context"
	"database/sql"
	"encoding/binary"
	"math"
	"slices"
)

// history lists journal pages that name one product: a varint for the last page
// of the list before this one (zero if there is none), and one for each step from there.
//
// The latest list rides in the product's row, which is being written anyway, and
// moves to a row of its own when full. That is one insert for about fifteen
// commits, where an index of the journal would need one for each.
type history []byte

// historyBytes is the size of the column, which MySQL pads with zeros. No step ends in one.
const historyBytes = 64

var fullHistories = newTable("stock_history", "sku_key, last_page, history", 0)

// read returns the last page of the list before this one, and appends this list's pages.
func (h history) read(pages []int64) (int64, []int64) {
	earlier, size := binary.Uvarint(h)
	for page := earlier; size > 0 && size < len(h); {
		h = h[size:]
		var step uint64
		step, size = binary.Uvarint(h)
		page += step
		pages = append(pages, int64(page))
	}
	return int64(earlier), pages
}

func (r *productRow) remember(ctx context.Context, out writer, page int64) {
	var room [historyBytes]int64
	last, pages := r.history.read(room[:0])
	if len(pages) > 0 {
		last = pages[len(pages)-1]
	}
	step := binary.AppendUvarint(make([]byte, 0, binary.MaxVarintLen64), uint64(page-last))
	if len(r.history)+len(step) > historyBytes {
		out.put(ctx, fullHistories, string(r.Key), last, []byte(r.history))
		r.history = nil
	}
	if len(r.history) == 0 {
		r.history = binary.AppendUvarint(nil, uint64(last))
	}
	r.history = append(r.history, step...)
}

// span is a range of page ids, both ends included, and the end to start from.
type span struct {
	first, last int64
	newest      bool
}

var wholeJournal = span{last: math.MaxInt64}

// listsPerQuery is about a screenful of movements.
const listsPerQuery = 8

// eachPageList gives visit, a list at a time and until it returns false, the ids
// of the pages in a span that name the product as its row was read.
func (s *session) eachPageList(row *productRow, within span, visit func(ids []int64) (bool, error)) error {
	send := func(list history) (bool, error) {
		_, ids := list.read(nil)
		ids = slices.DeleteFunc(ids, func(id int64) bool { return id < within.first || id > within.last })
		if within.newest {
			slices.Reverse(ids)
		}
		return visit(ids)
	}
	if within.newest {
		if more, err := send(row.history); !more || err != nil {
			return err
		}
	}
	earlier, _ := row.history.read(nil)
	if more, err := s.eachFullList(row, earlier, within, send); !more || err != nil || within.newest {
		return err
	}
	_, err := send(row.history)
	return err
}

// eachFullList visits the lists that end no later than the page last.
func (s *session) eachFullList(row *productRow, last int64, within span, visit func(history) (bool, error)) (bool, error) {
	const from = " FROM stock_history WHERE sku_key = ? AND last_page BETWEEN ? AND ? ORDER BY last_page"
	first, direction := max(1, within.first), ""
	if within.last < last {
		// The span's last page is in the first list that ends at or after it.
		end, err := s.number("SELECT last_page"+from+" LIMIT 1", string(row.Key), within.last, last)
		if err != nil {
			return false, err
		}
		last = end
	}
	if within.newest {
		direction = " DESC"
	}
	for first <= last {
		var lists []history
		var end int64
		err := s.each("SELECT last_page, history"+from+direction+" LIMIT ?", []any{string(row.Key), first, last, listsPerQuery}, func(rows *sql.Rows) error {
			lists = append(lists, nil)
			return rows.Scan(&end, (*[]byte)(&lists[len(lists)-1]))
		})
		if err != nil || len(lists) == 0 {
			return true, err
		}
		for _, list := range lists {
			if more, err := visit(list); !more || err != nil {
				return false, err
			}
		}
		if within.newest {
			last = end - 1
		} else {
			first = end + 1
		}
	}
	return true, nil
}
