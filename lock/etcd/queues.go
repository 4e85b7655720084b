package etcd

import (
	"slices"
	"time"
)

const (
	// patience is how long a lock is held before those behind it step aside. It
	// is longer than a batch of writes, and shorter than a person notices.
	patience = 50 * time.Millisecond
	// stuckAfter is the same for a waiter at the head of a line. A live one steps
	// aside sooner than this, so it is most likely dead.
	stuckAfter = 4 * patience
)

// queues holds the claims on each name, in the order of their revisions. It does no I/O.
type queues map[digest][]*claim

// add puts the newest claim last. It calls met with each claim that heads one of its lines.
func (q queues) add(c *claim, met func(*claim)) {
	alone := []*claim{c} // Shared by all its free names. It is full, so append copies it.
	c.granted = !c.aside
	for _, name := range c.digests {
		queue := q[name]
		if len(queue) == 0 {
			q[name] = alone
			continue
		}
		q[name] = append(queue, c)
		if first := head(queue); first != nil && first != c {
			c.granted = false
			met(first)
		}
	}
}

// remove takes a claim out, and grants those that only it held up. It calls
// moved with each of them, and with each that waits aside for one of its names.
func (q queues) remove(c *claim, now time.Time, moved func(*claim)) {
	next := map[*claim]bool{}
	for _, name := range c.digests {
		queue := q[name]
		if len(queue) <= 1 {
			delete(q, name)
			continue
		}
		queue = slices.DeleteFunc(queue, func(other *claim) bool { return other == c })
		q[name] = queue
		first := head(queue)
		for _, other := range queue {
			if other.aside || other == first {
				next[other] = true
			}
		}
	}
	for other := range next {
		if !other.aside && !other.granted && q.leads(other) {
			other.granted, other.since = true, now
		}
		moved(other)
	}
}

func head(queue []*claim) *claim {
	for _, c := range queue {
		if !c.aside {
			return c
		}
	}
	return nil
}

func (q queues) leads(c *claim) bool {
	return !slices.ContainsFunc(c.digests, func(name digest) bool { return head(q[name]) != c })
}

// wanted reports whether any other claim names one of c's names.
func (q queues) wanted(c *claim) bool {
	return slices.ContainsFunc(c.digests, func(name digest) bool { return len(q[name]) > 1 })
}

// behindLongLock reports whether a lasting claim, other than leaving, heads one of c's lines.
func (q queues) behindLongLock(c, leaving *claim, now time.Time) bool {
	return slices.ContainsFunc(c.digests, func(name digest) bool {
		first := head(q[name])
		if first == nil || first == c || first == leaving {
			return false
		}
		age := now.Sub(first.since)
		return age > stuckAfter || first.granted && age > patience
	})
}

// owesTurn reports whether a senior claim is about to come back from aside for
// one of c's names. Without this, a holder that locks again at once would
// starve it. One that does not come back in time is passed over.
func (q queues) owesTurn(c, leaving *claim, now time.Time) bool {
	seen := map[*claim]bool{}
	for _, name := range c.digests {
		for _, other := range q[name] {
			if !other.aside || other.seniority >= c.seniority || seen[other] {
				continue
			}
			seen[other] = true
			if q.behindLongLock(other, leaving, now) {
				other.calledAt = time.Time{}
				continue
			}
			if other.calledAt.IsZero() {
				other.calledAt = now
			}
			if now.Sub(other.calledAt) < patience {
				return true
			}
		}
	}
	return false
}
