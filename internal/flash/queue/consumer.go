package queue

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/stocklock/stocklock/internal/coordinator"
	"github.com/stocklock/stocklock/internal/ledger"
	"github.com/stocklock/stocklock/internal/store"
	"github.com/stocklock/stocklock/internal/wake"
	"github.com/stocklock/stocklock/inventory"
)

const (
	// maxPoll is about one commit of small orders.
	maxPoll = store.MaxBatch
	// maxFetchBytes bounds the memory that a backlog takes.
	maxFetchBytes = 4 << 20
	// sessionTimeout is how long a dead node keeps its partitions. It is the least that a broker allows by default.
	sessionTimeout = 6 * time.Second
	// turn is the longest that an order for a locked product holds up those behind it.
	turn = 500 * time.Millisecond
	// maxErrorLength keeps a header and a line of log short.
	maxErrorLength = 500
)

// consume commits an offset only after the database has committed its order. A
// message that comes again is a retry under the same id, and so changes nothing.
func (q *Queue) consume(ctx context.Context, settled func(stored, dropped []string)) {
	client, err := q.connect(
		kgo.ConsumerGroup(q.group), kgo.ConsumeTopics(q.orders), kgo.ConsumeResetOffset(kgo.NewOffset().AtStart()),
		kgo.DisableAutoCommit(), kgo.BlockRebalanceOnPoll(), kgo.FetchMaxBytes(maxFetchBytes),
		kgo.SessionTimeout(sessionTimeout), kgo.HeartbeatInterval(sessionTimeout/6),
	)
	if err != nil {
		q.config.Log.ErrorContext(ctx, "the consumer of orders could not start", "error", err)
		return
	}
	defer leave(client)
	for ctx.Err() == nil {
		fetches := client.PollRecords(ctx, maxPoll)
		if err := fetches.Err(); err != nil && ctx.Err() == nil {
			// An outage is logged once, when it is found.
			if q.IsUp() {
				q.config.Log.WarnContext(ctx, "orders could not be read from Kafka", "error", err)
			}
			wake.Sleep(ctx, checkInterval)
		}
		if records := fetches.Records(); len(records) > 0 {
			d := delivery{Queue: q}
			if d.settle(ctx, records) {
				settled(d.stored, d.dropped)
				q.commit(ctx, client, records)
			}
		}
		client.AllowRebalance()
	}
}

// leave hands the partitions over at once, unless the brokers are down.
func leave(client *kgo.Client) {
	ctx, cancel := context.WithTimeout(context.Background(), checkInterval)
	defer cancel()
	if client.LeaveGroupContext(ctx) == nil {
		client.Close()
	} else {
		go client.Close()
	}
}

func (q *Queue) commit(ctx context.Context, client *kgo.Client, records []*kgo.Record) {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), callTimeout)
	defer cancel()
	if err := client.CommitRecords(ctx, records...); err != nil {
		q.config.Log.WarnContext(ctx, "offsets could not be committed, so some orders may be read again", "error", err)
	}
}

// delivery is the work on the records of one poll.
type delivery struct {
	*Queue
	stored, dropped []string
	// forwards go to the back of the order topic, or to the topic of those set aside.
	forwards []*kgo.Record
}

type pending struct {
	record  *kgo.Record
	request *ledger.Request
}

// settle returns once each record is in the database or in Kafka again. It reports false if ctx ended first.
func (d *delivery) settle(ctx context.Context, records []*kgo.Record) bool {
	var undecided []pending
	for _, record := range slices.DeleteFunc(slices.Clone(records), d.isForeign) {
		if request, err := requestOf(record); err != nil {
			d.putAside(record, err)
		} else {
			undecided = append(undecided, pending{record, request})
		}
	}
	for undecided = d.decide(ctx, undecided); len(undecided) > 0; undecided = d.decide(ctx, undecided) {
		if !wake.Sleep(ctx, retryPause) {
			return false
		}
	}
	for len(d.forwards) > 0 {
		// The client owns a record that it was given, even after a failure.
		copies := make([]*kgo.Record, len(d.forwards))
		for i, record := range d.forwards {
			copies[i] = new(*record)
		}
		sent, err := d.produce(ctx, copies...)
		if d.forwards = d.forwards[sent:]; err != nil {
			if d.note(err); !wake.Sleep(ctx, checkInterval) {
				return false
			}
		}
	}
	return true
}

