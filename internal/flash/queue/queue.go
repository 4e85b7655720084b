// Package queue is all that uses Kafka: the topic of asynchronous orders, the consumer
// group that feeds them to the write path, and the topic that copies the event feed.
package queue

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"log/slog"
	"sync"
	"sync/atomic"
	"time"

	"github.com/twmb/franz-go/pkg/kadm"
	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/sasl"

	"github.com/stocklock/stocklock/internal/coordinator"
	"github.com/stocklock/stocklock/internal/store"
	"github.com/stocklock/stocklock/internal/wake"
)

const (
	// callTimeout bounds the wait for a broker. It rides out the election of a leader.
	callTimeout = 5 * time.Second
	// checkInterval is how soon a broker that has gone, or has come back, is noticed without an order.
	checkInterval = 2 * time.Second
	// retryPause keeps a consumer from hammering a store that is down.
	retryPause = 200 * time.Millisecond
	// orderPartitions is the most nodes that can share the orders. The other topics have one, which keeps them in order.
	orderPartitions = 8
	// brokersChoice leaves the number of replicas to the cluster's default.
	brokersChoice = -1
	// instanceHeader tells this database's records from another's on the same topic.
	instanceHeader = "stocklock-instance"
)

// ErrUnacknowledged marks an order that Kafka may or may not have.
var ErrUnacknowledged = errors.New("the broker did not acknowledge the order")

// Config says how to reach Kafka, and what to feed.
type Config struct {
	Brokers []string
	// TLS and SASL are nil for none.
	TLS  *tls.Config
	SASL sasl.Mechanism
	// Prefix starts the name of each topic and of the group. Instance identifies the database.
	Prefix, Instance string

	Store       *store.Store
	Coordinator *coordinator.Coordinator
	Log         *slog.Logger
}

// Queue is safe for concurrent use.
type Queue struct {
	config                  Config
	orders, setAside, event string
	group                   string
	headers                 []kgo.RecordHeader
	client                  *kgo.Client
	admin                   *kadm.Client
	// failure is nil while the brokers answer and the topics exist.
	failure atomic.Pointer[error]
}

var errUnchecked = errors.New("the brokers have not been asked yet")

// Open makes one attempt to reach the brokers and create the topics. If that fails, Run keeps trying.
func Open(ctx context.Context, config Config) (*Queue, error) {
	q := &Queue{
		config: config, orders: config.Prefix + ".orders", setAside: config.Prefix + ".orders.dead", event: config.Prefix + ".events",
		group: config.Prefix + "." + config.Instance, headers: []kgo.RecordHeader{{Key: instanceHeader, Value: []byte(config.Instance)}},
	}
	var err error
	// By default a record counts as written once every replica that is in sync has it, and is written once.
	if q.client, err = q.connect(kgo.ProducerLinger(0), kgo.RecordDeliveryTimeout(callTimeout)); err != nil {
		return nil, err
	}
	q.admin = kadm.NewClient(q.client)
	q.failure.Store(&errUnchecked)
	q.check(ctx)
	return q, nil
}

func (q *Queue) connect(options ...kgo.Opt) (*kgo.Client, error) {
	options = append(options, kgo.SeedBrokers(q.config.Brokers...), kgo.ClientID("stocklock"), kgo.MetadataMinAge(time.Second))
	if q.config.TLS != nil {
		options = append(options, kgo.DialTLSConfig(q.config.TLS))
	}
	if q.config.SASL != nil {
		options = append(options, kgo.SASL(q.config.SASL))
	}
	return kgo.NewClient(options...)
}

// Close ends the connections.
func (q *Queue) Close() { q.client.Close() }

// Run watches the brokers and consumes orders until ctx ends. It calls settled
// with the ids of those that the database now has, and of those that it never will.
func (q *Queue) Run(ctx context.Context, settled func(stored, dropped []string)) {
	var consuming sync.WaitGroup
	defer consuming.Wait()
	start := sync.OnceFunc(func() { consuming.Go(func() { q.consume(ctx, settled) }) })
	for {
		if q.IsUp() {
			start()
		}
		if !wake.Sleep(ctx, checkInterval) {
			return
		}
		q.check(ctx)
	}
}

