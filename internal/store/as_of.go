package store

import (
	"context"
	"time"

	"github.com/stocklock/stocklock/inventory"
)

const (
	// maxClockLead is how far a caller's clock may run ahead of the database's.
	maxClockLead = time.Minute
	// maxConcurrentCommits is more commits than can be in progress at once, on all nodes together.
	maxConcurrentCommits = 1000
	// maxKeptPages bounds the pages that the counts of one call share.
	maxKeptPages = 2048
)

// Backdate sets the FlowAtCount of each checked setting for which countedAt gives
// a time that is not zero. It reads history off the write path, so a count from
// long ago holds no lock. With a refusal it returns the setting's index.
func (s *Store) Backdate(ctx context.Context, settings []inventory.Setting, countedAt func(i int) time.Time) (int, error) {
	var keys []inventory.Key
	for i := range settings {
		if !countedAt(i).IsZero() {
			keys = append(keys, inventory.KeyOf(settings[i].SKU))
		}
	}
	if len(keys) == 0 {
		return 0, nil
	}
	past, err := newPast(s.reader(ctx), keys)
	if err != nil {
		return 0, unavailable(err)
	}
	for i := range settings {
		if at := countedAt(i); !at.IsZero() {
			flow, err := past.flowAt(&settings[i], at)
			if err != nil {
				return i, unavailable(err)
			}
			settings[i].FlowAtCount = &flow
		}
	}
	return 0, nil
}

// past answers what products' counters were.
type past struct {
	*session
	now, prunedUntil time.Time
	rows             map[inventory.Key]*productRow
	firstPages       map[int64]int64
	pages            map[int64]*Page
}

func newPast(s *session, keys []inventory.Key) (*past, error) {
	p := &past{session: s, rows: map[inventory.Key]*productRow{}, firstPages: map[int64]int64{}, pages: map[int64]*Page{}}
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

func (p *past) flowAt(setting *inventory.Setting, at time.Time) (int64, error) {
	row := p.rows[inventory.KeyOf(setting.SKU)]
	level := row.Level(setting.Location)
	if setting.Location == "" && len(row.Levels) == 1 {
		level = &row.Levels[0]
	}
	switch {
	case setting.OnHand == nil:
		return 0, inventory.Invalid("as_of", "needs on_hand, the count that was made then")
	case at.After(p.now.Add(maxClockLead)):
		return 0, inventory.Invalid("as_of", "is in the future: it is now %s", p.now.Format(time.RFC3339))
	case level == nil:
		return 0, nil
	case !row.UpdatedAt.After(at):
		return level.Flow(), nil
	case at.Before(p.prunedUntil):
		return 0, inventory.Invalid("as_of", "is before %s, and history up to then has been pruned", p.prunedUntil.Format(time.RFC3339))
	}
	first, err := p.firstPageAfter(at)
	if err != nil {
		return 0, err
	}
	if len(p.pages) > maxKeptPages {
		clear(p.pages)
	}
	flow := level.Flow()
	since := walk{row: row, within: span{first: first, last: wholeJournal.last}, pages: p.pages}
	err = since.run(p.session, func(movements []Movement) (bool, error) {
		for _, movement := range movements {
			if movement.Time.After(at) && movement.Move.After.Location == level.Location {
				flow = movement.Entry.FlowBefore(movement.Move)
				return false, nil
			}
		}
		return true, nil
	})
	return flow, err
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
