package torture

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"sync"
	"sync/atomic"
	"time"

	"github.com/stocklock/stocklock/api"
	"github.com/stocklock/stocklock/client"
)

const (
	// shoppers is half a shelf's orders, so that they meet on each.
	shoppers = shelfOrders / 2
	// thinkTime leaves the processor to the nodes, whose time bounds are on test.
	thinkTime = 60 * time.Millisecond
	// shortWarmUp and longWarmUp are the orders that come before a fault.
	shortWarmUp, longWarmUp = 3 * shelfOrders, 20 * shelfOrders
	// raceWindow is the span around its deadline in which a last-moment payment is sent.
	raceWindow = 90 * time.Millisecond
)

// load is the clients that keep both nodes busy, and record what they send and see.
type load struct {
	*rig
	stopping atomic.Bool
	running  sync.WaitGroup
	// finished counts the orders that were answered, and unknown the calls that were not at first.
	finished, unknown atomic.Int64
	// paidInTime and paidTooLate count the last-moment payments.
	paidInTime, paidTooLate atomic.Int64

	mu      sync.Mutex
	turns   int
	shelves []*shelf
}

func startLoad(r *rig) *load {
	l := &load{rig: r}
	r.Cleanup(l.stop)
	if !r.idle {
		l.addShoppers(shoppers)
	}
	return l
}

func (l *load) addShoppers(count int) {
	for range count {
		l.running.Go(func() {
			for !l.stopping.Load() {
				l.nextShopper().shop()
				l.finished.Add(1)
			}
		})
	}
}

func (l *load) stop() {
	l.stopping.Store(true)
	l.running.Wait()
}

func (r *rig) awaitOrders(more int64) {
	r.Helper()
	target := r.load.finished.Load() + more
	for !r.idle && r.load.finished.Load() < target {
		before := r.load.finished.Load()
		r.eventually("the load goes on", func() error {
			if r.load.finished.Load() == before {
				return errors.New("no order was answered")
			}
			return nil
		})
	}
}

// shopper has one order's turn. Its choices follow from the seed and the turn alone.
type shopper struct {
	*load
	shelf  *shelf
	order  int
	cart   units
	random *rand.Rand
}

func (l *load) nextShopper() *shopper {
	l.mu.Lock()
	defer l.mu.Unlock()
	order := l.turns % shelfOrders
	if l.turns++; order == 0 {
		l.shelves = append(l.shelves, &shelf{number: len(l.shelves)})
	}
	s := &shopper{load: l, shelf: l.shelves[len(l.shelves)-1], order: order, random: rand.New(rand.NewPCG(*seed, uint64(l.turns)))}
	for s.cart == (units{}) {
		s.cart = units{s.random.Int64N(4), s.random.Int64N(3)}
	}
	return s
}

func (s *shopper) shop() {
	s.shelf.stocked.Do(s.stockShelf)
	time.Sleep(time.Duration(s.random.Int64N(int64(thinkTime))))
	here := s.random.IntN(len(s.nodes))
	there := here + 1
	if s.order == shelfOrders/2 && s.random.IntN(2) == 0 {
		s.takeDelivery(here)
	}
	const payIt, cancelIt, payAndCancel, payAtDeadline, abandon, plans = 0, 1, 2, 3, 4, 5
	plan, request := s.random.IntN(plans), s.request()
	if plan == payAtDeadline || plan == abandon {
		request.TTLSeconds = new(int64(1))
		// An expiry is a call that no client sees, and that cannot come sooner than this.
		s.shelf.record(call{expire, s.order, s.cart}, answer{unknown: true}, clock()+int64(time.Second))
	}
	var twin sync.WaitGroup
	defer twin.Wait()
	if s.random.IntN(3) == 0 {
		twin.Go(func() { s.place(there, request) })
	}
	order := s.place(here, request)
	switch {
	case order == nil, plan == abandon:
	case plan == payIt:
		s.pay(there)
	case plan == cancelIt:
		s.cancel(there)
	case plan == payAndCancel:
		twin.Go(func() { s.cancel(here) })
		s.pay(there)
	case order.Status == api.OrderStatusLocked:
		at := order.ExpiresAt.Add(-s.skew + raceWindow/3 - time.Duration(s.random.Int64N(int64(raceWindow))))
		s.running.Go(func() { s.payAt(at, there) })
	}
	s.count(here, s.random.IntN(shelfProducts))
}

func (s *shopper) request() api.OrderRequest {
	request := api.OrderRequest{ID: new(s.shelf.id(s.order))}
	for i, quantity := range s.cart {
		if quantity > 0 {
			request.Items = append(request.Items, api.Item{SKU: s.shelf.sku(i), Quantity: quantity})
		}
	}
	if s.random.IntN(3) == 0 {
		request.Items = append(request.Items, api.Item{SKU: hot, Quantity: 1})
	}
	s.random.Shuffle(len(request.Items), func(i, j int) { request.Items[i], request.Items[j] = request.Items[j], request.Items[i] })
	return request
}