// IsUp reports whether the brokers answered when they were last asked.
func (q *Queue) IsUp() bool { return q.failure.Load() == nil }

// Ping checks that the brokers answer and the topics exist.
func (q *Queue) Ping(ctx context.Context) error {
	if failure := q.failure.Load(); failure != nil {
		return *failure
	}
	return q.client.Ping(ctx)
}

func (q *Queue) check(ctx context.Context) {
	asking, cancel := context.WithTimeout(ctx, callTimeout)
	defer cancel()
	err := q.client.Ping(asking)
	if err == nil && !q.IsUp() {
		err = q.createTopics(asking)
	}
	if ctx.Err() == nil {
		q.note(err)
	}
}

func (q *Queue) note(err error) {
	if err == nil {
		if q.failure.Swap(nil) != nil {
			q.config.Log.Info("Kafka takes orders", "topic", q.orders)
		}
	} else if before := q.failure.Swap(&err); before == nil || before == &errUnchecked {
		q.config.Log.Warn("Kafka is unavailable, so every order is decided while its caller waits", "error", err)
	}
}

// createTopics asks only for those that are missing, so a user who may not create any can use ones that exist.
func (q *Queue) createTopics(ctx context.Context) error {
	existing, err := q.admin.ListTopics(ctx, q.orders, q.setAside, q.event)
	if err != nil {
		return err
	}
	for topic, partitions := range map[string]int32{q.orders: orderPartitions, q.setAside: 1, q.event: 1} {
		if existing.Has(topic) {
			continue
		}
		if _, err := q.admin.CreateTopic(ctx, partitions, brokersChoice, nil, topic); err != nil && !errors.Is(err, kerr.TopicAlreadyExists) {
			return fmt.Errorf("the topic %s cannot be created: %w", topic, err)
		}
	}
	return nil
}

// produce returns how many of the first records were acknowledged. The client's own timeout
// does not end the wait for a record that is in flight, so the rest may still arrive.
func (q *Queue) produce(ctx context.Context, records ...*kgo.Record) (int, error) {
	type result struct {
		index int
		err   error
	}
	ctx, cancel := context.WithTimeout(ctx, callTimeout)
	defer cancel()
	results := make(chan result, len(records))
	for i, record := range records {
		q.client.Produce(ctx, record, func(_ *kgo.Record, err error) { results <- result{i, err} })
	}
	acknowledged, first := make([]bool, len(records)+1), 0
	for first < len(records) {
		select {
		case <-ctx.Done():
			return first, ctx.Err()
		case r := <-results:
			if r.err != nil {
				return first, r.err
			}
			for acknowledged[r.index] = true; acknowledged[first]; {
				first++
			}
		}
	}
	return first, nil
}

// Send returns once Kafka has an order's message. Orders that start with the same product are decided in the order sent.
func (q *Queue) Send(order *Order, message []byte) error {
	record := &kgo.Record{Topic: q.orders, Key: []byte(order.Basket.Keys[0]), Value: message, Headers: q.headers}
	// One caller who hangs up must not fail the others in its batch.
	if _, err := q.produce(context.Background(), record); err != nil {
		q.note(err)
		return fmt.Errorf("%w: %w", ErrUnacknowledged, err)
	}
	return nil
}

// Lag counts the messages of the order topic that are not decided yet.
func (q *Queue) Lag(ctx context.Context) (int64, error) {
	if failure := q.failure.Load(); failure != nil {
		return 0, *failure
	}
	ctx, cancel := context.WithTimeout(ctx, checkInterval)
	defer cancel()
	decided, decidedErr := q.admin.FetchOffsets(ctx, q.group)
	if errors.Is(decidedErr, kerr.GroupIDNotFound) {
		decidedErr = nil
	}
	starts, startsErr := q.admin.ListStartOffsets(ctx, q.orders)
	ends, endsErr := q.admin.ListEndOffsets(ctx, q.orders)
	var lag int64
	ends.Each(func(end kadm.ListedOffset) {
		start, _ := starts.Lookup(end.Topic, end.Partition)
		done, _ := decided.Lookup(end.Topic, end.Partition)
		lag += max(0, end.Offset-max(start.Offset, done.At))
	})
	return lag, errors.Join(decidedErr, startsErr, endsErr)
}
