package store

import (
	"context"
	"errors"
	"strings"
	"time"

	"github.com/google/uuid"
	"gorm.io/gorm"

	"github.com/stocklock/stocklock/internal/ledger"
	"github.com/stocklock/stocklock/inventory"
)

// registry is a small table of what an administrator sets up, such as keys. Its
// rows touch no stock, so they are written beside the write path, with the same receipts.
type registry[Row any] struct {
	table, noun string
	// limit is the most rows, since every node reads them all each second.
	limit int64
}

// Registration has the columns of every registry.
type Registration struct {
	ID         string
	CreatedAt  int64
	ReceiptKey []byte
}

// Created is when the row was added.
func (r Registration) Created() time.Time { return fromMicros(r.CreatedAt) }

// add has insert write a new row, unless the receipt is that of an earlier call. It returns the row either way.
func (r registry[Row]) add(ctx context.Context, s *Store, receipt ledger.Receipt, insert func(*gorm.DB, Registration) error) (row Row, created bool, err error) {
	id := r.noun + "_" + strings.ReplaceAll(uuid.Must(uuid.NewV7()).String(), "-", "")
	retried, err := s.once(ctx, receipt, func(tx *gorm.DB, now int64) error {
		var count int64
		if err := tx.Table(r.table).Count(&count).Error; err != nil {
			return err
		}
		if count >= r.limit {
			return inventory.Refuse(inventory.LimitExceeded, "there may be at most %d %ss; delete one first", r.limit, r.noun)
		}
		return insert(tx, Registration{id, now, receipt.Key[:]})
	})
	if err != nil {
		return row, false, err
	}
	if !retried {
		row, err = r.get(ctx, s, id)
		return row, true, err
	}
	err = s.reads.WithContext(ctx).Table(r.table).Where("receipt_key = ?", receipt.Key[:]).Order("id DESC").Take(&row).Error
	if errors.Is(err, gorm.ErrRecordNotFound) {
		err = inventory.Refuse(inventory.IDConflict, "this Idempotency-Key created a %s that has since been deleted; choose a new one", r.noun)
	}
	return row, false, unavailable(err)
}

func (r registry[Row]) get(ctx context.Context, s *Store, id string) (row Row, err error) {
	err = s.reads.WithContext(ctx).Table(r.table).Where("id = ?", id).Take(&row).Error
	if errors.Is(err, gorm.ErrRecordNotFound) {
		err = r.missing(id)
	}
	return row, unavailable(err)
}

// all lists the rows, oldest first.
func (r registry[Row]) all(ctx context.Context, s *Store) (rows []Row, err error) {
	err = s.reads.WithContext(ctx).Table(r.table).Order("id").Find(&rows).Error
	return rows, unavailable(err)
}

func (r registry[Row]) remove(tx *gorm.DB, id string) error {
	removed := tx.Exec("DELETE FROM "+r.table+" WHERE id = ?", id)
	if removed.Error == nil && removed.RowsAffected == 0 {
		return r.missing(id)
	}
	return removed.Error
}

func (r registry[Row]) missing(id string) error {
	return inventory.Refuse(inventory.NotFound, "there is no %s %.*q", r.noun, inventory.MaxNameLength, id)
}

// once runs a transaction that also leaves a receipt, unless that is there already. The receipt may be zero.
func (s *Store) once(ctx context.Context, receipt ledger.Receipt, act func(tx *gorm.DB, now int64) error) (retried bool, err error) {
	now, err := s.Now(ctx)
	if err != nil {
		return false, err
	}
	// A call that meets its own retry finds the receipt the next time.
	const attempts = 3
	for range attempts {
		err = s.classify(s.writes.WithContext(ctx).Transaction(func(tx *gorm.DB) (err error) {
			if retried, err = leaveReceipt(ctx, tx, receipt, micros(now)); err != nil || retried {
				return err
			}
			return act(tx, micros(now))
		}))
		if !errors.Is(err, ErrConflict) {
			break
		}
	}
	return retried, err
}

func leaveReceipt(ctx context.Context, tx *gorm.DB, receipt ledger.Receipt, now int64) (retried bool, err error) {
	if receipt.IsZero() {
		return false, nil
	}
	var earlier []int64
	if err := tx.Table(newReceipts.name).Where("receipt_key = ?", receipt.Key[:]).Pluck("fingerprint", &earlier).Error; err != nil {
		return false, err
	}
	if len(earlier) == 0 {
		_, err = tx.Statement.ConnPool.ExecContext(ctx, newReceipts.head()+placeholders(len(newReceipts.columns)), receipt.Key[:], int64(receipt.Fingerprint), 0, now)
	} else if uint64(earlier[0]) != receipt.Fingerprint {
		err = inventory.Refuse(inventory.IDConflict, "this Idempotency-Key was used for another request; choose a new one")
	}
	return len(earlier) > 0, err
}
