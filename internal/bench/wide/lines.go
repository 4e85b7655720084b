package wide

import (
	"cmp"
	"context"
	"fmt"

	"github.com/stocklock/stocklock/api"
	"github.com/stocklock/stocklock/client"
)

var lineCounts = []int{1, 50, 500, 5000}

// kits is few because each is made with a call of its own. A line of a kit is two of products.
const kits = 2500

func named(prefix string) func(int) string {
	return func(i int) string { return fmt.Sprintf("%s-%07d", prefix, i) }
}

var plainSKU, spreadSKU, limitedSKU, kitSKU = named("PLAIN"), named("SPREAD"), named("LIMITED"), named("KIT")

// byLines times single requests of growing size.
func (s *shop) byLines(ctx context.Context) (*table, error) {
	if err := s.stockForLines(ctx, lineCounts[len(lineCounts)-1]); err != nil {
		return nil, err
	}
	table := newTable("lines in the request", lineCounts)
	for _, count := range lineCounts {
		if err := table.time(s.lineTrials(ctx, count)...); err != nil {
			return nil, err
		}
	}
	return table, nil
}

func (s *shop) stockForLines(ctx context.Context, count int) error {
	at := func(location string) func(int) api.BulkStockItem {
		return func(i int) api.BulkStockItem {
			return api.BulkStockItem{SKU: spreadSKU(i), Location: location, OnHand: new(int64(plenty))}
		}
	}
	err := cmp.Or(
		s.stock(ctx, 0, count, func(i int) api.BulkStockItem { return stocked(plainSKU(i)) }),
		s.stock(ctx, 0, count, at("east")), s.stock(ctx, 0, count, at("north")), s.stock(ctx, 0, count, at("west")),
		s.stock(ctx, 0, count, func(i int) api.BulkStockItem {
			return api.BulkStockItem{SKU: limitedSKU(i), OnHand: new(int64(plenty)), PerCustomer: new(int64(plenty))}
		}))
	for i := 0; i < kits && err == nil; i++ {
		_, err = s.SetBundle(ctx, kitSKU(i), api.BundleRequest{Components: []api.Component{{SKU: plainSKU(2 * i), Quantity: 1}, {SKU: plainSKU(2*i + 1), Quantity: 3}}})
	}
	return err
}

func (s *shop) lineTrials(ctx context.Context, count int) []trial {
	items := func(sku func(int) string, count int, quantity int64) []api.Item {
		return series(0, count, func(i int) api.Item { return api.Item{SKU: sku(i), Quantity: quantity} })
	}
	order := func(request api.OrderRequest) func() error {
		return func() error { return ignore(s.CreateOrder(ctx, request)) }
	}
	plain, recount := items(plainSKU, count, 2), int64(plenty)
	var id string
	return []trial{
		{"order", order(api.OrderRequest{Items: plain})},
		{"order, products at three locations", order(api.OrderRequest{Items: items(spreadSKU, count, 1)})},
		{"order, limited for each customer", order(api.OrderRequest{Items: items(limitedSKU, count, 1), Customer: fmt.Sprint("buyer ", count)})},
		{"order of kits, half as many lines", order(api.OrderRequest{Items: items(kitSKU, (count+1)/2, 1)})},
		{"cart, edit, checkout, pay and refund", func() error {
			id = client.NewID()
			return cmp.Or(
				ignore(s.CreateCart(ctx, api.CartRequest{ID: &id, Items: items(plainSKU, count, 1)})),
				ignore(s.SetCartItems(ctx, id, api.CartItemsRequest{Items: plain})),
				ignore(s.CheckoutCart(ctx, id, api.CheckoutRequest{})),
				ignore(s.PayOrder(ctx, id, api.PayRequest{})),
				ignore(s.RefundOrder(ctx, id, api.RefundRequest{Items: plain, Restock: new(true)})))
		}},
		{"read that order", func() error { return ignore(s.GetOrder(ctx, id)) }},
		{"bulk set", func() error {
			recount++
			return s.stock(ctx, 0, count, func(i int) api.BulkStockItem { return api.BulkStockItem{SKU: plainSKU(i), OnHand: &recount} })
		}},
		{"take and release a lock", func() error {
			lock, err := s.HoldLock(ctx, api.LockRequest{SKUs: series(0, count, plainSKU), Owner: "count"})
			if err != nil {
				return err
			}
			return lock.Release(ctx)
		}},
	}
}
