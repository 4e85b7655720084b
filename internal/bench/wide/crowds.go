package wide

import (
	"cmp"
	"context"
	"errors"
	"math"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/stocklock/stocklock/api"
	"github.com/stocklock/stocklock/internal/wake"
)

const (
	hotSKU  = "HOT"
	runTime = 2 * time.Second
	// lockedProducts is the most that one lock takes.
	lockedProducts = 10_000
	// expiryPatience is far past the time in which a backlog must drain.
	expiryPatience = 2 * time.Minute
)

var (
	clientCounts = []int{1, 20, 200, 2000}
	expiryCounts = []int{10_000, 100_000}
)

// crowd has clients order the hot product until done, and returns how long each order took.
func (s *shop) crowd(ctx context.Context, clients int, done func() bool) ([]time.Duration, error) {
	times := make([][]time.Duration, clients)
	group, ctx := errgroup.WithContext(ctx)
	for i := range clients {
		group.Go(func() error {
			for first := true; first || !done(); first = false {
				started := time.Now()
				if _, err := s.CreateOrder(ctx, one(hotSKU)); err != nil {
					return err
				}
				times[i] = append(times[i], time.Since(started))
			}
			return nil
		})
	}
	err := group.Wait()
	return slices.Concat(times...), err
}

// byClients times growing crowds of Go clients, without and with many other products locked.
func (s *shop) byClients(ctx context.Context) (*table, error) {
	err := cmp.Or(
		s.stock(ctx, 0, 1, func(int) api.BulkStockItem { return stocked(hotSKU) }),
		s.stock(ctx, 0, lockedProducts, func(i int) api.BulkStockItem { return stocked(plainSKU(i)) }))
	if err != nil {
		return nil, err
	}
	table := newTable("Go clients on one product", clientCounts)
	run := func(clients int, label string) error {
		started := time.Now()
		times, err := s.crowd(ctx, clients, func() bool { return time.Since(started) > runTime })
		if err == nil {
			table.add("orders a second"+label, "%.0f", float64(len(times))/time.Since(started).Seconds())
			table.addTime("p50"+label, percentile(times, 50))
		}
		return err
	}
	for _, clients := range clientCounts {
		if err := run(clients, ""); err != nil {
			return nil, err
		}
		lock, err := s.HoldLock(ctx, api.LockRequest{SKUs: series(0, lockedProducts, plainSKU), Owner: "count"})
		if err != nil {
			return nil, err
		}
		if err := cmp.Or(run(clients, ", 10,000 others locked"), lock.Release(ctx)); err != nil {
			return nil, err
		}
	}
	return table, nil
}

// byExpiries times the end of many holds that fall due together, while a client keeps ordering.
func (s *shop) byExpiries(ctx context.Context) (*table, error) {
	const products = 1000
	err := cmp.Or(
		s.stock(ctx, 0, 1, func(int) api.BulkStockItem { return stocked(hotSKU) }),
		s.stock(ctx, 0, products, func(i int) api.BulkStockItem { return stocked(plainSKU(i)) }))
	if err != nil {
		return nil, err
	}
	table := newTable("holds that fall due together", expiryCounts)
	for _, count := range expiryCounts {
		// Placing them gets 100 µs each and a margin. Deadlines are whole seconds, so they fall in two of those.
		due := time.Now().Add(2*time.Second + time.Duration(count)*100*time.Microsecond).Truncate(time.Second)
		err := s.place(ctx, 0, count, func(i int) api.OrderRequest {
			order := one(plainSKU(i % products))
			order.Customer, order.TTLSeconds = "expiring", new(int64(math.Ceil(time.Until(due).Seconds()))-1)
			return order
		})
		if err != nil {
			return nil, err
		}
		times, err := s.orderUntilExpired(ctx, due)
		if err != nil {
			return nil, err
		}
		table.addTime("all released after", time.Since(due))
		table.add("new orders answered meanwhile", "%d", len(times))
		table.addTime("their p50", percentile(times, 50))
		table.addTime("the slowest", percentile(times, 100))
	}
	return table, nil
}

func (s *shop) orderUntilExpired(ctx context.Context, due time.Time) ([]time.Duration, error) {
	if !wake.Sleep(ctx, time.Until(due)) {
		return nil, ctx.Err()
	}
	// The holds are gone once the status counts only the hot product's units as locked.
	var failure error
	var looked time.Time
	times, err := s.crowd(ctx, 1, func() bool {
		if time.Since(looked) < 100*time.Millisecond {
			return false
		}
		looked = time.Now()
		status, statusErr := s.GetStatus(ctx)
		hot, hotErr := s.GetStock(ctx, hotSKU)
		if failure = cmp.Or(statusErr, hotErr); failure == nil && time.Since(due) > expiryPatience {
			failure = errors.New("the holds did not end")
		}
		return failure != nil || status.Units.Locked == hot.Locked
	})
	return times, cmp.Or(err, failure)
}
