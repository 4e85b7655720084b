package metrics

import (
	"strconv"
	"sync"
	"sync/atomic"
	"time"

	"github.com/prometheus/client_golang/prometheus"
)

// statusLimit is past the last status that HTTP defines.
const statusLimit = 600

// Route has the series of one method and path. Each is found once, on first
// use, so a request looks up no label, and an unused route shows nothing.
type Route struct {
	metrics      *Metrics
	method, path string
	long         bool
	duration     func() prometheus.Observer
	answers      [statusLimit]atomic.Pointer[prometheus.Counter]
}

// Route takes a path's pattern, never a real path. A long route is one whose
// calls wait on purpose, and so say nothing of the node's latency.
func (m *Metrics) Route(method, path string, long bool) *Route {
	duration := sync.OnceValue(func() prometheus.Observer { return m.durations.WithLabelValues(method, path) })
	return &Route{metrics: m, method: method, path: path, long: long, duration: duration}
}

// Observe counts one answer.
func (r *Route) Observe(status int, took time.Duration) {
	counter := r.answers[status].Load()
	if counter == nil {
		counter = new(r.metrics.answers.WithLabelValues(r.method, r.path, strconv.Itoa(status)))
		r.answers[status].Store(counter)
	}
	(*counter).Inc()
	r.duration().Observe(took.Seconds())
	if r.metrics.requests.Add(1); !r.long {
		r.metrics.latency.add(took)
	}
}
