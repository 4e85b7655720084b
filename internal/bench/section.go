package bench

import (
	"cmp"
	"slices"
)

// crowd is the number of connections wherever a section does not say otherwise.
const crowd = 256

// section is one table of the report.
type section struct {
	name  string // for --section
	rank  int    // its place in the report
	title string
	ratio metric
	lines []line
}

// line compares one cell with another.
type line struct {
	cell
	against cell
	goal    float64 // for the ratio; zero if there is none
}

// cell is one measurement.
type cell struct {
	side        *side
	action      *action
	workload    string
	connections int
}

// metric is how a section turns two cells' figures into a ratio.
type metric struct {
	lowerIsBetter bool
	// of is read from a line's own cell, and divided by what over reads from the cell that it is compared against.
	of, over func(figures) float64
	// format shows what over read.
	format func(float64) string
}

var (
	byRate = metric{of: figures.rate, over: figures.rate, format: formatRate}
	byP50  = metric{of: figures.p50, over: figures.p50, format: formatMillis, lowerIsBetter: true}
	byTail = metric{of: figures.p99, over: figures.p50, format: formatMillis, lowerIsBetter: true}
)

func (m metric) meets(ratio, goal float64) bool {
	if m.lowerIsBetter {
		return ratio <= goal
	}
	return ratio >= goal
}

// ordering is the usual cell: a crowd that places single orders.
func ordering(s *side, workload string) cell {
	return cell{side: s, action: placeOrder, workload: workload, connections: crowd}
}

var sections []section

// register adds a section to the benchmark. Call it from init.
func register(s section) {
	sections = append(sections, s)
	slices.SortStableFunc(sections, func(a, b section) int { return cmp.Compare(a.rank, b.rank) })
}

func sectionNames() (names []string) {
	for _, s := range sections {
		names = appendNew(names, s.name)
	}
	return names
}

func sideNames() (names []string) {
	for _, s := range sections {
		for _, l := range s.lines {
			names = appendNew(appendNew(names, l.side.name), l.against.side.name)
		}
	}
	return names
}

func appendNew[T comparable](list []T, item T) []T {
	if slices.Contains(list, item) {
		return list
	}
	return append(list, item)
}
