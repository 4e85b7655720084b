package coordinator

import (
	"context"
	"slices"
	"time"

	"github.com/stocklock/stocklock/internal/ledger"
	"github.com/stocklock/stocklock/inventory"
)

// maxYield is how long a request for a free product lets an older one go first. Only one on a dead node takes that long.
const maxYield = 2 * time.Second

// Place is that of a request for a lock in one product's line. It keeps it from its first wait until it is answered.
type Place struct {
	// Since is by the database's clock, so places on different nodes can be compared.
	Since time.Time `json:"since"`
	// Behind is the token of the last lock that it met there.
	Behind int64 `json:"behind"`
}

func (p Place) isAheadOf(other Place) bool {
	return !p.Since.IsZero() && (other.Since.IsZero() || p.Since.Before(other.Since))
}

// heads has the first place in each product's line.
type heads map[inventory.Key]Place

// readHeads looks at the lines on every node. Without word of the others, this one's waiters just go first.
func (r *waitingRoom) readHeads(ctx context.Context) heads {
	elsewhere, _ := r.peers(ctx)
	first := heads{}
	for _, waiting := range append(elsewhere, r.Waiting(maxParkedLines)...) {
		if waiting.Head.isAheadOf(first[waiting.Key]) {
			first[waiting.Key] = waiting.Head
		}
	}
	return first
}

// goesNext reports whether a request whose locks have ended is first in its lines.
// If one ahead of it has met a newer lock, it waits for that one too.
func (h heads) goesNext(p *parked, now time.Time) bool {
	var ahead Place
	for i := range p.holders {
		holder := &p.holders[i]
		head := h[inventory.KeyOf(holder.SKU)]
		if !head.isAheadOf(Place{Since: p.inLineSince}) {
			continue
		}
		if holder.Token = max(holder.Token, head.Behind); head.isAheadOf(ahead) {
			ahead = head
		}
	}
	if !ahead.Since.Equal(p.yieldsTo.Since) || ahead.Behind != p.yieldsTo.Behind {
		p.yieldsTo, p.yielding = ahead, now
	}
	return ahead.Since.IsZero() || now.Sub(p.yielding) >= maxYield
}

// joinLine parks a new request for a lock if its products are free only because they are
// passing to somebody who was waiting, and reports whether it did.
func (r *waitingRoom) joinLine(job *job) bool {
	ctx, cancel := context.WithTimeout(job.ctx, readTimeout)
	defer cancel()
	first := r.readHeads(ctx)
	if !slices.ContainsFunc(job.request.Needs.Claim, func(key inventory.Key) bool { return !first[key].Since.IsZero() }) {
		return false
	}
	// A retry, or a request that is refused, takes nobody's turn. A store's failure is the lane's to deal with.
	verdicts, err := r.config.Store.Rehearse(ctx, []*ledger.Request{job.request})
	if err != nil || !verdicts[0].Result.Created || time.Since(job.arrived) >= job.lockWait {
		return false
	}
	granted := verdicts[0].Result.Lock
	var holders []inventory.Holder
	for _, sku := range granted.SKUs {
		if head, waitedFor := first[inventory.KeyOf(sku)]; waitedFor {
			holders = append(holders, inventory.Holder{SKU: sku, Token: head.Behind})
		}
	}
	r.parkBehindLocks(job, holders, granted.AcquiredAt)
	return true
}

func (r *waitingRoom) leaveLine(call *call) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if _, stood := r.line[call]; stood {
		delete(r.line, call)
		r.changed.Raise()
		r.reviews.Raise()
	}
}
