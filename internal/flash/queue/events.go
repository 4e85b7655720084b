package queue

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/stocklock/stocklock/api"
	"github.com/stocklock/stocklock/internal/events"
	"github.com/stocklock/stocklock/internal/ledger"
)

const (
	// eventsPerPage spreads the cost of saving the cursor, and stays within the client's buffer.
	eventsPerPage = 4000
	// maxEventRetry is how soon publishing resumes after a long outage.
	maxEventRetry = 10 * time.Second
)

// Events returns the consumer that copies the feed to its topic.
func (q *Queue) Events() events.Consumer {
	return events.Consumer{Name: "kafka", Types: ledger.AllEvents, Limit: eventsPerPage, MaxRetry: maxEventRetry, Deliver: q.publish}
}

func (q *Queue) publish(ctx context.Context, page []api.Event) (int, error) {
	if failure := q.failure.Load(); failure != nil {
		return 0, *failure
	}
	records := make([]*kgo.Record, len(page))
	for i := range page {
		event := &page[i]
		encoded, err := json.Marshal(event)
		if err != nil {
			return 0, err
		}
		// With this key, the events of one order or product stay in order on a topic that is given more partitions.
		records[i] = &kgo.Record{
			Topic: q.event, Key: []byte(cmp.Or(event.Data.ID, event.Data.SKU)), Value: encoded,
			Headers: append(slices.Clip(q.headers), kgo.RecordHeader{Key: "type", Value: []byte(event.Type)}),
		}
	}
	return q.produce(ctx, records...)
}
