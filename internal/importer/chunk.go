package importer

import (
	"context"
	"iter"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/stocklock/stocklock/internal/stockfile"
	"github.com/stocklock/stocklock/inventory"
)

// chunkRows keeps a commit, which is what an order may have to wait for, to some tens of milliseconds.
const chunkRows = 1000

// chunk is the rows that are committed together. A file is always cut in the same places.
type chunk struct {
	number  int
	entries []stockfile.Entry
	// writes leaves out the rows that have nothing to do.
	writes []write
	// gone counts the rows that were left alone, and whose product has since been retired or become a kit.
	gone int
}

// write is what the check learned about an entry.
type write struct {
	// flowAtCount is a fact about the past, so it holds however much later the row is applied.
	flowAtCount int64
	entry       int32
	newProduct  bool
}

func (c *chunk) entry(write int) *stockfile.Entry { return &c.entries[c.writes[write].entry] }

func (c *chunk) settings() []inventory.Setting {
	settings := make([]inventory.Setting, len(c.writes))
	for i := range c.writes {
		settings[i] = c.entry(i).Setting(c.writes[i].newProduct)
		settings[i].FlowAtCount = &c.writes[i].flowAtCount
	}
	return settings
}

// keepChanges drops the writes that a rehearsal showed to change nothing, as most of a daily feed's do.
func (c *chunk) keepChanges(outcomes []inventory.Outcome) {
	kept := c.writes[:0]
	for i, outcome := range outcomes {
		if outcome.Changed {
			kept = append(kept, c.writes[i])
		}
	}
	c.writes = kept
}

// planAhead yields each chunk while it plans the next, so that this process and the database work at once.
func (j *job) planAhead(ctx context.Context) iter.Seq2[*chunk, error] {
	return func(yield func(*chunk, error) bool) {
		var ready *chunk
		number := 0
		for entries := range stockfile.Chunks(j.file.Entries, chunkRows) {
			var next *chunk
			var planning errgroup.Group
			planning.Go(func() (err error) {
				next, err = j.plan(ctx, number, entries)
				return err
			})
			wanted := ready == nil || yield(ready, nil)
			err := planning.Wait()
			if !wanted {
				return
			}
			if err != nil {
				yield(nil, err)
				return
			}
			ready, number = next, number+1
		}
		if ready != nil {
			yield(ready, nil)
		}
	}
}

// plan works out what a chunk's entries ask of the stock as it is.
func (j *job) plan(ctx context.Context, number int, entries []stockfile.Entry) (*chunk, error) {
	c := &chunk{number: number, entries: entries, writes: make([]write, 0, len(entries))}
	if j.file.Layout == stockfile.Export {
		if err := j.pickEdits(ctx, c); err != nil {
			return nil, err
		}
	} else {
		for i := range entries {
			c.writes = append(c.writes, write{entry: int32(i)})
		}
	}
	settings := c.settings()
	_, err := j.store.Backdate(ctx, settings, func(int) time.Time { return j.AsOf })
	for i := range settings {
		c.writes[i].flowAtCount = *settings[i].FlowAtCount
	}
	return c, err
}

// pickEdits keeps the rows of an export that were edited, or that this server does not have.
func (j *job) pickEdits(ctx context.Context, c *chunk) error {
	keys := make([]inventory.Key, len(c.entries))
	for i := range c.entries {
		keys[i] = inventory.KeyOf(c.entries[i].SKU)
	}
	stock, err := j.store.Stock(ctx, keys)
	if err != nil {
		return err
	}
	for i := range c.entries {
		entry, product := &c.entries[i], stock.Product(keys[i])
		switch {
		case !entry.LeftAlone() || product.SKU == "" || (product.Stocked() && product.Level(entry.Location()) == nil):
			c.writes = append(c.writes, write{entry: int32(i), newProduct: !product.Exists()})
		case !product.Stocked():
			c.gone++
		}
	}
	return nil
}
