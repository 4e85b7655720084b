package coordinator

import (
	"context"
	"database/sql"
	"fmt"
	"sync"
	"testing"

	"github.com/redis/go-redis/v9"
	clientv3 "go.etcd.io/etcd/client/v3"
	"go.uber.org/zap"

	"github.com/stocklock/stocklock/internal/ledger"
	"github.com/stocklock/stocklock/internal/store"
	"github.com/stocklock/stocklock/internal/testenv"
	"github.com/stocklock/stocklock/inventory"
	"github.com/stocklock/stocklock/lock"
	etcdlock "github.com/stocklock/stocklock/lock/etcd"
	redislock "github.com/stocklock/stocklock/lock/redis"
)

// onEachLockStore gives a test a way to make lockers that share one store.
func onEachLockStore(t *testing.T, test func(t *testing.T, newLocker func() lock.Locker)) {
	run := func(t *testing.T, open func() (lock.Locker, error)) {
		test(t, func() lock.Locker {
			locker, err := open()
			check(t, err)
			t.Cleanup(func() { check(t, locker.Close()) })
			return locker
		})
	}
	t.Run("etcd", func(t *testing.T) {
		t.Parallel()
		client, err := clientv3.New(clientv3.Config{Endpoints: testenv.Etcd(t, 1).Endpoints(), Logger: zap.NewNop()})
		check(t, err)
		t.Cleanup(func() { _ = client.Close() })
		run(t, func() (lock.Locker, error) { return etcdlock.New(t.Context(), client, etcdlock.Options{}) })
	})
	t.Run("Redis", func(t *testing.T) {
		t.Parallel()
		client := redis.NewClient(&redis.Options{Addr: testenv.Redis(t).Addr, ContextTimeoutEnabled: true})
		t.Cleanup(func() { _ = client.Close() })
		run(t, func() (lock.Locker, error) {
			return redislock.New([]redis.UniversalClient{client}, redislock.Options{})
		})
	})
}

func TestDeadNodesClaimDelaysOnlyCartsThatNameIt(t *testing.T) {
	t.Parallel()
	onEachLockStore(t, func(t *testing.T, newLocker func() lock.Locker) {
		n := newNode(t, testenv.MySQL(t), newLocker())
		n.stock(10, "a", "b")
		n.must(n.order("earlier", "a"))
		// Until its lease ends, a dead node's claim is one that is never released.
		dead, err := newLocker().Acquire(t.Context(), lock.Request{Names: []string{"a"}, Owner: "dead", Wait: patience})
		check(t, err)

		// Both orders are in one batch.
		finish := n.holdOpen(n.order("first", "b"))
		both, onlyB := n.send(n.order("both", "a", "b")), n.send(n.order("only-b", "b"))
		n.awaitQueued(3)
		check(t, finish())
		check(t, (<-onlyB).Err)
		n.awaitWaiter()
		n.must(n.order("later", "b"))
		n.must(pay("earlier"))
		if len(both) > 0 {
			t.Fatalf("the cart did not wait for the claim: %+v", <-both)
		}
		check(t, dead.Release(t.Context()))
		check(t, (<-both).Err)
	})
}

// The order's transaction begins before its claim is granted, and must neither commit nor keep the row.
func TestOrderBehindAClaimHoldsUpNoPayment(t *testing.T) {
	t.Parallel()
	onEachLockStore(t, func(t *testing.T, newLocker func() lock.Locker) {
		dsn := testenv.MySQL(t)
		other := newNode(t, dsn, nil)
		other.stock(10, "a")
		other.must(other.order("earlier", "a"))
		holder, err := newLocker().Acquire(t.Context(), lock.Request{Names: []string{"a"}, Owner: "peer"})
		check(t, err)

		// With this locker the claim stays on its way, as it would to a store that has gone silent.
		n := newNode(t, dsn, patientLocker{newLocker()})
		waiting := n.send(n.order("waiting", "a"))
		<-holder.Wanted()
		n.must(pay("earlier"))
		if stored, err := n.config.Store.FindOrders(t.Context(), []string{"waiting"}); err != nil || len(stored) > 0 || len(waiting) > 0 {
			t.Errorf("the order did not wait for its claim: %v, %v", stored, err)
		}
		check(t, holder.Release(t.Context()))
		if verdict := <-waiting; verdict.Err != nil || !verdict.Result.Created {
			t.Errorf("got %+v", verdict)
		}
	})
}

