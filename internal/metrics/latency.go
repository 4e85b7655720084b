package metrics

import (
	"math"
	"sync"
	"sync/atomic"
	"time"
)

const (
	// Each bucket is 9% wider than the one before, from a microsecond to over a minute.
	bucketsPerDoubling = 8
	latencyBuckets     = 26 * bucketsPerDoubling
	// latencyPeriod is how long one tally runs. "Recent" is the current one and the one before.
	latencyPeriod = 3 * time.Second
)

type latencies [latencyBuckets]int64

// recentLatency has finer buckets than Prometheus is given, and takes no lock to count a request.
type recentLatency struct {
	current [latencyBuckets]atomic.Int64

	mu       sync.Mutex
	started  time.Time
	previous latencies
}

func (l *recentLatency) add(took time.Duration) {
	bucket := int(math.Log2(float64(max(1, took.Microseconds()))) * bucketsPerDoubling)
	l.current[min(bucket, latencyBuckets-1)].Add(1)
}

func (l *recentLatency) read() latencies {
	l.mu.Lock()
	defer l.mu.Unlock()
	if time.Since(l.started) >= latencyPeriod {
		l.started = time.Now()
		for i := range l.current {
			l.previous[i] = l.current[i].Swap(0)
		}
	}
	recent := l.previous
	for i := range l.current {
		recent[i] += l.current[i].Load()
	}
	return recent
}

// milliseconds returns a quantile, or zero if there was no request.
func (l *latencies) milliseconds(quantile float64) float64 {
	var total, seen int64
	for _, count := range l {
		total += count
	}
	for bucket, count := range l {
		if seen += count; seen > 0 && float64(seen) >= quantile*float64(total) {
			const middle, microsPerMilli = 0.5, 1000
			return math.Round(math.Exp2((float64(bucket)+middle)/bucketsPerDoubling)) / microsPerMilli
		}
	}
	return 0
}
