package client_test

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptrace"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/stocklock/stocklock/api"
	"github.com/stocklock/stocklock/client"
	"github.com/stocklock/stocklock/internal/testenv"
)

func TestMain(m *testing.M) { testenv.Main(m) }

// shop starts a server with so many mugs.
func shop(t *testing.T, mugs int64, config client.Config) *client.Client {
	t.Helper()
	t.Parallel()
	var args []string
	if config.Key != "" {
		args = []string{"--admin-key", config.Key}
	}
	c := must(client.New(testenv.Node(t, args...).URL(), config))(t)
	t.Cleanup(c.Close)
	must(c.SetStock(t.Context(), "MUG", api.StockRequest{OnHand: &mugs}))(t)
	return c
}

func TestACartBecomesAPaidOrderAndIsRefunded(t *testing.T) {
	c, ctx := shop(t, 5, client.Config{}), t.Context()
	cart := must(c.CreateCart(ctx, api.CartRequest{Items: order("MUG", 1).Items}))(t)
	must(c.SetCartItems(ctx, cart.ID, api.CartItemsRequest{Items: order("MUG", 3).Items}))(t)
	_, err := c.PayOrder(ctx, cart.ID, api.PayRequest{})
	is(t, err, client.ErrInvalidState)
	must(c.CheckoutCart(ctx, cart.ID, api.CheckoutRequest{}))(t)
	equal(t, must(c.PayOrder(ctx, cart.ID, api.PayRequest{}))(t).Status, api.OrderStatusPaid)
	must(c.RefundOrder(ctx, cart.ID, api.RefundRequest{Items: order("MUG", 1).Items, Restock: new(true)}))(t)

	_, err = c.CreateOrder(ctx, order("mug", 4))
	is(t, err, client.ErrInsufficientStock)
	equal(t, refusal(t, err).Shortages[0].Available, 3)
	_, err = c.GetOrder(ctx, "missing")
	is(t, err, client.ErrNotFound)
	equal(t, must(c.GetAudit(ctx))(t).OK, true)
}

func TestAnEmptyListOfItemsIsNotTakenForAll(t *testing.T) {
	c, ctx := shop(t, 5, client.Config{}), t.Context()
	cart := must(c.CreateCart(ctx, api.CartRequest{Items: order("MUG", 2).Items}))(t)
	_, err := c.CheckoutCart(ctx, cart.ID, api.CheckoutRequest{Items: []api.Item{}})
	is(t, err, client.ErrInvalidRequest)
	must(c.CheckoutCart(ctx, cart.ID, api.CheckoutRequest{}))(t)
	_, err = c.PayOrder(ctx, cart.ID, api.PayRequest{ID: new("part"), Items: []api.Item{}})
	is(t, err, client.ErrInvalidRequest)
	equal(t, must(c.GetStock(ctx, "MUG"))(t).Sold, 0)
}

// forgetful lets every write through, and loses its first answer.
type forgetful struct{ seen sync.Map }

func (f *forgetful) RoundTrip(r *http.Request) (*http.Response, error) {
	body, _ := io.ReadAll(r.Body)
	r.Body = io.NopCloser(bytes.NewReader(body))
	resp, err := http.DefaultTransport.RoundTrip(r)
	if _, again := f.seen.LoadOrStore(r.Header.Get("Idempotency-Key")+string(body), true); err != nil || again || r.Method == http.MethodGet {
		return resp, err
	}
	return nil, errors.Join(io.ErrUnexpectedEOF, resp.Body.Close())
}

func TestAWriteWhoseAnswerIsLostActsOnce(t *testing.T) {
	c, ctx := shop(t, 100, client.Config{Transport: new(forgetful)}), t.Context()
	placed := must(c.CreateOrder(ctx, order("MUG", 10)))(t)
	must(c.PayOrder(ctx, placed.ID, api.PayRequest{Items: order("MUG", 4).Items}))(t)
	must(c.RefundOrder(ctx, placed.ID, api.RefundRequest{Items: order("MUG", 1).Items, Restock: new(true)}))(t)
	must(c.AdjustStock(ctx, "MUG", api.AdjustmentRequest{Delta: 7}))(t)
	batch := api.BatchRequest{Orders: []api.OrderRequest{order("MUG", 1), order("MUG", 1)}}
	must(c.CreateBatch(ctx, batch))(t)
	equal(t, batch.Orders[0].ID, nil)

	stock := must(c.GetStock(ctx, "MUG"))(t)
	equal(t, [3]int64{stock.Available, stock.Locked, stock.Sold}, [3]int64{96, 8, 3})

	must(c.SetStock(ctx, "OLD", api.StockRequest{OnHand: new(int64(1))}))(t)
	is(t, c.RetireStock(ctx, "OLD"), nil)
}

func TestTheLongestKeyNamesABatchOnce(t *testing.T) {
	c, ctx := shop(t, 5, client.Config{}), t.Context()
	batch := api.BatchRequest{Orders: []api.OrderRequest{order("MUG", 1), order("MUG", 1)}}
	for _, want := range []int{http.StatusCreated, http.StatusOK} {
		results := must(c.CreateBatch(ctx, batch, client.WithIdempotencyKey(strings.Repeat("k", 128))))(t).Results
		equal(t, [2]int{results[0].Status, results[1].Status}, [2]int{want, want})
	}
}

