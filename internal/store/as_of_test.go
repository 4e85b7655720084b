package store_test

import (
	"fmt"
	"testing"
	"time"

	"github.com/stocklock/stocklock/internal/ledger"
	"github.com/stocklock/stocklock/internal/ledger/ledgertest"
	"github.com/stocklock/stocklock/inventory"
)

func TestBackdateAppliesWhatHappenedSinceTheCount(t *testing.T) {
	onBothDatabases(t, func(t *testing.T, f *fixture) {
		count := func(location string, onHand *int64, at time.Time) string {
			settings := []inventory.Setting{{SKU: "a", Location: location, OnHand: onHand}}
			if _, err := f.Backdate(t.Context(), settings, func(int) time.Time { return at }); err != nil {
				return ledgertest.Code(err)
			}
			f.commit(&ledger.Request{Command: must(ledger.Set(settings[0]))})
			return fmt.Sprint(f.product("A").Level(location).Counts.OnHand())
		}
		f.do("count - A@x:60 A@y:10", "sell before A@x:3", "order held A@x:4")
		counted := f.product("A").UpdatedAt
		f.do("sell since A@x:6")
		f.do("pay held", "refund before A:1 id=r restock", "refund before A:1 id=s", "order unpaid A@x:9")
		f.do("set A at=x on_hand=500")
		for i := range 30 {
			f.do(fmt.Sprint("adjust A at=x to=y delta=1 id=", i))
		}
		for _, tc := range []struct {
			location string
			onHand   *int64
			at       time.Time
			want     string
		}{
			{"x", new(int64(50)), counted, "11"},
			{"X", new(int64(50)), counted, "11"},
			{"y", new(int64(8)), counted, "38"},
			{"new", new(int64(8)), counted, "8"},
			{"x", new(int64(50)), counted.Add(-time.Microsecond), "8"},
			{"x", new(int64(50)), time.Now().Add(30 * time.Second), "50"},
			{"x", new(int64(50)), time.Now().Add(time.Hour), "invalid_request"},
			{"x", nil, counted, "invalid_request"},
		} {
			if got := count(tc.location, tc.onHand, tc.at); got != tc.want {
				t.Errorf("%+v: got %s", tc, got)
			}
		}
		f.checkAudit()
	})
}

// flows returns the flow of A at each location, at the time beside it.
func (f *fixture) flows(locations []string, times ...time.Time) []int64 {
	settings := make([]inventory.Setting, len(locations))
	for i, location := range locations {
		settings[i] = inventory.Setting{SKU: "A", Location: location, OnHand: new(int64(1))}
	}
	must(f.Backdate(f.t.Context(), settings, func(i int) time.Time { return times[i] }))
	flows := make([]int64, len(settings))
	for i, setting := range settings {
		flows[i] = *setting.FlowAtCount
	}
	return flows
}

func TestCountsOfOneProductHaveTimesOfTheirOwn(t *testing.T) {
	onBothDatabases(t, func(t *testing.T, f *fixture) {
		f.do("count - A@busy:99 A@late:99 A@still:99", "sell early A@still:7")
		var after []time.Time
		for i := range 40 {
			f.do(fmt.Sprint("sell ", i, " A@busy:1"))
			after = append(after, f.product("A").UpdatedAt)
		}
		f.do("sell last A@late:5")
		got := f.flows([]string{"busy", "late", "busy", "still", "busy", "busy"}, after[29], after[9], after[1], after[19], after[39], after[1])
		if want := "[-30 0 -2 -7 -40 -2]"; fmt.Sprint(got) != want {
			t.Errorf("got the flows %v, want %s", got, want)
		}
	})
}

func TestASaleDuringBackdateIsNotTakenForOneBeforeTheCount(t *testing.T) {
	onBothDatabases(t, func(t *testing.T, f *fixture) {
		f.do("count - A@x:999 A@y:1")
		for sold := range int64(25) {
			counted, done := f.product("A").UpdatedAt, make(chan struct{})
			go func() {
				defer close(done)
				f.do(fmt.Sprint("sell ", sold, " A@x:1"))
			}()
			for selling := true; selling; {
				if flow := f.flows([]string{"x"}, counted)[0]; flow != -sold {
					t.Errorf("the flow at the count is %d, want %d", flow, -sold)
				}
				select {
				case <-done:
					selling = false
				default:
				}
			}
		}
	})
}
