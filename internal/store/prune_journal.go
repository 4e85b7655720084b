package store

import (
	"context"
	"database/sql"
	"maps"
	"slices"

	"github.com/stocklock/stocklock/inventory"
)

// pagesPerStep is about a megabyte of journal. A commit with more is a step by itself.
const pagesPerStep = 100

// journalFront is the oldest few commits. Only the front is ever pruned, so what is left has no gaps.
type journalFront struct {
	commits, pages  []int64
	lastSeq, latest int64
}

func (p *pruning) journal(ctx context.Context) (more bool, err error) {
	front, err := p.prunableFront(ctx)
	if err != nil || len(front.commits) == 0 {
		return false, err
	}
	named := map[string]bool{}
	err = eachIn(p.reader(ctx), selectPagesByID, front.pages, scanPage(func(page *Page) {
		for _, entry := range page.Entries {
			for _, move := range entry.Moves {
				named[string(inventory.KeyOf(move.SKU))] = true
			}
		}
	}))
	if err != nil {
		return false, err
	}
	err = p.transact(ctx, func(tx *session, out writer) error { return front.delete(tx, out, slices.Sorted(maps.Keys(named))) })
	if err == nil {
		p.done.Commits += len(front.commits)
	}
	return true, err
}

func (p *pruning) prunableFront(ctx context.Context) (front journalFront, err error) {
	head, err := p.Sequence(ctx)
	if err != nil {
		return front, err
	}
	lastSeq := head.Seq
	if needed, has, err := p.OldestNeededSeq(ctx, p.before); err != nil {
		return front, err
	} else if has {
		lastSeq = min(lastSeq, needed-1)
	}
	reader := p.reader(ctx)
	keptID, err := reader.firstCommitToKeep()
	if err != nil {
		return front, err
	}
	ended := false
	query := "SELECT id, seq, committed_at, pages FROM journal" + p.dialect.useIndex("journal_by_seq") + " WHERE seq BETWEEN ? AND ? ORDER BY seq LIMIT ?"
	err = reader.each(query, []any{head.PrunedSeq + 1, lastSeq, pagesPerStep}, func(rows *sql.Rows) error {
		var id, seq, at, pages int64
		if err := rows.Scan(&id, &seq, &at, &pages); err != nil {
			return err
		}
		if ended = ended || id >= keptID || at >= micros(p.before) || len(front.pages) >= pagesPerStep; !ended {
			front.commits, front.lastSeq, front.latest = append(front.commits, id), seq, max(front.latest, at)
			for position := range pages {
				front.pages = append(front.pages, id<<positionBits+position)
			}
		}
		return nil
	})
	return front, err
}

// firstCommitToKeep is the one that made the oldest order, because a list by
// SKU finds its orders in the journal. With no orders it is the newest, so that
// ids go on rising in a copy that was made without the table's counter.
func (s *session) firstCommitToKeep() (int64, error) {
	newest, err := s.number("SELECT MAX(id) FROM journal")
	if err != nil {
		return 0, err
	}
	oldestOrder, err := s.number("SELECT MIN(number) FROM orders")
	if oldestOrder == 0 {
		return newest, err
	}
	return min(newest, oldestOrder>>positionBits), err
}

func (f *journalFront) delete(tx *session, out writer, products []string) error {
	// The head's row makes nodes take turns.
	var prunedSeq, prunedUntil int64
	err := tx.each("SELECT pruned_seq, pruned_until FROM journal_head WHERE id = 1"+tx.forUpdate, nil,
		func(rows *sql.Rows) error { return rows.Scan(&prunedSeq, &prunedUntil) })
	if err != nil {
		return err
	}
	if err := deleteIn(tx, out, "DELETE FROM journal_pages WHERE id IN ", f.pages); err != nil {
		return err
	}
	if err := deleteIn(tx, out, "DELETE FROM journal WHERE id IN ", f.commits); err != nil {
		return err
	}
	firstKept, err := tx.number("SELECT MIN(id) FROM journal")
	if err != nil {
		return err
	}
	if err := deleteIn(tx, out, "DELETE FROM stock_history WHERE last_page < ? AND sku_key IN ", products, firstKept<<positionBits); err != nil {
		return err
	}
	out.exec(tx.ctx, "UPDATE journal_head SET pruned_seq = ?, pruned_until = ? WHERE id = 1", max(prunedSeq, f.lastSeq), max(prunedUntil, f.latest))
	return out.flush(tx.ctx)
}
