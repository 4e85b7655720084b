package importer_test

import (
	"context"
	"errors"
	"log/slog"
	"strings"
	"testing"
	"time"

	"github.com/stocklock/stocklock/internal/coordinator"
	"github.com/stocklock/stocklock/internal/importer"
	"github.com/stocklock/stocklock/internal/store"
)

func TestAnInterruptedImportIsFinishedWithItsTime(t *testing.T) {
	s := newShop(t)
	// A second write path on the same database lets the test stop an import between two chunks.
	dsn, err := store.ParseDSN(s.dsn)
	must(t, err)
	log := slog.New(slog.DiscardHandler)
	db, err := store.OpenMySQL(t.Context(), store.MySQL{Config: dsn, IdleLimit: time.Minute, Log: log})
	must(t, err)
	defer db.Close()
	writes := coordinator.New(coordinator.Config{Store: db, Log: log})
	writes.Start(func(context.Context) ([]coordinator.Waiting, error) { return nil, nil })
	defer writes.Close()

	s.load(file("sku,qty\n"+lastSKU+",30\n"), [4]int64{1, 0, 0, 0})
	ctx, stop := context.WithCancel(t.Context())
	defer stop()
	_, err = importer.New(db, writes, 0).Import(ctx, importer.Request{File: strings.NewReader(longFile(10)), Progress: func(p importer.Progress) {
		if p.Applying && p.Done > 0 {
			stop()
		}
	}})
	interrupted, ok := errors.AsType[*importer.Interrupted](err)
	if !ok || interrupted.Done == 0 || interrupted.Done == manyRows {
		t.Fatalf("got %v", err)
	}
	s.order(firstSKU, 4, true)
	s.order(lastSKU, 3, true)

	again, done := file(longFile(10)), int64(interrupted.Done)
	again.AsOf = interrupted.AsOf
	s.load(again, [4]int64{manyRows - done - 1, 1, done, 0})
	s.expectOnHand(map[string]int64{firstSKU: 6, lastSKU: 7})
}
