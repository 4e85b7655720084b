package bench

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/stocklock/stocklock/internal/bench/load"
	"github.com/stocklock/stocklock/internal/bench/workload"
	"github.com/stocklock/stocklock/internal/testenv"
)

// mysqlArgs are for all sides alike. Durability stays as testenv sets it: log and binlog are flushed at each commit.
var mysqlArgs = []string{"--innodb-buffer-pool-size=1G", "--loose-innodb-redo-log-capacity=1G", "--transaction-isolation=READ-COMMITTED"}

// loneClientShare shortens a run with one client, which measures only a median and needs fewer samples for it.
const loneClientShare = 3

// lab is one run of the benchmark.
type lab struct {
	options
	mysql    *testenv.MySQLServer
	progress io.Writer
	report
}

// run measures, and writes the report to out. A missed goal is not an error, but books that do not balance are.
func run(ctx context.Context, o options, out, progress io.Writer) error {
	began := time.Now()
	var err error
	if o.Sections, err = runStudies(ctx, o, out, progress); err != nil || len(o.Sections) == 0 {
		return err
	}
	workloads, err := o.loadWorkloads()
	if err != nil {
		return err
	}
	if o.Carts == "" && slices.Contains(o.Workloads, retail) {
		fmt.Fprintln(out, "The retail workload is left out: it needs --carts FILE (make bench CARTS=FILE).")
	}
	l := &lab{options: o, progress: progress, report: report{figures: map[cell]figures{}}}
	l.sections = slices.DeleteFunc(slices.Clone(sections), func(s section) bool { return !slices.Contains(o.Sections, s.name) })
	if !slices.ContainsFunc(workloadNames, func(name string) bool { return len(workloads[name].Carts) > 0 && len(l.cells(name)) > 0 }) {
		return errors.New("no line has the chosen section, scheme and workload")
	}
	if l.mysql, err = testenv.StartMySQL(testenv.MySQLOptions{Args: mysqlArgs}); err != nil {
		return err
	}
	defer l.mysql.Stop()
	l.conditions = fmt.Sprintf("%d cores shared by all, MySQL %s flushing its log and binlog at each commit, medians of up to %d runs of %s",
		runtime.NumCPU(), l.mysql.Version, o.Runs, o.Duration)

	for _, name := range workloadNames {
		if w, ok := workloads[name]; ok {
			if err := l.measure(ctx, name, w); err != nil {
				return fmt.Errorf("%s: %w", name, err)
			}
		}
	}

	if err := l.write(out); err != nil {
		return err
	}
	fmt.Fprintf(out, "\nFinished in %s.\n", time.Since(began).Round(time.Second))
	if slices.ContainsFunc(l.books, func(b bookCheck) bool { return b.err != nil }) {
		return errors.New("the books are wrong")
	}
	if o.Chart == "" {
		return nil
	}
	if err := os.MkdirAll(filepath.Dir(o.Chart), 0o755); err != nil {
		return err
	}
	return os.WriteFile(o.Chart, l.chart(), 0o644)
}

// cells lists what the chosen sections need on one workload.
func (l *lab) cells(workload string) (cells []cell) {
	for _, s := range l.sections {
		for _, line := range s.lines {
			for _, c := range []cell{line.cell, line.against} {
				if c.workload == workload && slices.Contains(l.Schemes, c.side.name) {
					cells = appendNew(cells, c)
				}
			}
		}
	}
	return cells
}

// repeats says whether a cell gets more than one run. The time goes to the cells that decide a goal.
func (l *lab) repeats(c cell) bool {
	decides := func(s section) bool {
		return slices.ContainsFunc(s.lines, func(l line) bool { return l.goal > 0 && (l.cell == c || l.against == c) })
	}
	return l.AllRuns || !c.side.slow && slices.ContainsFunc(l.sections, decides)
}

// measure gives every side a fresh start, runs their cells in turn, and checks their books.
func (l *lab) measure(ctx context.Context, name string, w workload.Workload) error {
	cells := l.cells(name)
	var started []*deployment
	deployments := map[*side]*deployment{}
	jobs := map[*action][]load.Job{}
	for _, c := range cells {
		if deployments[c.side] == nil {
			fmt.Fprintf(l.progress, "%-8s starting %s\n", name, c.side.label)
			d := &deployment{lab: l, side: c.side, skus: w.SKUs}
			defer d.stop()
			if err := d.start(ctx); err != nil {
				return fmt.Errorf("start %s: %w", c.side.name, err)
			}
			deployments[c.side], started = d, append(started, d)
		}
		if jobs[c.action] == nil {
			jobs[c.action] = c.action.jobs(w.Carts)
		}
	}

	// Sides take turns, so that a slow spell of the machine falls on them all.
	for round := range l.Runs {
		for _, c := range cells {
			if round > 0 && !l.repeats(c) {
				continue
			}
			result, err := deployments[c.side].run(ctx, round, c.connections, jobs[c.action])
			if err != nil {
				return fmt.Errorf("run %s: %w", c.side.name, err)
			}
			l.figures[c] = append(l.figures[c], result)
			fmt.Fprintf(l.progress, "%-8s run %d  %-30s %3d clients %9s a second\n", name, round+1, c.side.label, c.connections, formatRate(result.Rate))
		}
	}

	for _, d := range started {
		if d.held != nil {
			finding, err := d.checkBooks(ctx)
			l.books = append(l.books, bookCheck{workload: name, side: d.side, finding: finding, err: err})
		}
	}
	return ctx.Err()
}

func (d *deployment) start(ctx context.Context) error {
	if err := d.side.start(d); err != nil {
		return err
	}
	if err := d.stock(ctx); err != nil || d.side.prepare == nil {
		return err
	}
	return d.side.prepare(ctx, d)
}

func (d *deployment) run(ctx context.Context, round, connections int, jobs []load.Job) (load.Result, error) {
	// In one round every side begins with the same carts, and in the next with others.
	plan := load.Plan{Jobs: jobs, FirstJob: round * len(jobs) / d.Runs, Connections: connections, Warmup: d.Warmup, Duration: d.Duration}
	if connections == 1 {
		plan.Duration /= loneClientShare
	}
	ctx, finish := context.WithCancel(ctx)
	var beside errgroup.Group
	if d.side.alongside != nil {
		beside.Go(func() error { return d.side.alongside(ctx, d) })
	}
	result, err := d.generator.Run(ctx, plan)
	finish()
	d.tally.Add(result.Tally)
	if besideErr := beside.Wait(); !errors.Is(besideErr, context.Canceled) {
		err = errors.Join(err, besideErr)
	}
	return result, err
}
