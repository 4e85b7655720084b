package store

import (
	"context"
	"database/sql"
	"time"
)

// receiptsPerStep is about as much work as a step of orders.
const receiptsPerStep = 1000

// Pruned counts what a pass of Prune deleted.
type Pruned struct {
	Receipts, Orders, Commits int
}

// Prune deletes the receipts, finished orders and journal from before a time.
// It works in short transactions and calls rest after each. Several nodes may prune at once.
func (s *Store) Prune(ctx context.Context, before time.Time, rest func()) (Pruned, error) {
	pass := pruning{Store: s, before: before}
	// Receipts go before their orders, so that an id which is used again meets none
	// from its first life. Orders go before the journal, which they hold back.
	for _, step := range []func(context.Context) (more bool, err error){pass.receipts, pass.orders, pass.journal} {
		for more := true; more; rest() {
			var err error
			if more, err = step(ctx); err != nil {
				return pass.done, unavailable(err)
			}
		}
	}
	return pass.done, nil
}

// pruning is one pass of Prune.
type pruning struct {
	*Store
	before time.Time
	// lastOrder is the number of the last order that the pass has looked at.
	lastOrder int64
	done      Pruned
}

func (p *pruning) receipts(ctx context.Context) (more bool, err error) {
	var keys [][]byte
	err = p.reader(ctx).each("SELECT receipt_key FROM receipts WHERE created_at < ? ORDER BY created_at LIMIT ?",
		[]any{micros(p.before), receiptsPerStep}, func(rows *sql.Rows) error {
			keys = append(keys, nil)
			return rows.Scan(&keys[len(keys)-1])
		})
	if err != nil || len(keys) == 0 {
		return false, err
	}
	err = p.transact(ctx, func(tx *session, out writer) error {
		// Another node may have pruned a key by now, and a new request taken it.
		return deleteIn(tx, out, "DELETE FROM receipts WHERE +created_at < ? AND receipt_key IN ", keys, micros(p.before))
	})
	if err == nil {
		p.done.Receipts += len(keys)
	}
	return len(keys) == receiptsPerStep, err
}
