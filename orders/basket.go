package orders

import (
	"cmp"
	"encoding/binary"
	"strings"

	"github.com/cespare/xxhash/v2"

	"github.com/stocklock/stocklock/inventory"
)

// MaxLines is the most lines in one request.
const MaxLines = 5000

// Item is a line as a caller sends it.
type Item struct {
	SKU      string
	Quantity int64
	// Location is empty for any.
	Location string
}

// Basket is a checked list of items, with one for each product and location.
type Basket struct {
	Items []Item
	// Keys has the key of each item's product.
	Keys []inventory.Key
}

type lineKey struct{ product, location inventory.Key }

func (b Basket) lineKey(i int) lineKey {
	return lineKey{b.Keys[i], inventory.KeyOf(b.Items[i].Location)}
}

func (l *Line) key() lineKey { return lineKey{inventory.KeyOf(l.SKU), inventory.KeyOf(l.Location)} }

// NewBasket checks items, and sums those that name one product at one location.
func NewBasket(items []Item) (Basket, error) {
	if len(items) == 0 || len(items) > MaxLines {
		return Basket{}, inventory.Invalid("items", "must have from 1 to %d lines", MaxLines)
	}
	basket := Basket{make([]Item, 0, len(items)), make([]inventory.Key, 0, len(items))}
	position := make(map[lineKey]int, len(items))
	for i, item := range items {
		key, err := inventory.ParseName("sku", item.SKU)
		err = cmp.Or(err,
			inventory.CheckRange("quantity", item.Quantity, 1, inventory.MaxQuantity),
			inventory.CheckLocation("location", item.Location))
		if err != nil {
			return Basket{}, inventory.InElement("items", i, err)
		}
		line := lineKey{key, inventory.KeyOf(item.Location)}
		if earlier, repeated := position[line]; repeated {
			if basket.Items[earlier].Quantity += item.Quantity; basket.Items[earlier].Quantity > inventory.MaxQuantity {
				return Basket{}, inventory.TooMany(item.SKU)
			}
			continue
		}
		position[line] = len(basket.Items)
		basket.Items = append(basket.Items, Item{strings.TrimSpace(item.SKU), item.Quantity, strings.TrimSpace(item.Location)})
		basket.Keys = append(basket.Keys, key)
	}
	return basket, nil
}

// Fingerprint is the same for baskets that differ only in order and spelling.
func (b Basket) Fingerprint() uint64 {
	var sum uint64
	for i, item := range b.Items {
		line := b.lineKey(i)
		sum += Fingerprint(uint64(item.Quantity), string(line.product), string(line.location))
	}
	return sum
}

// Fingerprint tells a retry from another request under the same id. It is
// stored, so it must never change. It guards against mistakes, not forgery.
func Fingerprint(number uint64, texts ...string) uint64 {
	encoded := binary.AppendUvarint(make([]byte, 0, 128), number)
	for _, text := range texts {
		encoded = append(binary.AppendUvarint(encoded, uint64(len(text))), text...)
	}
	return xxhash.Sum64(encoded)
}
