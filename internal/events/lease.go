package events

import (
	"context"
	"sync"
	"time"

	"github.com/stocklock/stocklock/internal/store"
	"github.com/stocklock/stocklock/internal/wake"
)

const (
	// leaseTTL is how long a dead node's job waits for another node.
	leaseTTL      = 5 * time.Second
	leaseInterval = time.Second
	// leaseMargin is the time that a job has to stop, before another node may begin it.
	leaseMargin = time.Second
)

// Lead runs a job on one node at a time, until ctx ends. The job runs until its
// own context ends, which it does before another node can begin. A node that is
// paused for longer than the lease may act once more when it wakes.
func (f *Feed) Lead(ctx context.Context, name string, job func(context.Context, store.Lease)) {
	lease := store.Lease{Name: name, Node: f.node}
	for {
		if until, held := f.takeLease(ctx, lease); held {
			f.lead(ctx, lease, until, job)
		}
		if !wake.Sleep(ctx, leaseInterval) {
			return
		}
	}
}

func (f *Feed) lead(ctx context.Context, lease store.Lease, until time.Time, job func(context.Context, store.Lease)) {
	ctx, lose := context.WithCancel(ctx)
	defer lose()
	lapse := time.AfterFunc(time.Until(until), lose)
	defer lapse.Stop()
	var renewing sync.WaitGroup
	renewing.Go(func() {
		for wake.Sleep(ctx, leaseInterval) {
			if until, held := f.takeLease(ctx, lease); held {
				lapse.Reset(time.Until(until))
			}
		}
	})
	job(ctx, lease)
	lose()
	renewing.Wait()

	ending, cancel := context.WithTimeout(context.WithoutCancel(ctx), leaseMargin)
	defer cancel()
	_ = f.store.EndLease(ending, lease) // If this fails, the lease runs out.
}

// takeLease returns the time, by this node's clock, at which its job must stop unless it is called again.
func (f *Feed) takeLease(ctx context.Context, lease store.Lease) (until time.Time, held bool) {
	until = time.Now().Add(leaseTTL - leaseMargin)
	ctx, cancel := context.WithDeadline(ctx, until)
	defer cancel()
	held, err := f.store.TakeLease(ctx, lease, leaseTTL)
	if err != nil {
		f.log.Debug("a lease could not be taken", "lease", lease.Name, "error", err)
	}
	return until, held
}
