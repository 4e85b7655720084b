package wide

import (
	"context"
	"fmt"
	"io"
	"slices"
	"time"

	"github.com/stocklock/stocklock/internal/wake"
)

// Wide times each feature at several sizes.
type Wide struct {
	Setup
	Parts    []string      `name:"part" enum:"lines,clients,expiry,shop" default:"lines,clients,expiry,shop" help:"What to vary: the lines of a request, the clients, the holds that end together, or the size of the shop."`
	Products []int         `default:"100,100000,1000000" help:"Sizes of the shop, each with as many orders as products."`
	Stay     time.Duration `help:"Keep the largest shop running this long, and print its address and key, to try the console on it."`
}

// Measure writes a table for each part, on each set-up.
func (w *Wide) Measure(ctx context.Context, out io.Writer) error {
	parts := []struct {
		name    string
		measure func(*shop) (*table, error)
	}{
		{"lines", func(s *shop) (*table, error) { return s.byLines(ctx) }},
		{"clients", func(s *shop) (*table, error) { return s.byClients(ctx) }},
		{"expiry", func(s *shop) (*table, error) { return s.byExpiries(ctx) }},
		{"shop", func(s *shop) (*table, error) { return s.bySize(ctx, w.Products) }},
	}
	for _, part := range parts {
		if !slices.Contains(w.Parts, part.name) {
			continue
		}
		err := w.eachShop(out, func(s *shop) error {
			table, err := part.measure(s)
			if err == nil {
				err = table.write(out)
			}
			if err != nil {
				return fmt.Errorf("%s: %w", part.name, err)
			}
			if part.name != "shop" {
				return s.audit(ctx)
			}
			if w.Stay > 0 {
				fmt.Fprintf(out, "Serving %s with the key %s for %s.\n", s.node.URL(), s.key, w.Stay)
			}
			wake.Sleep(ctx, w.Stay)
			return ctx.Err()
		})
		if err != nil {
			return err
		}
	}
	return nil
}
