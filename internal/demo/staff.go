package demo

import (
	"context"
	"errors"
	"math/rand/v2"
	"time"

	"github.com/stocklock/stocklock/api"
)

const (
	bestsellers  = 6
	shelfLength  = 3
	deliveries   = 4
	countSeconds = 60
)

// countShelf is a long count of products that few ask for, so there is nearly always a lock to look at.
func (s *Shop) countShelf(ctx context.Context) error {
	first := len(catalogue)/2 + rand.N(len(catalogue)/2-shelfLength)
	return s.count(ctx, 30*time.Second, api.LockRequest{SKUs: catalogue[first : first+shelfLength], Owner: "warehouse-scanner", Reason: "cycle count"})
}

// countBestseller is a short count that makes buyers queue.
func (s *Shop) countBestseller(ctx context.Context) error {
	return s.count(ctx, 6*time.Second, api.LockRequest{SKUs: []string{pick(catalogue[:bestsellers])}, Owner: "stock-team", Reason: "spot check"})
}

// count locks products, takes its time, and writes off a unit through the lock.
func (s *Shop) count(ctx context.Context, takes time.Duration, request api.LockRequest) error {
	request.TTLSeconds, request.WaitSeconds = new(int64(countSeconds)), 2
	lock, err := s.client.HoldLock(ctx, request)
	if err != nil {
		return err
	}
	if s.linger(ctx, takes) {
		_, err = s.client.AdjustStock(ctx, request.SKUs[0], api.AdjustmentRequest{Delta: -1, Location: warehouse, Reason: "found broken"}, lock.Fence())
	}
	return errors.Join(err, lock.Release(ctx))
}

// restock delivers to a few of the products that are low, so that others run out first.
func (s *Shop) restock(ctx context.Context) error {
	low, err := s.client.ListStock(ctx, api.ListStockParams{Low: true})
	if err != nil {
		return err
	}
	for _, i := range rand.Perm(len(low.Items))[:min(deliveries, len(low.Items)/3)] {
		product := low.Items[i]
		units := 24 + min(product.Sold, 240)
		_, err := s.client.AdjustStock(ctx, product.SKU, api.AdjustmentRequest{Delta: units, Location: warehouse, Reason: "delivery"})
		s.report(ctx, err)
	}
	return nil
}

func (s *Shop) transfer(ctx context.Context) error {
	_, err := s.client.AdjustStock(ctx, pick(catalogue), api.AdjustmentRequest{Delta: 6, Location: warehouse, ToLocation: outlet, Reason: "van to the outlet"})
	return err
}
