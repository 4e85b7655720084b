package importer

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/cenkalti/backoff/v5"

	"github.com/stocklock/stocklock/internal/coordinator"
	"github.com/stocklock/stocklock/internal/ledger"
	"github.com/stocklock/stocklock/internal/stockfile"
	"github.com/stocklock/stocklock/inventory"
)

const (
	// patience is how long a chunk waits for room in the queue. Giving way to orders is better than stopping half-way.
	patience = 30 * time.Second
	// lockPoll is how often the check looks at a locked product again. Each look reads a whole chunk.
	lockPoll = 200 * time.Millisecond
)

// job is one import.
type job struct {
	*Importer
	Request
	fingerprint uint64
	file        *stockfile.File
	// chunks are those that passed the check.
	chunks []*chunk
}

// check decides every row as if it were applied now, and returns what that would come to.
func (j *job) check(ctx context.Context) (*Summary, error) {
	summary, problems := j.newSummary(), &j.file.Problems
	done := 0
	for c, err := range j.planAhead(ctx) {
		if err != nil {
			return nil, err
		}
		if problems.Count >= stockfile.MaxProblems {
			break
		}
		j.Progress(Progress{Done: done, Total: len(j.file.Entries)})
		outcomes, err := j.rehearse(ctx, c)
		if err != nil {
			return nil, err
		}
		summary.add(c, outcomes)
		// With a key, even a chunk that changes nothing must leave its receipt.
		if j.IdempotencyKey == "" {
			c.keepChanges(outcomes)
		}
		j.chunks, done = append(j.chunks, c), done+len(c.entries)
	}
	if problems.Count > 0 {
		return nil, problems
	}
	return summary.finish(), nil
}

// rehearse returns what a chunk would do, or nothing if it has bad rows, which it adds to the file's problems.
func (j *job) rehearse(ctx context.Context, c *chunk) ([]inventory.Outcome, error) {
	request, err := j.request(c)
	if request == nil {
		return nil, err
	}
	for deadline := time.Now().Add(j.lockWait); ; time.Sleep(lockPoll) {
		verdicts, err := j.store.Rehearse(ctx, []*ledger.Request{request})
		if err != nil {
			return nil, err
		}
		verdict := verdicts[0]
		switch {
		case refusedAs(inventory.InvalidRequest, verdict.Err) != nil:
			// With no bad row to show, the stock has changed since, and the chunk is still unchecked.
			known := j.file.Problems.Count
			if err := j.findBadRows(ctx, c); err != nil || j.file.Problems.Count > known {
				return nil, err
			}
		case refusedAs(inventory.ProductLocked, verdict.Err) == nil:
			return verdict.Result.Outcomes, verdict.Err
		}
		if time.Now().After(deadline) {
			return nil, verdict.Err
		}
	}
}

// refusedAs returns the refusal that err is, if it has this code.
func refusedAs(code inventory.Code, err error) *inventory.Refusal {
	if refusal, ok := errors.AsType[*inventory.Refusal](err); ok && refusal.Code == code {
		return refusal
	}
	return nil
}

// findBadRows rehearses each row as a request of its own, since a request stops at its first fault.
func (j *job) findBadRows(ctx context.Context, c *chunk) error {
	settings := c.settings()
	requests := make([]*ledger.Request, len(settings))
	for i, setting := range settings {
		command, err := ledger.Set(setting)
		if err != nil {
			return err
		}
		requests[i] = &ledger.Request{Command: command, Token: j.Token}
	}
	verdicts, err := j.store.Rehearse(ctx, requests)
	for i, verdict := range verdicts {
		if refusal := refusedAs(inventory.InvalidRequest, verdict.Err); refusal != nil {
			j.file.Problems.Add(c.entry(i).Row(), j.file.ColumnOf(refusal.Field), refusal.Detail)
		} else if verdict.Err != nil {
			return verdict.Err
		}
	}
	return err
}

// request returns nil for a chunk that has nothing to write.
func (j *job) request(c *chunk) (*ledger.Request, error) {
	if len(c.writes) == 0 {
		return nil, nil
	}
	command, err := ledger.Import(c.settings())
	if err != nil {
		return nil, err
	}
	request := &ledger.Request{Command: command, Actor: j.Actor, Token: j.Token}
	if key := j.IdempotencyKey; key != "" {
		// The first chunk has the key itself, so that its use for another request is noticed. No key has a tab.
		if c.number > 0 {
			key = fmt.Sprintf("%s\t%d", key, c.number)
		}
		request.Retry = ledger.IdempotencyReceipt(key, j.fingerprint)
	}
	return request, nil
}

// apply commits one chunk at a time, so that an order never waits for more than one.
func (j *job) apply(ctx context.Context) (*Summary, error) {
	summary := j.newSummary()
	progress := Progress{Applying: true, Total: len(j.file.Entries)}
	for _, c := range j.chunks {
		j.Progress(progress)
		outcomes, err := j.commit(ctx, c)
		if err != nil {
			return nil, &Interrupted{Cause: err, Done: progress.Done, Total: progress.Total, AsOf: j.AsOf}
		}
		summary.add(c, outcomes)
		progress.Done += len(c.entries)
	}
	j.Progress(progress)
	return summary.finish(), nil
}

func (j *job) commit(ctx context.Context, c *chunk) ([]inventory.Outcome, error) {
	request, err := j.request(c)
	if request == nil {
		return nil, err
	}
	return backoff.Retry(ctx, func() ([]inventory.Outcome, error) {
		result, err := j.writes.Do(ctx, request)
		if err != nil && !errors.Is(err, coordinator.ErrOverloaded) {
			err = backoff.Permanent(err)
		}
		return result.Outcomes, err
	}, backoff.WithMaxElapsedTime(patience))
}
