package flash_test

import (
	"context"
	"crypto/rand"
	"crypto/tls"
	"encoding/json"
	"encoding/pem"
	"fmt"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/twmb/franz-go/pkg/kfake"
	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/stocklock/stocklock/api"
	"github.com/stocklock/stocklock/internal/apitest"
)

// kafkaVariable names real brokers, with no TLS or login, on which tests may create topics.
const kafkaVariable = "STOCKLOCK_TEST_KAFKA"

// broker is a Kafka, with topics that no other test uses.
type broker struct {
	t            *testing.T
	addr, prefix string
	flags        []string
}

func newBroker(t *testing.T) *broker {
	b := &broker{t: t, addr: os.Getenv(kafkaVariable), prefix: "test-" + rand.Text()}
	if b.addr == "" {
		b.addr = startFake(t).ListenAddrs()[0]
	}
	b.flags = []string{"--kafka", b.addr, "--kafka-prefix", b.prefix}
	return b
}

func startFake(t *testing.T, options ...kfake.Opt) *kfake.Cluster {
	cluster, err := kfake.NewCluster(append(options, kfake.NumBrokers(1))...)
	must(t, err)
	t.Cleanup(cluster.Close)
	return cluster
}

func (b *broker) connect(options ...kgo.Opt) *kgo.Client {
	client, err := kgo.NewClient(append(options, kgo.SeedBrokers(strings.Split(b.addr, ",")...))...)
	must(b.t, err)
	b.t.Cleanup(client.Close)
	return client
}

// read returns the first records of a topic.
func (b *broker) read(topic string, count int) (records []*kgo.Record) {
	b.t.Helper()
	ctx, cancel := context.WithTimeout(b.t.Context(), time.Minute)
	defer cancel()
	for client := b.connect(kgo.ConsumeTopics(b.prefix + topic)); len(records) < count; {
		fetches := client.PollRecords(ctx, count-len(records))
		must(b.t, fetches.Err())
		records = append(records, fetches.Records()...)
	}
	return records
}

func (b *broker) sendOrder(key, value []byte) {
	must(b.t, b.connect().ProduceSync(b.t.Context(), &kgo.Record{Topic: b.prefix + ".orders", Key: key, Value: value}).FirstErr())
}

func (s shop) count(status string) int {
	return len(apitest.Decode[api.OrderList](s.Get("/v1/orders?limit=1000&status=" + status)).Items)
}

func TestLifeOfAQueuedOrder(t *testing.T) {
	r := newRig(t, newBroker(t).flags...)
	s := r.node()
	async := s.async()
	s.stock("A:3")
	details := []string{`"customer": "ann"`, `"metadata": {"b": 1.0, "a": "\u00e9"}`, `"ttl_seconds": 600`}
	release := r.holdRows()
	async.order("o", "A:2", details...).Is(202, `{"status": "queued", "customer": "ann", "items": [{"quantity": 2, "allocations": []}]}`)
	async.order("o", "A:2", details...).Is(200, `{"status": "queued"}`)
	async.order("o", "A:1").Refused(api.CodeIDConflict)
	async.order("greedy", "A:2").Is(202)
	async.order("bad", "A:0").Invalid("items[0].quantity")
	s.Get("/v1/orders/o").Is(200, `{"status": "queued"}`)
	s.Do("POST /v1/orders/o/pay", "").Refused(api.CodeInvalidState, `{"state": "queued"}`)
	s.Get("/v1/orders/other").Refused(api.CodeNotFound)
	release()

	s.Await("/v1/orders/greedy", `{"status": "rejected", "error": {"code": "insufficient_stock"}}`)
	s.Do("POST /v1/orders/greedy/pay", "").Refused(api.CodeInvalidState)
	async.order("greedy", "A:2").Is(200, `{"status": "rejected"}`)
	async.order("o", "A:2", details...).Is(200, `{"status": "locked", "metadata": {"a": "é"}}`)
	s.Do("POST /v1/orders/o/pay", "").Is(200)

	keyed := shop{async.With("Idempotency-Key", "k")}
	keyed.order("keyed", "A:1", `"paid": true`).Is(202)
	s.Await("/v1/orders/keyed", `{"status": "paid"}`)
	keyed.order("rekeyed", "A:1").Refused(api.CodeIDConflict)
	s.sell("B:0")
	async.order("late", "B:1").Refused(api.CodeInsufficientStock)
	s.CheckAudit()
}

func TestRedeliveredAndBadMessages(t *testing.T) {
	kafka := newBroker(t)
	s := newRig(t, kafka.flags...).node()
	s.sell("A:10")
	s.async().order("first", "A:1").Is(202)
	first := kafka.read(".orders", 1)[0]
	bad := []string{"not JSON", `{"id": "minus", "ttl_seconds": 9, "items": [{"sku": "A", "quantity": -1}]}`, strings.Replace(string(first.Value), `"quantity":1`, `"quantity":2`, 1)}
	for _, value := range append(bad, string(first.Value)) {
		kafka.sendOrder(first.Key, []byte(value))
	}
	s.async().order("last", "A:1").Is(202)
	s.Await("/v1/orders/last", `{"status": "locked"}`)
	s.Await("/v1/sales/s", `{"queue_lag": 0, "products": [{"sellable": 8}]}`)
	for i, record := range kafka.read(".orders.dead", len(bad)) {
		same(t, "set aside", string(record.Value), bad[i])
	}
}

