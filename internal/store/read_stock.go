package store

import (
	"context"
	"errors"
	"slices"
	"strings"

	"gorm.io/gorm"

	"github.com/stocklock/stocklock/inventory"
)

func (s *session) product(sku string) (*productRow, error) {
	rows, err := s.products([]inventory.Key{inventory.KeyOf(sku)})
	if err != nil {
		return nil, err
	}
	return &rows[0], nil
}

// Stock returns the products with these keys, and the components of any that are kits.
func (s *Store) Stock(ctx context.Context, keys []inventory.Key) (*inventory.Stock, error) {
	stock, reader := inventory.NewStock(len(keys)), s.reader(ctx)
	for wanted := slices.Clone(keys); len(wanted) > 0; {
		rows, err := reader.products(wanted)
		if err == nil {
			err = reader.salesOf(rows, stock.Sales)
		}
		if err != nil {
			return nil, unavailable(err)
		}
		for i := range rows {
			stock.Add(&rows[i].Product, false)
		}
		wanted = nil
		for _, key := range keys {
			if stock.Product(key).IsKit() {
				_, err := stock.Flatten(key)
				if more, ok := errors.AsType[*inventory.Unprepared](err); ok {
					wanted = append(wanted, more.Keys...)
				}
			}
		}
	}
	return stock, nil
}

// ProductFilter narrows a list of products. The zero value selects all.
type ProductFilter struct {
	// Contains matches any part of the SKU.
	Contains string
	Low      bool
	Location string
}

var likeEscaper = strings.NewReplacer("!", "!!", "%", "!%", "_", "!_")

// Products lists the products that have stock of their own, in key order.
func (s *Store) Products(ctx context.Context, filter ProductFilter, paging Paging) (List[*inventory.Product], error) {
	var list List[*inventory.Product]
	after, err := ParseTextCursor(paging.After)
	if err != nil {
		return list, err
	}
	reader := s.reader(ctx)
	keys, err := s.productKeys(ctx, filter, after, paging.Limit+1)
	if err != nil {
		return list, unavailable(err)
	}
	if len(keys) > paging.Limit {
		keys = keys[:paging.Limit]
		list.Next = TextCursor(string(keys[len(keys)-1]))
	}
	rows, err := reader.products(keys)
	if err == nil {
		err = reader.salesOf(rows, map[int64]*inventory.Sale{})
	}
	for i := range rows {
		if rows[i].Stocked() {
			list.Items = append(list.Items, &rows[i].Product)
		}
	}
	return list, unavailable(err)
}

// productKeys merges the first keys of each index range that the filter selects.
func (s *Store) productKeys(ctx context.Context, filter ProductFilter, after string, limit int) ([]inventory.Key, error) {
	from := func(index, key string) *gorm.DB {
		query := s.reads.WithContext(ctx).Table("stock"+s.dialect.useIndex(index)).Select(key).Where(key+" > ?", after).Order(key).Limit(limit)
		if part := string(inventory.KeyOf(filter.Contains)); part != "" {
			query = query.Where(key+" LIKE ? ESCAPE '!'", "%"+likeEscaper.Replace(part)+"%")
		}
		return query
	}
	// The plus keeps SQLite off the index of low products.
	listed := "+low IS NOT NULL"
	if filter.Low {
		listed = "+low = 1"
	}
	var ranges []*gorm.DB
	if location := string(inventory.KeyOf(filter.Location)); location != "" {
		ranges = append(ranges,
			from("stock_by_location", "sku_key").Where("location_key = ?", location).Where(listed),
			from("PRIMARY", "levels.sku_key").Joins("JOIN stock_locations AS levels ON levels.sku_key = stock.sku_key").
				Where("levels.location_key = ?", location).Where(listed))
	} else {
		// This index has little but the keys, so a search through it takes a third of the time.
		if ranges = append(ranges, from("stock_by_low", "sku_key").Where("low = 1")); !filter.Low {
			ranges = append(ranges, from("stock_by_low", "sku_key").Where("low = 0"))
		}
	}
	var keys []inventory.Key
	for _, query := range ranges {
		var found []inventory.Key
		if err := query.Scan(&found).Error; err != nil {
			return nil, err
		}
		keys = append(keys, found...)
	}
	return sortedSet(keys), nil
}
