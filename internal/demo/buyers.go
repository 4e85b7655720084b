package demo

import (
	"context"
	"fmt"
	"math"
	"math/rand/v2"
	"sync"
	"time"

	"github.com/stocklock/stocklock/api"
)

const (
	buyersASecond = 10
	// The crowd swells and ebbs once in each tide, so that the charts have a shape.
	tide      = 100 * time.Second
	customers = 2000
	// Holds are short, so that a visitor sees some expire.
	cartSeconds  = 45
	orderSeconds = 90
	thinkingTime = 6 * time.Second
)

func (s *Shop) admitBuyers(ctx context.Context) {
	var visits sync.WaitGroup
	defer visits.Wait()
	room, opened := make(chan struct{}, maxBuyers), time.Now()
	for number := 1001; ; number++ {
		crowd := 1 + 0.5*math.Sin(2*math.Pi*time.Since(opened).Seconds()/tide.Seconds())
		if !s.linger(ctx, time.Duration(float64(time.Second)/(buyersASecond*crowd))) {
			return
		}
		select {
		case room <- struct{}{}:
			visits.Go(func() {
				s.report(ctx, s.visit(ctx, fmt.Sprint("web-", number)))
				<-room
			})
		default:
		}
	}
}

// visit is one buyer, who orders at once or fills a cart first, and may walk away at any step.
func (s *Shop) visit(ctx context.Context, id string) error {
	items := make([]api.Item, 1+rand.N(3))
	for i := range items {
		items[i] = api.Item{SKU: wanted(), Quantity: 1 + rand.Int64N(4)/3}
	}
	customer := fmt.Sprint("customer-", 1+rand.N(customers))

	var order *api.Order
	var err error
	if chance(0.4) {
		order, err = s.client.CreateOrder(ctx, api.OrderRequest{ID: &id, Items: items, Customer: customer, TTLSeconds: new(int64(orderSeconds))})
	} else {
		if _, err = s.client.CreateCart(ctx, api.CartRequest{ID: &id, Items: items, Customer: customer, TTLSeconds: new(int64(cartSeconds))}); err != nil {
			return err
		}
		if !s.linger(ctx, thinkingTime) || chance(0.3) {
			return nil
		}
		order, err = s.client.CheckoutCart(ctx, id, api.CheckoutRequest{TTLSeconds: new(int64(orderSeconds))})
	}
	if err != nil || !s.linger(ctx, thinkingTime) || chance(0.1) {
		return err
	}
	return s.settle(ctx, order)
}

func (s *Shop) settle(ctx context.Context, order *api.Order) error {
	one := []api.Item{{SKU: order.Items[0].SKU, Quantity: 1}}
	var err error
	switch {
	case chance(0.1):
		_, err = s.client.CancelOrder(ctx, order.ID)
	case chance(0.12):
		_, err = s.client.PayOrder(ctx, order.ID, api.PayRequest{Items: one})
	default:
		_, err = s.client.PayOrder(ctx, order.ID, api.PayRequest{})
		if err == nil && chance(0.08) && s.linger(ctx, thinkingTime) {
			_, err = s.client.RefundOrder(ctx, order.ID, api.RefundRequest{Items: one, Restock: new(chance(0.8))})
		}
	}
	return err
}
