package wide

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/stocklock/stocklock/api"
	"github.com/stocklock/stocklock/client"
	"github.com/stocklock/stocklock/internal/bench/workload"
	"github.com/stocklock/stocklock/internal/wake"
)

// Replay sends real carts, all at once, against half the stock that they want.
type Replay struct {
	Setup
	Carts string `required:"" type:"existingfile" placeholder:"FILE" help:"CSV of order,sku,quantity."`
}

// abandonedTTL is the hold of a cart that nobody finishes, and expiryBound how soon after that it must have ended.
const abandonedTTL, expiryBound = 3, 2 * time.Second

// fates are dealt to the carts in turn.
var fates = []api.OrderStatus{api.OrderStatusPaid, api.OrderStatusCancelled, api.OrderStatusExpired}

// Measure checks, on each set-up, that every counter equals what the answers add up to.
func (r *Replay) Measure(ctx context.Context, out io.Writer) error {
	file, err := os.Open(r.Carts)
	if err != nil {
		return err
	}
	defer file.Close()
	retail, err := workload.Retail(file)
	if err != nil {
		return fmt.Errorf("%s: %w", r.Carts, err)
	}
	return r.eachShop(out, func(s *shop) error { return s.replay(ctx, out, retail) })
}

func (s *shop) replay(ctx context.Context, out io.Writer, retail workload.Workload) error {
	wanted := map[string]int64{}
	for _, cart := range retail.Carts {
		addUnits(wanted, cart)
	}
	onHand := func(sku string) int64 { return (wanted[sku] + 1) / 2 }
	err := s.stock(ctx, 0, len(retail.SKUs), func(i int) api.BulkStockItem {
		return api.BulkStockItem{SKU: retail.SKUs[i], OnHand: new(onHand(retail.SKUs[i]))}
	})
	if err != nil {
		return err
	}

	started, answers := time.Now(), make([]*api.Order, len(retail.Carts))
	var buyers errgroup.Group
	for i, cart := range retail.Carts {
		buyers.Go(func() (err error) {
			answers[i], err = s.buy(ctx, cart, fates[i%len(fates)])
			return err
		})
	}
	if err := buyers.Wait(); err != nil {
		return err
	}
	took := time.Since(started)
	if !wake.Sleep(ctx, (abandonedTTL+1)*time.Second+expiryBound) {
		return ctx.Err()
	}

	sold, ended := map[string]int64{}, map[api.OrderStatus]int{}
	var latest time.Duration
	for i, answer := range answers {
		if answer == nil {
			continue
		}
		order, err := s.GetOrder(ctx, answer.ID)
		if fate := fates[i%len(fates)]; err == nil && order.Status != fate {
			err = fmt.Errorf("the order %s is %s, not %s", order.ID, order.Status, fate)
		}
		if err != nil {
			return err
		}
		if ended[order.Status]++; order.Status == api.OrderStatusPaid {
			addUnits(sold, retail.Carts[i])
		} else if order.Status == api.OrderStatusExpired {
			latest = max(latest, order.UpdatedAt.Sub(order.ExpiresAt))
		}
	}
	units, err := s.compareCounters(ctx, len(retail.SKUs), onHand, sold)
	if err != nil {
		return err
	}
	paid, cancelled, expired := ended[api.OrderStatusPaid], ended[api.OrderStatusCancelled], ended[api.OrderStatusExpired]
	fmt.Fprintf(out, "%d carts at once, answered in %.1f s: %d refused, %d paid, %d cancelled, %d expired (the latest %d ms after its deadline).\n",
		len(answers), took.Seconds(), len(answers)-paid-cancelled-expired, paid, cancelled, expired, latest.Milliseconds())
	fmt.Fprintf(out, "Every counter of %d products equals what the answers add up to, with %d units sold, and the audit is clean.\n", len(retail.SKUs), units)
	return nil
}

// buy returns nil for a cart that there is too little stock for.
func (s *shop) buy(ctx context.Context, cart []api.Item, fate api.OrderStatus) (*api.Order, error) {
	request := api.OrderRequest{Items: cart}
	if fate == api.OrderStatusExpired {
		request.TTLSeconds = new(int64(abandonedTTL))
	}
	order, err := s.CreateOrder(ctx, request)
	switch {
	case errors.Is(err, client.ErrInsufficientStock):
		return nil, nil //nolint:nilnil // A refusal is an expected answer.
	case err != nil || fate == api.OrderStatusExpired:
		return order, err
	case fate == api.OrderStatusPaid:
		return s.PayOrder(ctx, order.ID, api.PayRequest{})
	default:
		return s.CancelOrder(ctx, order.ID)
	}
}

// compareCounters returns the units sold, if every product is as expected and the audit is clean.
func (s *shop) compareCounters(ctx context.Context, products int, onHand func(string) int64, sold map[string]int64) (int64, error) {
	var units int64
	for product, err := range s.AllStock(ctx, api.ListStockParams{}) {
		if err != nil {
			return 0, err
		}
		got := api.Counts{Available: product.Available, Pre: product.Pre, Locked: product.Locked, Sold: product.Sold}
		if want := (api.Counts{Available: onHand(product.SKU) - sold[product.SKU], Sold: sold[product.SKU]}); got != want || got.Available < 0 {
			return 0, fmt.Errorf("%s has %+v, but the answers add up to %+v", product.SKU, got, want)
		}
		units, products = units+product.Sold, products-1
	}
	if products != 0 {
		return 0, fmt.Errorf("the list of products is %d short", products)
	}
	return units, s.audit(ctx)
}

func addUnits(sums map[string]int64, cart []api.Item) {
	for _, item := range cart {
		sums[workload.Key(item.SKU)] += item.Quantity
	}
}
