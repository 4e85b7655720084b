package store

import (
	"context"

	"github.com/stocklock/stocklock/internal/ledger"
	"github.com/stocklock/stocklock/inventory"
)

// Sale returns one sale.
func (s *Store) Sale(ctx context.Context, id string) (*inventory.Sale, error) {
	var found *inventory.Sale
	err := s.reader(ctx).each("SELECT "+saleColumns+", skus FROM sales WHERE id = ?", []any{id}, scanSale(func(sale *inventory.Sale) { found = sale }))
	if err == nil && found == nil {
		return nil, ledger.NoSale(id)
	}
	return found, unavailable(err)
}
