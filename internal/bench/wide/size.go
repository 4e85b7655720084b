package wide

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"os/exec"
	"path/filepath"
	"strings"
	"time"

	"github.com/stocklock/stocklock/api"
)

// bySize grows one shop, and times each call at each size. Every tenth order is
// open and names the hot product; the rest are paid, and spread over the others.
func (s *shop) bySize(ctx context.Context, sizes []int) (*table, error) {
	table, have := newTable("products, and as many orders", sizes), 0
	opened := time.Now()
	if err := s.stock(ctx, 0, 1, func(int) api.BulkStockItem { return stocked(hotSKU) }); err != nil {
		return nil, err
	}
	for _, size := range sizes {
		err := cmp.Or(
			// The hot product is the first.
			s.stock(ctx, max(1, have), size, func(i int) api.BulkStockItem { return stocked(plainSKU(i)) }),
			s.place(ctx, have, size, func(i int) api.OrderRequest {
				order := one(hotSKU)
				if i%10 != 0 {
					order.Items[0].SKU, order.Paid = plainSKU(i), true
				}
				order.ID, order.Customer = new(fmt.Sprint("order-", i)), fmt.Sprint("buyer ", i/5)
				return order
			}))
		if err = cmp.Or(err, table.time(s.sizeTrials(ctx, size, opened)...)); err != nil {
			return nil, err
		}
		have = size
	}
	return table, nil
}

func (s *shop) sizeTrials(ctx context.Context, size int, opened time.Time) []trial {
	middle, file := plainSKU(size/2+1), filepath.Join(s.node.Dir(), "stock.csv")
	stock := func(params api.ListStockParams) func() error {
		return func() error { return ignore(s.ListStock(ctx, params)) }
	}
	orders := func(params api.ListOrdersParams) func() error {
		return func() error { return ignore(s.ListOrders(ctx, params)) }
	}
	events := func(params api.ListEventsParams) func() error {
		return func() error { return ignore(s.ListEvents(ctx, params)) }
	}
	return []trial{
		{"order", func() error { return ignore(s.CreateOrder(ctx, one(middle))) }},
		{"read an order", func() error { return ignore(s.GetOrder(ctx, fmt.Sprint("order-", size/2))) }},
		{"read a product", func() error { return ignore(s.GetStock(ctx, middle)) }},
		{"count as of the opening", func() error {
			return ignore(s.SetStock(ctx, hotSKU, api.StockRequest{OnHand: new(int64(plenty)), AsOf: &opened}))
		}},
		{"list products", stock(api.ListStockParams{})},
		{"search, one match", stock(api.ListStockParams{Q: strings.TrimPrefix(middle, "PLAIN")})},
		{"list low products", stock(api.ListStockParams{Low: true})},
		{"list a location", stock(api.ListStockParams{Location: "default"})},
		{"list orders, newest", orders(api.ListOrdersParams{Sort: api.SortNewest})},
		{"list open orders", orders(api.ListOrdersParams{Status: api.OrderStatusLocked})},
		{"list a customer's orders", orders(api.ListOrdersParams{Customer: "buyer 3"})},
		{"list who holds a product", orders(api.ListOrdersParams{SKU: hotSKU, Status: api.OrderStatusLocked, Sort: api.SortNewest})},
		{"history", func() error {
			return ignore(s.ListMovements(ctx, hotSKU, api.ListMovementsParams{Sort: api.SortNewest}))
		}},
		{"events", events(api.ListEventsParams{})},
		{"events of a rare type", events(api.ListEventsParams{Type: []api.EventType{api.EventTypeStockLow}})},
		{"status", func() error { return ignore(s.GetStatus(ctx)) }},
		{"audit", func() error { return s.audit(ctx) }},
		{"stocklock stock get", s.command(ctx, "stock", "get", middle)},
		{"stocklock export", s.command(ctx, "export", "--output", file)},
		{"stocklock import of that", s.command(ctx, "import", file)},
		{"stop and start", func() error { return cmp.Or(s.node.Terminate(), s.node.Restart()) }},
	}
}

func (s *shop) command(ctx context.Context, args ...string) func() error {
	return func() error {
		command := exec.CommandContext(ctx, s.binary, args...)
		command.Env = append(command.Environ(), "STOCKLOCK_SERVER="+s.node.URL(), "STOCKLOCK_KEY="+s.key)
		if output, err := command.CombinedOutput(); err != nil {
			return fmt.Errorf("%w: %s", err, bytes.TrimSpace(output))
		}
		return nil
	}
}
