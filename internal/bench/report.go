package bench

import (
	"fmt"
	"io"
	"strings"
	"text/tabwriter"
)

// report is all that a run found.
type report struct {
	conditions string
	sections   []section
	figures    map[cell]figures
	books      []bookCheck
}

type bookCheck struct {
	workload string
	side     *side
	finding  string
	err      error
}

func (r report) write(out io.Writer) error {
	table := tabwriter.NewWriter(out, 0, 0, 2, ' ', 0)
	fmt.Fprintf(table, "\n%s.\n", r.conditions)
	for _, s := range r.sections {
		r.writeSection(table, s)
	}
	r.writeWrongAnswers(table)
	fmt.Fprint(table, "\nThe books\n\n")
	for _, b := range r.books {
		if b.err != nil {
			b.finding = "WRONG: " + b.err.Error()
		}
		fmt.Fprintf(table, "%s\t%s\t%s\n", b.workload, b.side.label, b.finding)
	}
	return table.Flush()
}

func (r report) writeSection(table io.Writer, s section) {
	const row = "%s\t%s\t%7v\t%4v\t%9s\t%9s\t%9s\t%9s\t%7s\t%s\n"
	var rows strings.Builder
	for _, l := range s.lines {
		if own := r.figures[l.cell]; len(own) > 0 {
			against, ratio, verdict := r.judge(s.ratio, l)
			fmt.Fprintf(&rows, row, l.workload, l.side.label, l.connections, len(own),
				formatRate(own.rate()), formatMillis(own.p50()), formatMillis(own.p99()), against, ratio, verdict)
		}
	}
	if rows.Len() > 0 {
		fmt.Fprintf(table, "\n%s\n\n", s.title)
		fmt.Fprintf(table, row, "workload", "scheme", "clients", "runs", "a second", "p50", "p99", "against", "ratio", "goal")
		fmt.Fprint(table, rows.String())
	}
}

// judge returns a line's last three columns: what it is compared against, the ratio, and how that stands to the goal.
func (r report) judge(m metric, l line) (against, ratio, verdict string) {
	own, other := r.figures[l.cell], r.figures[l.against]
	against, ratio, outcome := "-", "-", "not judged"
	if len(other) > 0 && m.over(other) > 0 && m.of(own) > 0 {
		value := m.of(own) / m.over(other)
		against, ratio, outcome = m.format(m.over(other)), formatRatio(value), "MISSED"
		if m.meets(value, l.goal) {
			outcome = "met"
		}
	}
	var notes []string
	if l.goal > 0 {
		bound := "≥"
		if m.lowerIsBetter {
			bound = "≤"
		}
		notes = append(notes, fmt.Sprintf("%s %.3g× %s", bound, l.goal, outcome))
	}
	if wrong := own.tally().Wrong; wrong > 0 {
		notes = append(notes, fmt.Sprintf("(%d wrong answers)", wrong))
	}
	return against, ratio, strings.Join(notes, " ")
}

func (r report) writeWrongAnswers(table io.Writer) {
	var wrong []cell
	for _, s := range r.sections {
		for _, l := range s.lines {
			for _, c := range []cell{l.cell, l.against} {
				if r.figures[c].tally().Wrong > 0 {
					wrong = appendNew(wrong, c)
				}
			}
		}
	}
	if len(wrong) == 0 {
		fmt.Fprint(table, "\nEvery answer was right.\n")
		return
	}
	fmt.Fprint(table, "\nWrong answers, which no figure counts\n\n")
	for _, c := range wrong {
		tally := r.figures[c].tally()
		fmt.Fprintf(table, "%s\t%s\t%d clients\t%d, such as: %s\n", c.workload, c.side.label, c.connections, tally.Wrong, tally.Example)
	}
}
