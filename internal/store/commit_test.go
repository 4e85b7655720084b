package store_test

import (
	"fmt"
	"maps"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	"pgregory.net/rapid"

	"github.com/stocklock/stocklock/internal/ledger"
	"github.com/stocklock/stocklock/internal/ledger/ledgertest"
	"github.com/stocklock/stocklock/internal/store"
	"github.com/stocklock/stocklock/inventory"
	"github.com/stocklock/stocklock/orders"
)

// mirror gives each batch to the store and to one book in memory.
type mirror struct {
	*fixture
	rapid   *rapid.T
	memory  ledgertest.Memory
	journal []ledger.Entry
}

func TestRandomBatchesMatchOneBookInMemory(t *testing.T) {
	onBothDatabases(t, func(t *testing.T, f *fixture) {
		ledgertest.Check(t, 8, func(t *rapid.T) {
			f.empty()
			m := mirror{fixture: f, rapid: t, memory: ledgertest.NewMemory()}
			var steps []ledgertest.Step
			for _, line := range ledgertest.Opening {
				steps = append(steps, ledgertest.Parse(line))
			}
			// The database keeps the time, so a hold expires only by being due from the start.
			drawer := ledgertest.Drawer{TTLs: []string{"", "600", "-2"}}
			for range 12 {
				for range rapid.IntRange(1, 24).Draw(t, "steps") {
					steps = append(steps, drawer.Draw(t))
				}
				m.run(steps)
				steps = nil
			}
			m.compareRecords()
			m.compareLists()
			m.same("the audit's problems", []ledger.Problem{}, must(f.Audit(t.Context())).Problems)
		})
	})
}

func (f *fixture) empty() {
	for _, table := range []string{"stock", "stock_locations", "stock_history", "orders", "journal", "journal_pages", "receipts", "locks", "sales"} {
		must(f.raw.Exec("DELETE FROM " + table))
	}
	must(f.raw.Exec("UPDATE journal_head SET products = 0, available = 0, pre = 0, locked = 0, sold = 0"))
	clear(f.names.Tokens)
}

func (m *mirror) same(what string, want, got any) {
	m.rapid.Helper()
	// Printing is far quicker than a deep comparison, and settles most of them.
	if fmt.Sprint(want) == fmt.Sprint(got) {
		return
	}
	if diff := cmp.Diff(want, got, cmpopts.EquateEmpty()); diff != "" {
		m.rapid.Fatalf("%s (-memory +store):\n%s", what, diff)
	}
}

func (m *mirror) run(steps []ledgertest.Step) {
	requests := make([]*ledger.Request, len(steps))
	for i, step := range steps {
		requests[i] = must(m.names.Request(step))
	}
	for round := 0; len(requests) > 0; round++ {
		if round > 2*inventory.MaxKitDepth {
			m.rapid.Fatalf("%s never has all that it needs", steps[0].Line)
		}
		outcome := must(m.Commit(requests, goAhead))
		m.memory.Begin(outcome.Now)
		again := 0
		for i, got := range outcome.Verdicts {
			step, request := steps[i], requests[i]
			m.rapid.Logf("%s: %s", step.Line, ledgertest.Code(got.Err))
			if lacked(request, got) {
				// Even this attempt ends a hold that is due.
				m.memory.Decide(ledger.Expire(request.Needs.Order))
				steps[again], requests[again] = step, request
				again++
				continue
			}
			want := m.memory.Decide(request)
			m.names.Learn(step, got)
			m.same(step.Line, fmt.Sprint(want.Err), fmt.Sprint(got.Err))
			m.same(step.Line, shown(want.Result), shown(got.Result))
		}
		m.same("the journal", m.memory.Changes.Journal, outcome.Changes.Journal)
		m.journal = append(m.journal, outcome.Changes.Journal...)
		steps, requests = steps[:again], requests[:again]
	}
}

// shown leaves out the names of a lock's products, which the store loads only where it needs them.
func shown(result ledger.Result) ledger.Result {
	if result.Lock != nil {
		lock := *result.Lock
		lock.SKUs, result.Lock = nil, &lock
	}
	return result
}

