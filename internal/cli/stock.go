package cli

import (
	"context"
	"fmt"
	"time"

	"github.com/stocklock/stocklock/api"
)

type stockCommand struct {
	List    stockList    `cmd:"" default:"withargs" help:"List products. This is the default."`
	Get     stockGet     `cmd:"" help:"Show a product at each location."`
	Set     stockSet     `cmd:"" help:"Create a product, or set its count or settings."`
	Adjust  stockAdjust  `cmd:"" help:"Record a delivery, a loss or a transfer."`
	History stockHistory `cmd:"" help:"List a product's changes."`
	Retire  stockRetire  `cmd:"" help:"Retire a product that nothing holds. Its history stays."`
}

type skuArgument struct {
	SKU string `arg:"" help:"The product."`
}

type sortFlag struct {
	Sort api.Sort `enum:"oldest,newest" default:"oldest" help:"Which end comes first: ${enum}."`
}

type stockList struct {
	Search   string `placeholder:"TEXT" help:"Only SKUs that contain this."`
	Low      bool   `help:"Only products at or below their low-stock threshold."`
	Location string `placeholder:"NAME" help:"Only products kept here."`
	listFlags
}

func (c *stockList) Run(ctx context.Context, s *session) error {
	products := s.AllStock(ctx, api.ListStockParams{Q: c.Search, Low: c.Low, Location: c.Location, Limit: c.pageSize()})
	return showList(s, c.listFlags, products, stockHeader, drawStock)
}

type stockGet struct{ skuArgument }

func (c *stockGet) Run(ctx context.Context, s *session) error {
	return s.showStock(s.GetStock(ctx, c.SKU))
}

type stockSet struct {
	skuArgument
	OnHand      *int64     `arg:"" optional:"" help:"The unsold units counted, held ones included."`
	Location    string     `placeholder:"NAME" help:"Needed if the product has several."`
	Committed   *int64     `placeholder:"N" help:"Counted units that are paid but still on the shelf."`
	AsOf        *time.Time `placeholder:"TIME" help:"When you counted, in RFC 3339. Changes since then are applied on top."`
	LowStock    *int64     `placeholder:"N" help:"Raise stock.low when this many or fewer are available."`
	Floor       *int64     `placeholder:"N" help:"The lowest that orders may go: positive for safety stock, negative for backorders."`
	PerCustomer *int64     `placeholder:"N" help:"The most that one customer may have; 0 for no cap."`
	IfVersion   *int64     `placeholder:"N" help:"Fail unless the product still has this version."`
	fence
}

func (*stockSet) Help() string {
	return `Holds are kept, and what you leave out stays as it is.

  stocklock stock set MUG 100 --low-stock 5`
}

func (c *stockSet) Run(ctx context.Context, s *session) error {
	return s.showStock(s.SetStock(ctx, c.SKU, api.StockRequest{
		OnHand: c.OnHand, Location: c.Location, Committed: c.Committed, AsOf: c.AsOf,
		LowStock: c.LowStock, Floor: c.Floor, PerCustomer: c.PerCustomer, IfVersion: c.IfVersion,
	}, c.options()...))
}

type stockAdjust struct {
	skuArgument
	Delta      int64  `required:"" placeholder:"N" help:"Units to add, or if negative to take away."`
	Reason     string `placeholder:"TEXT" help:"Kept in the product's history."`
	Location   string `placeholder:"NAME" help:"Needed if the product has several."`
	ToLocation string `placeholder:"NAME" help:"Move the units from --location to here."`
	named
	fence
}

func (*stockAdjust) Help() string {
	return `For example:

  stocklock stock adjust MUG --delta -2 --reason broken
  stocklock stock adjust MUG --delta 10 --location Leeds --to-location Bristol`
}

func (c *stockAdjust) Run(ctx context.Context, s *session) error {
	stock, err := s.AdjustStock(ctx, c.SKU, api.AdjustmentRequest{
		ID: c.id(), Delta: c.Delta, Reason: c.Reason, Location: c.Location, ToLocation: c.ToLocation,
	}, c.options()...)
	return s.showStock(stock, c.advise(err))
}

type stockHistory struct {
	skuArgument
	sortFlag
	listFlags
}

func (c *stockHistory) Run(ctx context.Context, s *session) error {
	movements := s.AllMovements(ctx, c.SKU, api.ListMovementsParams{Sort: c.Sort, Limit: c.pageSize()})
	return showList(s, c.listFlags, movements, "TIME CAUSE LOCATION AVAILABLE PRE LOCKED SOLD ORDER ACTOR REASON", func(t *table, m api.Movement) {
		t.row(m.Time, m.Cause, m.Location, moved(m.After.Available, m.Change.Available), moved(m.After.Pre, m.Change.Pre),
			moved(m.After.Locked, m.Change.Locked), moved(m.After.Sold, m.Change.Sold), m.Order, m.Actor, m.Reason)
	})
}

func moved(after, change int64) string {
	if change == 0 {
		return fmt.Sprint(after)
	}
	return fmt.Sprintf("%d (%+d)", after, change)
}

type stockRetire struct {
	skuArgument
	fence
}

func (c *stockRetire) Run(ctx context.Context, s *session) error {
	if err := s.RetireStock(ctx, c.SKU, c.options()...); err != nil {
		return err
	}
	return s.done("Retired %s.", c.SKU)
}

const stockHeader = "SKU ON_HAND AVAILABLE SELLABLE PRE LOCKED SOLD LOW_STOCK FLOOR PER_CUSTOMER VERSION"

func drawStock(t *table, p api.Stock) {
	t.row(p.SKU, p.OnHand, p.Available, p.Sellable, p.Pre, p.Locked, p.Sold, p.LowStock, p.Floor, p.PerCustomer, p.Version)
}

func (s *session) showStock(stock *api.Stock, err error) error {
	if err != nil {
		return err
	}
	return s.show(stock, func(t *table) {
		t.header(stockHeader)
		drawStock(t, *stock)
		t.header("\nLOCATION ON_HAND AVAILABLE SELLABLE PRE LOCKED SOLD")
		for _, l := range stock.Locations {
			t.row(l.Location, l.OnHand, l.Available, l.Sellable, l.Pre, l.Locked, l.Sold)
		}
	})
}
