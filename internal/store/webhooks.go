package store

import (
	"context"

	"gorm.io/gorm"

	"github.com/stocklock/stocklock/internal/ledger"
)

// Webhook is a subscription. Its Cursor has its ID for a name.
type Webhook struct {
	Registration
	URL, Secret string
	EventTypes  ledger.EventTypes
}

var webhooks = registry[Webhook]{table: "webhooks", noun: "webhook", limit: 100}

// AddWebhook stores a webhook for the events from now on, or returns the one that an earlier call with this receipt stored.
func (s *Store) AddWebhook(ctx context.Context, webhook Webhook, receipt ledger.Receipt) (stored Webhook, created bool, err error) {
	head, err := s.Sequence(ctx)
	if err != nil {
		return Webhook{}, false, err
	}
	return webhooks.add(ctx, s, receipt, func(tx *gorm.DB, registration Registration) error {
		webhook.Registration = registration
		if err := tx.Table(webhooks.table).Create(&webhook).Error; err != nil {
			return err
		}
		return tx.Exec("INSERT INTO feed_cursors (name, seq) VALUES (?, ?)", webhook.ID, head.Seq+1).Error
	})
}

// Webhook reads one webhook.
func (s *Store) Webhook(ctx context.Context, id string) (Webhook, error) {
	return webhooks.get(ctx, s, id)
}

// Webhooks lists every webhook, in the order of their ids, which is oldest first.
func (s *Store) Webhooks(ctx context.Context) ([]Webhook, error) { return webhooks.all(ctx, s) }

// DeleteWebhook deletes a webhook and its cursor.
func (s *Store) DeleteWebhook(ctx context.Context, id string, receipt ledger.Receipt) (retried bool, err error) {
	return s.once(ctx, receipt, func(tx *gorm.DB, _ int64) error {
		if err := webhooks.remove(tx, id); err != nil {
			return err
		}
		return tx.Exec("DELETE FROM feed_cursors WHERE name = ?", id).Error
	})
}
