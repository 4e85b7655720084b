// Package metrics keeps one node's figures, for Prometheus and for the status.
// Every label has a small, fixed set of values: none is a SKU, an order or a customer.
package metrics

import (
	"net/http"
	"sync/atomic"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/client_golang/prometheus/promauto"
	"github.com/prometheus/client_golang/prometheus/promhttp"

	"github.com/stocklock/stocklock/api"
	"github.com/stocklock/stocklock/internal/version"
)

// secondsBuckets run from a read out of memory to past the default wait for a lock.
var secondsBuckets = []float64{.0005, .001, .0025, .005, .01, .025, .05, .1, .25, .5, 1, 2, 5, 10, 30}

// Metrics is safe for concurrent use.
type Metrics struct {
	// Registry takes the figures of other parts. Their names start with stocklock_.
	Registry *prometheus.Registry

	answers   *prometheus.CounterVec
	durations *prometheus.HistogramVec
	problems  *prometheus.CounterVec
	writes    writePath

	requests, orders, refusals atomic.Int64
	latency                    recentLatency
}

// New returns figures that start at zero.
func New() *Metrics {
	m := &Metrics{Registry: prometheus.NewRegistry()}
	m.Registry.MustRegister(collectors.NewGoCollector(), collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}))
	add := promauto.With(m.Registry)
	add.NewGauge(prometheus.GaugeOpts{
		Name: "stocklock_build_info", Help: "Always 1.", ConstLabels: prometheus.Labels{"version": version.String()},
	}).Set(1)
	m.answers = add.NewCounterVec(prometheus.CounterOpts{
		Name: "stocklock_http_requests_total", Help: "Requests that were answered.",
	}, []string{"method", "route", "status"})
	m.durations = add.NewHistogramVec(prometheus.HistogramOpts{
		Name: "stocklock_http_request_duration_seconds", Help: "The time to answer a request.", Buckets: secondsBuckets,
	}, []string{"method", "route"})
	m.problems = add.NewCounterVec(prometheus.CounterOpts{
		Name: "stocklock_problems_total", Help: "Errors that callers were given, with those for single orders of a batch.",
	}, []string{"code"})
	add.NewCounterFunc(prometheus.CounterOpts{
		Name: "stocklock_orders_total", Help: "Carts and orders that were created.",
	}, func() float64 { return float64(m.orders.Load()) })
	m.writes = newWritePath(add)
	return m
}

// Handler serves the figures.
func (m *Metrics) Handler() http.Handler {
	return promhttp.HandlerFor(m.Registry, promhttp.HandlerOpts{})
}

// CountProblem counts an error that a caller is given. A refusal is one for a well-formed request.
func (m *Metrics) CountProblem(problem *api.Problem) {
	m.problems.WithLabelValues(string(problem.Code)).Inc()
	switch problem.Status {
	case http.StatusConflict, http.StatusUnprocessableEntity, http.StatusLocked, http.StatusServiceUnavailable:
		m.refusals.Add(1)
	}
}

// Traffic sums up what the node has served. Its latency is that of the last few seconds, if it is called that often.
func (m *Metrics) Traffic() api.Traffic {
	traffic := api.Traffic{Requests: m.requests.Load(), Orders: m.orders.Load(), Refusals: m.refusals.Load()}
	recent := m.latency.read()
	traffic.P50Ms, traffic.P99Ms = recent.milliseconds(0.5), recent.milliseconds(0.99)
	return traffic
}
