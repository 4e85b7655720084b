package store

import (
	"context"
	"database/sql"

	"github.com/stocklock/stocklock/internal/ledger"
)

var newReceipts = newTable("receipts", "receipt_key, fingerprint, lock_token, created_at", 0)

func (b *batch) readReceipts(s *session, requests []*ledger.Request) error {
	var keys [][]byte
	for _, request := range requests {
		for _, receipt := range request.Receipts() {
			if !receipt.IsZero() {
				key := receipt.Key
				keys = append(keys, key[:])
			}
		}
	}
	return eachIn(s, "SELECT receipt_key, fingerprint, lock_token FROM receipts WHERE receipt_key IN (?)", keys, func(rows *sql.Rows) error {
		var receipt ledger.Receipt
		var key sql.RawBytes
		var fingerprint int64
		if err := rows.Scan(&key, &fingerprint, &receipt.Lock); err != nil {
			return err
		}
		copy(receipt.Key[:], key)
		receipt.Fingerprint = uint64(fingerprint)
		b.book.Receipts[receipt.Key] = receipt
		return nil
	})
}

func (b *batch) saveReceipts(ctx context.Context, out writer) {
	for _, receipt := range b.book.Changes.Receipts {
		out.put(ctx, newReceipts, receipt.Key[:], int64(receipt.Fingerprint), receipt.Lock, micros(b.book.Stock.Now))
	}
}
