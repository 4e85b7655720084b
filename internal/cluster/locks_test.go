package cluster_test

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/stocklock/stocklock/api"
	"github.com/stocklock/stocklock/client"
	"github.com/stocklock/stocklock/internal/testenv"
)

const shortWait = 500 * time.Millisecond

// nodes share a database and a lock store.
type nodes struct {
	*testing.T
	// Orders wait for a lock on patient for longer than any test lasts, and on hasty for shortWait.
	patient, hasty *client.Client
}

func TestLocksOnTwoNodes(t *testing.T) {
	t.Parallel()
	cases := []struct {
		name string
		run  func(nodes)
	}{
		{"take, renew and release", takeRenewAndRelease},
		{"only orders that name a locked product wait", onlyNamedOrdersWait},
		{"first come, first served", firstComeFirstServed},
		{"a holder that comes back goes to the end of the line", noCuttingIn},
		{"a caller that hangs up leaves no waiter", hangUp},
		{"a forced-out holder cannot write", forceOut},
		{"an expired holder cannot write", expire},
	}
	for name, startLockStore := range lockStores {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			flags := append(startLockStore(t), "--mysql", testenv.MySQL(t), "--lock-wait")
			patient, hasty := mustStart(t, append(flags, patience.String())...), mustStart(t, append(flags, shortWait.String())...)
			for _, c := range cases {
				t.Run(c.name, func(t *testing.T) { c.run(nodes{t, patient, hasty}) })
			}
		})
	}
}

func (n nodes) lock(node *client.Client, owner string, skus ...string) *api.LockGrant {
	n.Helper()
	grant, err := node.TakeLock(n.Context(), api.LockRequest{SKUs: skus, Owner: owner, Reason: "count", TTLSeconds: new(int64(600))})
	check(n.T, err)
	return grant
}

func (n nodes) release(node *client.Client, grant *api.LockGrant) {
	n.Helper()
	check(n.T, node.ReleaseLock(n.Context(), grant.ID, "", client.WithLockToken(grant.Token)))
}

func (n nodes) recount(node *client.Client, sku string, grant *api.LockGrant) error {
	_, err := node.SetStock(n.Context(), sku, api.StockRequest{OnHand: new(int64(7))}, client.WithLockToken(grant.Token))
	return err
}

// listed waits until both nodes show the same one lock on a product, with that many waiters.
func (n nodes) listed(sku string, waiters int64) (row api.Lock) {
	n.Helper()
	eventually(n.T, func() error {
		here, err := n.patient.ListLocks(n.Context(), api.ListLocksParams{SKU: sku})
		check(n.T, err)
		there, err := n.hasty.ListLocks(n.Context(), api.ListLocksParams{SKU: sku})
		check(n.T, err)
		if diff := cmp.Diff(here, there); diff != "" || len(here.Items) != 1 || here.Items[0].Waiters != waiters {
			return fmt.Errorf("want one lock with %d waiters, got %+v\n%s", waiters, here.Items, diff)
		}
		row = here.Items[0]
		return nil
	})
	return row
}

type turn struct {
	owner string
	grant *api.LockGrant
	err   error
}

func (n nodes) queue(node *client.Client, owner, sku string, turns chan<- turn) {
	grant, err := node.TakeLock(n.Context(), api.LockRequest{SKUs: []string{sku}, Owner: owner, WaitSeconds: int64(patience / time.Second)})
	turns <- turn{owner, grant, err}
}

func (n nodes) wantTurn(turns <-chan turn, owner string, after *api.LockGrant) *api.LockGrant {
	n.Helper()
	next := <-turns
	if check(n.T, next.err); next.owner != owner || next.grant.Token <= after.Token {
		n.Fatalf("%s got the lock, with token %d; want %s, with one above %d", next.owner, next.grant.Token, owner, after.Token)
	}
	return next.grant
}

