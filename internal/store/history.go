package store

import (
	"cmp"
	"context"
	"database/sql"
	"encoding/binary"
	"math"
	"slices"
)

// history lists journal pages that name one product, oldest first, as varints.
//
// The latest list rides in the product's row, which is being written anyway, and
// moves to a row of its own when it outgrows that. That is one insert for about
// a dozen commits, where an index of the journal would need one for each. The ids
// are whole, not steps, so that one UPDATE can add a page to many products.
type history []byte

// historyBytes is the size of the column, which MySQL pads with zeros. No id ends in one.
const historyBytes = 64

var fullHistories = newTable("stock_history", "sku_key, last_page, history", 0)

func (h history) pages() []int64 {
	var pages []int64
	for page, size := binary.Uvarint(h); size > 0; page, size = binary.Uvarint(h) {
		pages, h = append(pages, int64(page)), h[size:]
	}
	return pages
}

// saveHistory adds each of a commit's pages to the history of the products that it names.
func (b *batch) saveHistory(ctx context.Context, out writer, firstID int64, pages []packedPage) {
	bySKU := make(map[string]*productRow, len(b.products))
	for i := range b.products {
		bySKU[b.products[i].SKU] = &b.products[i]
	}
	for i, page := range pages {
		id := firstID + int64(i)
		for _, entry := range page.entries {
			for j := range entry.Moves {
				if row := bySKU[entry.Moves[j].SKU]; row.lastPage != id {
					row.lastPage, row.history = id, binary.AppendUvarint(row.history, uint64(id))
				}
			}
		}
	}
	for i := range b.products {
		if row := &b.products[i]; len(row.history) > historyBytes {
			out.put(ctx, fullHistories, string(row.Key), row.lastPage, []byte(row.history))
			row.history = history{}
		}
	}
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
		ids := slices.DeleteFunc(list.pages(), func(id int64) bool { return id < within.first || id > within.last })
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
	// The row's own list may have moved out since it was read, and must not be visited twice.
	before := wholeJournal.last
	if own := row.history.pages(); len(own) > 0 {
		before = own[0] - 1
	}
	if more, err := s.eachFullList(row, before, within, send); !more || err != nil || within.newest {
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
		last = cmp.Or(end, last)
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
		if err != nil {
			return false, err
		}
		for _, list := range lists {
			if more, err := visit(list); !more || err != nil {
				return false, err
			}
		}
		switch {
		case len(lists) < listsPerQuery:
			return true, nil
		case within.newest:
			last = end - 1
		default:
			first = end + 1
		}
	}
	return true, nil
}
