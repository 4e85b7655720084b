package coordinator

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/stocklock/stocklock/internal/ledger"
	"github.com/stocklock/stocklock/inventory"
)

const (
	// reviewInterval is how soon the end of a lock on another node is noticed.
	reviewInterval = 25 * time.Millisecond
	// reviewRest keeps the reviews of a very full room to a tenth of the time.
	reviewRest = 10
	// reviewTimeout keeps the answer within a second of the lock wait while a store is down.
	reviewTimeout = 500 * time.Millisecond
	// readTimeout ends a read on a connection that has gone silent, which nothing else would.
	readTimeout = 5 * time.Second
)

// run reviews the room for as long as it has anything in it.
func (r *waitingRoom) run() {
	for {
		started := time.Now()
		occupied, open := r.review()
		if !open {
			return
		}
		var again <-chan time.Time
		if occupied {
			again = time.After(min(max(reviewInterval, reviewRest*time.Since(started)), reviewTimeout/2))
		}
		select {
		case <-r.reviews:
		case <-again:
		}
	}
}

// sighting is what the stores say of the locks that the room waits for.
type sighting struct {
	// locks has those from the API that were asked about, and is nil for one that has ended.
	locks map[int64]*ledger.Lock
	// claims says whether each that was asked about is live.
	claims map[string]bool
	// heads is nil unless a request for a lock may have come to its turn.
	heads heads
	err   error
}

// review sends on the jobs whose locks have ended, and answers those that have waited long enough.
func (r *waitingRoom) review() (occupied, open bool) {
	seen, names, inLine := r.survey()
	if len(seen.locks)+len(seen.claims) > 0 {
		seen.err = r.look(&seen, names, inLine)
	}

	r.mu.Lock()
	now, before := time.Now(), len(r.parked)
	maps.DeleteFunc(r.claims, func(_ inventory.Key, holder inventory.Holder) bool { return seen.hasEnded(&holder) })
	var freed []*job
	r.parked = slices.DeleteFunc(r.parked, func(p *parked) bool {
		lines := p.request.Needs.Lines()
		switch {
		case p.failIfAbandoned():
		case r.isFree(p, &seen, now):
			freed = append(freed, p.job)
		case now.Before(p.deadline):
			return false
		case seen.err != nil:
			p.fail(seen.err)
		default:
			p.fail(inventory.HeldBy(slices.Clone(p.holders)))
		}
		r.lines -= lines
		r.contention.addBehindLocks(p.holders, now.Sub(p.since))
		return true
	})
	if len(r.parked) != before {
		r.changed.Raise()
	}
	occupied, open = len(r.parked)+len(r.claims) > 0, !r.closed
	r.mu.Unlock()

	slices.SortStableFunc(freed, func(a, b *job) int { return a.arrived.Compare(b.arrived) })
	r.taking.putBack(freed)
	return occupied, open
}

// survey lists what to ask the stores about, and reports whether any job wants a lock.
func (r *waitingRoom) survey() (seen sighting, names []string, inLine bool) {
	r.mu.Lock()
	defer r.mu.Unlock()
	seen = sighting{locks: map[int64]*ledger.Lock{}, claims: map[string]bool{}}
	ask := func(holder inventory.Holder) {
		if holder.Token != 0 {
			seen.locks[holder.Token] = nil
		} else if _, asked := seen.claims[holder.ID]; !asked {
			// One of its names is enough to find a claim.
			seen.claims[holder.ID], names = false, append(names, holder.SKU)
		}
	}
	for _, holder := range r.claims {
		ask(holder)
	}
	for _, parked := range r.parked {
		inLine = inLine || parked.lockOwner != ""
		for _, holder := range parked.holders {
			ask(holder)
		}
	}
	return seen, names, inLine
}

func (r *waitingRoom) look(seen *sighting, names []string, inLine bool) error {
	ctx, cancel := context.WithTimeout(context.Background(), reviewTimeout)
	defer cancel()
	if len(names) > 0 {
		// If the lock store fails, the claims count as ended, and the lane deals with the failure.
		claims, _ := r.config.Locker.List(ctx, names...)
		for _, claim := range claims {
			seen.claims[claim.ID] = true
		}
	}
	if len(seen.locks) == 0 {
		return nil
	}
	live, err := r.config.Store.LiveLocks(ctx, slices.Collect(maps.Keys(seen.locks)))
	if err != nil {
		clear(seen.locks)
		return fmt.Errorf("%w: %w", ErrUnavailable, err)
	}
	maps.Copy(seen.locks, live)
	if inLine && len(live) < len(seen.locks) {
		seen.heads = r.readHeads(ctx)
	}
	return nil
}

// hasEnded is false for a lock that was not asked about. For a live one it brings the holder up to date.
func (s *sighting) hasEnded(holder *inventory.Holder) bool {
	if holder.Token == 0 {
		live, asked := s.claims[holder.ID]
		return asked && !live
	}
	lock, asked := s.locks[holder.Token]
	if lock != nil {
		holder.ID, holder.Owner, holder.Reason, holder.ExpiresAt = lock.ID(), lock.Owner, lock.Reason, lock.ExpiresAt
	}
	return asked && lock == nil
}

// isFree reports whether a job should try again. If it must wait for some locks, it forgets those that have ended.
func (r *waitingRoom) isFree(p *parked, seen *sighting, now time.Time) bool {
	ended := 0
	for i := range p.holders {
		if seen.hasEnded(&p.holders[i]) {
			ended++
		}
	}
	if ended < len(p.holders) {
		if ended > 0 {
			p.holders = slices.DeleteFunc(p.holders, func(holder inventory.Holder) bool { return seen.hasEnded(&holder) })
			r.changed.Raise()
		}
		return false
	}
	return r.line[p.call] != p || !now.Before(p.deadline) || (seen.heads != nil && seen.heads.goesNext(p, now))
}
