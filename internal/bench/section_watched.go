package bench

import (
	"context"
	"encoding/json"
	"errors"
	"net/http"
	"net/http/httptest"
	"time"

	"github.com/stocklock/stocklock/api"
)

// These sections measure what a shop adds to the bare service: people who watch it, and keys.

const (
	benchAdminKey = "the benchmark's admin key"
	// consoleInterval is the shortest at which the console asks for anything.
	consoleInterval = 2 * time.Second
	// alarmedProduct is ordered by nobody. The others have plenty, so it alone raises stock.low.
	alarmedProduct = "/v1/stock/alarmed"
	// alertPatience is far longer than a delivery takes, so it ends only a wait for one that will never come.
	alertPatience = 30 * time.Second
)

// consoleReads are those of the overview, locks and events pages, as if all three were open.
var consoleReads = []string{"/v1/status", "/v1/stock?low=true&limit=200", "/v1/status", "/v1/locks?limit=200", "/v1/events?sort=newest&limit=50"}

var (
	watched = &side{
		name: "watched", label: "stocklock, console and webhook", start: startStocklock(1, withMySQL, withEtcd),
		prepare: subscribeToLowStock, alongside: watch,
	}
	keyed = &side{name: "keyed", label: "stocklock, with keys", start: startStocklock(1, withMySQL, withEtcd, withAdminKey), prepare: issueShopKey}
)

func init() {
	register(section{
		name: "watched", rank: 45, title: "With the console open and a webhook on stock.low, against neither", ratio: byRate,
		lines: compare(watched, stocklock, map[string]float64{hot: 0.9, zipf: 0.9}),
	})
	register(section{
		name: "keys", rank: 46, title: "With a key on each order, against no keys", ratio: byRate,
		lines: compare(keyed, stocklock, map[string]float64{hot: 0.9}),
	})
}

func withAdminKey(d *deployment) ([]string, error) {
	d.adminKey = benchAdminKey
	return []string{"--admin-key", benchAdminKey}, nil
}

func issueShopKey(ctx context.Context, d *deployment) error {
	body, err := d.call(ctx, http.MethodPost, "/v1/keys", encode(api.KeyRequest{Name: "shop", Role: api.RoleShop}))
	if err != nil {
		return err
	}
	var key api.Key
	err = json.Unmarshal(body, &key)
	d.generator.Key = key.Key
	return err
}

// subscribeToLowStock returns once the webhook has been seen to work.
func subscribeToLowStock(ctx context.Context, d *deployment) error {
	received, receive := context.WithCancel(ctx)
	defer receive()
	receiver := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { receive() }))
	d.cleanups = append(d.cleanups, receiver.Close)
	webhook := api.WebhookRequest{URL: receiver.URL, Types: []api.EventType{api.EventTypeStockLow}}
	if _, err := d.call(ctx, http.MethodPost, "/v1/webhooks", encode(webhook)); err != nil {
		return err
	}
	if err := raiseAlert(ctx, d); err != nil {
		return err
	}
	select {
	case <-received.Done():
		return ctx.Err()
	case <-time.After(alertPatience):
		return errors.New("the webhook was sent no stock.low")
	}
}

func raiseAlert(ctx context.Context, d *deployment) error {
	for _, onHand := range []int64{2, 1} {
		if _, err := d.call(ctx, http.MethodPut, alarmedProduct, encode(api.StockRequest{OnHand: &onHand, LowStock: new(int64(1))})); err != nil {
			return err
		}
	}
	return nil
}

// watch reads what the console does, and raises one alert each time.
func watch(ctx context.Context, d *deployment) error {
	for rounds := time.Tick(consoleInterval); ; {
		for _, path := range consoleReads {
			if _, err := d.call(ctx, http.MethodGet, path, nil); err != nil {
				return err
			}
		}
		if err := raiseAlert(ctx, d); err != nil {
			return err
		}
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-rounds:
		}
	}
}
