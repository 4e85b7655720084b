package metrics

import (
	"math"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"

	"github.com/stocklock/stocklock/internal/coordinator"
	"github.com/stocklock/stocklock/internal/ledger"
	"github.com/stocklock/stocklock/orders"
)

type writePath struct {
	batchSize, commitTime, lockWait, expiryLag prometheus.Histogram
}

func newWritePath(add promauto.Factory) writePath {
	histogram := func(name, help string, buckets []float64) prometheus.Histogram {
		return add.NewHistogram(prometheus.HistogramOpts{Name: name, Help: help, Buckets: buckets})
	}
	return writePath{
		batchSize:  histogram("stocklock_batch_size", "Requests in each transaction.", prometheus.ExponentialBuckets(1, 2, 13)),
		commitTime: histogram("stocklock_commit_duration_seconds", "The time that a batch's transaction takes.", secondsBuckets),
		lockWait:   histogram("stocklock_lock_wait_seconds", "The time that a batch takes to lock its products in the lock store.", secondsBuckets),
		expiryLag: histogram("stocklock_expiry_lag_seconds", "How long after its deadline a hold was ended.",
			[]float64{.1, .25, .5, 1, 2, 5, 10, 30, 60, 300}),
	}
}

// Watch follows a coordinator that has not started yet.
func (m *Metrics) Watch(writes *coordinator.Coordinator) {
	writes.AfterCommit(m.observeBatch)
	promauto.With(m.Registry).NewGaugeFunc(prometheus.GaugeOpts{
		Name: "stocklock_lock_waiters", Help: "Requests that wait for a locked product, once for each such product.",
	}, func() (waiters float64) {
		for _, waiting := range writes.Waiting(math.MaxInt) {
			waiters += float64(waiting.Count)
		}
		return waiters
	})
}

func (m *Metrics) observeBatch(batch coordinator.Batch) {
	m.writes.batchSize.Observe(float64(len(batch.Verdicts)))
	m.writes.commitTime.Observe(batch.CommitTime.Seconds())
	m.writes.lockWait.Observe(batch.ClaimTime.Seconds())
	var created int64
	expired := map[string]bool{}
	for i := range batch.Changes.Journal {
		switch entry := &batch.Changes.Journal[i]; {
		case entry.Cause == ledger.CauseExpire:
			expired[entry.Order.ID] = true
		case entry.Order != nil && entry.Order.From == "" && entry.Order.To != orders.Rejected:
			created++
		}
	}
	m.orders.Add(created)
	for i := 0; i < len(batch.Verdicts) && len(expired) > 0; i++ {
		if order := batch.Verdicts[i].Result.Order; order != nil && expired[order.ID] {
			delete(expired, order.ID)
			m.writes.expiryLag.Observe(max(0, batch.Now.Sub(order.ExpiresAt).Seconds()))
		}
	}
}
