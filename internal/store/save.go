package store

import (
	"context"
	"database/sql"
)

// save writes the journal first, since its id numbers the pages and the new orders.
func (b *batch) save(ctx context.Context, conn *sql.Conn, out writer, outcome *Outcome) error {
	if len(outcome.Changes.Journal) > 0 {
		pages, err := packJournal(outcome.Now, outcome.Changes.Journal)
		if err != nil {
			return err
		}
		first, err := insertCommit(ctx, conn, outcome, len(pages), b.totalsChange())
		if err != nil {
			return err
		}
		savePages(ctx, out, first, pages)
		b.saveHistory(ctx, out, first, pages)
		if err := b.saveOrders(ctx, out, first, outcome); err != nil {
			return err
		}
	}
	if err := b.saveProducts(ctx, out, outcome); err != nil {
		return err
	}
	b.saveReceipts(ctx, out)
	b.saveLocks(ctx, out)
	b.saveSales(ctx, out)
	return nil
}
