package store

import (
	"context"
	"slices"
	"time"

	"github.com/stocklock/stocklock/internal/ledger"
	"github.com/stocklock/stocklock/inventory"
)

// Movement is one move in a product's history, with the entry that it belongs to.
type Movement struct {
	Time  time.Time
	Entry *ledger.Entry
	Move  *inventory.Move

	// page and position, which counts the page's moves, say where it is.
	page, position int64
}

func (m Movement) cursor() string { return NumberCursor(m.page, m.position) }

// walk is a pass over part of a product's history.
type walk struct {
	row    *productRow
	within span
	// after is the movement that the pass resumes from, if its page is not zero.
	after Movement
	// pages keeps what was read for other walks, if it is not nil.
	pages map[int64]*Page
}

func newWalk(row *productRow, paging Paging) (*walk, error) {
	w := &walk{row: row, within: wholeJournal}
	w.within.newest = paging.Newest
	if err := ParseNumberCursor(paging.After, &w.after.page, &w.after.position); err != nil {
		return nil, err
	}
	if paging.After != "" && paging.Newest {
		w.within.last = w.after.page
	} else {
		w.within.first = w.after.page
	}
	return w, nil
}

// pagesPerQuery is small because one page of a hot product has over a hundred movements.
const pagesPerQuery = 4

// run gives visit the movements, some at a time, until it returns false.
func (w *walk) run(s *session, visit func([]Movement) (bool, error)) error {
	return s.eachPageList(w.row, w.within, func(list []int64) (bool, error) {
		for ids := range slices.Chunk(list, pagesPerQuery) {
			pages := w.pages
			if pages == nil {
				pages = map[int64]*Page{}
			}
			unread := slices.DeleteFunc(slices.Clone(ids), func(id int64) bool { return pages[id] != nil })
			if err := eachIn(s, selectPagesByID, unread, scanPage(func(page *Page) { pages[page.ID] = page })); err != nil {
				return false, err
			}
			var movements []Movement
			for _, id := range ids {
				// A page is missing once it has been pruned.
				if page := pages[id]; page != nil {
					movements = w.appendMovements(movements, page)
				}
			}
			if more, err := visit(movements); !more || err != nil {
				return false, err
			}
		}
		return true, nil
	})
}

func (w *walk) appendMovements(movements []Movement, page *Page) []Movement {
	start, position := len(movements), int64(0)
	for i := range page.Entries {
		entry := &page.Entries[i]
		for j := range entry.Moves {
			position++
			seen := page.ID == w.after.page && (position == w.after.position || (position > w.after.position) == w.within.newest)
			if entry.Moves[j].SKU == w.row.SKU && !seen {
				movements = append(movements, Movement{page.Time, entry, &entry.Moves[j], page.ID, position})
			}
		}
	}
	if w.within.newest {
		slices.Reverse(movements[start:])
	}
	return movements
}

// Movements lists every change to a product, even a retired one.
func (s *Store) Movements(ctx context.Context, sku string, paging Paging) (List[Movement], error) {
	var list List[Movement]
	reader := s.reader(ctx)
	row, err := reader.product(sku)
	if err != nil {
		return list, unavailable(err)
	}
	if row.SKU == "" {
		return list, inventory.NoProduct(sku)
	}
	walk, err := newWalk(row, paging)
	if err != nil {
		return list, err
	}
	err = walk.run(reader, func(movements []Movement) (bool, error) {
		list.Items = append(list.Items, movements...)
		return len(list.Items) <= paging.Limit, nil
	})
	if len(list.Items) > paging.Limit {
		list.Items = list.Items[:paging.Limit]
		list.Next = list.Items[paging.Limit-1].cursor()
	}
	return list, unavailable(err)
}
