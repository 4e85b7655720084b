package store

import (
	"database/sql"
	"slices"
	"strings"

	"github.com/stocklock/stocklock/orders"
)

// readPurchases sums each customer's orders. Totals kept beside the orders would
// cost a write for every line, even of products that have no limit yet.
func (b *batch) readPurchases(s *session, customers []string) error {
	for _, customer := range customers {
		b.book.Purchases[customer] = &orders.Purchases{}
	}
	return s.addPurchases(customers, b.book.Purchases)
}

// addPurchases counts the customers' orders and pruned units. One statement
// reads both, so an order that is being pruned counts exactly once.
func (s *session) addPurchases(customers []string, into map[string]*orders.Purchases) error {
	query := "SELECT customer, body, '', 0, 0 FROM orders" + s.dialect.useIndex("orders_by_customer") +
		" WHERE customer IN (?) AND +status IN ('cart', 'locked', 'paid')" +
		" UNION ALL SELECT customer, NULL, sku, sale, sold FROM pruned_units WHERE customer IN (?)"
	scan := func(rows *sql.Rows) error {
		var customer, sku string
		var body sql.RawBytes
		var sale, sold int64
		if err := rows.Scan(&customer, &body, &sku, &sale, &sold); err != nil {
			return err
		}
		if len(body) == 0 {
			into[customer].AddUnits(sku, sale, sold)
			return nil
		}
		order, err := decodeOrder(body)
		if err == nil {
			into[customer].Add(order)
		}
		return err
	}
	for list, args := range inLists(s.dialect, customers) {
		if err := s.each(strings.ReplaceAll(query, "(?)", list), slices.Concat(args, args), scan); err != nil {
			return err
		}
	}
	return nil
}
