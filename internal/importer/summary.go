package importer

import (
	"cmp"
	"slices"
	"time"

	"github.com/stocklock/stocklock/internal/stockfile"
	"github.com/stocklock/stocklock/inventory"
)

// MaxChanges is the most changes that a summary lists: enough to judge a file by.
const MaxChanges = 1000

// Summary is what an import did, or in a dry run would do.
type Summary struct {
	Layout stockfile.Layout
	AsOf   time.Time
	// Rows and Skipped count rows. The others count a product at a location.
	Rows, Skipped, Created, Changed, Unchanged int
	// Changes has the first, by row.
	Changes []Change
}

// Change is what a row does.
type Change struct {
	Row int
	SKU string
	inventory.Outcome
}

func (j *job) newSummary() *Summary {
	return &Summary{Layout: j.file.Layout, AsOf: j.AsOf, Rows: j.file.Rows, Skipped: j.file.Skipped, Unchanged: j.file.Repeated}
}

// add counts a chunk. One that was applied before, under the same idempotency key, has no outcomes.
func (s *Summary) add(c *chunk, outcomes []inventory.Outcome) {
	s.Skipped += c.gone
	s.Unchanged += len(c.entries) - c.gone
	for i, outcome := range outcomes {
		switch {
		case outcome.Created:
			s.Created++
		case outcome.Changed:
			s.Changed++
		default:
			continue
		}
		s.Unchanged--
		// The first MaxChanges are sorted whenever there are that many.
		if entry := c.entry(i); len(s.Changes) < MaxChanges || entry.Row() < s.Changes[MaxChanges-1].Row {
			if s.Changes = append(s.Changes, Change{entry.Row(), entry.SKU, outcome}); len(s.Changes)%MaxChanges == 0 {
				s.finish()
			}
		}
	}
}

// finish leaves the first changes, in order.
func (s *Summary) finish() *Summary {
	slices.SortStableFunc(s.Changes, func(a, b Change) int { return cmp.Compare(a.Row, b.Row) })
	s.Changes = s.Changes[:min(len(s.Changes), MaxChanges)]
	return s
}
