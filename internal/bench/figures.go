package bench

import (
	"fmt"
	"math"
	"slices"
	"time"

	"github.com/dustin/go-humanize"

	"github.com/stocklock/stocklock/internal/bench/load"
)

// figures are the runs of one cell. Each figure is the median over them; times are in milliseconds.
type figures []load.Result

func (f figures) rate() float64 { return f.median(func(r load.Result) float64 { return r.Rate }) }
func (f figures) p50() float64  { return f.median(func(r load.Result) float64 { return millis(r.P50) }) }

func (f figures) p99() float64 { return f.median(func(r load.Result) float64 { return millis(r.P99) }) }

func (f figures) median(figure func(load.Result) float64) float64 {
	values := make([]float64, len(f))
	for i, result := range f {
		values[i] = figure(result)
	}
	slices.Sort(values)
	return (values[(len(values)-1)/2] + values[len(values)/2]) / 2
}

func (f figures) tally() (sum load.Tally) {
	for _, result := range f {
		sum.Add(result.Tally)
	}
	return sum
}

func millis(d time.Duration) float64 { return float64(d) / float64(time.Millisecond) }

func formatRate(rate float64) string { return humanize.Comma(int64(math.Round(rate))) }

func formatMillis(ms float64) string { return threeFigures(ms) + " ms" }

func formatRatio(ratio float64) string { return threeFigures(ratio) + "×" }

func threeFigures(n float64) string {
	switch {
	case n >= 100:
		return formatRate(n)
	case n >= 10:
		return fmt.Sprintf("%.1f", n)
	case n >= 1:
		return fmt.Sprintf("%.2f", n)
	}
	return fmt.Sprintf("%.3f", n)
}
