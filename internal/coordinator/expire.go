package coordinator

import (
	"context"
	"time"

	"github.com/stocklock/stocklock/internal/ledger"
)

// expiriesPerBatch leaves room in each of the settling lane's batches for payments.
const expiriesPerBatch = maxSettlingBatch - 24

// Expire ends every hold that is due, oldest first. If others are pending, next
// is the time to the earliest of their deadlines.
func (c *Coordinator) Expire(ctx context.Context) (next time.Duration, pending bool, err error) {
	for {
		reading, cancel := context.WithTimeout(ctx, readTimeout)
		due, err := c.config.Store.Due(reading, expiriesPerBatch)
		cancel()
		if err != nil || len(due.IDs) == 0 {
			return due.Next, due.Pending, err
		}
		requests := make([]*ledger.Request, len(due.IDs))
		for i, id := range due.IDs {
			requests[i] = ledger.Expire(id)
		}
		ended := false
		for _, verdict := range c.DoAll(ctx, requests) {
			if verdict.Err != nil {
				err = verdict.Err
			} else if !verdict.Result.Order.Status.IsOpen() {
				ended = true
			}
		}
		// An order that cannot be ended holds up no other, and is not tried in a tight loop.
		if !ended {
			return time.Second, true, err
		}
	}
}