// The peer has both the claim and the row of b, and the batch would lock the row of a before it came to that.
func TestStalledPeerHoldsUpNoOtherProduct(t *testing.T) {
	t.Parallel()
	onEachLockStore(t, func(t *testing.T, newLocker func() lock.Locker) {
		dsn := testenv.MySQL(t)
		peer, n := newNode(t, dsn, newLocker()), newNode(t, dsn, newLocker())
		peer.stock(10, "a", "b")
		finish := peer.holdOpen(peer.order("stalled", "b"))
		db := openDatabase(t, dsn)

		waiting := n.send(n.order("both", "a", "b"))
		n.await("the cart steps aside", func() bool {
			if rowWaits(t, db) > 0 {
				t.Fatal("the cart waits for the peer's row, and holds that of a")
			}
			return len(n.Waiting(1)) > 0
		})
		n.must(n.order("only-a", "a"))
		check(t, finish())
		check(t, (<-waiting).Err)
	})
}

// openDatabase returns a connection that goes behind the nodes' backs.
func openDatabase(t *testing.T, dsn string) *sql.DB {
	t.Helper()
	db, err := sql.Open("mysql", dsn)
	check(t, err)
	t.Cleanup(func() { _ = db.Close() })
	return db
}

// rowWaits counts the other queries on a database that have run for a second or more.
func rowWaits(t *testing.T, db *sql.DB) (waiting int) {
	t.Helper()
	check(t, db.QueryRowContext(t.Context(), "SELECT COUNT(*) FROM information_schema.processlist "+
		"WHERE db = DATABASE() AND command = 'Query' AND id <> CONNECTION_ID() AND time >= 1").Scan(&waiting))
	return waiting
}

type patientLocker struct{ lock.Locker }

func (l patientLocker) Acquire(ctx context.Context, request lock.Request) (lock.Lock, error) {
	request.Wait = patience
	return l.Locker.Acquire(context.WithoutCancel(ctx), request)
}

func TestOppositeLineOrdersOnTwoNodesDoNotDeadlock(t *testing.T) {
	t.Parallel()
	onEachLockStore(t, func(t *testing.T, newLocker func() lock.Locker) {
		dsn := testenv.MySQL(t)
		here, there := newNode(t, dsn, newLocker()), newNode(t, dsn, newLocker())
		here.stock(100, "a", "b")
		var answers []<-chan ledger.Verdict
		for i := range 50 {
			answers = append(answers, here.send(here.order(fmt.Sprint("ab", i), "a", "b")), there.send(there.order(fmt.Sprint("ba", i), "b", "a")))
		}
		for _, answer := range answers {
			check(t, (<-answer).Err)
		}
		_, err := here.Do(t.Context(), here.order("one-more", "b"))
		wantRefusal(t, err, inventory.InsufficientStock)
	})
}

// In each case the first request is in an open transaction on one node when the
// second reaches another. With no lock store, only the database keeps them apart.
func TestSecondNodeSeesWhatTheFirstCommits(t *testing.T) {
	t.Parallel()
	dsn := testenv.MySQL(t)
	here, there := newNode(t, dsn, nil), newNode(t, dsn, nil)
	db := openDatabase(t, dsn)
	race := func(first, second *ledger.Request) <-chan ledger.Verdict {
		finish, answer := here.holdOpen(first), there.send(second)
		there.await("the second waits for a row", func() bool { return rowWaits(t, db) > 0 || len(answer) > 0 })
		check(t, finish())
		return answer
	}
	here.stock(1, "last")
	here.stock(10, "a", "b")

	wantRefusal(t, (<-race(here.order("winner", "last"), there.order("loser", "last"))).Err, inventory.InsufficientStock)

	if retry := <-race(here.order("twice", "a"), there.order("twice", "a")); retry.Err != nil || retry.Result.Created {
		t.Errorf("the same order on two nodes: %+v", retry)
	}
	// These two share no row, so the one that is held open loses.
	finish := here.holdOpen(here.order("reused", "a"))
	there.must(there.order("reused", "b"))
	wantRefusal(t, finish(), inventory.IDConflict)

	wantRefusal(t, (<-race(pay("twice"), &ledger.Request{Command: ledger.Cancel("twice", false)})).Err, inventory.InvalidState)

	fenced := race(here.lock("b"), there.order("fenced", "b"))
	there.await("the order waits for the lock", func() bool { return len(there.Waiting(1)) > 0 || len(fenced) > 0 })
	there.Drain()
	wantError(t, (<-fenced).Err, ErrUnavailable)
}

