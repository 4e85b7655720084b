package cli

import (
	"context"
	"encoding/json"
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/stocklock/stocklock/api"
)

type ordersCommand struct {
	List   ordersList   `cmd:"" default:"withargs" help:"List carts and orders. This is the default."`
	Get    ordersGet    `cmd:"" help:"Show an order and its lines."`
	Create ordersCreate `cmd:"" help:"Hold stock for an order."`
	Pay    ordersPay    `cmd:"" help:"Pay an order, or with lines a part of it."`
	Cancel ordersCancel `cmd:"" help:"Free what is unpaid."`
	Extend ordersExtend `cmd:"" help:"Give a hold more time."`
	Refund ordersRefund `cmd:"" help:"Refund paid units."`
}

type orderArgument struct {
	Order string `arg:"" help:"The order's id."`
}

// line is an argument of the form SKU=QUANTITY or SKU=QUANTITY@LOCATION. The SKU may itself contain = and @.
type line api.Item

var linePattern = regexp.MustCompile(`^(.+)=(\d{1,18})(?:@(.+))?$`)

func (l *line) UnmarshalText(text []byte) (err error) {
	parts := linePattern.FindStringSubmatch(string(text))
	if parts == nil {
		return fmt.Errorf("expected SKU=QUANTITY or SKU=QUANTITY@LOCATION, with a whole quantity, but got %q", text)
	}
	l.SKU, l.Location = parts[1], parts[3]
	l.Quantity, err = strconv.ParseInt(parts[2], 10, 64)
	return err
}

func items(lines []line) (items []api.Item) {
	for _, l := range lines {
		items = append(items, api.Item(l))
	}
	return items
}

type ordersList struct {
	Status   *api.OrderStatus `enum:"cart,locked,paid,cancelled,expired,rejected" placeholder:"STATE" help:"Only those in one state: ${enum}."`
	SKU      string           `placeholder:"SKU" help:"Only those that name this product."`
	Customer string           `placeholder:"NAME" help:"Only this customer's."`
	sortFlag
	listFlags
}

func (c *ordersList) Run(ctx context.Context, s *session) error {
	params := api.ListOrdersParams{SKU: c.SKU, Customer: c.Customer, Sort: c.Sort, Limit: c.pageSize()}
	if c.Status != nil {
		params.Status = *c.Status
	}
	return showList(s, c.listFlags, s.AllOrders(ctx, params), orderHeader, drawOrder)
}

type ordersGet struct{ orderArgument }

func (c *ordersGet) Run(ctx context.Context, s *session) error {
	return s.showOrder(s.GetOrder(ctx, c.Order))
}

type ordersCreate struct {
	Lines    []line         `arg:"" help:"Each is SKU=QUANTITY or SKU=QUANTITY@LOCATION."`
	Paid     bool           `help:"Sell at once, with no hold."`
	TTL      *time.Duration `placeholder:"DURATION" help:"How long the hold lasts; 30m by default."`
	Customer string         `placeholder:"NAME" help:"The buyer."`
	Metadata string         `placeholder:"JSON" help:"An object of your own to keep with the order."`
	named
	fence
}

func (*ordersCreate) Help() string {
	return `All the lines are held, or none.

  stocklock orders create MUG=2 TEA=1@Leeds --id o-1001`
}

func (c *ordersCreate) Run(ctx context.Context, s *session) error {
	request := api.OrderRequest{ID: c.id(), Items: items(c.Lines), Paid: c.Paid, TTLSeconds: optionalSeconds(c.TTL), Customer: c.Customer}
	if c.Metadata != "" {
		if err := json.Unmarshal([]byte(c.Metadata), &request.Metadata); err != nil {
			return fmt.Errorf("--metadata is not JSON: %w", err)
		}
	}
	order, err := s.CreateOrder(ctx, request, c.options()...)
	return s.showOrder(order, c.advise(err))
}

type ordersPay struct {
	orderArgument
	Lines     []line `arg:"" optional:"" help:"For a part payment: SKU=QUANTITY or SKU=QUANTITY@LOCATION."`
	Reacquire bool   `help:"Take expired units anew, if they are still there."`
	named
	fence
}

func (c *ordersPay) Run(ctx context.Context, s *session) error {
	if len(c.Lines) == 0 {
		return s.showOrder(s.PayOrder(ctx, c.Order, api.PayRequest{ID: c.ID, Reacquire: c.Reacquire}, c.options()...))
	}
	order, err := s.PayOrder(ctx, c.Order, api.PayRequest{ID: c.id(), Items: items(c.Lines), Reacquire: c.Reacquire}, c.options()...)
	return s.showOrder(order, c.advise(err))
}

type ordersCancel struct{ orderArgument }

func (c *ordersCancel) Run(ctx context.Context, s *session) error {
	return s.showOrder(s.CancelOrder(ctx, c.Order))
}

type ordersExtend struct {
	orderArgument
	TTL time.Duration `required:"" placeholder:"DURATION" help:"The time from now, such as 15m. The deadline never moves earlier."`
}

func (c *ordersExtend) Run(ctx context.Context, s *session) error {
	return s.showOrder(s.ExtendOrder(ctx, c.Order, api.ExtendRequest{TTLSeconds: optionalSeconds(&c.TTL)}))
}

type ordersRefund struct {
	orderArgument
	Lines   []line `arg:"" help:"Each is SKU=QUANTITY or SKU=QUANTITY@LOCATION."`
	Restock *bool  `required:"" negatable:"" help:"Whether the units can be sold again."`
	named
}

func (*ordersRefund) Help() string {
	return `Say --restock or --no-restock.

  stocklock orders refund o-1001 MUG=1 --restock`
}

func (c *ordersRefund) Run(ctx context.Context, s *session) error {
	order, err := s.RefundOrder(ctx, c.Order, api.RefundRequest{ID: c.id(), Items: items(c.Lines), Restock: c.Restock})
	return s.showOrder(order, c.advise(err))
}

const orderHeader = "ID STATUS CUSTOMER LINES CREATED EXPIRES"

func drawOrder(t *table, o api.Order) {
	t.row(o.ID, o.Status, o.Customer, len(o.Items), o.CreatedAt, o.ExpiresAt)
}

func (s *session) showOrder(order *api.Order, err error) error {
	if err != nil {
		return err
	}
	return s.show(order, func(t *table) {
		t.header(orderHeader)
		drawOrder(t, *order)
		t.header("\nSKU QUANTITY PAID REFUNDED RELEASED FROM")
		for _, l := range order.Items {
			t.row(l.SKU, l.Quantity, l.Paid, l.Refunded, l.Released, sources(l.Allocations))
		}
		if order.Error != nil {
			t.header("\nERROR DETAIL")
			t.row(order.Error.Code, order.Error.Detail)
		}
	})
}

func sources(allocations []api.Allocation) string {
	parts := make([]string, len(allocations))
	for i, a := range allocations {
		parts[i] = fmt.Sprintf("%d@%s", a.Quantity, a.Location)
		if a.SKU != "" {
			parts[i] = a.SKU + "=" + parts[i]
		}
	}
	return strings.Join(parts, ", ")
}
