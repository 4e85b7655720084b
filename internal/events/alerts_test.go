package events_test

import (
	"context"
	"log/slog"
	"slices"
	"strings"
	"testing"

	"github.com/stocklock/stocklock/internal/coordinator"
	"github.com/stocklock/stocklock/internal/events"
	"github.com/stocklock/stocklock/internal/ledger"
	"github.com/stocklock/stocklock/internal/store"
	"github.com/stocklock/stocklock/inventory"
)

func TestAFloodOfAlertsIsLoggedInPartAndCounted(t *testing.T) {
	var log strings.Builder
	alerts := events.NewAlertLog(slog.New(slog.NewTextHandler(&log, nil)))
	journal := []ledger.Entry{{Alerts: slices.Repeat([]inventory.Alert{{Kind: inventory.AlertLow, SKU: "A"}}, 1000)}}
	// Nothing writes the log yet, and the write path must not wait for that.
	alerts.AfterCommit(coordinator.Batch{Outcome: &store.Outcome{Changes: ledger.Changes{Journal: journal}, EventTypes: ledger.StockLow}})
	ended, end := context.WithCancel(t.Context())
	end()
	alerts.Run(ended)
	if strings.Count(log.String(), "type=stock.low sku=A") != 100 || !strings.Contains(log.String(), "skipped=900") {
		t.Errorf("the log is\n%s", &log)
	}
}
