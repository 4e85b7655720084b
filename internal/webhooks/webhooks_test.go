package webhooks_test

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	standardwebhooks "github.com/standard-webhooks/standard-webhooks/libraries/go"

	"github.com/stocklock/stocklock/api"
	"github.com/stocklock/stocklock/internal/apitest"
	"github.com/stocklock/stocklock/internal/testenv"
)

func TestMain(m *testing.M) { apitest.Main(m) }

// receiver is subscribed to stock.changed. It checks each signature, and keeps the events that it accepts.
type receiver struct {
	t        *testing.T
	webhook  api.Webhook
	path     string
	status   atomic.Int64
	accepted chan api.Event
}

func subscribe(t *testing.T, node *apitest.Client, status int) *receiver {
	r := &receiver{t: t, accepted: make(chan api.Event, 1000)}
	r.status.Store(int64(status))
	subscribed := make(chan struct{})
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
		<-subscribed
		r.serve(w, request)
	}))
	t.Cleanup(func() {
		server.CloseClientConnections()
		server.Close()
	})
	r.webhook = apitest.Decode[api.Webhook](node.Do("POST /v1/webhooks", `{"url": "%s/hook?token=hidden", "types": ["stock.changed"]}`, server.URL).Is(201))
	r.path = "/v1/webhooks/" + r.webhook.ID
	close(subscribed)
	return r
}

// neverAnswers is the status of a receiver that hangs.
const neverAnswers = 0

func (r *receiver) serve(w http.ResponseWriter, request *http.Request) {
	body, _ := io.ReadAll(request.Body)
	verifier, err := standardwebhooks.NewWebhook(r.webhook.Secret)
	if err == nil {
		err = verifier.Verify(body, request.Header)
	}
	var event api.Event
	if err != nil || json.Unmarshal(body, &event) != nil || event.ID != request.Header.Get("Webhook-Id") || request.URL.Path != "/hook" {
		r.t.Errorf("%s got %s: %v", request.URL, body, err)
	}
	status := int(r.status.Load())
	switch status {
	case neverAnswers:
		select {
		case <-request.Context().Done():
		case <-r.t.Context().Done():
		}
		return
	case http.StatusOK:
		r.accepted <- event
	}
	w.Header().Set("Location", "/elsewhere")
	w.WriteHeader(status)
}

// expect wants the next events to be about these products, in this order.
func (r *receiver) expect(skus ...string) {
	r.t.Helper()
	for _, sku := range skus {
		select {
		case event := <-r.accepted:
			if event.Data.SKU != sku {
				r.t.Fatalf("got %+v, want an event of %s", event, sku)
			}
		case <-time.After(time.Minute):
			r.t.Fatalf("no event of %s came", sku)
		}
	}
}

func stock(node *apitest.Client, skus ...string) {
	for _, sku := range skus {
		node.Do("PUT /v1/stock/"+sku, `{"on_hand": 5}`).Is(200)
	}
}

func TestABadReceiverDelaysNobodyAndCatchesUp(t *testing.T) {
	apitest.OnBothStores(t, func(t *testing.T, flags []string) {
		node := apitest.Start(t, flags).Client
		stock(node, "earlier")
		hung, moved, good := subscribe(t, node, neverAnswers), subscribe(t, node, http.StatusTemporaryRedirect), subscribe(t, node, http.StatusOK)
		stock(node, "A", "B")
		node.Do("POST /v1/orders", `{"items": [{"sku": "A", "quantity": 1}]}`).Is(201)
		stock(node, "C")
		good.expect("A", "B", "C")
		// Its first attempt has not timed out yet, so the others did not wait for that.
		node.Get(hung.path).Is(200, `{"backlog": 3, "failures": 0, "secret": null}`)
		node.Await(moved.path, `{"backlog": 3, "last_error": "the receiver answered 307, and redirects are not followed"}`)
		if figures := node.Get("/metrics"); !strings.Contains(string(figures.Body), fmt.Sprintf("stocklock_webhook_backlog{webhook=%q} 3", moved.webhook.ID)) {
			t.Error("the metrics lack the backlog")
		}

		moved.status.Store(http.StatusOK)
		moved.expect("A", "B", "C")
		node.Await(moved.path, `{"backlog": 0, "failures": 0, "last_error": null}`)

		node.Do("DELETE "+moved.path, "").Is(204)
		stock(node, "D")
		good.expect("D")
		if len(moved.accepted) > 0 {
			t.Error("a deleted webhook was sent an event")
		}
	})
}

