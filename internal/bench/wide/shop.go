// Package wide times stocklock's features through the Go client and the command
// line, on small and large inputs, and replays real carts against too little stock.
package wide

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/stocklock/stocklock/api"
	"github.com/stocklock/stocklock/client"
	"github.com/stocklock/stocklock/internal/testenv"
)

const (
	// plenty is stock that no measurement runs out of.
	plenty = 1_000_000_000
	// bulkItems and batchOrders are the most that the API takes in one call.
	bulkItems   = 10_000
	batchOrders = 1000
)

// Setup says what to run on.
type Setup struct {
	Stores    []string `name:"store" enum:"mysql,embedded" default:"mysql,embedded" help:"Set-ups to run on: MySQL with a separate etcd, and the embedded default."`
	Stocklock string   `type:"existingfile" placeholder:"FILE" help:"The stocklock program. By default it is built from the module around the working folder."`
	// MySQLArgs are the server's options.
	MySQLArgs []string `kong:"-"`
}

// shop is a running node that needs a key, and a client of it.
type shop struct {
	*client.Client
	node        *testenv.NodeProcess
	binary, key string
}

// eachShop runs measure on a fresh node of each set-up.
func (s Setup) eachShop(out io.Writer, measure func(*shop) error) error {
	for _, store := range s.Stores {
		fmt.Fprintf(out, "\n== %s\n\n", store)
		if err := s.withShop(store, measure); err != nil {
			return fmt.Errorf("%s: %w", store, err)
		}
	}
	return nil
}

func (s Setup) withShop(store string, measure func(*shop) error) (err error) {
	shop := &shop{binary: s.Stocklock, key: rand.Text()}
	if shop.binary == "" {
		if shop.binary, err = testenv.BuildBinary(); err != nil {
			return err
		}
	}
	address, err := testenv.FreeAddr()
	if err != nil {
		return err
	}
	// With so rare a sweep, holds end by their leases alone.
	args := []string{"--listen", address, "--admin-key", shop.key, "--sweep-interval", "1h"}
	if store == "mysql" {
		mysql, err := testenv.StartMySQL(testenv.MySQLOptions{Args: s.MySQLArgs})
		if err != nil {
			return err
		}
		defer mysql.Stop()
		etcd, err := testenv.StartEtcd(testenv.EtcdOptions{})
		if err != nil {
			return err
		}
		defer etcd.Stop()
		dsn, err := mysql.CreateDatabase()
		if err != nil {
			return err
		}
		args = append(args, "--mysql", dsn, "--etcd", etcd.Endpoints()[0])
	}
	if shop.node, err = testenv.StartNodeWith(testenv.NodeOptions{Binary: shop.binary, Args: args}); err != nil {
		return err
	}
	defer shop.node.Stop()
	if shop.Client, err = client.New(shop.node.URL(), client.Config{Key: shop.key}); err != nil {
		return err
	}
	defer shop.Close()
	return measure(shop)
}

// stock sets the products that item makes of the numbers from first up to end.
func (s *shop) stock(ctx context.Context, first, end int, item func(int) api.BulkStockItem) error {
	for ; first < end; first += bulkItems {
		if _, err := s.SetStockBulk(ctx, api.BulkStockRequest{Items: series(first, min(end, first+bulkItems), item)}); err != nil {
			return err
		}
	}
	return nil
}

// place creates the orders that order makes of the numbers from first up to end.
func (s *shop) place(ctx context.Context, first, end int, order func(int) api.OrderRequest) error {
	for ; first < end; first += batchOrders {
		batch, err := s.CreateBatch(ctx, api.BatchRequest{Orders: series(first, min(end, first+batchOrders), order)})
		if err != nil {
			return err
		}
		if i := slices.IndexFunc(batch.Results, func(r api.BatchResult) bool { return r.Error != nil }); i >= 0 {
			return errors.New(batch.Results[i].Error.Detail)
		}
	}
	return nil
}

func (s *shop) audit(ctx context.Context) error {
	audit, err := s.GetAudit(ctx)
	if err == nil && !audit.OK {
		return fmt.Errorf("the audit found %d problems, the first %+v", len(audit.Problems), audit.Problems[0])
	}
	return err
}

func series[Item any](first, end int, item func(int) Item) []Item {
	items := make([]Item, end-first)
	for i := range items {
		items[i] = item(first + i)
	}
	return items
}

func stocked(sku string) api.BulkStockItem {
	return api.BulkStockItem{SKU: sku, OnHand: new(int64(plenty))}
}

func one(sku string) api.OrderRequest {
	return api.OrderRequest{Items: []api.Item{{SKU: sku, Quantity: 1}}}
}

func ignore[Answer any](_ Answer, err error) error { return err }
