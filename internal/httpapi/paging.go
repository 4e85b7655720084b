package httpapi

import (
	"cmp"
	"slices"

	"github.com/stocklock/stocklock/api"
	"github.com/stocklock/stocklock/internal/store"
	"github.com/stocklock/stocklock/inventory"
)

// The size of a page is part of the API.
const (
	defaultLimit = 100
	maxLimit     = 1000
)

func paging(limit *int64, after string, sort api.Sort) (store.Paging, error) {
	size := valueOr(limit, defaultLimit)
	var err error
	if sort != "" && !sort.Valid() {
		err = inventory.Invalid("sort", "must be oldest or newest")
	}
	return store.Paging{After: after, Limit: int(size), Newest: sort == api.SortNewest}, cmp.Or(err, inventory.CheckRange("limit", size, 1, maxLimit))
}

// pageByID cuts a page from a short list that is sorted by id.
func pageByID[Item any](all []Item, id func(Item) string, limit *int64, after string) (store.List[Item], error) {
	paging, pagingErr := paging(limit, after, "")
	last, err := store.ParseTextCursor(after)
	if err := cmp.Or(pagingErr, err); err != nil {
		return store.List[Item]{}, err
	}
	rest := slices.DeleteFunc(all, func(item Item) bool { return id(item) <= last })
	if len(rest) <= paging.Limit {
		return store.List[Item]{Items: rest}, nil
	}
	return store.List[Item]{Items: rest[:paging.Limit], Next: store.TextCursor(id(rest[paging.Limit-1]))}, nil
}
