package store

import (
	"context"
	"database/sql"

	"github.com/stocklock/stocklock/internal/ledger"
	"github.com/stocklock/stocklock/inventory"
)

const saleColumns = "sale, id, starts_at, ends_at, per_customer, fingerprint"

var newSales = newTable("sales", saleColumns+", skus", 0)

func scanSale(found func(*inventory.Sale)) func(*sql.Rows) error {
	return func(rows *sql.Rows) error {
		var sale inventory.Sale
		var startsAt, endsAt, fingerprint int64
		var skus string
		if err := rows.Scan(&sale.Serial, &sale.ID, &startsAt, &endsAt, &sale.PerCustomer, &fingerprint, &skus); err != nil {
			return err
		}
		sale.StartsAt, sale.EndsAt, sale.Fingerprint, sale.SKUs = fromMicros(startsAt), fromMicros(endsAt), uint64(fingerprint), splitSKUs(skus)
		found(&sale)
		return nil
	}
}

// lockSales locks the sales that the products are in, because a sale's limit
// counts across products that another batch may hold. It reads the named ones whole.
func (b *batch) lockSales(s *session, ids []string) error {
	sales := b.book.Stock.Sales
	if err := s.salesOf(b.products, sales); err != nil {
		return err
	}
	return eachIn(s, "SELECT "+saleColumns+", skus FROM sales WHERE id IN (?)", ids, scanSale(func(sale *inventory.Sale) { sales[sale.Serial] = sale }))
}

// salesOf adds the products' sales to a set, without their SKUs, and gives each product its SaleID.
func (s *session) salesOf(products []productRow, sales map[int64]*inventory.Sale) error {
	var serials []int64
	for i := range products {
		serials = appendSet(serials, products[i].Sale)
	}
	query := "SELECT " + saleColumns + ", '' FROM sales" + s.dialect.useIndex("PRIMARY") + " WHERE sale IN (?)" + s.forUpdate
	err := eachIn(s, query, sortedSet(serials), scanSale(func(sale *inventory.Sale) { sales[sale.Serial] = sale }))
	for i := range products {
		if sale := sales[products[i].Sale]; sale != nil {
			products[i].SaleID = sale.ID
		}
	}
	return err
}

func (b *batch) saveSales(ctx context.Context, out writer) {
	for _, serial := range b.book.Changes.Sales {
		if sale := b.book.Stock.Sales[serial]; sale == nil {
			out.exec(ctx, "DELETE FROM sales WHERE sale = ?", serial)
		} else {
			out.put(ctx, newSales, serial, sale.ID, micros(sale.StartsAt), micros(sale.EndsAt), sale.PerCustomer, int64(sale.Fingerprint), joinSKUs(sale.SKUs))
		}
	}
}

// Sale returns one sale.
func (s *Store) Sale(ctx context.Context, id string) (*inventory.Sale, error) {
	var found *inventory.Sale
	err := s.reader(ctx).each("SELECT "+saleColumns+", skus FROM sales WHERE id = ?", []any{id}, scanSale(func(sale *inventory.Sale) { found = sale }))
	if err == nil && found == nil {
		return nil, ledger.NoSale(id)
	}
	return found, unavailable(err)
}

// Sales returns every sale, oldest first.
func (s *Store) Sales(ctx context.Context) ([]*inventory.Sale, error) {
	var sales []*inventory.Sale
	err := s.reader(ctx).each("SELECT "+saleColumns+", skus FROM sales ORDER BY sale", nil,
		scanSale(func(sale *inventory.Sale) { sales = append(sales, sale) }))
	return sales, unavailable(err)
}