func takeRenewAndRelease(n nodes) {
	skus := stock(n.T, n.patient, 3)
	grant := n.lock(n.patient, "first", skus[1], skus[0])
	for _, sku := range skus[:2] {
		row := n.listed(sku, 0)
		if row.ID != grant.ID || row.SKU != sku || row.Token != grant.Token || row.Owner != "first" || row.Reason != "count" ||
			row.Node == "" || row.ExpiresAt.Sub(row.AcquiredAt) != 600*time.Second {
			n.Errorf("%+v is listed as %+v", grant, row)
		}
	}
	_, err := n.hasty.TakeLock(n.Context(), api.LockRequest{SKUs: skus[1:], Owner: "second"})
	wantError(n.T, "a lock on a locked product", err, client.ErrProductLocked)
	buy(n.T, n.hasty, skus[2])

	check(n.T, n.recount(n.hasty, skus[0], grant))
	_, err = n.hasty.CreateOrder(n.Context(), cart(skus...), client.WithLockToken(grant.Token))
	check(n.T, err)

	renewed, err := n.hasty.RenewLock(n.Context(), grant.ID, api.RenewRequest{TTLSeconds: new(int64(1200))})
	check(n.T, err)
	if row := n.listed(skus[0], 0); renewed.Token != grant.Token || !renewed.ExpiresAt.After(grant.ExpiresAt) || !row.ExpiresAt.Equal(renewed.ExpiresAt) {
		n.Errorf("%+v was renewed as %+v, and is listed as %+v", grant, renewed, row)
	}
	n.release(n.hasty, grant)
	buy(n.T, n.hasty, skus...)
	wantError(n.T, "a write after the release", n.recount(n.patient, skus[0], grant), client.ErrLockLost)
}

func onlyNamedOrdersWait(n nodes) {
	skus := stock(n.T, n.patient, 2)
	locked, free := skus[0], skus[1]
	toPay, toCancel := buy(n.T, n.patient, locked), buy(n.T, n.patient, locked)
	grant := n.lock(n.hasty, "counter", locked)
	waiting, answered := cart(locked, free), make(chan error, 1)
	go func() {
		_, err := n.patient.CreateOrder(n.Context(), waiting)
		answered <- err
	}()
	if row := n.listed(locked, 1); row.Waiting[0].Owner != "order "+*waiting.ID {
		n.Errorf("the waiter is listed as %+v", row.Waiting)
	}

	buy(n.T, n.patient, free)
	buy(n.T, n.hasty, free)
	n.release(n.hasty, n.lock(n.hasty, "other", free))
	_, err := n.patient.PayOrder(n.Context(), toPay.ID, api.PayRequest{})
	check(n.T, err)
	_, err = n.patient.CancelOrder(n.Context(), toCancel.ID)
	check(n.T, err)

	sent := time.Now()
	_, err = n.hasty.CreateOrder(n.Context(), cart(free, locked))
	wantError(n.T, "an order for a locked product", err, client.ErrProductLocked)
	refusal, _ := errors.AsType[*client.Error](err)
	if waited := time.Since(sent); waited < shortWait || refusal.RetryAfter == 0 || refusal.Holder.ID != grant.ID || refusal.Holder.Owner != "counter" {
		n.Errorf("refused after %s with %+v, held by %+v", waited, refusal, refusal.Holder)
	}

	n.listed(locked, 1)
	n.release(n.hasty, grant)
	check(n.T, <-answered)
}

func firstComeFirstServed(n nodes) {
	sku := stock(n.T, n.patient, 1)[0]
	grant := n.lock(n.patient, "holder", sku)
	line := []*client.Client{n.hasty, n.patient, n.patient, n.hasty, n.patient, n.hasty}
	turns := make(chan turn, len(line))
	for i, node := range line {
		go n.queue(node, fmt.Sprint(i), sku, turns)
		if row := n.listed(sku, int64(i+1)); row.Waiting[i].Owner != fmt.Sprint(i) {
			n.Fatalf("the line is listed as %+v", row.Waiting)
		}
	}
	for i := range line {
		n.release(n.patient, grant)
		grant = n.wantTurn(turns, fmt.Sprint(i), grant)
	}
}

func noCuttingIn(n nodes) {
	sku := stock(n.T, n.patient, 1)[0]
	line, turns := []*client.Client{n.patient, n.hasty}, make(chan turn, 2)
	grant := n.lock(line[0], "0", sku)
	go n.queue(line[1], "1", sku, turns)
	for i := range 4 {
		holder, waiter := i%2, (i+1)%2
		n.listed(sku, 1)
		n.release(line[holder], grant)
		go n.queue(line[holder], fmt.Sprint(holder), sku, turns)
		grant = n.wantTurn(turns, fmt.Sprint(waiter), grant)
	}
	n.release(n.patient, grant)
	n.wantTurn(turns, "1", grant)
}

func hangUp(n nodes) {
	sku := stock(n.T, n.patient, 1)[0]
	grant := n.lock(n.hasty, "holder", sku)
	ctx, hangUp := context.WithCancel(n.Context())
	order, answered := cart(sku), make(chan error, 2)
	go func() {
		_, err := n.patient.CreateOrder(ctx, order)
		answered <- err
	}()
	go func() {
		_, err := n.hasty.TakeLock(ctx, api.LockRequest{SKUs: []string{sku}, Owner: "gone", WaitSeconds: 120})
		answered <- err
	}()
	n.listed(sku, 2)
	hangUp()
	wantError(n.T, "hanging up", errors.Join(<-answered, <-answered), context.Canceled)
	n.listed(sku, 0)
	n.release(n.hasty, grant)
	n.lock(n.patient, "next", sku)
	_, err := n.patient.GetOrder(n.Context(), *order.ID)
	wantError(n.T, "the order of a caller that hung up", err, client.ErrNotFound)
}

