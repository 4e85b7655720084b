package store

import (
	"context"

	"gorm.io/gorm"

	"github.com/stocklock/stocklock/internal/ledger"
)

// Key is an API key, of which only a digest is kept.
type Key struct {
	Registration
	Name, Role string
	Digest     []byte
}

var apiKeys = registry[Key]{table: "api_keys", noun: "key", limit: 1000}

// AddKey stores a key, or returns the one that an earlier call with this receipt stored.
func (s *Store) AddKey(ctx context.Context, key Key, receipt ledger.Receipt) (stored Key, created bool, err error) {
	return apiKeys.add(ctx, s, receipt, func(tx *gorm.DB, registration Registration) error {
		key.Registration = registration
		return tx.Table(apiKeys.table).Create(&key).Error
	})
}

// Key reads one key.
func (s *Store) Key(ctx context.Context, id string) (Key, error) { return apiKeys.get(ctx, s, id) }

// Keys lists every key, in the order of their ids, which is oldest first.
func (s *Store) Keys(ctx context.Context) ([]Key, error) { return apiKeys.all(ctx, s) }

// DeleteKey revokes a key.
func (s *Store) DeleteKey(ctx context.Context, id string, receipt ledger.Receipt) (retried bool, err error) {
	return s.once(ctx, receipt, func(tx *gorm.DB, _ int64) error { return apiKeys.remove(tx, id) })
}
