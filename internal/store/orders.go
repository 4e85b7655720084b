package store

import (
	"context"
	"database/sql"
	"time"

	"github.com/stocklock/stocklock/orders"
)

const orderColumns = "number, id, status, customer, due_at, body"

var (
	// A race for one id must fail on the key.
	newOrders     = newTable("orders", orderColumns, 0)
	changedOrders = newTable("orders", orderColumns, 1)
)

// scanOrder makes a scanner of rows that select number and body.
func scanOrder(found func(number int64, order *orders.Order)) func(*sql.Rows) error {
	return func(rows *sql.Rows) error {
		var number int64
		var body sql.RawBytes
		if err := rows.Scan(&number, &body); err != nil {
			return err
		}
		order, err := decodeOrder(body)
		if err == nil {
			found(number, order)
		}
		return err
	}
}

func decodeOrder(body []byte) (*orders.Order, error) {
	var order orders.Order
	_, err := order.UnmarshalMsg(body)
	return &order, damaged("an order", err)
}

func (s *session) ordersByID() string {
	return "SELECT number, body FROM orders" + s.dialect.useIndex("orders_by_id") + " WHERE id IN (?)"
}

func (b *batch) lockOrders(s *session, ids []string) error {
	return eachIn(s, s.ordersByID()+s.forUpdate, ids, scanOrder(func(number int64, order *orders.Order) {
		b.book.Orders[order.ID], b.orderNumbers[order.ID] = order, number
	}))
}

func (s *session) findOrders(ids []string, into map[string]*orders.Order) error {
	return eachIn(s, s.ordersByID(), ids, scanOrder(func(_ int64, order *orders.Order) { into[order.ID] = order }))
}

// saveOrders writes each order that the journal names, once, as the batch left it.
func (b *batch) saveOrders(ctx context.Context, out writer, firstNumber int64, outcome *Outcome) error {
	var changed []*orders.Order
	var encoder orderEncoder
	for _, entry := range outcome.Changes.Journal {
		if entry.Order == nil {
			continue
		}
		order := b.book.Orders[entry.Order.ID]
		if order.Status.IsOpen() && (len(outcome.Deadlines) == 0 || !outcome.Deadlines[len(outcome.Deadlines)-1].Equal(order.ExpiresAt)) {
			outcome.Deadlines = append(outcome.Deadlines, order.ExpiresAt)
		}
		if entry.Order.From == "" {
			encoder.put(ctx, out, newOrders, firstNumber, order)
			firstNumber++
		} else if _, stored := b.orderNumbers[order.ID]; stored && entry.Order.Revision == order.Revision {
			changed = append(changed, order)
		}
	}
	for _, order := range changed {
		encoder.put(ctx, out, changedOrders, b.orderNumbers[order.ID], order)
	}
	return encoder.err
}

// orderEncoder cuts the bodies of a batch's orders from shared blocks.
type orderEncoder struct {
	block []byte
	err   error
}

func (e *orderEncoder) put(ctx context.Context, out writer, into *table, number int64, order *orders.Order) {
	const blockBytes = 8 << 10
	if size := order.Msgsize(); cap(e.block) < size {
		e.block = make([]byte, 0, max(size, blockBytes))
	}
	body, err := order.MarshalMsg(e.block)
	if err != nil {
		e.err = damaged("an order", err)
		return
	}
	e.block = body[len(body):]
	out.put(ctx, into, number, order.ID, string(order.Status), order.Customer, micros(dueAt(order)), body)
}

func dueAt(order *orders.Order) time.Time {
	if order.Status.IsOpen() {
		return order.ExpiresAt
	}
	return time.Time{}
}