// wantPowerless checks that a past holder can neither write nor disturb the next one.
func (n nodes) wantPowerless(sku string, past *api.LockGrant) {
	n.Helper()
	wantError(n.T, "its write to the free product", n.recount(n.patient, sku, past), client.ErrLockLost)
	next := n.lock(n.hasty, "next", sku)
	if next.Token <= past.Token || next.Token >= 1<<53 {
		n.Errorf("the token went from %d to %d", past.Token, next.Token)
	}
	wantError(n.T, "its write", n.recount(n.patient, sku, past), client.ErrLockLost)
	_, err := n.patient.CreateOrder(n.Context(), cart(sku), client.WithLockToken(past.Token))
	wantError(n.T, "its order", err, client.ErrLockLost)
	_, err = n.patient.RenewLock(n.Context(), past.ID, api.RenewRequest{})
	wantError(n.T, "its renewal", err, client.ErrLockLost)
	n.release(n.patient, past)
	_, err = n.hasty.TakeLock(n.Context(), api.LockRequest{SKUs: []string{sku}, Owner: "third"})
	wantError(n.T, "a lock after its release", err, client.ErrProductLocked)
	product, err := n.patient.GetStock(n.Context(), sku)
	if check(n.T, err); product.Available != 100 || n.listed(sku, 0).ID != next.ID {
		n.Errorf("the past holder left %+v", product)
	}
}

func forceOut(n nodes) {
	sku := stock(n.T, n.patient, 1)[0]
	grant := n.lock(n.patient, "stuck", sku)
	wantError(n.T, "force without a reason", n.hasty.ReleaseLock(n.Context(), grant.ID, ""), client.ErrInvalidRequest)
	check(n.T, n.hasty.ReleaseLock(n.Context(), grant.ID, "the scanner died"))
	n.wantPowerless(sku, grant)
	events, err := n.patient.ListEvents(n.Context(), api.ListEventsParams{Type: []api.EventType{api.EventTypeLockForced}, WaitSeconds: 10})
	check(n.T, err)
	if !slices.ContainsFunc(events.Items, func(event api.Event) bool {
		return event.Data.ID == grant.ID && event.Data.Owner == "stuck" && event.Data.Reason == "the scanner died"
	}) {
		n.Errorf("the forced release is not among %+v", events.Items)
	}
}

// expire is also the holder that was paused: to the server, it is one that comes back after its time.
func expire(n nodes) {
	sku := stock(n.T, n.patient, 1)[0]
	grant, err := n.hasty.TakeLock(n.Context(), api.LockRequest{SKUs: []string{sku}, Owner: "paused", TTLSeconds: new(int64(1))})
	check(n.T, err)
	order := buy(n.T, n.patient, sku)
	if order.CreatedAt.Before(grant.ExpiresAt) {
		n.Errorf("an order was taken at %s, under a lock that lasted until %s", order.CreatedAt, grant.ExpiresAt)
	}
	_, err = n.patient.CancelOrder(n.Context(), order.ID)
	check(n.T, err)
	n.wantPowerless(sku, grant)
}

func TestTenThousandLockedProducts(t *testing.T) {
	t.Parallel()
	flags := append(lockStores["etcd"](t), "--mysql", testenv.MySQL(t), "--lock-wait", "0s")
	// Processes, since this much work takes the race detector many seconds.
	n := nodes{t, connect(t, testenv.Node(t, flags...).URL()), connect(t, testenv.Node(t, flags...).URL())}
	skus, free := stock(t, n.patient, 10_000), stock(t, n.patient, 1)
	grant := n.lock(n.patient, "stocktake", skus...)
	buy(t, n.hasty, free...)
	_, err := n.hasty.CreateOrder(t.Context(), cart(skus[len(skus)-1]))
	wantError(t, "an order for a locked product", err, client.ErrProductLocked)
	var listed []string
	for row, err := range n.hasty.AllLocks(t.Context(), api.ListLocksParams{Limit: new(int64(1000))}) {
		if check(t, err); row.ID == grant.ID {
			listed = append(listed, row.SKU)
		}
	}
	if !slices.Equal(listed, skus) {
		t.Errorf("%d of %d products are listed", len(listed), len(skus))
	}
	n.release(n.hasty, grant)
	buy(t, n.hasty, skus[0], skus[len(skus)-1])
}
