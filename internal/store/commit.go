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

// carefulFor is how long batches look new ids up after one was found taken, since retries come in bursts.
const carefulFor = 2 * time.Second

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
// transaction. If anything changed, it calls beforeCommit just before the
// COMMIT. An error from that rolls the transaction back, and is returned.
//
// By then the caller has claimed the products that the requests' Needs claim.
// Any other error is ErrUnstorable or ErrUnavailable; the latter may also be ErrConflict or ErrCommitUnknown.
func (s *Store) Commit(requests []*ledger.Request, beforeCommit func(*Outcome) error) (*Outcome, error) {
	return s.commit(attempt{requests: requests, beforeCommit: beforeCommit})
}

// TryCommit is Commit for a caller whose claim is still on its way. Whoever has the
// claim may have stalled with its rows, so it gives up with ErrRowsHeld instead of waiting.
func (s *Store) TryCommit(requests []*ledger.Request, beforeCommit func(*Outcome) error) (*Outcome, error) {
	return s.commit(attempt{requests: requests, beforeCommit: beforeCommit, impatient: true})
}

// attempt describes one transaction.
type attempt struct {
	requests     []*ledger.Request
	beforeCommit func(*Outcome) error
	// careful looks up the ids of new orders, instead of assuming that they are free.
	careful   bool
	impatient bool
}

func (s *Store) commit(a attempt) (*Outcome, error) {
	// Nearly every new id is free, so looking them up is left to the unique key until that refuses one.
	a.careful = time.Now().UnixMicro() < s.carefulUntil.Load()
	outcome, err := s.run(a)
	if errors.Is(err, ErrConflict) && !a.careful {
		s.carefulUntil.Store(time.Now().Add(carefulFor).UnixMicro())
		a.careful = true
		return s.run(a)
	}
	return outcome, err
}

func (s *Store) run(a attempt) (outcome *Outcome, err error) {
	// The connection's own timeouts bound the transaction. A context that can end costs goroutines for each query.
	ctx := context.Background()
	conn, err := s.batches.Conn(ctx)
	if err != nil {
		return nil, unavailable(err)
	}
	committed := false
	defer func() {
		// A request that meets a bug must not take the node down, nor leave the transaction open.
		if bug := recover(); bug != nil {
			outcome, err = nil, fmt.Errorf("%w: %v\n%s", ErrUnstorable, bug, debug.Stack())
		}
		if !committed {
			rollBack(ctx, conn)
		}
		_ = conn.Close()
	}()

	batch, outcome, err := s.lockAndDecide(ctx, conn, a)
	if err != nil || outcome.Changes.IsEmpty() {
		// Verdicts that change nothing rest only on what others have committed.
		return outcome, s.classify(err)
	}
	out := s.dialect.newWriter(conn, s.dialect)
	defer out.close()
	if err := batch.save(ctx, conn, out, outcome); err != nil {
		return nil, s.classify(errors.Join(err, out.flush(ctx)))
	}
	if err := a.beforeCommit(outcome); err != nil {
		return nil, err
	}
	// The COMMIT travels with the writes, and runs only if they all succeed.
	out.exec(ctx, "COMMIT")
	err = out.flush(ctx)
	if committed = err == nil; committed {
		return outcome, nil
	}
	if s.dialect.classify(err) == nil {
		err = fmt.Errorf("%w: %w", ErrCommitUnknown, err)
	}
	return nil, s.classify(err)
}

func rollBack(ctx context.Context, conn *sql.Conn) {
	if _, err := conn.ExecContext(ctx, "ROLLBACK"); err != nil {
		discard(conn)
	}
}

func (s *Store) lockAndDecide(ctx context.Context, conn *sql.Conn, a attempt) (*batch, *Outcome, error) {
	if s.dialect.begin != "" {
		if _, err := conn.ExecContext(ctx, s.dialect.begin); err != nil {
			return nil, nil, err
		}
	}
	tx := &session{ctx: ctx, db: conn, dialect: s.dialect, forUpdate: s.dialect.forUpdate}
	if a.impatient {
		tx.forUpdate = s.dialect.forUpdateNow
	}
	batch, err := load(tx, a.requests, a.careful)
	if a.impatient && errors.Is(s.classify(err), ErrConflict) {
		return nil, nil, ErrRowsHeld
	} else if err != nil {
		return nil, nil, err
	}
	outcome := batch.decide(a.requests)
	if a.careful {
		return batch, outcome, nil
	}
	// A refusal inserts nothing that the key could refuse, yet may be the retry of an order that won.
	var refused []*ledger.Request
	for i, verdict := range outcome.Verdicts {
		if !verdict.Result.Created {
			refused = append(refused, a.requests[i])
		}
	}
	if err = batch.findTaken(tx, refused); err == nil && len(batch.book.Taken) > 0 {
		err = fmt.Errorf("%w: an id is taken", ErrConflict)
	}
	if err != nil {
		return nil, nil, err
	}
	return batch, outcome, nil
}

func (s *Store) classify(err error) error {
	if kind := s.dialect.classify(err); kind != nil {
		err = fmt.Errorf("%w: %w", kind, err)
	}
	return unavailable(err)
}

// Rehearse decides requests as Commit would now, but locks and saves nothing.
func (s *Store) Rehearse(ctx context.Context, requests []*ledger.Request) ([]ledger.Verdict, error) {
	batch, err := load(s.reader(ctx), requests, true)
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
