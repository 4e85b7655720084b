package bench

import (
	"context"
	"fmt"
	"io"

	"github.com/dustin/go-humanize"

	"github.com/stocklock/stocklock/api"
	"github.com/stocklock/stocklock/internal/bench/load"
	"github.com/stocklock/stocklock/inventory"
)

// leastProducts is more than a page of the lists.
const leastProducts = 100

func partitions(ctx context.Context, l *lab, out io.Writer) error {
	first := name(product, 0)
	var both [2]*subject
	for i, label := range []string{fmt.Sprint(l.Partitions, " partitions"), "none"} {
		s, err := l.startSubject(ctx, label, []string{first}, fmt.Sprint("--partitions=", l.Partitions*(1-i)))
		defer s.stop()
		if both[i] = s; err == nil {
			err = s.addProducts(ctx)
		}
		if err != nil {
			return err
		}
	}
	fmt.Fprintf(out, "\nPartitions against none, with %s products on MySQL %s. The two share its 1 GiB buffer pool.\n\n",
		humanize.Comma(int64(l.Products)), l.mysql.Version)
	carts := spreadCarts(l.Products)
	return l.contrast(ctx, out, both[0], both[1], 0, []trial{
		sending("orders, uniform", crowd, func(*subject) []load.Job { return placeOrder.jobs(carts) }),
		sending("orders, hot", crowd, func(*subject) []load.Job { return placeOrder.jobs([][]api.Item{{{SKU: first, Quantity: 1}}}) }),
		reading("read a product", `"version"`, func(_ *subject, i int) string { return "/v1/stock/" + name(product, scatter(i, l.Products)) }),
		reading("list 20 products", `"next"`, func(*subject, int) string { return "/v1/stock?limit=20" }),
		reading("list low stock", `"items"`, func(*subject, int) string { return "/v1/stock?limit=20&low=true" }),
	})
}

func (s *subject) addProducts(ctx context.Context) error {
	db, err := s.openDatabase()
	if err != nil {
		return err
	}
	return s.fill(ctx, db, filling{table: "stock", where: "TRUE", first: 1, end: s.Products, changed: map[string]string{
		"sku_key": numbered(string(inventory.KeyOf(product)), "n"),
		"details": fmt.Sprintf("REPLACE(details, '%s', %s)", name(product, 0), numbered(product, "n")),
	}})
}
