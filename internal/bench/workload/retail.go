package workload

import (
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/stocklock/stocklock/api"
)

// Retail reads carts from CSV with the columns order,sku,quantity, and shuffles them. Lines keep their spelling and
// their repeats; SKUs that differ only by letter case are one product.
func Retail(file io.Reader) (Workload, error) {
	rows, err := csv.NewReader(file).ReadAll()
	if err != nil {
		return Workload{}, err
	}
	if len(rows) < 2 || !slices.Equal(rows[0], []string{"order", "sku", "quantity"}) {
		return Workload{}, errors.New("want the header order,sku,quantity and at least one row")
	}
	carts := map[string][]api.Item{}
	products := map[string]bool{}
	for i, row := range rows[1:] {
		order, sku := row[0], row[1]
		quantity, err := strconv.ParseInt(row[2], 10, 64)
		if err != nil || quantity < 1 {
			return Workload{}, fmt.Errorf("row %d: quantity %q is not a whole number from 1 up", i+2, row[2])
		}
		carts[order] = append(carts[order], api.Item{SKU: sku, Quantity: quantity})
		products[Key(sku)] = true
	}
	w := Workload{SKUs: slices.Sorted(maps.Keys(products))}
	orders := slices.Sorted(maps.Keys(carts))
	for _, i := range seeded().Perm(len(orders)) {
		w.Carts = append(w.Carts, carts[orders[i]])
	}
	return w, nil
}

// Key is the cheap way in which the textbook schemes match SKUs.
func Key(sku string) string { return strings.ToUpper(strings.TrimSpace(sku)) }
