package demo_test

import (
	"bytes"
	"context"
	"log/slog"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/stocklock/stocklock/api"
	"github.com/stocklock/stocklock/client"
	"github.com/stocklock/stocklock/internal/demo"
	"github.com/stocklock/stocklock/internal/testenv"
)

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func connect(t *testing.T, url, key string) *client.Client {
	caller, err := client.New(url, client.Config{Key: key})
	check(t, err)
	t.Cleanup(caller.Close)
	return caller
}

func TestTheShopBuysCountsAndRestocksAndItsBooksBalance(t *testing.T) {
	t.Parallel()
	node := testenv.Node(t)
	caller := connect(t, node.URL(), "")
	var warnings bytes.Buffer
	config := demo.Config{URL: node.URL(), Speed: 20, Log: slog.New(slog.NewTextHandler(&warnings, nil))}
	shop, err := demo.Open(t.Context(), config)
	check(t, err)
	if _, err := demo.Open(t.Context(), config); err == nil {
		t.Error("a server that has products was stocked again")
	}
	ctx, closeShop := context.WithCancel(t.Context())
	var running sync.WaitGroup
	running.Go(func() { shop.Run(ctx) })
	defer running.Wait()
	defer closeShop()

	for _, status := range []api.OrderStatus{api.OrderStatusCart, api.OrderStatusLocked, api.OrderStatusPaid, api.OrderStatusCancelled} {
		testenv.Eventually(t, "an order that is "+string(status), func() bool {
			orders, err := caller.ListOrders(ctx, api.ListOrdersParams{Status: status})
			check(t, err)
			return len(orders.Items) > 0
		})
	}
	testenv.Eventually(t, "a stock count", func() bool {
		locks, err := caller.ListLocks(ctx, api.ListLocksParams{})
		check(t, err)
		return slices.ContainsFunc(locks.Items, func(lock api.Lock) bool { return lock.Kind == api.LockKindAPI })
	})
	testenv.Eventually(t, "a delivery", func() bool {
		events, err := caller.ListEvents(ctx, api.ListEventsParams{Type: []api.EventType{api.EventTypeStockChanged}, Sort: api.SortNewest})
		check(t, err)
		return slices.ContainsFunc(events.Items, func(event api.Event) bool { return event.Data.Reason == "delivery" })
	})
	closeShop()
	running.Wait()

	audit, err := caller.GetAudit(t.Context())
	check(t, err)
	if !audit.OK || warnings.Len() > 0 {
		t.Errorf("the audit found %v, and the demo logged %q", audit.Problems, &warnings)
	}
}

func TestTheDemoIgnoresRealStoresAndLeavesNothing(t *testing.T) {
	t.Parallel()
	const key = "an-admin-key-for-the-demo-test"
	realData, temporary := t.TempDir(), t.TempDir()
	// The node could not start if it used any of these.
	node, err := testenv.StartNodeWith(testenv.NodeOptions{
		Args: []string{"--demo", "--admin-key", key, "--data-dir", realData, "--lock", "redis", "--redis", "not a URL"},
		Env:  []string{"STOCKLOCK_MYSQL=not a DSN", "STOCKLOCK_ETCD_CA=" + filepath.Join(realData, "missing"), "TMPDIR=" + temporary},
	})
	check(t, err)
	defer node.Stop()

	caller := connect(t, node.URL(), key)
	testenv.Eventually(t, "units being held", func() bool {
		status, err := caller.GetStatus(t.Context())
		check(t, err)
		return status.Units.Pre+status.Units.Locked > 0
	})
	entries := func(folder string) int {
		found, err := os.ReadDir(folder)
		check(t, err)
		return len(found)
	}
	if entries(temporary) == 0 || !strings.Contains(node.Log(), node.URL()+"/admin") {
		t.Errorf("the demo has no temporary folder, or does not say where its console is:\n%s", node.Log())
	}
	check(t, node.Terminate())
	if entries(realData) > 0 || entries(temporary) > 0 {
		t.Errorf("%d files are in the real data folder, and %d in the temporary one", entries(realData), entries(temporary))
	}
}
