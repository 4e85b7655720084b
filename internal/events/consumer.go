package events

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/cenkalti/backoff/v5"

	"github.com/stocklock/stocklock/api"
	"github.com/stocklock/stocklock/internal/ledger"
	"github.com/stocklock/stocklock/internal/store"
	"github.com/stocklock/stocklock/internal/wake"
)

const (
	// idleSaveInterval is how often a consumer that finds nothing for itself records what it has passed.
	idleSaveInterval = 10 * time.Second
	firstRetry       = time.Second
	// maxErrorLength fits the column, at four bytes a character.
	maxErrorLength = 500
)

// Consumer gets the events of the feed in order, each at least once.
type Consumer struct {
	// Name is that of its stored cursor, which keeps the events after it from being pruned.
	Name  string
	Types ledger.EventTypes
	// Limit is the most events in one call of Deliver.
	Limit int
	// MaxRetry is the longest pause after a failure, give or take a fifth.
	MaxRetry time.Duration
	// Deliver returns how many of the first events are done with, and is given the
	// rest again. Its error is stored and logged, so it must hold no secret.
	Deliver func(ctx context.Context, events []api.Event) (delivered int, err error)
}

// Consume runs a consumer on one node at a time, until ctx ends. A new one starts at the oldest event that is kept.
func (f *Feed) Consume(ctx context.Context, consumer Consumer) {
	f.Lead(ctx, consumer.Name, func(ctx context.Context, lease store.Lease) {
		if err := f.store.AddCursor(ctx, consumer.Name); err != nil {
			f.log.Debug("a consumer could not start", "consumer", consumer.Name, "error", err)
			return
		}
		f.Follow(ctx, lease, consumer)
	})
}

// Follow runs a consumer as part of a job of Lead, until ctx ends or its cursor is deleted.
func (f *Feed) Follow(ctx context.Context, lease store.Lease, consumer Consumer) {
	defer f.listen(consumer.Types)()
	const jitter, growth = 0.2, 2
	follower := follower{f, consumer, lease, backoff.ExponentialBackOff{
		InitialInterval: firstRetry, MaxInterval: consumer.MaxRetry, Multiplier: growth, RandomizationFactor: jitter,
	}}
	for {
		err := follower.step(ctx)
		if errors.Is(err, errDeleted) || ctx.Err() != nil {
			return
		}
		if err != nil {
			f.log.Warn("a consumer could not read the feed or keep its place", "consumer", consumer.Name, "error", err)
			wake.Sleep(ctx, follower.retries.NextBackOff())
		}
	}
}

var errDeleted = errors.New("the consumer was deleted")

type follower struct {
	*Feed
	Consumer
	lease   store.Lease
	retries backoff.ExponentialBackOff
}

// step waits for one page, delivers it, and stores how that went.
func (f *follower) step(ctx context.Context) error {
	cursor, err := f.cursor(ctx)
	if err != nil {
		return err
	}
	idle, cancel := context.WithTimeout(ctx, idleSaveInterval)
	defer cancel()
	page, err := f.await(ctx, Query{After: cursor.After, Types: f.Types, Limit: f.Limit}, idle.Done())
	switch {
	case errors.Is(err, ErrCursorExpired):
		f.log.Error("a consumer missed events that were pruned, and goes on from the oldest", "consumer", f.Name, "after", cursor.After.String())
		cursor.After = store.Position{}
		return f.save(ctx, cursor)
	case err != nil, page.Next == cursor.After:
		return err
	case len(page.Events) == 0:
		cursor.After = page.Next
		return f.save(ctx, cursor)
	}
	// The consumer may have been deleted, on any node, during the wait.
	if _, err := f.cursor(ctx); err != nil {
		return err
	}
	return f.deliver(ctx, cursor, page)
}

func (f *follower) deliver(ctx context.Context, cursor store.Cursor, page Page) error {
	delivered, failure := f.Deliver(ctx, page.Events)
	if delivered > 0 {
		if cursor.Failures > 0 {
			f.log.Info("deliveries have resumed", "consumer", f.Name)
		}
		f.retries.Reset()
		cursor = store.Cursor{After: page.Next, DeliveredAt: time.Now()}
		if delivered < len(page.Events) {
			cursor.After, _ = store.ParsePosition(page.Events[delivered-1].ID) // An id is always a position.
		}
	}
	if failure == nil || ctx.Err() != nil {
		return f.save(ctx, cursor)
	}
	pause := f.retries.NextBackOff()
	cursor.Failures++
	cursor.LastError, cursor.NextAttemptAt = fmt.Sprintf("%.*s", maxErrorLength, failure), time.Now().Add(pause)
	f.log.Warn("a delivery failed", "consumer", f.Name, "failures", cursor.Failures, "error", cursor.LastError)
	defer wake.Sleep(ctx, pause)
	return f.save(ctx, cursor)
}

func (f *follower) cursor(ctx context.Context) (store.Cursor, error) {
	ctx, cancel := context.WithTimeout(ctx, callTimeout)
	defer cancel()
	cursor, found, err := f.store.Cursor(ctx, f.Name)
	if err == nil && !found {
		err = errDeleted
	}
	return cursor, err
}

// save outlasts ctx, so that a node that stops does not leave what it has delivered to be sent again.
func (f *follower) save(ctx context.Context, cursor store.Cursor) error {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), leaseTTL)
	defer cancel()
	return f.store.SaveCursor(ctx, f.lease, f.Name, cursor)
}
