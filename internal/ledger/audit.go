package ledger

import (
	"fmt"

	"github.com/stocklock/stocklock/inventory"
	"github.com/stocklock/stocklock/orders"
)

// maxProblems keeps the report of a badly damaged database readable.
const maxProblems = 1000

// Problem is one way in which the books do not balance.
type Problem struct {
	SKU, Location, Order, Detail string
}

// Report is the result of an audit.
type Report struct {
	Problems         []Problem
	Products, Orders int64
}

// Audit compares the counters with the orders and the journal, all from one
// snapshot. Give it every order, then the journal in order, then every product.
type Audit struct {
	// Pruned is set if the journal no longer starts from nothing.
	Pruned bool

	report   Report
	expected map[place]*expectation
}

type place struct{ sku, location string }

type expectation struct {
	byOrders, byJournal inventory.Counts
	journalled          bool
}

func (a *Audit) at(sku, location string) *expectation {
	if a.expected == nil {
		a.expected = map[place]*expectation{}
	}
	expected := a.expected[place{sku, location}]
	if expected == nil {
		expected = &expectation{}
		a.expected[place{sku, location}] = expected
	}
	return expected
}

// Flag reports a problem.
func (a *Audit) Flag(problem Problem, format string, args ...any) {
	if len(a.report.Problems) < maxProblems {
		problem.Detail = fmt.Sprintf(format, args...)
		a.report.Problems = append(a.report.Problems, problem)
	}
}

// AddOrder counts an order's units.
func (a *Audit) AddOrder(order *orders.Order) {
	a.report.Orders++
	if err := order.CheckInvariants(); err != nil {
		a.Flag(Problem{Order: order.ID}, "%v", err)
	}
	for line, allocation := range order.Allocations() {
		a.AddUnits(line.ProductOf(allocation), allocation.Location, order.Counts(allocation))
	}
}

// AddUnits counts units that orders have.
func (a *Audit) AddUnits(sku, location string, counts inventory.Counts) {
	expected := a.at(sku, location)
	expected.byOrders = expected.byOrders.Plus(counts)
}

// AddEntry checks that each move starts where the one before it ended.
func (a *Audit) AddEntry(entry *Entry) {
	for _, move := range entry.Moves {
		if move.After.Location == "" {
			continue
		}
		expected := a.at(move.SKU, move.After.Location)
		before := move.After.Counts.Minus(move.Change)
		if before != expected.byJournal && (expected.journalled || !a.Pruned) {
			a.Flag(Problem{SKU: move.SKU, Location: move.After.Location},
				"the counters went from %+v to %+v with no entry in the journal", expected.byJournal, before)
		}
		expected.byJournal, expected.journalled = move.After.Counts, true
	}
}

// AddProduct checks a product's counters.
func (a *Audit) AddProduct(product *inventory.Product) {
	if product.Stocked() {
		a.report.Products++
	}
	for _, level := range product.Levels {
		at := place{product.SKU, level.Location}
		a.compare(at, level.Counts, a.at(at.sku, at.location))
		delete(a.expected, at)
	}
}

func (a *Audit) compare(at place, counts inventory.Counts, expected *expectation) {
	problem := Problem{SKU: at.sku, Location: at.location}
	if said := expected.byOrders; counts.Pre != said.Pre || counts.Locked != said.Locked || counts.Sold != said.Sold {
		a.Flag(problem, "pre, locked and sold are %d, %d and %d, but the orders say %d, %d and %d",
			counts.Pre, counts.Locked, counts.Sold, said.Pre, said.Locked, said.Sold)
	}
	if counts != expected.byJournal && (expected.journalled || !a.Pruned) {
		a.Flag(problem, "the counters are %+v, but the journal says %+v", counts, expected.byJournal)
	}
}

// Finish checks for units of products that have no counters, and returns the report.
func (a *Audit) Finish() Report {
	for at, expected := range a.expected {
		a.compare(at, inventory.Counts{}, expected)
	}
	return a.report
}
