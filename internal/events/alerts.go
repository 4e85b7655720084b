package events

import (
	"context"
	"log/slog"
	"sync/atomic"
	"time"

	"github.com/stocklock/stocklock/internal/coordinator"
	"github.com/stocklock/stocklock/internal/ledger"
	"github.com/stocklock/stocklock/inventory"
)

const (
	alertTypes = ledger.StockLow | ledger.StockOut | ledger.StockBack | ledger.StockShort
	// An import can raise a million alerts. At most alertsPerPeriod are logged, and the rest counted; the feed has them all.
	alertsPerPeriod = 100
	alertPeriod     = 5 * time.Second
)

// AlertLog logs each alert once, on the node that committed it, and never makes the write path wait for the log.
type AlertLog struct {
	log    *slog.Logger
	alerts chan inventory.Alert
	// raised counts the alerts of the current period.
	raised atomic.Int64
}

// NewAlertLog returns one that writes only while Run runs.
func NewAlertLog(log *slog.Logger) *AlertLog {
	return &AlertLog{log: log, alerts: make(chan inventory.Alert, 2*alertsPerPeriod)}
}

// AfterCommit is the coordinator's hook.
func (l *AlertLog) AfterCommit(batch coordinator.Batch) {
	if batch.EventTypes&alertTypes == 0 {
		return
	}
	for i := range batch.Changes.Journal {
		for _, alert := range batch.Changes.Journal[i].Alerts {
			// Only Run starts a period, so the channel has room even if the log is stuck.
			if l.raised.Add(1) <= alertsPerPeriod {
				l.alerts <- alert
			}
		}
	}
}

// Run writes the lines until ctx ends.
func (l *AlertLog) Run(ctx context.Context) {
	periods := time.NewTicker(alertPeriod)
	defer periods.Stop()
	for {
		select {
		case alert := <-l.alerts:
			l.write(alert)
		case <-periods.C:
			l.endPeriod()
		case <-ctx.Done():
			l.endPeriod()
			return
		}
	}
}

func (l *AlertLog) endPeriod() {
	for len(l.alerts) > 0 {
		l.write(<-l.alerts)
	}
	if skipped := l.raised.Swap(0) - alertsPerPeriod; skipped > 0 {
		l.log.Warn("more stock alerts were raised than are logged; the event feed has them all", "skipped", skipped)
	}
}

func (l *AlertLog) write(alert inventory.Alert) {
	level := slog.LevelWarn
	if alert.Kind == inventory.AlertBack {
		level = slog.LevelInfo
	}
	l.log.Log(context.Background(), level, "stock alert", "type", string(alert.Kind), "sku", alert.SKU, "available", alert.Available, "sellable", alert.Sellable)
}
