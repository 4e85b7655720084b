package wide

import (
	"fmt"
	"io"
	"slices"
	"strings"
	"text/tabwriter"
	"time"
)

// table gathers a figure for each row and column, in the order in which they come.
type table struct {
	head  []string
	rows  []string
	cells map[string][]string
}

func newTable(title string, columns []int) *table {
	t := &table{head: []string{title}, cells: map[string][]string{}}
	for _, column := range columns {
		t.head = append(t.head, fmt.Sprint(column))
	}
	return t
}

func (t *table) add(row, format string, args ...any) {
	if t.cells[row] == nil {
		t.rows = append(t.rows, row)
	}
	t.cells[row] = append(t.cells[row], fmt.Sprintf(format, args...))
}

func (t *table) addTime(row string, took time.Duration) { t.add(row, "%.1f ms", took.Seconds()*1000) }

// trial is a call to time.
type trial struct {
	name string
	call func() error
}

// time adds the median of a few runs of each trial, or of fewer once they have taken a second.
func (t *table) time(trials ...trial) error {
	const runs = 5
	for _, trial := range trials {
		var times []time.Duration
		for began := time.Now(); len(times) < runs && (len(times) == 0 || time.Since(began) < time.Second); {
			started := time.Now()
			if err := trial.call(); err != nil {
				return fmt.Errorf("%s: %w", trial.name, err)
			}
			times = append(times, time.Since(started))
		}
		t.addTime(trial.name, percentile(times, 50))
	}
	return nil
}

func percentile(times []time.Duration, percent int) time.Duration {
	slices.Sort(times)
	return times[(len(times)-1)*percent/100]
}

func (t *table) write(out io.Writer) error {
	aligned := tabwriter.NewWriter(out, 0, 0, 3, ' ', 0)
	fmt.Fprintln(aligned, strings.Join(t.head, "\t"))
	for _, row := range t.rows {
		fmt.Fprintf(aligned, "%s\t%s\n", row, strings.Join(t.cells[row], "\t"))
	}
	fmt.Fprintln(aligned)
	return aligned.Flush()
}