func (m *mirror) compareRecords() {
	ctx := m.t.Context()
	var totals store.Totals
	for _, sku := range ledgertest.SKUs {
		product := m.memory.Product(sku)
		m.same(sku, product, m.product(sku))
		if totals.Units = totals.Units.Plus(product.Counts()); product.Stocked() {
			totals.Products++
		}
	}
	m.same("the totals", totals, must(m.Sequence(ctx)).Totals)
	m.same("the orders", m.memory.Orders, must(m.FindOrders(ctx, slices.Collect(maps.Keys(m.memory.Orders)))))

	sales, locks := map[int64]*inventory.Sale{}, map[int64]*ledger.Lock{}
	for _, sale := range must(m.Sales(ctx)) {
		sales[sale.Serial] = sale
	}
	for _, lock := range must(m.Locks(ctx)) {
		locks[lock.Token] = lock
	}
	maps.DeleteFunc(m.memory.Locks, func(_ int64, lock *ledger.Lock) bool { return lock.ExpiresAt.Before(m.memory.Stock.Now) })
	m.same("the sales", m.memory.Stock.Sales, sales)
	m.same("the locks", m.memory.Locks, locks)
}

func (m *mirror) compareLists() {
	for _, sku := range ledgertest.SKUs {
		sku = m.memory.Product(sku).SKU
		var want, got []inventory.Move
		for _, entry := range m.journal {
			want = append(want, slices.DeleteFunc(slices.Clone(entry.Moves), func(move inventory.Move) bool { return move.SKU != sku })...)
		}
		if len(want) == 0 {
			continue
		}
		for _, movement := range m.movements(sku, store.Paging{Limit: 25}) {
			got = append(got, *movement.Move)
		}
		m.same("the history of "+sku, want, got)

		status := rapid.SampledFrom([]orders.Status{"", orders.Cart, orders.Locked, orders.Paid, orders.Expired}).Draw(m.rapid, "status")
		var ids []string
		for id, order := range m.memory.Orders {
			if order.NamesSince(sku) > 0 && order.Status != orders.Rejected && (status == "" || order.Status == status) {
				ids = append(ids, id)
			}
		}
		listed := m.orderIDs(store.OrderFilter{SKU: sku, Status: status}, store.Paging{Limit: 5})
		m.same(fmt.Sprintf("the orders of %s that are %q", sku, status), slices.Sorted(slices.Values(ids)), slices.Sorted(slices.Values(listed)))
	}
}

// Products that are ordered alike share an UPDATE. Some of these cross their low mark, and all outgrow their row's history.
func TestProductsThatChangeAlikeAreSavedAsOthersAre(t *testing.T) {
	onBothDatabases(t, func(t *testing.T, f *fixture) {
		const products, rounds = 30, 40
		var settings []string
		for i := range products {
			settings = append(settings, fmt.Sprintf("set P%02d on_hand=100 low=%d", i, i%2*70))
		}
		f.do(settings...)
		quantity := func(product int) int64 { return int64(1 + product/20) }
		for round := range rounds {
			var lines []string
			for i := range products {
				lines = append(lines, fmt.Sprintf("order %d-%d P%02[2]d:%d", round, i, quantity(i)))
			}
			f.do(lines...)
		}
		for i := range products {
			sku, held := fmt.Sprintf("P%02d", i), rounds*quantity(i)
			got, moves := f.product(sku), f.movements(sku, store.Paging{Limit: 7})
			if got.Counts() != (inventory.Counts{Available: 100 - held, Locked: held}) || got.Version != rounds+1 ||
				len(moves) != rounds+1 || !got.UpdatedAt.Equal(moves[rounds].Time) {
				t.Errorf("%+v has %d movements", got, len(moves))
			}
		}
		if low := must(f.Products(t.Context(), store.ProductFilter{Low: true}, store.Paging{Limit: products})).Items; len(low) != products/2 {
			t.Errorf("%d products are low", len(low))
		}
		f.checkAudit()
	})
}

