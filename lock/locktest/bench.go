package locktest

import (
	"fmt"
	"sync/atomic"
	"testing"

	"golang.org/x/sync/errgroup"

	"github.com/stocklock/stocklock/lock"
)

// Benchmark measures replacing a lock of some size, and handing one name back and forth between two Lockers.
func Benchmark(b *testing.B, one, other lock.Locker) {
	for _, size := range []int{1, 100, 2000} {
		b.Run(fmt.Sprint("Names", size), func(b *testing.B) {
			var request lock.Request
			for i := range size {
				request.Names = append(request.Names, fmt.Sprintf("sku-%06d", i))
			}
			b.ReportAllocs()
			for b.Loop() {
				request.Replaces = Acquire(b, one, request)
			}
			must(b, request.Replaces.Release(b.Context()))
		})
	}
	b.Run("HandOver", func(b *testing.B) {
		var turns atomic.Int64
		group, ctx := errgroup.WithContext(b.Context())
		for _, locker := range []lock.Locker{one, other} {
			group.Go(func() (err error) {
				request := lock.Request{Names: []string{"hot"}, Wait: Patience}
				for {
					if request.Replaces, err = locker.Acquire(ctx, request); err != nil {
						return err
					}
					if turns.Add(1) > int64(b.N) {
						return request.Replaces.Release(ctx)
					}
					select {
					case <-request.Replaces.Wanted():
					case <-ctx.Done():
					}
				}
			})
		}
		must(b, group.Wait())
	})
}