func TestAwkwardNamesSurvivePathsAndQueries(t *testing.T) {
	c, ctx := shop(t, 0, client.Config{}), t.Context()
	for _, name := range []string{"a/b", "/", "50%", "%2F", "a%2Fb/c", "why?", "#1", ".", "..", "../orders", "a b+c", "a,b;c&d=e", "{sku}", "x/movements", "Café/茶"} {
		equal(t, must(c.SetStock(ctx, name, api.StockRequest{OnHand: new(int64(2))}))(t).SKU, name)
		request := order(name, 1)
		request.ID = &name
		must(c.CreateOrder(ctx, request))(t)
		equal(t, must(c.PayOrder(ctx, name, api.PayRequest{}))(t).ID, name)
		equal(t, must(c.GetStock(ctx, name))(t).Sold, 1)
		equal(t, must(c.GetAvailability(ctx, api.GetAvailabilityParams{SKU: []string{"MUG", name}}))(t).Items[1].SKU, name)
	}
	_, err := c.GetStock(ctx, "")
	is(t, err, client.ErrInvalidRequest)
}

func TestIteratorsWalkEveryPage(t *testing.T) {
	c, ctx := shop(t, 10, client.Config{}), t.Context()
	for i := range 7 {
		must(c.CreateOrder(ctx, order("MUG", 1), client.WithIdempotencyKey(fmt.Sprint(i))))(t)
	}
	ids := ""
	orders := c.AllOrders(ctx, api.ListOrdersParams{Limit: new(int64(3))})
	for o, err := range orders {
		ids += must(o, err)(t).ID
	}
	for o, err := range orders {
		ids += must(o, err)(t).ID
		break
	}
	equal(t, ids, "01234560")
	var last error
	for _, last = range c.AllOrders(ctx, api.ListOrdersParams{Limit: new(int64(0))}) {
		equal(t, refusal(t, last).Field, "limit")
	}
	is(t, last, client.ErrInvalidRequest)
}

func TestTwoThousandCallersReuseTheirConnections(t *testing.T) {
	const callers, rounds = 2000, 3
	c := shop(t, 100, client.Config{})
	var dials, sold atomic.Int64
	ctx := httptrace.WithClientTrace(t.Context(), &httptrace.ClientTrace{ConnectStart: func(_, _ string) { dials.Add(1) }})
	for range rounds {
		var group sync.WaitGroup
		for range callers {
			group.Go(func() {
				if _, err := c.CreateOrder(ctx, order("MUG", 1)); err == nil {
					sold.Add(1)
				} else if !errors.Is(err, client.ErrInsufficientStock) {
					t.Error(err)
				}
			})
		}
		group.Wait()
	}
	equal(t, sold.Load(), 100)
	// A dial that a freed connection overtakes is a spare, so there may be some more than callers.
	if dials.Load() > callers*3/2 {
		t.Errorf("%d calls by %d callers dialled %d times", callers*rounds, callers, dials.Load())
	}
}

// renewals signals each renewal that the server accepts.
type renewals chan struct{}

func (c renewals) RoundTrip(r *http.Request) (*http.Response, error) {
	resp, err := http.DefaultTransport.RoundTrip(r)
	if err == nil && resp.StatusCode == http.StatusOK && strings.HasSuffix(r.URL.Path, "/renew") {
		select {
		case c <- struct{}{}:
		default:
		}
	}
	return resp, err
}

func TestAHeldLockOutlivesItsTTLUntilItIsForced(t *testing.T) {
	renewed := make(renewals)
	c, ctx := shop(t, 5, client.Config{Transport: renewed}), t.Context()
	request := api.LockRequest{SKUs: []string{"MUG"}, Owner: "counter", TTLSeconds: new(int64(4))}
	lock := must(c.HoldLock(ctx, request))(t)
	for range 4 {
		select {
		case <-renewed:
		case <-lock.Done():
			t.Fatal(lock.Err())
		}
	}
	_, err := c.TakeLock(ctx, request)
	is(t, err, client.ErrProductLocked)
	equal(t, refusal(t, err).Holder.Owner, "counter")
	must(c.SetStock(ctx, "MUG", api.StockRequest{OnHand: new(int64(6))}, lock.Fence()))(t)

	is(t, c.ReleaseLock(ctx, lock.ID, "stuck"), nil)
	<-lock.Done()
	is(t, lock.Err(), client.ErrLockLost)
	_, err = c.SetStock(ctx, "MUG", api.StockRequest{OnHand: new(int64(7))}, lock.Fence())
	is(t, err, client.ErrLockLost)

	lock = must(c.HoldLock(ctx, request))(t)
	ended, cancel := context.WithCancel(ctx)
	cancel()
	is(t, lock.Release(ended), nil)
	is(t, lock.Err(), client.ErrReleased)
	must(c.TakeLock(ctx, request))(t)
}