func TestTextThatLooksLikeSQLIsStoredAsItIs(t *testing.T) {
	onBothDatabases(t, func(t *testing.T, f *fixture) {
		for _, text := range []string{`\`, `'`, `\'`, `'';--`, `"?"`, `/*é縗'`} {
			f.do("set "+text+" on_hand=2", "order "+text+" "+text+":1 customer="+text)
			f.do("pay " + text)
			order := must(f.Order(t.Context(), text))
			if product := f.product(text); order.Customer != text || product.SKU != text || product.Counts().Sold != 1 {
				t.Errorf("%s was stored as %+v and %+v", text, order, product)
			}
		}
		f.checkAudit()
	})
}

func TestASKUCanChangeWhatItIsWithinOneBatch(t *testing.T) {
	onBothDatabases(t, func(t *testing.T, f *fixture) {
		f.do("count - A@x:1 A@y:2 B:1")
		f.do("retire A", "kit A B:1", "unkit A", "count - A@v:3 A@w:4")
		if levels := f.product("A").Levels; len(levels) != 2 || levels[0].Location != "v" {
			t.Errorf("A is at %+v", levels)
		}
		f.checkAudit()
	})
}

func TestTheLargestRequestsAreStored(t *testing.T) {
	onBothDatabases(t, func(t *testing.T, f *fixture) {
		var items []byte
		for i := range orders.MaxLines {
			items = fmt.Appendf(items, " %0128d:2", i)
		}
		f.do("count -" + string(items))
		f.do("order o" + string(items))
		if report := must(f.Audit(t.Context())); len(report.Problems) > 0 || report.Products != orders.MaxLines || report.Orders != 1 {
			t.Errorf("the audit says %+v", report)
		}
	})
}

func TestLocksGetTokensOfTheirOwnAfterTheClockGoesBack(t *testing.T) {
	onBothDatabases(t, func(t *testing.T, f *fixture) {
		f.do("count - A:1 B:1")
		// One lock on both products was granted at a time that is now to come, and has ended.
		future := time.Now().Add(time.Hour).UnixMicro()
		for _, sku := range []string{"A", "B"} {
			details := store.Details{SKU: sku, Location: inventory.DefaultLocation, Settings: inventory.Settings{Fence: inventory.Fence{Token: future}}}
			must(f.raw.ExecContext(t.Context(), "UPDATE stock SET details = ? WHERE sku_key = ?", must(details.MarshalMsg(nil)), string(inventory.KeyOf(sku))))
		}
		for _, sku := range []string{"A", "B"} {
			request := &ledger.Request{Command: must(ledger.Acquire(ledger.Lock{Owner: "count", SKUs: []string{sku}}, time.Minute))}
			if _, err := f.Commit([]*ledger.Request{request}, goAhead); err != nil {
				t.Fatalf("locking %s: %v", sku, err)
			}
		}
		if locks := must(f.Locks(t.Context())); len(locks) != 2 {
			t.Errorf("got the locks %v, want two", locks)
		}
	})
}

func TestRehearseSavesNothing(t *testing.T) {
	onBothDatabases(t, func(t *testing.T, f *fixture) {
		f.do("set A on_hand=5")
		verdicts := must(f.Rehearse(t.Context(), []*ledger.Request{must(f.names.Request(ledgertest.Parse("set A on_hand=7")))}))
		if verdicts[0].Result.Outcomes[0].After != 7 || f.product("A").Counts().Available != 5 {
			t.Errorf("the rehearsal said %+v and left %+v", verdicts[0], f.product("A"))
		}
	})
}

func TestDueListsTheOldestFirst(t *testing.T) {
	onBothDatabases(t, func(t *testing.T, f *fixture) {
		f.do("set A on_hand=9", "order b A:1 ttl=-5", "order a A:1 ttl=-9", "cart c A:1 ttl=-2", "order soon A:1 ttl=600", "order far A:1 ttl=9000", "sell s A:1")
		if due := must(f.Due(t.Context(), 2)); !slices.Equal(due.IDs, []string{"a", "b"}) {
			t.Errorf("got %+v", due)
		}
		f.do("expire a", "expire b", "expire c")
		if due := must(f.Due(t.Context(), 2)); len(due.IDs) > 0 || !due.Pending || due.Next > 601*time.Second || due.Next < 300*time.Second {
			t.Errorf("got %+v", due)
		}
		_, deadlines, err := f.Deadlines(t.Context(), time.Hour)
		if err != nil || len(deadlines) != 1 || !deadlines[0].Equal(must(f.Order(t.Context(), "soon")).ExpiresAt) {
			t.Errorf("got %v (%v)", deadlines, err)
		}
	})
}

// No lock store orders these writers, so the database alone keeps them right.
func TestRacingWritersNeitherOversellNorUpsetTheAudit(t *testing.T) {
	onBothDatabases(t, func(t *testing.T, f *fixture) {
		f.do("count - A:50 B@x:40 B@y:40 C:99 D:99 E:99", "sale s D:1 E:1 limit=3")
		var writers, reader sync.WaitGroup
		done := make(chan struct{})
		reader.Go(func() {
			for {
				f.checkAudit()
				must(f.Sequence(t.Context()))
				select {
				case <-done:
					return
				default:
				}
			}
		})
		for writer := range 4 {
			writers.Go(func() {
				for i := range 20 {
					id := fmt.Sprint(writer, "-", i)
					f.try("order "+id+" B:1 A:1", fmt.Sprint("sell shared", i, " C:1"), fmt.Sprint("set new", i, " on_hand=1"))
					f.try("pay "+id, fmt.Sprintf("sell seat%s %c:1 customer=ann", id, 'D'+writer%2))
				}
			})
		}
		writers.Wait()
		close(done)
		reader.Wait()
		sold := func(sku string) int64 { return f.product(sku).Counts().Sold }
		if got := [...]int64{sold("A"), sold("B"), sold("C"), sold("D") + sold("E")}; got != [...]int64{50, 50, 20, 3} {
			t.Errorf("sold %v", got)
		}
		want := store.Totals{Products: 25, Units: inventory.Counts{Available: 427 + 20 - 123, Sold: 123}}
		if got := must(f.Sequence(t.Context())).Totals; got != want {
			t.Errorf("the totals are %+v, want %+v", got, want)
		}
		f.checkAudit()
	})
}

func TestSequenceNumbersALateCommitLast(t *testing.T) {
	f := onMySQL(t)
	var early store.Head
	must(f.Commit([]*ledger.Request{must(f.names.Request(ledgertest.Parse("set late on_hand=1")))}, func(*store.Outcome) error {
		f.do("set early on_hand=2")
		early = must(f.Sequence(t.Context()))
		return nil
	}))
	head := must(f.Sequence(t.Context()))
	var available int64
	if err := f.raw.QueryRow("SELECT available FROM journal WHERE seq > ?", early.Seq).Scan(&available); err != nil || available != 1 {
		t.Errorf("after %d comes a commit of %d units (%v)", early.Seq, available, err)
	}
	if early.Totals.Units.Available != 2 || head.Totals.Units.Available != 3 || head != must(f.Sequence(t.Context())) {
		t.Errorf("the head went from %+v to %+v", early, head)
	}
}

func TestSequenceCatchesUpOnALongBacklog(t *testing.T) {
	onBothDatabases(t, func(t *testing.T, f *fixture) {
		const commits = 2500
		rows := slices.Repeat([]byte(",(1, 0, 0, 1, 0, 0, 0)"), commits)[1:]
		must(f.raw.Exec("INSERT INTO journal (committed_at, pages, products, available, pre, locked, sold) VALUES " + string(rows)))
		if head := must(f.Sequence(t.Context())); head.Seq != commits || head.Totals.Units.Available != commits {
			t.Errorf("the head is %+v", head)
		}
	})
}
