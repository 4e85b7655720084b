package bench

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"net/http"
	"time"

	"github.com/dustin/go-humanize"

	"github.com/stocklock/stocklock/api"
	"github.com/stocklock/stocklock/internal/bench/load"
)

const (
	agedGoal     = 0.8
	agedProducts = 1000
	// recentOrders are on both sides, and fill a page of each list that is measured.
	recentOrders = 1000
	// ordersPerCustomer is for old and recent orders alike.
	ordersPerCustomer = 10
	// Old orders' ids sort before the load's, as a shop's order numbers do.
	oldOrder, recentOrder, oldCustomer, recentCustomer, product = "m-", "n-", "c-", "d-", "SKU-"
)

func aged(ctx context.Context, l *lab, out io.Writer) error {
	var skus []string
	for i := range agedProducts {
		skus = append(skus, name(product, i))
	}
	var both [2]*subject
	for i, label := range []string{humanize.Comma(int64(l.OldOrders)) + " old orders", "none"} {
		s, err := l.startSubject(ctx, label, skus)
		defer s.stop()
		if err == nil && i == 0 {
			err = s.addOldOrders(ctx)
		}
		if both[i] = s; err == nil {
			err = s.addRecentOrders(ctx)
		}
		if err != nil {
			return err
		}
	}
	fmt.Fprintf(out, "\nOld orders against none, on MySQL %s. They are copies of two real orders, and have no journal.\n\n", l.mysql.Version)
	list := func(name, query string) trial {
		return reading(name, `"next"`, func(*subject, int) string { return "/v1/orders?limit=20&sort=newest" + query })
	}
	carts := spreadCarts(agedProducts)
	// Those that add orders come last, so that the side with none has none for the reads.
	return l.contrast(ctx, out, both[0], both[1], agedGoal, []trial{
		reading("read a recent order", `"expires_at"`, func(_ *subject, i int) string { return "/v1/orders/" + name(recentOrder, scatter(i, recentOrders)) }),
		reading("read any order", `"items"`, func(s *subject, i int) string {
			if s == both[0] {
				return "/v1/orders/" + name(oldOrder, scatter(i, l.OldOrders))
			}
			return "/v1/orders/" + name(recentOrder, scatter(i, recentOrders))
		}),
		list("list the newest", ""), list("list by status", "&status=locked"), list("list by SKU", "&sku="+skus[0]),
		reading("list by customer", `"next"`, func(_ *subject, i int) string {
			return "/v1/orders?limit=5&customer=" + name(recentCustomer, i%(recentOrders/ordersPerCustomer))
		}),
		{"expire holds", func(ctx context.Context, s *subject, _ int) (load.Result, error) { return s.sweep(ctx, carts) }},
		sending("orders", crowd, func(*subject) []load.Job { return placeOrder.jobs(carts) }),
	})
}

// spreadCarts draws carts of three lines evenly from a catalogue.
func spreadCarts(products int) [][]api.Item {
	const count, lines = 1 << 17, 3
	carts := make([][]api.Item, count)
	for i := range count * lines {
		carts[i/lines] = append(carts[i/lines], api.Item{SKU: name(product, scatter(i, products)), Quantity: 1})
	}
	return carts
}

// addOldOrders makes one in five cancelled and the rest paid, each with its own id, and a customer among many.
func (s *subject) addOldOrders(ctx context.Context) error {
	db, err := s.openDatabase()
	if err != nil {
		return err
	}
	const (
		// firstNumber is above the orders that the node has made, and perCommit is how many numbers a commit has.
		firstNumber, perCommit = 1 << 30, 1 << 16
		cancelledShare         = 5
	)
	id := numbered(oldOrder, "n")
	customer := numbered(oldCustomer, fmt.Sprintf("n * 7919 MOD %d", max(1, s.OldOrders/ordersPerCustomer)))
	changed := map[string]string{
		"number": fmt.Sprint(firstNumber, " + n"), "id": id, "customer": customer,
		"body": fmt.Sprintf("REPLACE(REPLACE(body, id, %s), customer, %s)", id, customer),
	}
	bounds := []int{0, s.OldOrders / cancelledShare, s.OldOrders}
	for i, paid := range []bool{false, true} {
		pattern := name("p-", i)
		order := api.OrderRequest{ID: &pattern, Customer: name("q-", i), Items: spreadCarts(agedProducts)[0], Paid: paid}
		if _, err = s.call(ctx, http.MethodPost, "/v1/orders", encode(order)); err == nil && !paid {
			_, err = s.call(ctx, http.MethodPost, "/v1/orders/"+pattern+"/cancel", nil)
		}
		if err == nil {
			err = s.fill(ctx, db, filling{table: "orders", where: "id = '" + pattern + "'", first: bounds[i], end: bounds[i+1], changed: changed})
		}
		if err != nil {
			return err
		}
	}
	_, err = db.ExecContext(ctx, fmt.Sprint("ALTER TABLE journal AUTO_INCREMENT = ", (firstNumber+s.OldOrders)/perCommit+1))
	return err
}

func (s *subject) addRecentOrders(ctx context.Context) error {
	var batch api.BatchRequest
	for i := range recentOrders {
		batch.Orders = append(batch.Orders, api.OrderRequest{
			ID: new(name(recentOrder, i)), Customer: name(recentCustomer, i/ordersPerCustomer),
			Items: []api.Item{{SKU: s.skus[0], Quantity: 1}, {SKU: s.skus[1], Quantity: 1}, {SKU: s.skus[2], Quantity: 1}},
		})
	}
	_, err := s.call(ctx, http.MethodPost, "/v1/batch", encode(batch))
	return err
}

// sweep freezes the node until a backlog of carts is due, and then times their release.
func (s *subject) sweep(ctx context.Context, carts [][]api.Item) (load.Result, error) {
	const ttl, placing, poll = 3 * time.Second, time.Second, 10 * time.Millisecond
	hold := &action{job: func(cart []api.Item) load.Job {
		body := encode(api.CartRequest{ID: new(load.ID), Items: cart, TTLSeconds: new(int64(ttl.Seconds()))})
		step := load.NewStep(http.MethodPost, "/v1/carts", body, answer(http.StatusCreated, api.OrderStatusCart))
		return load.Job{Steps: []load.Step{step}, Orders: 1, Units: load.Units{Locked: 1}}
	}}
	result, err := s.generator.Run(ctx, load.Plan{Jobs: hold.jobs(carts[:agedProducts]), Connections: crowd, Duration: min(placing, s.Duration)})
	if err := cmp.Or(err, s.node.Pause()); err != nil {
		return result, err
	}
	// A deadline is rounded up to a whole second.
	time.Sleep(ttl + time.Second)
	if err := s.node.Resume(); err != nil {
		return result, err
	}
	for began := time.Now(); time.Since(began) < callTimeout; time.Sleep(poll) {
		var open api.OrderList
		if err := s.get(ctx, "/v1/orders?status=cart&limit=1&sort=newest", &open); err != nil || len(open.Items) == 0 {
			result.Rate = float64(result.Acknowledged.Locked) / time.Since(began).Seconds()
			return result, err
		}
	}
	return result, fmt.Errorf("carts were still open after %s", callTimeout)
}
