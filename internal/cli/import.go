package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"strings"
	"time"

	"github.com/schollz/progressbar/v3"
	"golang.org/x/term"

	"github.com/stocklock/stocklock/api"
	"github.com/stocklock/stocklock/client"
)

// redrawInterval is smooth to the eye and costs a slow terminal nothing.
const redrawInterval = 100 * time.Millisecond

type importCommand struct {
	File     string    `arg:"" help:"The file, or - for standard input."`
	DryRun   bool      `help:"Show the changes and make none."`
	AsOf     time.Time `placeholder:"TIME" help:"When the stock was counted, in RFC 3339. Changes since then are applied on top. The default is now, by the server's clock."`
	Location string    `placeholder:"NAME" help:"The location of rows that name none."`
	Encoding string    `placeholder:"NAME" help:"A CSV file's encoding, such as windows-1252, if it is not UTF-8 and has no byte order mark."`
	Sheet    string    `placeholder:"NAME" help:"The sheet of a workbook to read."`
	fence
}

func (*importCommand) Help() string {
	return `The file may be in the plain, Shopify, Magento or WooCommerce layout. All of it is checked before anything changes, and open holds are kept.

  stocklock import stock.csv --dry-run
  stocklock import count.xlsx --as-of 2030-06-01T02:00:00Z`
}

func (c *importCommand) Run(ctx context.Context, s *session) error {
	file := os.Stdin
	var size int64
	if c.File != "-" {
		var err error
		if file, err = os.Open(c.File); err != nil {
			return err
		}
		defer func() { _ = file.Close() }()
		info, err := file.Stat()
		switch {
		case err != nil:
			return err
		case info.IsDir():
			return fmt.Errorf("%s is a folder; name a CSV or xlsx file", c.File)
		case info.Mode().IsRegular():
			size = info.Size()
		}
	}
	// The time is fixed here so that it is known even if the answer never comes.
	if c.AsOf.IsZero() {
		status, err := s.GetStatus(ctx)
		if err != nil {
			return err
		}
		c.AsOf = status.Time
	}

	var progress importProgress
	result, err := s.ImportStock(ctx, client.Import{
		File: file, Size: size, DryRun: c.DryRun, AsOf: c.AsOf,
		Location: c.Location, Encoding: c.Encoding, Sheet: c.Sheet, Progress: progress.update,
	}, c.options()...)
	progress.clear()
	if err == nil {
		return s.show(result, func(t *table) { drawImport(t, result) })
	}
	if refusal, ok := errors.AsType[*client.Error](err); ok && len(refusal.Rows) > 0 {
		return errors.Join(err, s.show(refusal.Problem, func(t *table) { drawBadRows(t, refusal.Rows) }))
	}
	if c.DryRun || (refused(err) && progress.phase != api.ImportPhaseApplying) {
		return err
	}
	return fmt.Errorf("%w; the import may be partly applied. To finish it without undoing a sale, run: %s", err, c.again(s))
}

// again is this command with its time fixed. It leaves out the key, which must reach no log.
func (c *importCommand) again(s *session) string {
	words := []string{"stocklock", "import", "--server=" + s.Server, "--as-of=" + c.AsOf.UTC().Format(time.RFC3339Nano)}
	for _, flag := range []string{"--location=" + c.Location, "--encoding=" + c.Encoding, "--sheet=" + c.Sheet} {
		if _, value, _ := strings.Cut(flag, "="); value != "" {
			words = append(words, flag)
		}
	}
	if c.LockToken != nil {
		words = append(words, fmt.Sprint("--lock-token=", *c.LockToken))
	}
	if c.File != "-" && strings.HasPrefix(c.File, "-") {
		words = append(words, "--")
	}
	words = append(words, c.File)
	for i := range words {
		words[i] = shellQuote(words[i])
	}
	command := strings.Join(words, " ")
	if s.Key != os.Getenv("STOCKLOCK_KEY") {
		command += " # and your --key"
	}
	return command
}

func drawImport(t *table, r *api.ImportResult) {
	if r.DryRun && len(r.Changes) > 0 {
		t.header("ROW SKU LOCATION BEFORE AFTER")
		for _, change := range r.Changes {
			t.row(change.Row, change.SKU, change.Location, change.Before, change.After)
		}
		if more := r.Created + r.Changed - int64(len(r.Changes)); more > 0 {
			t.row(fmt.Sprintf("and %d more", more))
		}
		t.row()
	}
	t.row(fmt.Sprintf("%d created, %d changed, %d unchanged, %d skipped (%s layout, as of %s).",
		r.Created, r.Changed, r.Unchanged, r.Skipped, r.Layout, cell(r.AsOf)))
	if r.DryRun {
		t.row("This was a dry run: nothing has changed.")
	}
}

func drawBadRows(t *table, rows []api.RowProblem) {
	t.header("ROW COLUMN PROBLEM")
	for _, row := range rows {
		t.row(row.Row, row.Column, row.Detail)
	}
}

// importProgress draws a bar for each phase, if standard error is a terminal.
type importProgress struct {
	phase api.ImportPhase
	total int64
	bar   *progressbar.ProgressBar
}

func (p *importProgress) update(line api.ImportProgress) {
	if p.bar == nil || line.Phase != p.phase || line.Total != p.total {
		p.clear()
		p.phase, p.total = line.Phase, line.Total
		if !term.IsTerminal(int(os.Stderr.Fd())) {
			return
		}
		const unknown = -1 // drawn as a spinner
		p.bar = progressbar.NewOptions64(cmp.Or(line.Total, unknown),
			progressbar.OptionSetWriter(os.Stderr),
			progressbar.OptionSetDescription(printable(string(line.Phase))),
			progressbar.OptionShowCount(),
			progressbar.OptionThrottle(redrawInterval),
			progressbar.OptionSetSpinnerChangeInterval(0),
			progressbar.OptionClearOnFinish(),
		)
	}
	_ = p.bar.Set64(line.Done) // a bar that cannot be drawn is no reason to stop
}

func (p *importProgress) clear() {
	if p.bar != nil {
		_ = p.bar.Clear()
	}
}