func TestOneNodeSendsAndAnotherResumesAfterAKill(t *testing.T) {
	t.Parallel()
	flags := []string{"--mysql", testenv.MySQL(t), "--lock=none", "--log-level=debug"}
	first := testenv.Node(t, flags...)
	node := apitest.Connect(t, first.URL())
	r := subscribe(t, node, http.StatusOK)
	stock(node, "A")
	r.expect("A")

	// The first node has the lease. If the second sent too, an event would come twice.
	other := apitest.Start(t, flags).Client
	for i := range 20 {
		stock([]*apitest.Client{node, other}[i%2], fmt.Sprint(i))
		r.expect(fmt.Sprint(i))
	}
	other.Await(r.path, `{"backlog": 0}`)

	r.status.Store(http.StatusInternalServerError)
	stock(node, "B", "C")
	other.Await(r.path, `{"backlog": 2, "last_error": "the receiver answered 500"}`)
	first.Kill()
	r.status.Store(http.StatusOK)
	stock(other, "D")
	r.expect("B", "C", "D")

	if log := first.Log(); strings.Contains(log, r.webhook.Secret) || strings.Contains(log, "hidden") || !strings.Contains(log, "a webhook was created") {
		t.Errorf("the log is\n%s", log)
	}
}

func TestAnErrorDoesNotRepeatTheURL(t *testing.T) {
	t.Parallel()
	node := apitest.Start(t, apitest.SQLite(t), "--lock=none").Client
	hangsUp := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) }))
	defer hangsUp.Close()
	address := hangsUp.Listener.Addr()
	webhook := apitest.Decode[api.Webhook](node.Do("POST /v1/webhooks", `{"url": "http://shop:hidden@%s/?token=hidden"}`, address).Is(201))
	stock(node, "A")
	node.Await("/v1/webhooks/"+webhook.ID, fmt.Sprintf(`{"last_error": "EOF", "types": [], "url": "http://shop:xxxxx@%s/?token=hidden"}`, address))
}

func TestWritesAreSafeToRetry(t *testing.T) {
	apitest.OnBothStores(t, func(t *testing.T, flags []string) {
		node := apitest.Start(t, flags, "--lock=none")
		server := httptest.NewServer(http.NotFoundHandler())
		defer server.Close()
		const body = `{"url": %q, "types": [%q]}`
		node.Do("POST /v1/webhooks", body, server.URL, "stock.high").Invalid("types")
		node.Do("POST /v1/webhooks", body, "hook", "stock.low").Invalid("url")

		create, remove := node.With("Idempotency-Key", "create"), node.With("Idempotency-Key", "remove")
		first := create.Do("POST /v1/webhooks", body, server.URL, "stock.low").Is(201, `{"types": ["stock.low"]}`)
		create.Do("POST /v1/webhooks", body, server.URL, "stock.low").Is(200, string(first.Body))
		create.Do("POST /v1/webhooks", body, server.URL, "stock.out").Refused(api.CodeIDConflict)
		node.Get("/v1/webhooks").Is(200, `{"items": [{"secret": null}]}`)

		call := "DELETE /v1/webhooks/" + apitest.Decode[api.Webhook](first).ID
		remove.Do(call, "").Is(204)
		remove.Do(call, "").Is(204)
		node.Do(call, "").Refused(api.CodeNotFound)
		create.Do("POST /v1/webhooks", body, server.URL, "stock.low").Refused(api.CodeIDConflict)
	})
}
