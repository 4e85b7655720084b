package coordinator

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"go.uber.org/goleak"

	"github.com/stocklock/stocklock/internal/ledger"
	"github.com/stocklock/stocklock/internal/store"
	"github.com/stocklock/stocklock/internal/testenv"
	"github.com/stocklock/stocklock/inventory"
	"github.com/stocklock/stocklock/lock"
	"github.com/stocklock/stocklock/orders"
)

// patience is longer than any wait that should end, even on a very busy machine.
const patience = 30 * time.Second

func TestMain(m *testing.M) {
	testenv.Main(m)
	if err := goleak.Find(); err != nil {
		fmt.Println(err)
		os.Exit(1)
	}
}

// node is a coordinator whose next commit a test can hold open.
type node struct {
	*Coordinator
	t    *testing.T
	gate atomic.Pointer[func()]
}

func newNode(t *testing.T, dsn string, locker lock.Locker) *node {
	t.Helper()
	log := slog.New(slog.NewTextHandler(t.Output(), nil))
	config, err := store.ParseDSN(dsn)
	check(t, err)
	db, err := store.OpenMySQL(t.Context(), store.MySQL{Config: config, IdleLimit: 2 * patience, Log: log})
	check(t, err)
	n := &node{t: t, Coordinator: New(Config{Store: db, Locker: locker, Node: "node", LockWait: patience, Log: log})}
	n.BeforeCommit(func(*store.Outcome) {
		if wait := n.gate.Swap(nil); wait != nil {
			(*wait)()
		}
	})
	n.Start(func(context.Context) ([]Waiting, error) { return nil, nil })
	t.Cleanup(func() {
		n.Close()
		check(t, db.Close())
	})
	return n
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func (n *node) request(command ledger.Command, err error) *ledger.Request {
	n.t.Helper()
	check(n.t, err)
	return &ledger.Request{Command: command}
}

func (n *node) order(id string, skus ...string) *ledger.Request {
	var items []orders.Item
	for _, sku := range skus {
		items = append(items, orders.Item{SKU: sku, Quantity: 1})
	}
	basket, err := orders.NewBasket(items)
	check(n.t, err)
	return n.request(ledger.Place(&orders.Request{ID: id, Status: orders.Locked, Basket: basket, TTL: time.Hour}))
}

func (n *node) lock(skus ...string) *ledger.Request {
	return n.request(ledger.Acquire(ledger.Lock{SKUs: skus, Owner: "counter"}, time.Hour))
}

func pay(id string) *ledger.Request { return &ledger.Request{Command: ledger.Pay(id, false)} }

func (n *node) stock(units int64, skus ...string) {
	for _, sku := range skus {
		n.must(n.request(ledger.Set(inventory.Setting{SKU: sku, OnHand: &units})))
	}
}

func (n *node) must(request *ledger.Request) ledger.Result {
	n.t.Helper()
	result, err := n.Do(n.t.Context(), request)
	check(n.t, err)
	return result
}

// send carries out a request in the background.
func (n *node) send(request *ledger.Request) <-chan ledger.Verdict {
	answer := make(chan ledger.Verdict, 1)
	go func() { answer <- n.DoAll(context.WithoutCancel(n.t.Context()), []*ledger.Request{request})[0] }()
	return answer
}

// holdOpen stops a request's transaction just before its writes and COMMIT. The function lets it go on, and returns its error.
func (n *node) holdOpen(request *ledger.Request) func() error {
	reached, goOn := make(chan struct{}), make(chan struct{})
	n.gate.Store(new(func() {
		close(reached)
		<-goOn
	}))
	answer := n.send(request)
	finish := sync.OnceValue(func() error {
		close(goOn)
		return (<-answer).Err
	})
	n.t.Cleanup(func() { _ = finish() })
	<-reached
	return finish
}

func (n *node) await(what string, holds func() bool) {
	n.t.Helper()
	for deadline := time.Now().Add(patience); !holds(); time.Sleep(5 * time.Millisecond) {
		if time.Now().After(deadline) {
			n.t.Fatal("never happened: " + what)
		}
	}
}

func (n *node) awaitQueued(lines int) {
	n.t.Helper()
	n.await("requests are queued", func() bool {
		n.taking.mu.Lock()
		defer n.taking.mu.Unlock()
		return n.taking.lines >= lines
	})
}

func (n *node) awaitWaiter() {
	n.t.Helper()
	n.await("a request waits for a lock", func() bool { return len(n.Waiting(1)) > 0 })
}

func wantRefusal(t *testing.T, err error, want inventory.Code) {
	t.Helper()
	if refusal, ok := errors.AsType[*inventory.Refusal](err); !ok || refusal.Code != want {
		t.Errorf("got %v, want %s", err, want)
	}
}

func wantError(t *testing.T, err, want error) {
	t.Helper()
	if !errors.Is(err, want) {
		t.Errorf("got %v, want %v", err, want)
	}
}
