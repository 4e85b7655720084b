package demo

import (
	"context"
	"errors"
	"math"
	"math/rand/v2"

	"github.com/stocklock/stocklock/api"
)

const (
	warehouse = "Leeds"
	outlet    = "Bristol"

	// Each of these shows one rule.
	giftKit     = "GIFT-SET"
	saleProduct = "TEAPOT-LIMITED"
	backordered = "GRINDER-PREORDER"
	safetyStock = "KETTLE-STEEL"
	capped      = "MATCHA-CEREMONIAL"

	lowStock = 15
)

// catalogue lists the ordinary products, bestsellers first.
var catalogue = func() []string {
	var skus []string
	for _, colour := range []string{"WHITE", "SAGE", "NAVY", "CLAY", "OCHRE", "SLATE", "ROSE", "BLACK"} {
		for _, ware := range []string{"MUG", "BOWL", "PLATE", "JUG", "VASE", "APRON", "TOWEL", "CANDLE", "TRAY", "COASTER"} {
			skus = append(skus, ware+"-"+colour)
		}
	}
	return skus
}()

// wanted picks a product as buyers do: a few of them most of the time.
func wanted() string {
	if chance(0.1) {
		return pick([]string{giftKit, saleProduct, saleProduct, backordered, safetyStock, capped})
	}
	return catalogue[int(math.Pow(rand.Float64(), 2.5)*float64(len(catalogue)))]
}

func (s *Shop) stock(ctx context.Context) error {
	existing, err := s.client.ListStock(ctx, api.ListStockParams{Limit: new(int64(1))})
	if err != nil {
		return err
	}
	if len(existing.Items) > 0 {
		return errors.New("the server already has products")
	}

	low := new(int64(lowStock))
	items := []api.BulkStockItem{
		{SKU: saleProduct, Location: warehouse, OnHand: new(int64(60)), LowStock: low},
		{SKU: backordered, Location: warehouse, OnHand: new(int64(4)), LowStock: new(int64(-20)), Floor: new(int64(-50))},
		{SKU: safetyStock, Location: warehouse, OnHand: new(int64(40)), LowStock: low, Floor: new(int64(5))},
		{SKU: capped, Location: warehouse, OnHand: new(int64(80)), LowStock: low, PerCustomer: new(int64(2))},
	}
	for rank, sku := range catalogue {
		items = append(items, api.BulkStockItem{SKU: sku, Location: warehouse, OnHand: new(rand.Int64N(70) + int64(300/(rank+1))), LowStock: low})
		if rank%3 == 0 {
			items = append(items, api.BulkStockItem{SKU: sku, Location: outlet, OnHand: new(rand.Int64N(30))})
		}
	}
	if _, err := s.client.SetStockBulk(ctx, api.BulkStockRequest{Items: items}); err != nil {
		return err
	}
	recipe := []api.Component{{SKU: catalogue[0], Quantity: 2}, {SKU: catalogue[8], Quantity: 1}}
	if _, err := s.client.SetBundle(ctx, giftKit, api.BundleRequest{Components: recipe}); err != nil {
		return err
	}
	_, err = s.client.CreateSale(ctx, api.SaleRequest{ID: new("teapot-launch"), SKUs: []string{saleProduct}, PerCustomer: new(int64(1))})
	return err
}
