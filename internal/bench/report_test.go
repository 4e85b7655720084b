package bench

import (
	"testing"
	"time"

	"github.com/stocklock/stocklock/internal/bench/load"
)

func TestJudge(t *testing.T) {
	own, other, absent := ordering(stocklock, hot), ordering(baseline, hot), ordering(redsync, hot)
	r := report{figures: map[cell]figures{
		own:   {{Rate: 9000, P50: 4 * time.Millisecond}, {Rate: 1, P50: time.Second}, {Rate: 2000, P50: 5 * time.Millisecond}},
		other: {{Rate: 100, P50: 10 * time.Millisecond, Tally: load.Tally{Wrong: 2}}},
	}}
	for _, test := range []struct {
		metric         metric
		line           line
		ratio, verdict string
	}{
		{byRate, line{own, other, 20}, "20.0×", "≥ 20× met"},
		{byRate, line{own, other, 21}, "20.0×", "≥ 21× MISSED"},
		{byP50, line{own, other, 0.5}, "0.500×", "≤ 0.5× met"},
		{byP50, line{own, other, 1.0 / 7}, "0.500×", "≤ 0.143× MISSED"},
		{byRate, line{own, absent, 20}, "-", "≥ 20× not judged"},
		{byRate, line{other, other, 0}, "1.00×", "(2 wrong answers)"},
	} {
		if _, ratio, verdict := r.judge(test.metric, test.line); ratio != test.ratio || verdict != test.verdict {
			t.Errorf("got %q, %q; want %q, %q", ratio, verdict, test.ratio, test.verdict)
		}
	}
}

func TestReconcile(t *testing.T) {
	acknowledged := load.Units{Locked: 10, Sold: 5}
	for name, test := range map[string]struct {
		held, inDoubt load.Units
		right         bool
	}{
		"equal":                     {held: acknowledged, right: true},
		"a unit lost":               {held: load.Units{Locked: 9, Sold: 5}, inDoubt: load.Units{Locked: 3}},
		"a sale left locked":        {held: load.Units{Locked: 11, Sold: 4}},
		"a unit that nobody asked":  {held: load.Units{Locked: 11, Sold: 5}},
		"a failed request was kept": {held: load.Units{Locked: 11, Sold: 5}, inDoubt: load.Units{Locked: 1}, right: true},
	} {
		if _, err := reconcile(test.held, load.Tally{Acknowledged: acknowledged, InDoubt: test.inDoubt}); (err == nil) != test.right {
			t.Errorf("%s: got %v", name, err)
		}
	}
}
