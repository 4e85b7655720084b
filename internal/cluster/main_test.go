package cluster_test

import (
	"errors"
	"fmt"
	"log/slog"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/alecthomas/kong"

	"github.com/stocklock/stocklock/api"
	"github.com/stocklock/stocklock/client"
	"github.com/stocklock/stocklock/internal/server"
	"github.com/stocklock/stocklock/internal/testenv"
)

// patience bounds a wait for what should happen at once, on a machine that may be very busy.
const patience = 30 * time.Second

func TestMain(m *testing.M) { testenv.Main(m) }

// lockStores start each kind of lock store, and return the flags that name it.
var lockStores = map[string]func(*testing.T) []string{
	"etcd":         func(t *testing.T) []string { return []string{"--etcd", testenv.Etcd(t, 1).Endpoints()[0]} },
	"Redis":        func(t *testing.T) []string { return redisFlags(t, 1) },
	"Redis quorum": func(t *testing.T) []string { return redisFlags(t, 3) },
	"none":         func(*testing.T) []string { return []string{"--lock", "none"} },
}

func redisFlags(t *testing.T, servers int) []string {
	var urls []string
	for range servers {
		urls = append(urls, testenv.Redis(t).URL())
	}
	return []string{"--lock", "redis", "--redis", strings.Join(urls, ",")}
}

// start runs a node in this process, where the race detector sees it.
func start(t *testing.T, flags ...string) (*client.Client, error) {
	t.Helper()
	var config server.Config
	_, err := kong.Must(&config).Parse(slices.Concat([]string{"--listen", "127.0.0.1:0", "--data-dir", t.TempDir()}, flags))
	check(t, err)
	config.Log = slog.New(slog.NewTextHandler(t.Output(), nil))
	node, err := server.Start(t.Context(), config)
	if err != nil {
		return nil, err
	}
	t.Cleanup(node.Stop)
	return connect(t, node.URL()), nil
}

func mustStart(t *testing.T, flags ...string) *client.Client {
	t.Helper()
	node, err := start(t, flags...)
	check(t, err)
	return node
}

func connect(t *testing.T, url string) *client.Client {
	t.Helper()
	node, err := client.New(url, client.Config{AttemptTimeout: 2 * patience})
	check(t, err)
	t.Cleanup(node.Close)
	return node
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func wantError(t *testing.T, what string, got, want error) {
	t.Helper()
	if !errors.Is(got, want) {
		t.Fatalf("%s: got %v, want %v", what, got, want)
	}
}

func eventually(t *testing.T, attempt func() error) {
	t.Helper()
	for deadline := time.Now().Add(patience); ; time.Sleep(10 * time.Millisecond) {
		if err := attempt(); err == nil {
			return
		} else if time.Now().After(deadline) {
			t.Fatal(err)
		}
	}
}

// stock makes products whose SKUs no other test has.
func stock(t *testing.T, node *client.Client, count int) []string {
	t.Helper()
	var request api.BulkStockRequest
	var skus []string
	prefix := client.NewID()
	for i := range count {
		skus = append(skus, fmt.Sprintf("%s-SKU-%05d", prefix, i))
		request.Items = append(request.Items, api.BulkStockItem{SKU: skus[i], OnHand: new(int64(100))})
	}
	_, err := node.SetStockBulk(t.Context(), request)
	check(t, err)
	return skus
}

func cart(skus ...string) api.OrderRequest {
	request := api.OrderRequest{ID: new(client.NewID())}
	for _, sku := range skus {
		request.Items = append(request.Items, api.Item{SKU: sku, Quantity: 1})
	}
	return request
}

func buy(t *testing.T, node *client.Client, skus ...string) *api.Order {
	t.Helper()
	order, err := node.CreateOrder(t.Context(), cart(skus...))
	check(t, err)
	return order
}
