package queue

import (
	"cmp"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/stocklock/stocklock/internal/ledger"
	"github.com/stocklock/stocklock/inventory"
	"github.com/stocklock/stocklock/orders"
)

// maxMessageBytes leaves room for a key and headers in the megabyte that a broker takes by default.
const maxMessageBytes = 900_000

// Queued is the status of an order that only Kafka and Redis have.
const Queued orders.Status = "queued"

// Order is a checked request for an order, on its way through Kafka.
type Order struct {
	*orders.Request
	Actor string
	// Retry is the receipt for its Idempotency-Key. It may be zero.
	Retry    ledger.Receipt
	QueuedAt time.Time
}

// message is an Order in JSON.
type message struct {
	ID         string `json:"id"`
	Items      []item `json:"items"`
	Paid       bool   `json:"paid,omitzero"`
	TTLSeconds int64  `json:"ttl_seconds"`
	Customer   string `json:"customer,omitzero"`
	// Metadata is text, since a retry is recognised by its very bytes.
	Metadata         string            `json:"metadata,omitzero"`
	Actor            string            `json:"actor"`
	RetryKey         ledger.ReceiptKey `json:"retry_key,omitzero"`
	RetryFingerprint uint64            `json:"retry_fingerprint,omitzero,string"`
	QueuedAt         time.Time         `json:"queued_at"`
}

type item struct {
	SKU      string `json:"sku"`
	Quantity int64  `json:"quantity"`
	Location string `json:"location,omitzero"`
}

// Encode returns an order's message, and whether Kafka would take it.
func Encode(order *Order) (encoded []byte, fits bool) {
	m := message{
		ID: order.ID, Paid: order.Status == orders.Paid, TTLSeconds: int64(order.TTL / time.Second), Customer: order.Customer,
		Metadata: string(order.Metadata), Actor: order.Actor, RetryKey: order.Retry.Key, RetryFingerprint: order.Retry.Fingerprint, QueuedAt: order.QueuedAt,
	}
	for _, line := range order.Basket.Items {
		m.Items = append(m.Items, item(line))
	}
	encoded, err := json.Marshal(&m)
	return encoded, err == nil && len(encoded) <= maxMessageBytes
}

// Decode checks a message as the API checks a request, since others can write to a topic.
func Decode(encoded []byte) (*Order, error) {
	var m message
	if err := json.Unmarshal(encoded, &m, json.RejectUnknownMembers(true)); err != nil {
		return nil, err
	}
	request := &orders.Request{ID: m.ID, Status: orders.Locked, Customer: m.Customer}
	if m.Paid {
		request.Status = orders.Paid
	}
	if m.Metadata != "" {
		request.Metadata = []byte(m.Metadata)
		if value := jsontext.Value(request.Metadata); !value.IsValid() || value.Kind() != '{' {
			return nil, inventory.Invalid("metadata", "must be an object")
		}
	}
	items := make([]orders.Item, len(m.Items))
	for i, line := range m.Items {
		items[i] = orders.Item(line)
	}
	var itemsErr, ttlErr error
	request.Basket, itemsErr = orders.NewBasket(items)
	request.TTL, ttlErr = orders.ParseTTL(&m.TTLSeconds, 0)
	order := &Order{Request: request, Actor: m.Actor, Retry: ledger.Receipt{Key: m.RetryKey, Fingerprint: m.RetryFingerprint}, QueuedAt: m.QueuedAt}
	return order, cmp.Or(itemsErr, ttlErr, request.Check(), inventory.CheckText("actor", m.Actor, inventory.MaxNameLength))
}

// Record shows the order as it is while it waits: asked for, and with no stock.
func (o *Order) Record() *orders.Order {
	record := &orders.Order{ID: o.ID, Status: Queued, Customer: o.Customer, Metadata: o.Metadata, Fingerprint: o.Fingerprint()}
	for _, line := range o.Basket.Items {
		record.Lines = append(record.Lines, orders.Line{SKU: line.SKU, Location: line.Location, Units: orders.Tally{Held: line.Quantity}})
	}
	record.Record(o.QueuedAt, string(ledger.CauseOrder), o.Actor)
	return record
}
