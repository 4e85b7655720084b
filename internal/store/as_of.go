package store

import (
	"context"
	"slices"
	"time"

	"github.com/stocklock/stocklock/inventory"
)

const (
	// maxClockLead is how far a caller's clock may run ahead of the database's.
	maxClockLead = time.Minute
	// maxConcurrentCommits is more commits than can be in progress at once, on all nodes together.
	maxConcurrentCommits = 1000
	// maxKeptPages bounds the pages that the counts of one call share.
	maxKeptPages = 1024
)

// Backdate sets the FlowAtCount of each checked setting for which countedAt gives
// a time that is not zero. It reads history off the write path, so a count from
// long ago holds no lock. With a refusal it returns the setting's index.
func (s *Store) Backdate(ctx context.Context, settings []inventory.Setting, countedAt func(i int) time.Time) (int, error) {
	var counts []count
	var keys []inventory.Key
	for i := range settings {
		if at := countedAt(i); !at.IsZero() {
			counts, keys = append(counts, count{Setting: &settings[i], index: i, at: at}), append(keys, inventory.KeyOf(settings[i].SKU))
		}
	}
	if len(counts) == 0 {
		return 0, nil
	}
	refused := 0
	// Without a snapshot, a sale could be in a product's locations and not yet in its history.
	err := s.snapshot(ctx, func(snapshot *session) error {
		past, err := newPast(snapshot, keys)
		if err != nil {
			return err
		}
		for _, count := range counts {
			if err := past.add(count); err != nil {
				refused = count.index
				return err
			}
		}
		for row, counts := range past.pending {
			if err := past.rewind(row, counts); err != nil {
				return err
			}
		}
		return nil
	})
	return refused, unavailable(err)
}

// count is a setting with the time at which it was counted.
type count struct {
	*inventory.Setting
	index int
	at    time.Time
	// location is spelled as the product's level is.
	location string
}

// past answers what products' counters were.
type past struct {
	*session
	now, prunedUntil time.Time
	rows             map[inventory.Key]*productRow
	// pending has the counts of the products that have changed since.
	pending    map[*productRow][]count
	firstPages map[int64]int64
	pages      map[int64]*Page
}

func newPast(s *session, keys []inventory.Key) (*past, error) {
	p := &past{
		session: s, rows: map[inventory.Key]*productRow{}, pending: map[*productRow][]count{},
		firstPages: map[int64]int64{}, pages: map[int64]*Page{},
	}
	rows, err := s.products(keys)
	if err != nil {
		return nil, err
	}
	for i := range rows {
		p.rows[rows[i].Key] = &rows[i]
	}
	pruned, err := s.number("SELECT pruned_until FROM journal_head")
	if err != nil {
		return nil, err
	}
	p.prunedUntil = fromMicros(pruned)
	p.now, err = s.now()
	return p, err
}

// add checks a count, and gives it its level's present flow, which rewind corrects if the level has moved since.
func (p *past) add(c count) error {
	row := p.rows[inventory.KeyOf(c.SKU)]
	level := row.Level(c.Location)
	if c.Location == "" && len(row.Levels) == 1 {
		level = &row.Levels[0]
	}
	switch {
	case c.OnHand == nil:
		return inventory.Invalid("as_of", "needs on_hand, the count that was made then")
	case c.at.After(p.now.Add(maxClockLead)):
		return inventory.Invalid("as_of", "is in the future: it is now %s", p.now.Format(time.RFC3339))
	case level == nil:
		c.FlowAtCount = new(int64(0))
		return nil
	case !row.UpdatedAt.After(c.at):
	case c.at.Before(p.prunedUntil):
		return inventory.Invalid("as_of", "is before %s, and history up to then has been pruned", p.prunedUntil.Format(time.RFC3339))
	default:
		c.location = level.Location
		p.pending[row] = append(p.pending[row], c)
	}
	c.FlowAtCount = new(level.Flow())
	return nil
}

// rewind finds the first movement after each of a product's counts. It passes over the history
// at most once, however many locations were counted, and skips the parts that no count needs.
func (p *past) rewind(row *productRow, counts []count) error {
	slices.SortFunc(counts, func(a, b count) int { return a.at.Compare(b.at) })
	// waiting has each location's counts that have met no movement yet, oldest first.
	waiting := map[string][]count{}
	for _, c := range counts {
		waiting[c.location] = append(waiting[c.location], c)
	}
	isWaiting := func(c count) bool { return len(waiting[c.location]) > 0 && !waiting[c.location][0].at.After(c.at) }
	var reached int64
	for _, oldest := range counts {
		if !isWaiting(oldest) {
			continue
		}
		first, err := p.firstPageAfter(oldest.at)
		if err != nil {
			return err
		}
		since := walk{row: row, within: span{first: max(first, reached), last: wholeJournal.last}, pages: p.pages}
		err = since.run(p.session, func(movements []Movement) (bool, error) {
			for _, movement := range movements {
				location := movement.Move.After.Location
				for ; len(waiting[location]) > 0 && movement.Time.After(waiting[location][0].at); waiting[location] = waiting[location][1:] {
					*waiting[location][0].FlowAtCount = movement.Entry.FlowBefore(movement.Move)
				}
				reached = movement.page
			}
			if len(p.pages) > maxKeptPages {
				clear(p.pages)
			}
			return isWaiting(oldest), nil
		})
		if err != nil || isWaiting(oldest) {
			return err
		}
	}
	return nil
}

// firstPageAfter returns an id at or below that of every page after a time. Ids
// and times are out of step only among commits that were in progress together.
func (p *past) firstPageAfter(at time.Time) (int64, error) {
	if page, known := p.firstPages[micros(at)]; known {
		return page, nil
	}
	id, err := p.number("SELECT MIN(id) FROM (SELECT id FROM journal WHERE committed_at > ? ORDER BY committed_at LIMIT ?) AS earliest",
		micros(at), maxConcurrentCommits)
	p.firstPages[micros(at)] = id << positionBits
	return id << positionBits, err
}
