package importer_test

import (
	"context"
	"errors"
	"log/slog"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stocklock/stocklock/api"
	"github.com/stocklock/stocklock/internal/coordinator"
	"github.com/stocklock/stocklock/internal/importer"
	"github.com/stocklock/stocklock/internal/ledger"
	"github.com/stocklock/stocklock/internal/store"
)

// secondWritePath lets a test call an importer directly, on the shop's database.
func (s *shop) secondWritePath() (*store.Store, *coordinator.Coordinator) {
	s.t.Helper()
	dsn, err := store.ParseDSN(s.dsn)
	must(s.t, err)
	log := slog.New(slog.DiscardHandler)
	db, err := store.OpenMySQL(s.t.Context(), store.MySQL{Config: dsn, IdleLimit: time.Minute, Log: log})
	must(s.t, err)
	s.t.Cleanup(func() { must(s.t, db.Close()) })
	writes := coordinator.New(coordinator.Config{Store: db, Log: log})
	writes.Start(func(context.Context) ([]coordinator.Waiting, error) { return nil, nil })
	s.t.Cleanup(writes.Close)
	return db, writes
}

func TestAnInterruptedImportIsFinishedWithItsTime(t *testing.T) {
	s := newShop(t)
	db, writes := s.secondWritePath()
	s.load(file("sku,qty\n"+lastSKU+",30\n"), [4]int64{1, 0, 0, 0})
	ctx, stop := context.WithCancel(t.Context())
	defer stop()
	_, err := importer.New(db, writes, 0).Import(ctx, importer.Request{File: strings.NewReader(longFile(10)), Progress: func(p importer.Progress) {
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

// watchedStore calls a function after each rehearsal.
type watchedStore struct {
	*store.Store
	rehearsed func()
}

func (w watchedStore) Rehearse(ctx context.Context, requests []*ledger.Request) ([]ledger.Verdict, error) {
	defer w.rehearsed()
	return w.Store.Rehearse(ctx, requests)
}

func TestAFaultThatEndsDuringTheCheckLosesNoRow(t *testing.T) {
	s := newShop(t)
	db, writes := s.secondWritePath()
	s.load(file("sku,qty\nA,1\n"), [4]int64{1, 0, 0, 0})
	_, err := s.SetBundle(t.Context(), "KIT", api.BundleRequest{Components: []api.Component{{SKU: "A", Quantity: 1}}})
	must(t, err)
	deleteKit := sync.OnceFunc(func() { must(t, s.DeleteBundle(t.Context(), "KIT")) })

	_, err = importer.New(watchedStore{db, deleteKit}, writes, time.Minute).Import(t.Context(), importer.Request{File: strings.NewReader("sku,qty\nA,7\nKIT,3\n")})
	must(t, err)
	s.expectOnHand(map[string]int64{"A": 7, "KIT": 3})
}
