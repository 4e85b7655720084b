package store

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"runtime/debug"
	"time"

	"github.com/stocklock/stocklock/internal/ledger"
	"github.com/stocklock/stocklock/inventory"
)

// MaxBatch is the most requests in one commit. It keeps a commit's orders and
// journal pages within the positions that their numbers have room for.
const MaxBatch = 4096

// Outcome is what a batch came to.
type Outcome struct {
	// Verdicts has one for each request, in order.
	Verdicts []ledger.Verdict
	Now      time.Time
	Changes  ledger.Changes
	// EventTypes has the types of the events in the journal entries.
	EventTypes ledger.EventTypes
	// Products has each product or kit that changed, as it was left. They must not be changed.
	Products []*inventory.Product
	// Deadlines has those of the holds that were made or moved, without adjacent repeats.
	Deadlines []time.Time
}

// Commit decides requests in order and saves what they change, in one
// transaction. It calls beforeCommit, if anything changed, just before the COMMIT.
//
// The caller has claimed the products that the requests' Needs claim. An error
// is ErrUnstorable or ErrUnavailable; the latter may also be ErrConflict or ErrCommitUnknown.
func (s *Store) Commit(requests []*ledger.Request, beforeCommit func(*Outcome)) (*Outcome, error) {
	// The connection's own timeouts bound the transaction. A context that can end costs goroutines for each query.
	ctx := context.Background()
	conn, err := s.batches.Conn(ctx)
	if err != nil {
		return nil, unavailable(err)
	}
	defer conn.Close()

	outcome, changed, err := s.decideAndSave(ctx, conn, requests)
	if err != nil || !changed {
		// Verdicts that changed nothing rest only on what others have committed, so they stand even if this fails.
		if _, err := conn.ExecContext(ctx, "ROLLBACK"); err != nil {
			discard(conn)
		}
		return outcome, s.classify(err)
	}
	beforeCommit(outcome)
	if _, err := conn.ExecContext(ctx, "COMMIT"); err != nil {
		discard(conn)
		return nil, unavailable(fmt.Errorf("%w: %w", ErrCommitUnknown, err))
	}
	return outcome, nil
}

func (s *Store) decideAndSave(ctx context.Context, conn *sql.Conn, requests []*ledger.Request) (outcome *Outcome, changed bool, err error) {
	// A request that meets a bug must not take the node down, nor leave the transaction open.
	defer func() {
		if bug := recover(); bug != nil {
			outcome, changed, err = nil, false, fmt.Errorf("%w: %v\n%s", ErrUnstorable, bug, debug.Stack())
		}
	}()
	if s.dialect.begin != "" {
		if _, err := conn.ExecContext(ctx, s.dialect.begin); err != nil {
			return nil, false, err
		}
	}
	batch, err := load(&session{ctx: ctx, db: conn, dialect: s.dialect, locking: true}, requests)
	if err != nil {
		return nil, false, err
	}
	outcome = batch.decide(requests)
	if changes := &outcome.Changes; len(changes.Journal)+len(changes.Receipts)+len(changes.Locks)+len(changes.Sales) == 0 {
		return outcome, false, nil
	}
	if err := batch.save(ctx, conn, s.dialect.newWriter(conn, s.dialect), outcome); err != nil {
		return nil, false, err
	}
	return outcome, true, nil
}

func (s *Store) classify(err error) error {
	if kind := s.dialect.classify(err); kind != nil {
		err = fmt.Errorf("%w: %w", kind, err)
	}
	return unavailable(err)
}

// Rehearse decides requests as Commit would now, but locks and saves nothing.
func (s *Store) Rehearse(ctx context.Context, requests []*ledger.Request) ([]ledger.Verdict, error) {
	batch, err := load(s.reader(ctx), requests)
	if err != nil {
		return nil, unavailable(err)
	}
	return batch.decide(requests).Verdicts, nil
}

func (b *batch) decide(requests []*ledger.Request) *Outcome {
	verdicts := make([]ledger.Verdict, len(requests))
	for i, request := range requests {
		verdicts[i] = b.book.Decide(request)
	}
	return &Outcome{Verdicts: verdicts, Now: b.book.Stock.Now, Changes: b.book.Changes, EventTypes: ledger.EventTypesIn(b.book.Changes.Journal)}
}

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
		b.savePages(ctx, out, first, pages)
		if err := b.saveOrders(ctx, out, first, outcome); err != nil {
			return errors.Join(err, out.flush(ctx))
		}
	}
	b.saveProducts(ctx, out, outcome)
	b.saveReceipts(ctx, out)
	b.saveLocks(ctx, out)
	b.saveSales(ctx, out)
	return out.flush(ctx)
}
