package store_test

import (
	"errors"
	"fmt"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/stocklock/stocklock/internal/store"
)

// prune deletes all that may be deleted up to now.
func (f *fixture) prune() store.Pruned {
	for {
		pruned, err := f.Prune(f.t.Context(), must(f.Now(f.t.Context())), func() {})
		if !errors.Is(err, store.ErrConflict) {
			return must(pruned, err)
		}
	}
}

func (f *fixture) count(from string) (rows int) {
	if err := f.raw.QueryRow("SELECT COUNT(*) FROM " + from).Scan(&rows); err != nil {
		f.t.Error(err)
	}
	return rows
}

func TestPruningKeepsTheAuditAndTheLimitsRight(t *testing.T) {
	onBothDatabases(t, func(t *testing.T, f *fixture) {
		f.do("set MUG on_hand=100 limit=3", "set TEA on_hand=100", "kit GIFT MUG:1 TEA:1", "sale spring TEA:1 limit=2")
		f.do("sell a MUG:2 customer=ann", "refund a MUG:1 id=r1", "sell b GIFT:1 customer=ann", "order c MUG:1 customer=bob", "cancel c")
		if got := f.prune(); got.Orders != 3 || got.Receipts != 1 {
			t.Errorf("pruned %+v", got)
		}
		got := f.try("sell d MUG:2 customer=ann", "sell e TEA:2 customer=ann", "sell f GIFT:1 customer=ann", "refund a id=r2")
		if want := []string{"limit_exceeded", "limit_exceeded", "ok", "not_found"}; !slices.Equal(got, want) {
			t.Errorf("got %v, want %v", got, want)
		}
		f.prune()
		if got := f.try("sell g MUG:1 customer=ann"); got[0] != "limit_exceeded" || f.count("orders") != 0 {
			t.Errorf("after a second pass: %v, and %d orders", got, f.count("orders"))
		}
		f.checkAudit()
	})
}

func TestPruningKeepsWhatIsRecentOpenOrUndelivered(t *testing.T) {
	onBothDatabases(t, func(t *testing.T, f *fixture) {
		ctx := t.Context()
		f.do("set MUG on_hand=100")
		for i := range 60 {
			f.do(fmt.Sprintf("sell old%d MUG:1", i))
		}
		if got := must(f.Prune(ctx, time.Now().Add(-time.Hour), func() {})); got != (store.Pruned{}) {
			t.Errorf("pruned %+v from the last hour", got)
		}
		f.do("order open MUG:1")
		f.do("sell refunded MUG:2")
		cutoff := must(f.Now(ctx))
		f.do("refund refunded MUG:1 id=r1")

		if err := f.AddCursor(ctx, "hook"); err != nil {
			t.Fatal(err)
		}
		must(f.raw.Exec("UPDATE feed_cursors SET seq = 11"))
		if got := must(f.Prune(ctx, cutoff, func() {})); got != (store.Pruned{Orders: 60, Commits: 10}) || must(f.PrunedSeq(ctx)) != 10 {
			t.Errorf("with a consumer at 11: pruned %+v, up to %d", got, must(f.PrunedSeq(ctx)))
		}
		f.checkAudit()

		must(f.raw.Exec("DELETE FROM feed_cursors"))
		const oldLists = "stock_history WHERE last_page < (SELECT MIN(number) FROM orders)"
		lists := f.count(oldLists)
		must(f.Prune(ctx, cutoff, func() {}))
		if left := f.count(oldLists); lists == 0 || left != 0 || f.count("journal") != 3 || f.count("journal_pages") != 3 {
			t.Errorf("%d of %d lists, %d commits and %d pages are left", left, lists, f.count("journal"), f.count("journal_pages"))
		}
		if found := must(f.Orders(ctx, store.OrderFilter{SKU: "MUG"}, store.Paging{Limit: 10})).Items; len(found) != 2 {
			t.Errorf("the list by SKU has %d orders, want the 2 that are kept", len(found))
		}
		if moves := must(f.Movements(ctx, "MUG", store.Paging{Limit: 10, Newest: true})).Items; len(moves) != 3 {
			t.Errorf("%d movements are left, want 3", len(moves))
		}
		f.checkAudit()
	})
}

func TestTwoNodesPruneWhileTheOrdersAreRefundedAndReacquired(t *testing.T) {
	onBothDatabases(t, func(t *testing.T, f *fixture) {
		const rounds, each = 6, 20
		f.do("set MUG on_hand=10000", "set RARE on_hand=1000 limit=1", "sell rare RARE:1 customer=ann")
		sold := int64(0)
		for round := range rounds {
			var placing, changing []string
			for i := range each {
				id := fmt.Sprint(round, "-", i)
				placing = append(placing, "sell p"+id+" MUG:2", "order e"+id+" MUG:1 ttl=-2", "expire e"+id)
				changing = append(changing, "refund p"+id+" MUG:1 id=r", "pay e"+id+" reacquire")
			}
			f.do(placing...)
			sold += 2 * each
			var nodes sync.WaitGroup
			for range 2 {
				nodes.Go(func() { f.prune() })
			}
			for _, lines := range [][]string{changing[:2], changing[2:10], changing[10:]} {
				codes := f.try(append(slices.Clone(lines), "sell again RARE:1 customer=ann")...)
				for i, code := range codes[:len(lines)] {
					if code == "ok" {
						sold += int64(i%2*2 - 1)
					} else if code != "not_found" {
						t.Errorf("%s: %s", lines[i], code)
					}
				}
				if code := codes[len(lines)]; code != "limit_exceeded" {
					t.Errorf("an order past the limit: %s", code)
				}
			}
			nodes.Wait()
		}
		f.prune()
		if got := f.product("MUG").Counts().Sold; got != sold || f.count("orders") != 0 {
			t.Errorf("%d sold, want %d; %d orders are left", got, sold, f.count("orders"))
		}
		f.checkAudit()
	})
}

func TestAConsumerThatNoNodeRunsHoldsTheJournalOnlyForTheRetention(t *testing.T) {
	onBothDatabases(t, func(t *testing.T, f *fixture) {
		ctx, lease := t.Context(), store.Lease{Name: "kafka", Node: "n"}
		f.do("set MUG on_hand=1")
		f.do("set MUG on_hand=2")
		if err := f.AddCursor(ctx, lease.Name); err != nil || !must(f.TakeLease(ctx, lease, time.Minute)) {
			t.Fatal("the consumer did not start", err)
		}
		running := must(f.Now(ctx))
		if got := f.prune(); got.Commits != 0 {
			t.Errorf("pruned %+v while it ran", got)
		}
		if err := f.EndLease(ctx, lease); err != nil {
			t.Fatal(err)
		}
		if got := must(f.Prune(ctx, running, func() {})); got.Commits != 0 {
			t.Errorf("pruned %+v though it ran within the retention", got)
		}
		if got := must(f.Prune(ctx, must(f.Now(ctx)).Add(time.Second), func() {})); got.Commits != 1 {
			t.Errorf("pruned %+v after it had been gone for the retention", got)
		}
	})
}
