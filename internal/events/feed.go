// Package events serves the journal as a feed of events. A reader that follows
// the cursor misses none, whichever nodes wrote them. A Consumer is such a reader
// whose cursor is stored; it gets each event at least once, not exactly once.
package events

import (
	"context"
	"log/slog"
	"sync"
	"time"

	"github.com/stocklock/stocklock/api"
	"github.com/stocklock/stocklock/internal/coordinator"
	"github.com/stocklock/stocklock/internal/ledger"
	"github.com/stocklock/stocklock/internal/store"
	"github.com/stocklock/stocklock/internal/wake"
)

const (
	// pollInterval is how late a waiting reader may hear of another node's commit.
	pollInterval = 250 * time.Millisecond
	// numberingRest spaces the transactions that number commits, since each costs the write path a flush.
	numberingRest = 50 * time.Millisecond
	// callTimeout bounds a call to a database that may be down.
	callTimeout = 10 * time.Second
)

// Feed is one node's view of the events of all.
type Feed struct {
	store *store.Store
	node  string
	log   *slog.Logger
	// committed tells Run that this node has committed something that a reader waits for.
	committed wake.Signal

	mu sync.Mutex
	// head is the newest that this node has seen. moved is closed and replaced when it changes.
	head  store.Head
	moved chan struct{}
	// readers counts, by their filters, those who want to hear of new events.
	readers map[ledger.EventTypes]int
}

// NewFeed returns a feed whose waiting readers wake only while Run runs.
func NewFeed(database *store.Store, node string, log *slog.Logger) *Feed {
	return &Feed{
		store: database, node: node, log: log,
		committed: wake.New(), moved: make(chan struct{}), readers: map[ledger.EventTypes]int{},
	}
}

// Query picks a page of the feed.
type Query struct {
	// After is the zero Position to start at the oldest event that is kept, or with Newest at the newest.
	After  store.Position
	Types  ledger.EventTypes
	Limit  int
	Newest bool
}

// Page may be short or empty before the end of the feed, since a read does bounded work.
type Page struct {
	Events []api.Event
	Next   store.Position
}

// Read sees every change that was answered before the call.
func (f *Feed) Read(ctx context.Context, query Query) (Page, error) {
	ctx, cancel := context.WithTimeout(ctx, callTimeout)
	defer cancel()
	head, err := f.refresh(ctx)
	if err != nil {
		return Page{}, err
	}
	// Another database gave this cursor out, or this one was restored. To wait for it would skip events.
	if query.After.Seq > head.Seq+1 {
		return Page{}, store.BadCursor()
	}
	return f.scan(ctx, query, head)
}

// Wait is Read, but goes on until it has an event or stop is closed. It reads oldest first.
func (f *Feed) Wait(ctx context.Context, query Query, stop <-chan struct{}) (Page, error) {
	defer f.listen(query.Types)()
	page, err := f.Read(ctx, query)
	if err != nil || len(page.Events) > 0 {
		return page, err
	}
	query.After = page.Next
	return f.await(ctx, query, stop)
}

// await reads only what is numbered already, so any number of readers share the cost of numbering.
func (f *Feed) await(ctx context.Context, query Query, stop <-chan struct{}) (Page, error) {
	for {
		f.mu.Lock()
		head, moved := f.head, f.moved
		f.mu.Unlock()
		if query.After.Seq <= head.Seq && head.Seq > 0 {
			page, err := f.scan(ctx, query, head)
			if err != nil || len(page.Events) > 0 {
				return page, err
			}
			if query.After = page.Next; query.After.Seq <= head.Seq {
				moved = alreadyMoved
			}
		}
		select {
		case <-moved:
		case <-stop:
			return Page{Next: query.After}, nil
		case <-ctx.Done():
			return Page{}, ctx.Err()
		}
	}
}

var alreadyMoved = func() chan struct{} {
	closed := make(chan struct{})
	close(closed)
	return closed
}()

// listen keeps the head fresh until the function that it returns is called.
func (f *Feed) listen(types ledger.EventTypes) (done func()) {
	add := func(count int) {
		f.mu.Lock()
		defer f.mu.Unlock()
		if f.readers[types] += count; f.readers[types] == 0 {
			delete(f.readers, types)
		}
	}
	add(1)
	return func() { add(-1) }
}

func (f *Feed) isWanted(types ledger.EventTypes) bool {
	f.mu.Lock()
	defer f.mu.Unlock()
	for filter := range f.readers {
		if filter&types != 0 {
			return true
		}
	}
	return false
}

func (f *Feed) refresh(ctx context.Context) (store.Head, error) {
	head, err := f.store.Sequence(ctx)
	f.mu.Lock()
	defer f.mu.Unlock()
	if head.Seq > f.head.Seq {
		close(f.moved)
		f.head, f.moved = head, make(chan struct{})
	}
	return head, err
}

// AfterCommit is the coordinator's hook.
func (f *Feed) AfterCommit(batch coordinator.Batch) {
	if f.isWanted(batch.EventTypes) {
		f.committed.Raise()
	}
}

// Run wakes waiting readers until ctx ends. With none, it leaves the database alone.
func (f *Feed) Run(ctx context.Context) {
	for wake.Sleep(ctx, numberingRest) {
		select {
		case <-ctx.Done():
		case <-f.committed:
		case <-time.After(pollInterval):
		}
		if f.isWanted(ledger.AllEvents) {
			bounded, cancel := context.WithTimeout(ctx, callTimeout)
			if _, err := f.refresh(bounded); err != nil {
				f.log.Debug("the feed could not be polled", "error", err)
			}
			cancel()
		}
	}
}
