package ledger_test

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stocklock/stocklock/internal/ledger"
	"github.com/stocklock/stocklock/internal/ledger/ledgertest"
	"github.com/stocklock/stocklock/inventory"
)

var opening = time.Date(2030, 1, 1, 9, 0, 0, 0, time.UTC)

// reporter is a *testing.T or a *rapid.T.
type reporter interface {
	Helper()
	Fatalf(format string, args ...any)
}

// shop decides each step in a batch of its own.
type shop struct {
	ledgertest.Memory
	names   ledgertest.Names
	now     time.Time
	journal []ledger.Entry
}

func newShop() *shop {
	return &shop{Memory: ledgertest.NewMemory(), names: ledgertest.Names{Start: opening, Tokens: map[string]int64{}}, now: opening}
}

// do also checks that a refusal changes nothing, unless it ended a hold that was due.
func (s *shop) do(t reporter, step ledgertest.Step) ledger.Verdict {
	t.Helper()
	s.Begin(s.now)
	request, err := s.names.Request(step)
	if err != nil {
		return ledger.Verdict{Err: err}
	}
	before := s.records(step.Name)
	verdict := s.Decide(request)
	s.names.Learn(step, verdict)
	s.journal = append(s.journal, s.Changes.Journal...)
	onlyExpired := len(s.Changes.Journal) == 1 && s.Changes.Journal[0].Cause == ledger.CauseExpire
	if verdict.Err != nil && !onlyExpired && before != s.records(step.Name) {
		t.Fatalf("%s was refused, but changed\n%s to\n%s", step.Line, before, s.records(step.Name))
	}
	return verdict
}

func (s *shop) records(order string) string {
	records := fmt.Sprint(s.Changes, s.Locks, s.Stock.Sales, len(s.Receipts), len(s.Orders), s.Orders[order])
	for _, sku := range ledgertest.SKUs {
		records += fmt.Sprint(s.Product(sku))
	}
	return records
}

// alerts lists those of the last step, sorted.
func (s *shop) alerts() string {
	var alerts []string
	for _, entry := range s.Changes.Journal {
		for _, alert := range entry.Alerts {
			alerts = append(alerts, alert.SKU+" "+string(alert.Kind))
		}
	}
	slices.Sort(alerts)
	return strings.Join(alerts, ", ")
}

// row is a step, or "wait" and a duration, with what must then be true. That is "ok" or a refusal's code, and
// then any of these:
//
//	A=5/0/2/1, A@x=…  available, pre, locked and sold
//	o1=paid           an order's status
//	o1.due=600        its deadline, in seconds from the opening
//	field=…           the field that the refusal names; also short=, skus=, holder= and state=
//	alerts=low,out    every alert that the step raised
//	entries=0         how many entries it added to the journal
type row struct{ step, want string }

func runTables(t *testing.T, tables map[string][]row) {
	for name, rows := range tables {
		t.Run(name, func(t *testing.T) {
			s := newShop()
			for i, row := range rows {
				var verdict ledger.Verdict
				if step := ledgertest.Parse(row.step); step.Verb != "wait" {
					verdict = s.do(t, step)
				} else if wait, err := time.ParseDuration(step.Name); err != nil {
					t.Fatal(err)
				} else {
					s.now = s.now.Add(wait)
				}
				got := []string{ledgertest.Code(verdict.Err)}
				for _, fact := range strings.Fields(row.want)[1:] {
					name, _, _ := strings.Cut(fact, "=")
					got = append(got, name+"="+s.fact(name, verdict.Err))
				}
				if strings.Join(got, " ") != row.want {
					t.Fatalf("row %d: %s\n got %s (%v)\nwant %s", i, row.step, strings.Join(got, " "), verdict.Err, row.want)
				}
			}
			s.checkAudit(t)
		})
	}
}

func (s *shop) fact(name string, err error) string {
	if refusal, ok := errors.AsType[*inventory.Refusal](err); ok {
		var short, holders []string
		for _, shortage := range refusal.Shortages {
			short = append(short, fmt.Sprintf("%s@%s:%d/%d/%d", shortage.SKU, shortage.Location, shortage.Requested, shortage.Available, shortage.Sellable))
		}
		for _, holder := range refusal.Holders {
			holders = append(holders, holder.Owner)
		}
		facts := map[string][]string{"field": {refusal.Field}, "state": {refusal.State}, "skus": refusal.SKUs, "short": short, "holder": holders}
		if values, found := facts[name]; found {
			return strings.Join(values, ",")
		}
	}
	id, wantsDue := strings.CutSuffix(name, ".due")
	switch order := s.Orders[id]; {
	case name == "alerts":
		return strings.NewReplacer("A stock.", "", " ", "").Replace(s.alerts())
	case name == "entries":
		return fmt.Sprint(len(s.Changes.Journal))
	case wantsDue:
		return fmt.Sprint(order.ExpiresAt.Sub(opening).Seconds())
	case order != nil:
		return string(order.Status)
	}
	sku, location, located := strings.Cut(name, "@")
	product := s.Product(sku)
	if !product.Exists() {
		return "none"
	}
	counts := product.Counts()
	if located {
		counts = product.Level(location).Counts
	}
	return fmt.Sprintf("%d/%d/%d/%d", counts.Available, counts.Pre, counts.Locked, counts.Sold)
}