func (d *delivery) isForeign(record *kgo.Record) bool {
	return slices.ContainsFunc(record.Headers, func(h kgo.RecordHeader) bool {
		return h.Key == instanceHeader && string(h.Value) != d.config.Instance
	})
}

func requestOf(record *kgo.Record) (*ledger.Request, error) {
	order, err := Decode(record.Value)
	if err != nil {
		return nil, err
	}
	command, err := ledger.PlaceOrReject(order.Request)
	return &ledger.Request{Command: command, Actor: order.Actor, Retry: order.Retry}, err
}

// decide gives the orders one turn on the write path, and returns those that need another.
func (d *delivery) decide(ctx context.Context, orders []pending) (again []pending) {
	waiting, cancel := context.WithTimeout(ctx, turn)
	defer cancel()
	var late []pending
	for i, verdict := range d.config.Coordinator.DoAll(waiting, requestsOf(orders)) {
		order, err := orders[i], verdict.Err
		switch id := order.request.Needs.NewOrder; {
		case err == nil:
			d.stored = append(d.stored, id)
		case isLocked(err), errors.Is(err, context.DeadlineExceeded):
			late = append(late, order)
		case errors.Is(err, coordinator.ErrOverloaded), errors.Is(err, coordinator.ErrUnavailable),
			errors.Is(err, store.ErrUnavailable), errors.Is(err, context.Canceled):
			again = append(again, order)
		default:
			d.dropped = append(d.dropped, id)
			d.putAside(order.record, err)
		}
	}
	return append(again, d.passOverLocked(ctx, late)...)
}

// passOverLocked sends the orders that wait for a locked product to the back of the topic, and returns the others.
func (d *delivery) passOverLocked(ctx context.Context, orders []pending) (others []pending) {
	if len(orders) == 0 {
		return nil
	}
	ctx, cancel := context.WithTimeout(ctx, callTimeout)
	defer cancel()
	verdicts, err := d.config.Store.Rehearse(ctx, requestsOf(orders))
	for i, order := range orders {
		if err == nil && isLocked(verdicts[i].Err) {
			d.forwards = append(d.forwards, &kgo.Record{Topic: d.orders, Key: order.record.Key, Value: order.record.Value, Headers: d.headers})
		} else {
			others = append(others, order)
		}
	}
	return others
}

func (d *delivery) putAside(record *kgo.Record, cause error) {
	reason := fmt.Sprintf("%.*s", maxErrorLength, cause)
	source := fmt.Sprintf("%s/%d@%d", record.Topic, record.Partition, record.Offset)
	d.config.Log.Error("a message could not be used, and is set aside", "topic", d.setAside, "source", source, "error", reason)
	d.forwards = append(d.forwards, &kgo.Record{
		Topic: d.setAside, Value: record.Value[:min(len(record.Value), maxMessageBytes)],
		Headers: slices.Concat(d.headers, []kgo.RecordHeader{{Key: "error", Value: []byte(reason)}, {Key: "source", Value: []byte(source)}}),
	})
}

func requestsOf(orders []pending) []*ledger.Request {
	requests := make([]*ledger.Request, len(orders))
	for i, order := range orders {
		requests[i] = order.request
	}
	return requests
}

func isLocked(err error) bool {
	refusal, refused := errors.AsType[*inventory.Refusal](err)
	return refused && refusal.Code == inventory.ProductLocked
}