func TestLockedProductDelaysOnlyItsOwnOrders(t *testing.T) {
	s := newRig(t, newBroker(t).flags...).node("--lock-wait=10m")
	s.stock("A:1 B:1")
	lock := apitest.Decode[api.LockGrant](s.Do("POST /v1/locks", `{"skus": ["A"], "owner": "count", "ttl_seconds": 600}`).Is(201))
	s.async().order("a", "A:1").Is(202)
	s.async().order("warm", "B:2").Is(202)
	s.Await("/v1/orders/warm", `{"status": "rejected"}`)
	s.async().order("b", "B:1").Is(202)
	s.Await("/v1/orders/b", `{"status": "locked"}`)
	s.Get("/v1/orders/a").Is(200, `{"status": "queued"}`)
	s.With("Lock-Token", fmt.Sprint(lock.Token)).Do("DELETE /v1/locks/"+lock.ID, "").Is(204)
	s.Await("/v1/orders/a", `{"status": "locked"}`)
}

func TestDatabasesShareATopic(t *testing.T) {
	kafka := newBroker(t)
	r := newRig(t, kafka.flags...)
	ours, theirs := r.node(), shop{apitest.Start(t, apitest.SQLite(t), append(kafka.flags, "--lock=none", "--redis", r.server.URL())...).Client}
	for id, s := range map[string]shop{"ours": ours, "theirs": theirs} {
		s.sell("A:5")
		s.async().order(id, "A:1").Is(202)
	}
	for _, s := range []shop{ours, theirs} {
		s.Await("/v1/sales/s", `{"queue_lag": 0, "products": [{"sellable": 4}]}`)
	}
}

func TestFeedIsPublishedWithoutRedis(t *testing.T) {
	t.Parallel()
	kafka := newBroker(t)
	s := shop{apitest.Start(t, apitest.SQLite(t), append(kafka.flags, "--lock=none")...).Client}
	s.stock("A:1")
	s.async().order("o", "A:1").Is(201)
	s.Do("POST /v1/orders/o/pay", "").Is(200)
	feed := apitest.Decode[api.EventList](s.Get("/v1/events")).Items
	same(t, "the last event", feed[len(feed)-1].Type, "order.paid")
	for i, record := range kafka.read(".events", len(feed)) {
		var event api.Event
		must(t, json.Unmarshal(record.Value, &event))
		same(t, "event", event.ID+string(event.Type), feed[i].ID+string(feed[i].Type))
	}
}

func TestOrdersGoOnWithoutKafka(t *testing.T) {
	cluster := startFake(t)
	s := newRig(t, "--kafka", cluster.ListenAddrs()[0]).node()
	s.stock("A:5")
	cluster.Close()
	await(t, "the order is decided at once", func() bool {
		answer := s.async().order("o", "A:1")
		if answer.Status != 201 {
			answer.Refused(api.CodeUnavailable)
			s.Get("/v1/orders/o").Refused(api.CodeNotFound)
		}
		return answer.Status == 201
	})
	s.Get("/v1/status").Is(200, `{"stores": [{}, {"kind": "kafka", "healthy": false}, {"kind": "redis", "healthy": true}]}`)
}

func TestKafkaWithTLSAndSASL(t *testing.T) {
	t.Parallel()
	// This server is only the source of a certificate for 127.0.0.1.
	source := httptest.NewTLSServer(nil)
	source.Close()
	authority := filepath.Join(t.TempDir(), "ca.pem")
	must(t, os.WriteFile(authority, pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: source.Certificate().Raw}), 0o600))
	for _, mechanism := range []string{"plain", "scram-sha-256", "scram-sha-512"} {
		t.Run(mechanism, func(t *testing.T) {
			cluster := startFake(t, kfake.TLS(&tls.Config{Certificates: source.TLS.Certificates}),
				kfake.EnableSASL(), kfake.Superuser(strings.ToUpper(mechanism), "shop", "sesame"))
			r := newRig(t, "--kafka", cluster.ListenAddrs()[0], "--kafka-ca", authority, "--kafka-sasl", mechanism, "--kafka-user", "shop")
			s := r.node("--kafka-password", "sesame")
			s.stock("A:5")
			s.async().order("o", "A:1").Is(202)
			s.Await("/v1/orders/o", `{"status": "locked"}`)
			if mechanism == "plain" {
				r.node("--kafka-password", "wrong").Get("/v1/status").Is(200, `{"stores": [{}, {"kind": "kafka", "healthy": false}, {}]}`)
			}
		})
	}
}