func TestDamagedOrderHarmsNoOtherRequest(t *testing.T) {
	t.Parallel()
	dsn := testenv.MySQL(t)
	n := newNode(t, dsn, nil)
	n.stock(10, "a")
	ids := []string{"0", "1", "damaged", "3", "4"}
	var payments []*ledger.Request
	for _, id := range ids {
		n.must(n.order(id, "a"))
		payments = append(payments, pay(id))
	}
	db := openDatabase(t, dsn)
	_, err := db.ExecContext(t.Context(), "UPDATE orders SET body = 'rubbish' WHERE id = 'damaged'")
	check(t, err)

	for i, verdict := range n.DoAll(t.Context(), payments) {
		if ids[i] == "damaged" {
			wantError(t, verdict.Err, store.ErrUnstorable)
		} else {
			check(t, verdict.Err)
		}
	}
	stock, err := n.config.Store.Stock(t.Context(), []inventory.Key{"a"})
	if check(t, err); stock.Product("a").Counts().Sold != 4 {
		t.Errorf("four payments left %+v", stock.Product("a"))
	}
}

func TestFullQueueRefusesOrdersButNotPayments(t *testing.T) {
	t.Parallel()
	n := newNode(t, testenv.MySQL(t), nil)
	n.stock(10, "a", "b")
	n.must(n.order("earlier", "b"))
	skus := []string{"a"}
	for i := range 999 {
		skus = append(skus, fmt.Sprint(i))
	}
	large := n.order("large", skus...)
	crowd := make([]*ledger.Request, maxQueueLines/len(skus))
	for i := range crowd {
		crowd[i] = new(*large)
	}
	finish := n.holdOpen(n.order("slow", "a"))
	ctx, hangUp := context.WithCancel(t.Context())
	answers := make(chan []ledger.Verdict, 1)
	go func() { answers <- n.DoAll(ctx, crowd) }()
	n.awaitQueued(maxQueueLines)

	_, err := n.Do(t.Context(), n.order("refused", "a"))
	wantError(t, err, ErrOverloaded)
	n.must(pay("earlier"))

	hangUp()
	check(t, finish())
	for _, verdict := range <-answers {
		wantError(t, verdict.Err, context.Canceled)
	}
	if !n.must(n.order("refused", "a")).Created {
		t.Error("the refused order was stored")
	}
}

func TestCloseAnswersEveryRequest(t *testing.T) {
	t.Parallel()
	onEachLockStore(t, func(t *testing.T, newLocker func() lock.Locker) {
		locker := newLocker()
		n := newNode(t, testenv.MySQL(t), locker)
		n.stock(10, "a", "locked")
		n.must(n.lock("locked"))
		parked := n.send(n.order("parked", "locked"))
		n.awaitWaiter()
		finish := n.holdOpen(n.order("committing", "a"))
		queued := n.send(n.order("queued", "a"))
		n.awaitQueued(1)

		var closing sync.WaitGroup
		closing.Go(n.Close)
		wantError(t, (<-parked).Err, ErrUnavailable)
		check(t, finish())
		check(t, (<-queued).Err)
		closing.Wait()

		_, err := n.Do(t.Context(), n.order("late", "a"))
		wantError(t, err, ErrUnavailable)
		claims, err := locker.List(t.Context())
		if check(t, err); len(claims) > 0 {
			t.Errorf("claims are left: %+v", claims)
		}
	})
}

func TestLockThatEndsWhileItsHolderIsQueued(t *testing.T) {
	t.Parallel()
	n := newNode(t, testenv.MySQL(t), nil)
	n.stock(10, "a", "b")
	token := n.must(n.lock("a")).Lock.Token
	finish := n.holdOpen(n.order("slow", "b"))
	write := n.order("holder", "a", "b")
	write.Token = token
	answer := n.send(write)
	n.awaitQueued(1)
	n.must(n.request(ledger.Force(token, "stuck")))
	check(t, finish())
	wantRefusal(t, (<-answer).Err, inventory.LockLost)

	_, err := n.DoInLine(t.Context(), n.lock("a"), "next", 0)
	check(t, err)
}

func TestBatchesThatShareNoProductRunSideBySide(t *testing.T) {
	t.Parallel()
	onEachLockStore(t, func(t *testing.T, newLocker func() lock.Locker) {
		n := newNode(t, testenv.MySQL(t), newLocker())
		n.stock(1, "a", "b", "c")
		finish := n.holdOpen(n.order("slow", "a"))
		n.must(n.order("beside", "b"))

		// The second of these could run at once, but keeps its place behind the first.
		first := n.send(n.order("first", "a", "c"))
		n.awaitQueued(2)
		second := n.send(n.order("second", "c"))
		n.awaitQueued(3)
		check(t, finish())
		wantRefusal(t, (<-first).Err, inventory.InsufficientStock)
		check(t, (<-second).Err)
	})
}
