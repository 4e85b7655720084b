// Package importer carries out the import of a stock file: it checks all of it against
// the stock, and then sends it down the write path in chunks, between which orders go on.
package importer

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"time"

	"github.com/cespare/xxhash/v2"

	"github.com/stocklock/stocklock/internal/coordinator"
	"github.com/stocklock/stocklock/internal/ledger"
	"github.com/stocklock/stocklock/internal/stockfile"
	"github.com/stocklock/stocklock/inventory"
	"github.com/stocklock/stocklock/orders"
)

// maxUploads bounds the disk that files take while they arrive or wait their turn.
const maxUploads = 8

// Store is what an import reads from the database.
type Store interface {
	Now(ctx context.Context) (time.Time, error)
	Stock(ctx context.Context, keys []inventory.Key) (*inventory.Stock, error)
	Backdate(ctx context.Context, settings []inventory.Setting, countedAt func(i int) time.Time) (int, error)
	Rehearse(ctx context.Context, requests []*ledger.Request) ([]ledger.Verdict, error)
}

// Importer is safe for concurrent use. It reads one file at a time, which bounds its memory.
type Importer struct {
	store         Store
	writes        *coordinator.Coordinator
	lockWait      time.Duration
	uploads, turn chan struct{}
}

// New returns an importer, whose check waits up to lockWait for a locked product.
func New(db Store, writes *coordinator.Coordinator, lockWait time.Duration) *Importer {
	return &Importer{store: db, writes: writes, lockWait: lockWait, uploads: make(chan struct{}, maxUploads), turn: make(chan struct{}, 1)}
}

// Request is a file, and how to import it.
type Request struct {
	File io.Reader
	// Location, Encoding and Sheet are as in stockfile.Options.
	Location, Encoding, Sheet string
	DryRun                    bool
	// AsOf is when the stock was counted. Zero means the import's start.
	AsOf  time.Time
	Actor string
	// Token is a lock token, or zero.
	Token int64
	// IdempotencyKey, if set, makes each chunk of this file act only once.
	IdempotencyKey string
	// Progress, if set, is called on the caller's goroutine, once all of File has been read.
	Progress func(Progress)
}

// Progress says how far an import is. Total is zero while it is not known.
type Progress struct {
	// Applying is false for as long as nothing has changed.
	Applying    bool
	Done, Total int
}

// Interrupted is the error of an import that stopped after it may have changed something.
type Interrupted struct {
	Cause       error
	Done, Total int
	AsOf        time.Time
}

func (i *Interrupted) Error() string { return i.Cause.Error() + "; " + i.Advice() }

func (i *Interrupted) Unwrap() error { return i.Cause }

// Advice says how to go on.
func (i *Interrupted) Advice() string {
	return fmt.Sprintf("the import stopped after %d of %d counts, and is safe to send again with as_of=%s",
		i.Done, i.Total, i.AsOf.UTC().Format(time.RFC3339Nano))
}

// Import checks a file and, unless it is a dry run, applies it. Bad rows get a *stockfile.Problems. Nothing has changed
// unless the error is an *Interrupted. Other errors are those of stockfile.Read and of the coordinator.
func (i *Importer) Import(ctx context.Context, request Request) (*Summary, error) {
	select {
	case i.uploads <- struct{}{}:
		defer func() { <-i.uploads }()
	default:
		return nil, fmt.Errorf("%w: this node has %d imports in progress", coordinator.ErrOverloaded, maxUploads)
	}
	j := &job{Importer: i, Request: request}
	if j.Progress == nil {
		j.Progress = func(Progress) {}
	}
	if j.AsOf.IsZero() {
		var err error
		if j.AsOf, err = i.store.Now(ctx); err != nil {
			return nil, err
		}
	}
	spool, err := os.CreateTemp("", "stocklock-import-")
	if err != nil {
		return nil, err
	}
	defer os.Remove(spool.Name())
	defer spool.Close()
	digest, err := receive(spool, request.File)
	if err != nil {
		return nil, err
	}
	// AsOf is left out, so that a request without one can be finished with the one that it was given.
	j.fingerprint = orders.Fingerprint(digest, "import", j.Location, j.Encoding, j.Sheet)

	select {
	case i.turn <- struct{}{}:
		defer func() { <-i.turn }()
	case <-ctx.Done():
		return nil, ctx.Err()
	}
	j.file, err = stockfile.Read(ctx, spool.Name(), stockfile.Options{
		Location: j.Location, Encoding: j.Encoding, Sheet: j.Sheet,
		Progress: func(rows int) { j.Progress(Progress{Done: rows}) },
	})
	if err != nil {
		return nil, err
	}
	summary, err := j.check(ctx)
	if err != nil || j.DryRun {
		return summary, err
	}
	return j.apply(ctx)
}

// receive copies an upload, and returns its digest.
func receive(to io.Writer, upload io.Reader) (uint64, error) {
	digest := xxhash.New()
	size, err := io.Copy(io.MultiWriter(to, digest), io.LimitReader(upload, stockfile.MaxBytes+1))
	if _, onDisk := errors.AsType[*fs.PathError](err); err != nil && !onDisk {
		return 0, inventory.Invalid("body", "was cut short after %d bytes, and nothing was changed; send the file again", size)
	}
	if size > stockfile.MaxBytes {
		return 0, stockfile.ErrTooManyBytes
	}
	return digest.Sum64(), err
}
