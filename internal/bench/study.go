package bench

import (
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"net/http"
	"slices"
	"strings"
	"text/tabwriter"

	"github.com/stocklock/stocklock/internal/bench/load"
	"github.com/stocklock/stocklock/internal/testenv"
)

// studies are the sections that take minutes, and so run only when they are named.
var studies = map[string]func(context.Context, *lab, io.Writer) error{"soak": soak, "aged": aged, "partitions": partitions, "costs": costs}

func studyNames() []string { return slices.Sorted(maps.Keys(studies)) }

// runStudies runs the chosen studies, each on a MySQL of its own, and returns the other sections.
func runStudies(ctx context.Context, o options, out, progress io.Writer) (others []string, err error) {
	for _, name := range o.Sections {
		study := studies[name]
		if study == nil {
			others = append(others, name)
			continue
		}
		l := &lab{options: o, progress: progress}
		if l.mysql, err = testenv.StartMySQL(testenv.MySQLOptions{Args: mysqlArgs}); err != nil {
			return nil, err
		}
		err = study(ctx, l, out)
		if l.mysql.Stop(); err != nil {
			return nil, fmt.Errorf("%s: %w", name, err)
		}
	}
	return others, nil
}

// subject is one node on MySQL and etcd, which a study can reach behind the API.
type subject struct {
	*deployment
	node      *testenv.NodeProcess
	dsn, etcd string
}

// startSubject stocks the node with skus. The caller stops it, even after an error.
func (l *lab) startSubject(ctx context.Context, label string, skus []string, args ...string) (*subject, error) {
	s := &subject{deployment: &deployment{lab: l, side: &side{label: label}, skus: skus}}
	stores, err := s.apply([]setting{withMySQL, withEtcd})
	if err != nil {
		return s, err
	}
	s.dsn, s.etcd = stores[1], stores[3]
	if s.node, err = s.startNode(slices.Concat(stores, args)); err != nil {
		return s, err
	}
	s.generator.Addrs = []string{strings.TrimPrefix(s.node.URL(), "http://")}
	return s, s.stock(ctx)
}

// trial is one line of a study that compares two subjects.
type trial struct {
	name    string
	measure func(ctx context.Context, s *subject, round int) (load.Result, error)
}

// readers is fewer than a crowd, since a read has no batch to fill.
const readers = 32

func sending(name string, connections int, jobs func(*subject) []load.Job) trial {
	return trial{name, func(ctx context.Context, s *subject, round int) (load.Result, error) {
		return s.run(ctx, round, connections, jobs(s))
	}}
}

// reading asks for each path in turn. A right answer has mark in it once.
func reading(name, mark string, paths func(s *subject, i int) string) trial {
	const distinctPaths = 1 << 16
	return sending(name, readers, func(s *subject) []load.Job {
		jobs := make([]load.Job, distinctPaths)
		for i := range jobs {
			step := load.NewStep(http.MethodGet, paths(s, i), nil, load.Answer{Status: http.StatusOK, Mark: []byte(mark)})
			jobs[i] = load.Job{Steps: []load.Step{step}, Orders: 1}
		}
		return jobs
	})
}

// scatter spreads consecutive numbers over a range, the same way each time.
func scatter(i, size int) int {
	const prime = 2_654_435_761
	return int(int64(i) * prime % int64(size))
}

// contrast has two subjects take turns at each trial. The goal is for the ratio of their rates, or zero.
func (l *lab) contrast(ctx context.Context, out io.Writer, own, other *subject, goal float64, trials []trial) error {
	table := tabwriter.NewWriter(out, 0, 0, 2, ' ', 0)
	fmt.Fprintf(table, "a second, median of %d runs\t%s\t%s\tratio\tgoal\n", l.Runs, own.side.label, other.side.label)
	for _, t := range trials {
		results := map[*subject]figures{}
		for round := range l.Runs {
			for _, s := range []*subject{own, other} {
				result, err := t.measure(ctx, s, round)
				if err == nil && result.Wrong > 0 {
					err = fmt.Errorf("%d wrong answers, such as: %s", result.Wrong, result.Example)
				}
				if err != nil {
					return errors.Join(fmt.Errorf("%s, %s: %w", t.name, s.side.label, err), table.Flush())
				}
				results[s] = append(results[s], result)
				fmt.Fprintf(l.progress, "%-28s run %d  %-24s %9s a second\n", t.name, round+1, s.side.label, formatRate(result.Rate))
			}
		}
		ratio, verdict := results[own].rate()/results[other].rate(), ""
		if goal > 0 {
			verdict = fmt.Sprintf("≥ %.3g× %s", goal, metOrMissed(ratio >= goal))
		}
		fmt.Fprintf(table, "%s\t%s\t%s\t%s\t%s\n", t.name, formatRate(results[own].rate()), formatRate(results[other].rate()), formatRatio(ratio), verdict)
	}
	return table.Flush()
}

func metOrMissed(met bool) string {
	if met {
		return "met"
	}
	return "MISSED"
}
