package ledgertest

import (
	"errors"
	"slices"
	"time"

	"github.com/stocklock/stocklock/internal/ledger"
	"github.com/stocklock/stocklock/inventory"
	"github.com/stocklock/stocklock/orders"
)

// Memory is one book that keeps every record, in place of a store.
type Memory struct{ *ledger.Book }

// NewMemory returns an empty book.
func NewMemory() Memory { return Memory{ledger.NewBook(0, 0)} }

// Begin starts a batch.
func (m Memory) Begin(now time.Time) { m.Stock.Now, m.Changes = now, ledger.Changes{} }

// Product returns what is kept under a SKU, which has only its key if that is nothing.
func (m Memory) Product(sku string) *inventory.Product {
	m.load([]inventory.Key{inventory.KeyOf(sku)})
	return m.Stock.Product(inventory.KeyOf(sku))
}

func (m Memory) load(keys []inventory.Key) {
	for _, key := range keys {
		if m.Stock.Product(key) == nil {
			m.Stock.Add(&inventory.Product{Key: key}, true)
		}
	}
}

// Decide gives a request all that it needs, and decides it.
func (m Memory) Decide(request *ledger.Request) ledger.Verdict {
	m.load(slices.Concat(request.Needs.Claim, request.Needs.Products))
	if customer := request.Needs.Customer; customer != "" && m.Purchases[customer] == nil {
		m.Purchases[customer] = &orders.Purchases{}
	}
	return m.Book.Decide(request)
}

// Code returns "ok" for no error, a refusal's code, or any other error's text.
func Code(err error) string {
	if refusal, ok := errors.AsType[*inventory.Refusal](err); ok {
		return string(refusal.Code)
	} else if err != nil {
		return err.Error()
	}
	return "ok"
}
