package client_test

import (
	"context"
	"errors"
	"fmt"

	"github.com/stocklock/stocklock/api"
	"github.com/stocklock/stocklock/client"
	"github.com/stocklock/stocklock/internal/testenv"
)

func Example() {
	server, err := testenv.StartNode() // stands for `stocklock serve`
	check(err)
	defer server.Stop()

	ctx := context.Background()
	shop, err := client.New(server.URL(), client.Config{})
	check(err)
	_, err = shop.SetStock(ctx, "MUG", api.StockRequest{OnHand: new(int64(3))})
	check(err)

	twoMugs := []api.Item{{SKU: "MUG", Quantity: 2}}
	order, err := shop.CreateOrder(ctx, api.OrderRequest{ID: new("o-1001"), Items: twoMugs})
	check(err)
	order, err = shop.PayOrder(ctx, order.ID, api.PayRequest{})
	check(err)
	fmt.Println(order.ID, order.Status)

	_, err = shop.CreateOrder(ctx, api.OrderRequest{Items: twoMugs})
	if refusal, ok := errors.AsType[*client.Error](err); ok {
		for _, short := range refusal.Shortages {
			fmt.Println("only", short.Sellable, short.SKU, "left")
		}
	}
	// Output:
	// o-1001 paid
	// only 1 MUG left
}

func check(err error) {
	if err != nil {
		panic(err)
	}
}