// persist tries one node after another until a call is answered.
func (s *shopper) persist(first int, attempt func(context.Context, *node) answer) answer {
	for turn, deadline := first, time.Now().Add(patience); s.Context().Err() == nil; turn++ {
		// A paused node is given up on, as a load balancer would.
		ctx, cancel := context.WithTimeout(s.Context(), lockWait+2*time.Second)
		seen := attempt(ctx, s.nodes[turn%len(s.nodes)])
		if cancel(); !seen.unknown {
			return seen
		} else if time.Now().After(deadline) {
			s.Errorf("the turn of %s got no answer from any node in %s", s.shelf.id(s.order), patience)
			s.stopping.Store(true)
			break
		}
		time.Sleep(thinkTime)
	}
	return answer{unknown: true}
}

// send persists with a call, and records its answer and its first unknown outcome, which stays open and so covers any later ones.
func (s *shopper) send(first int, c call, attempt func(context.Context, *node) answer) answer {
	doubted := false
	return s.persist(first, func(ctx context.Context, n *node) answer {
		sent := clock()
		seen := attempt(ctx, n)
		switch {
		case seen.refusal == api.CodeProductLocked:
			// Another node's batch can cause this too, and the model has no batches. The final look shows that it changed nothing.
			seen.unknown = c.verb != place
		case !seen.unknown:
			s.shelf.record(c, seen, sent)
		case !doubted && c.verb != count:
			doubted = true
			s.unknown.Add(1)
			s.shelf.record(c, seen, sent)
		}
		return seen
	})
}

func (s *shopper) stockShelf() {
	var request api.BulkStockRequest
	for i := range shelfProducts {
		request.Items = append(request.Items, api.BulkStockItem{SKU: s.shelf.sku(i), OnHand: new(int64(shelfUnits))})
	}
	s.persist(s.shelf.number, func(ctx context.Context, n *node) answer {
		_, err := n.SetStockBulk(ctx, request, s.once("stock"))
		return answer{unknown: err != nil}
	})
}

func (s *shopper) once(what string) client.Option {
	return client.WithIdempotencyKey(fmt.Sprint(what, "-", s.shelf.number))
}

// place returns nil if the order is refused.
func (s *shopper) place(first int, request api.OrderRequest) (order *api.Order) {
	s.send(first, call{place, s.order, s.cart}, func(ctx context.Context, n *node) answer {
		var err error
		order, err = n.CreateOrder(ctx, request)
		return answerOf(order, err)
	})
	if order != nil && order.Status == api.OrderStatusLocked {
		s.shelf.mu.Lock()
		defer s.shelf.mu.Unlock()
		s.shelf.deadlines[s.order] = order.ExpiresAt
	}
	return order
}

func (s *shopper) pay(first int) answer {
	return s.send(first, call{pay, s.order, s.cart}, func(ctx context.Context, n *node) answer {
		return answerOf(n.PayOrder(ctx, s.shelf.id(s.order), api.PayRequest{}))
	})
}

func (s *shopper) payAt(at time.Time, first int) {
	// No deadline of one second is further off than this, unless a clock has moved it.
	time.Sleep(min(time.Until(at), 3*time.Second))
	if s.pay(first).status == api.OrderStatusPaid {
		s.paidInTime.Add(1)
	} else {
		s.paidTooLate.Add(1)
	}
}

func (s *shopper) cancel(first int) {
	s.send(first, call{cancel, s.order, s.cart}, func(ctx context.Context, n *node) answer {
		return answerOf(n.CancelOrder(ctx, s.shelf.id(s.order)))
	})
}

func (s *shopper) count(first, product int) {
	s.send(first, call{verb: count, subject: product}, func(ctx context.Context, n *node) answer {
		stock, err := n.GetStock(ctx, s.shelf.sku(product))
		if err != nil {
			return answerOf(nil, err)
		}
		return answer{counts: countsOf(stock)}
	})
}

// takeDelivery locks the shelf on one node, and adds a unit through that lock on the other.
func (s *shopper) takeDelivery(here int) {
	var grant *api.LockGrant
	request := api.LockRequest{SKUs: []string{s.shelf.sku(0), s.shelf.sku(1)}, Owner: "delivery", TTLSeconds: new(int64(3600))}
	s.send(here, call{verb: lock}, func(ctx context.Context, n *node) answer {
		var err error
		grant, err = n.TakeLock(ctx, request, s.once("lock"))
		return answerOf(nil, err)
	})
	if grant == nil {
		return
	}
	token := client.WithLockToken(grant.Token)
	s.send(here+1, call{verb: deliver}, func(ctx context.Context, n *node) answer {
		_, err := n.AdjustStock(ctx, s.shelf.sku(0), api.AdjustmentRequest{Delta: 1}, token, s.once("delivery"))
		return answerOf(nil, err)
	})
	time.Sleep(thinkTime)
	s.send(here, call{verb: unlock}, func(ctx context.Context, n *node) answer {
		return answerOf(nil, n.ReleaseLock(ctx, grant.ID, "", token))
	})
}
