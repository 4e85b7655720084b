package coordinator

import (
	"cmp"
	"slices"
	"sync"
	"time"

	"github.com/stocklock/stocklock/inventory"
)

const (
	// contentionPeriod is how long one tally runs. "Lately" is the current one and the one before.
	contentionPeriod = 30 * time.Second
	// maxContended bounds a tally. A product that is really hot is in it long before it fills.
	maxContended = 2000
)

// Contended says how much one product has been waited for lately.
type Contended struct {
	Key    inventory.Key `json:"key"`
	Waits  int64         `json:"waits"`
	Waited int64         `json:"waited_microseconds"`
}

// contention tallies waits for locks, including those behind this node's own batches, which are too brief to be listed.
type contention struct {
	mu                sync.Mutex
	started           time.Time
	current, previous map[inventory.Key]*Contended
}

// addBehindBatch counts the jobs that arrived while the batch before theirs held one of their products.
func (c *contention) addBehindBatch(batch []*job, held keySet, until time.Time) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.rotate()
	for _, job := range batch {
		waited := until.Sub(job.arrived)
		if waited <= 0 || !job.waitingSince.IsZero() {
			continue
		}
		for _, key := range job.request.Needs.Claim {
			if held.has(key) {
				c.add(key, waited)
			}
		}
	}
}

func (c *contention) addBehindLocks(holders []inventory.Holder, waited time.Duration) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.rotate()
	for _, holder := range holders {
		c.add(inventory.KeyOf(holder.SKU), waited)
	}
}

func (c *contention) add(key inventory.Key, waited time.Duration) {
	tally := c.current[key]
	if tally == nil {
		if len(c.current) >= maxContended {
			return
		}
		tally = &Contended{Key: key}
		c.current[key] = tally
	}
	tally.Waits++
	tally.Waited += waited.Microseconds()
}

func (c *contention) rotate() {
	if age := time.Since(c.started); age >= contentionPeriod {
		c.started, c.previous, c.current = time.Now(), c.current, map[inventory.Key]*Contended{}
		if age >= 2*contentionPeriod {
			c.previous = nil
		}
	}
}

// Contended lists the products that were waited for longest on this node lately.
func (c *Coordinator) Contended(limit int) []Contended {
	c.contention.mu.Lock()
	c.contention.rotate()
	var all []Contended
	for _, tallies := range []map[inventory.Key]*Contended{c.contention.previous, c.contention.current} {
		for _, tally := range tallies {
			all = append(all, *tally)
		}
	}
	c.contention.mu.Unlock()
	return MostContended(all, limit)
}

// MostContended sums tallies by product, and returns those that were waited for longest.
func MostContended(tallies []Contended, limit int) []Contended {
	var sums []Contended
	position := make(map[inventory.Key]int, len(tallies))
	for _, tally := range tallies {
		if i, seen := position[tally.Key]; seen {
			sums[i].Waits, sums[i].Waited = sums[i].Waits+tally.Waits, sums[i].Waited+tally.Waited
		} else {
			position[tally.Key], sums = len(sums), append(sums, tally)
		}
	}
	slices.SortFunc(sums, func(a, b Contended) int { return cmp.Or(cmp.Compare(b.Waited, a.Waited), cmp.Compare(a.Key, b.Key)) })
	return sums[:min(limit, len(sums))]
}
