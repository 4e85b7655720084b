package stockfile

import (
	"cmp"
	"fmt"
	"slices"
)

// MaxProblems is the most that are listed. A file with more has one fault throughout, which these show.
const MaxProblems = 1000

// Problem is what is wrong in one row.
type Problem struct {
	// Row counts from 1, as a spreadsheet shows it.
	Row            int
	Column, Detail string
}

// Problems collects the bad rows of a file. Once it has any, it is the error that refuses the file.
type Problems struct {
	// Count includes those that are not listed.
	Count  int
	listed []Problem
}

// Add records a problem.
func (p *Problems) Add(row int, column, detail string) {
	if p.Count++; len(p.listed) < MaxProblems {
		p.listed = append(p.listed, Problem{row, column, detail})
	}
}

func (p *Problems) addAll(more *Problems) {
	p.Count += more.Count
	p.listed = append(p.listed, more.listed[:min(len(more.listed), MaxProblems-len(p.listed))]...)
}

// List returns up to MaxProblems, by row.
func (p *Problems) List() []Problem {
	slices.SortStableFunc(p.listed, func(a, b Problem) int { return cmp.Compare(a.Row, b.Row) })
	return p.listed
}

func (p *Problems) Error() string {
	first := p.List()[0]
	summary := "the file has a problem"
	if p.Count > MaxProblems {
		summary = fmt.Sprintf("the file has %d problems, of which %d are listed", p.Count, MaxProblems)
	} else if p.Count > 1 {
		summary = fmt.Sprintf("the file has %d problems", p.Count)
	}
	place := fmt.Sprintf("row %d", first.Row)
	if first.Column != "" {
		place += ", column " + first.Column
	}
	return fmt.Sprintf("%s, and nothing was changed; %s: %s", summary, place, first.Detail)
}

// quote shows a cell in a message, cut short if it is long.
func quote(text string) string { return fmt.Sprintf("%.60q", text) }
