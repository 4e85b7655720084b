package torture

import (
	"errors"
	"fmt"
	"time"

	"github.com/stocklock/stocklock/api"
	"github.com/stocklock/stocklock/client"
)

// newOrder asks for one unit of each product.
func (r *rig) newOrder(skus ...string) api.OrderRequest {
	request := api.OrderRequest{ID: new(r.name("probe"))}
	for _, sku := range skus {
		request.Items = append(request.Items, api.Item{SKU: sku, Quantity: 1})
	}
	return request
}

// place repeats an order until the node takes it.
func (r *rig) place(n *node, request api.OrderRequest) (order *api.Order) {
	r.Helper()
	r.eventually("place "+*request.ID, func() (err error) {
		order, err = n.CreateOrder(r.Context(), request)
		return err
	})
	r.acknowledged = append(r.acknowledged, order.ID)
	return order
}

// sellsAgain returns how long after a time every one of the nodes had sold the hot product.
func (r *rig) sellsAgain(since time.Time, nodes ...*node) time.Duration {
	r.Helper()
	for _, n := range nodes {
		r.place(n, r.newOrder(hot))
	}
	return time.Since(since)
}

// shortHold places an order that falls due in two or three seconds.
func (r *rig) shortHold(n *node) *api.Order {
	r.Helper()
	request := r.newOrder(hot)
	request.TTLSeconds = new(int64(2))
	return r.place(n, request)
}

// lateness waits for a hold to end by itself, and returns how long after its deadline that was, by the database's clock.
func (r *rig) lateness(n *node, hold *api.Order) (late time.Duration) {
	r.Helper()
	r.eventually("expiry of "+hold.ID, func() error {
		order, err := n.GetOrder(r.Context(), hold.ID)
		if err != nil {
			return err
		} else if order.Status != api.OrderStatusExpired || order.UpdatedAt.Equal(order.CreatedAt) {
			return fmt.Errorf("it is %s", order.Status)
		}
		late = order.UpdatedAt.Sub(hold.ExpiresAt)
		return nil
	})
	if late < 0 {
		r.Errorf("%s ended %s before its deadline", hold.ID, -late)
	}
	return late
}

// lock takes a product for longer than any test lasts.
func (r *rig) lock(n *node, sku string) (grant *api.LockGrant) {
	r.Helper()
	once := client.WithIdempotencyKey(r.name("lock"))
	r.eventually("lock "+sku, func() (err error) {
		grant, err = n.TakeLock(r.Context(), api.LockRequest{SKUs: []string{sku}, Owner: "count", TTLSeconds: new(int64(3600))}, once)
		return err
	})
	return grant
}

// refusal repeats a call for as long as its outcome is unknown, and checks the answer that it then gets.
func (r *rig) refusal(want error, call func() error) {
	r.Helper()
	r.eventually(want.Error(), func() error {
		err := call()
		if isUnknown(err) || (errors.Is(err, client.ErrProductLocked) && !errors.Is(err, want)) {
			return err
		} else if !errors.Is(err, want) {
			r.Errorf("got %v, want %v", err, want)
		}
		return nil
	})
}

func (r *rig) wantHeld(sku string, want int64) {
	r.Helper()
	r.eventually("read "+sku, func() error {
		stock, err := r.nodes[1].GetStock(r.Context(), sku)
		if err == nil && stock.Locked != want {
			r.Errorf("%s has %d units held, want %d", sku, stock.Locked, want)
		}
		return err
	})
}

// trapped is an order whose transaction is open, with every row locked, and whose COMMIT is on its way.
type trapped struct {
	*trap
	answer chan error
}

func (r *rig) trapOrder(n *node, request api.OrderRequest) trapped {
	r.Helper()
	t := trapped{&trap{order: []byte(*request.ID), sprung: make(chan struct{}), deliver: make(chan bool, 1)}, make(chan error, 1)}
	r.Cleanup(func() { close(t.deliver) })
	n.database.trap.Store(t.trap)
	r.eventually("catch a COMMIT", func() error {
		go func() {
			_, err := n.CreateOrder(r.Context(), request)
			t.answer <- err
		}()
		select {
		case <-t.sprung:
			return nil
		case err := <-t.answer:
			return fmt.Errorf("the order was answered first: %w", err)
		}
	})
	return t
}

func (r *rig) want503(what string, err error) {
	r.Helper()
	if refusal, ok := errors.AsType[*client.Error](err); !ok || !isUnknown(err) || refusal.RetryAfter == 0 {
		r.Errorf("%s: got %v, want a 503 with Retry-After", what, err)
	}
}

// isUnknown reports an answer after which a write may or may not have been made.
func isUnknown(err error) bool {
	return errors.Is(err, client.ErrNoAnswer) || errors.Is(err, client.ErrUnavailable) || errors.Is(err, client.ErrOverloaded)
}
