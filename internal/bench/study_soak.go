package bench

import (
	"context"
	"errors"
	"fmt"
	"io"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/stocklock/stocklock/api"
	"github.com/stocklock/stocklock/client"
	"github.com/stocklock/stocklock/internal/testenv"
)

const (
	soakProducts = 1000
	soakSamples  = 30
	// soakInFlight bounds the callers that a stalled node can gather.
	soakInFlight = 1000
	// longestHold lets the number of leases level off early in the soak.
	longestHold = time.Minute
	// ordersPerLock makes about one lock a second at the default rate.
	ordersPerLock = 50
)

func soak(ctx context.Context, l *lab, out io.Writer) error {
	var skus []string
	for i := range soakProducts {
		skus = append(skus, name(product, i))
	}
	profiles, err := testenv.FreeAddr()
	if err != nil {
		return err
	}
	s, err := l.startSubject(ctx, "soak", skus, "--pprof", profiles)
	defer s.stop()
	if err != nil {
		return err
	}
	// A retry would hide a failure.
	calls, err := client.New(s.node.URL(), client.Config{MaxAttempts: 1})
	if err != nil {
		return err
	}
	defer calls.Close()
	traffic := &shopping{Client: calls, carts: spreadCarts(soakProducts), hold: min(longestHold, l.Soak/soakSamples)}

	fmt.Fprintf(out, "\nA soak of %s at %d orders a second, with payments, cancels, expiries and locks, on MySQL %s and etcd\n\n", l.Soak, l.SoakRate, l.mysql.Version)
	running, stop := context.WithCancel(ctx)
	var shoppers errgroup.Group
	shoppers.Go(func() error { return traffic.run(running, l.SoakRate) })
	err = s.watch(ctx, out, profiles)
	stop()
	failure := shoppers.Wait()
	if err != nil {
		return err
	}
	fmt.Fprintf(out, "\n%d orders, of which %d had a call that failed.\n", traffic.orders.Load(), traffic.failed.Load())

	if err := s.idle(ctx, out, traffic.hold); err != nil {
		return errors.Join(failure, err)
	}
	audit, err := calls.GetAudit(ctx)
	if err == nil && !audit.OK {
		err = fmt.Errorf("the audit failed: %.500s", encode(audit.Problems))
	} else if err == nil {
		fmt.Fprintf(out, "\nThe audit of %d orders is clean.\n", audit.Orders)
	}
	return errors.Join(failure, err)
}

// shopping is load at a fixed rate, however quickly it is answered.
type shopping struct {
	*client.Client
	carts          [][]api.Item
	hold           time.Duration
	orders, failed atomic.Int64
}

// run returns the first failure, once ctx has ended and every call has been answered.
func (s *shopping) run(ctx context.Context, rate int) error {
	var callers errgroup.Group
	callers.SetLimit(soakInFlight)
	tick := time.NewTicker(time.Second / time.Duration(rate))
	defer tick.Stop()
	for ; ctx.Err() == nil; <-tick.C {
		callers.Go(func() error {
			err := s.visit(context.WithoutCancel(ctx), int(s.orders.Add(1)))
			if err != nil {
				s.failed.Add(1)
			}
			return err
		})
	}
	return callers.Wait()
}

// visit pays three orders in five, cancels one and leaves one to expire.
func (s *shopping) visit(ctx context.Context, n int) error {
	cart, ttl := s.carts[n%len(s.carts)], int64(s.hold.Seconds())
	if n%ordersPerLock == 0 {
		if err := s.lock(ctx, cart[0].SKU, n/ordersPerLock%2 == 0); err != nil {
			return err
		}
	}
	const kinds, cancelled, abandoned = 5, 3, 4
	if n%kinds == abandoned {
		_, err := s.CreateCart(ctx, api.CartRequest{Items: cart, TTLSeconds: new(1 + int64(n)%(ttl+1))})
		return err
	}
	order, err := s.CreateOrder(ctx, api.OrderRequest{Items: cart, Customer: name(recentCustomer, n), TTLSeconds: new(int64(longestHold.Seconds()))})
	if err == nil && n%kinds == cancelled {
		_, err = s.CancelOrder(ctx, order.ID)
	} else if err == nil {
		_, err = s.PayOrder(ctx, order.ID, api.PayRequest{})
	}
	return err
}

// lock takes a product, and releases it or leaves the lock to lapse while the next order waits for it.
func (s *shopping) lock(ctx context.Context, sku string, release bool) error {
	const ttl, wait = 2, 10
	grant, err := s.TakeLock(ctx, api.LockRequest{Owner: "soak", SKUs: []string{sku}, TTLSeconds: new(int64(ttl)), WaitSeconds: wait})
	if err != nil || !release {
		return err
	}
	return s.ReleaseLock(ctx, grant.ID, "", client.WithLockToken(grant.Token))
}
