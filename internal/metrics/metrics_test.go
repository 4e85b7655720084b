package metrics_test

import (
	"math"
	"strings"
	"testing"
	"time"

	"github.com/stocklock/stocklock/internal/apitest"
	"github.com/stocklock/stocklock/internal/metrics"
)

func TestMain(m *testing.M) { apitest.Main(m) }

func TestFiguresCountWhatWasServed(t *testing.T) {
	node := apitest.Start(t, apitest.SQLite(t))
	const order = `{"ttl_seconds": 1, "items": [{"sku": "TEAPOT", "quantity": 1}]}`
	node.Do("PUT /v1/stock/TEAPOT", `{"on_hand": 1}`).Is(200)
	node.Do("POST /v1/batch", `{"orders": [%s, %[1]s]}`, order).Is(200)
	node.Get("/v1/events?type=order.expired&wait_seconds=50").Is(200, `{"items": [{}]}`)
	node.Get("/TEAPOT").Is(404)
	node.Do("TEAPOT /v1/stock", "").Is(405)
	node.Get("/v1/status").Is(200, `{"nodes": [{"traffic": {"requests": 5, "orders": 1, "refusals": 1}}]}`)

	figures := string(node.Get("/metrics").Is(200).Body)
	for _, want := range []string{
		`stocklock_http_requests_total{method="PUT",route="/v1/stock/{sku}",status="200"} 1`,
		`stocklock_http_requests_total{method="other",route="other",status="404"} 1`,
		`stocklock_http_request_duration_seconds_count{method="POST",route="/v1/batch"} 1`,
		`stocklock_problems_total{code="insufficient_stock"} 1`,
		`stocklock_orders_total 1`, `stocklock_batch_size_bucket{le="2"} `, `stocklock_commit_duration_seconds_count `,
		`stocklock_lock_wait_seconds_count `, `stocklock_lock_waiters 0`, `stocklock_expiry_lag_seconds_bucket{le="60"} 1`,
	} {
		if !strings.Contains(figures, "\n"+want) {
			t.Errorf("the metrics lack %s", want)
		}
	}
	if strings.Contains(figures, "TEAPOT") {
		t.Error("a caller's text became a label")
	}
}

func TestLatencyLeavesOutLongCalls(t *testing.T) {
	figures := metrics.New()
	quick, long := figures.Route("POST", "/quick", false), figures.Route("GET", "/long", true)
	for i := range 100 {
		quick.Observe(200, time.Duration(i+1)*time.Millisecond)
		long.Observe(200, time.Minute)
	}
	if traffic := figures.Traffic(); math.Abs(traffic.P50Ms/50-1) > 0.05 || math.Abs(traffic.P99Ms/99-1) > 0.05 || traffic.Requests != 200 {
		t.Errorf("got %+v", traffic)
	}
}
