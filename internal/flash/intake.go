package flash

import (
	"context"
	"errors"
	"time"

	"github.com/redis/go-redis/v9"

	"github.com/stocklock/stocklock/internal/flash/queue"
	"github.com/stocklock/stocklock/internal/ledger"
	"github.com/stocklock/stocklock/internal/store"
	"github.com/stocklock/stocklock/inventory"
	"github.com/stocklock/stocklock/orders"
)

const (
	// queuedTTL removes the record of an order that no consumer ever decides.
	queuedTTL = 24 * time.Hour
	// decidedTTL keeps the record for whoever looked in the database just before the order got there.
	decidedTTL = databaseTimeout
)

// intake records in Redis the orders that are waiting in Kafka.
type intake struct {
	*link
	store   *store.Store
	lookups batcher[*ledger.Request, bool]
	marks   batcher[mark, string]
}

type mark struct {
	id      string
	message []byte
}

// Submit queues an order, and returns it as queued once Kafka has it. Created is false for a retry. An
// order that cannot be queued, or whose id the database has, is decided at once, as Place would.
func (s *Service) Submit(ctx context.Context, placement Placement) ledger.Verdict {
	if verdict, handled := s.enqueue(ctx, placement); handled {
		return verdict
	}
	return s.Place(ctx, placement)[0]
}

func (s *Service) enqueue(ctx context.Context, placement Placement) (verdict ledger.Verdict, handled bool) {
	kafka, in := s.config.Queue, s.intake
	// A lock could end while its holder's order waits.
	if kafka == nil || !kafka.IsUp() || in.down.Load() || placement.Token != 0 {
		return verdict, false
	}
	order := &queue.Order{Request: placement.Order, Actor: placement.Actor, Retry: placement.Retry, QueuedAt: time.Now().UTC().Truncate(time.Microsecond)}
	message, fits := queue.Encode(order)
	if !fits {
		return verdict, false
	}
	known := s.gate.catalogue.Load()
	if attempts := s.gate.screen(ctx, known, []Placement{placement}, false); len(attempts) > 0 && attempts[0].refusal != nil {
		// A retry of an order that is still queued is not refused: the consumer has the last word on it.
		if in.find(order.ID) == nil {
			return ledger.Verdict{Err: attempts[0].refusal}, true
		}
	}
	if fresh, err := in.lookups.ask(placement.Request); err != nil || !fresh[0] {
		return verdict, false
	}
	marked, err := in.marks.ask(mark{order.ID, message})
	if err != nil {
		return verdict, false
	}
	// No two calls have the same message, since it has the time.
	created := marked[0] == string(message)
	if !created {
		earlier, err := queue.Decode([]byte(marked[0]))
		if err != nil {
			return verdict, false
		}
		if err := ledger.CheckRetry(earlier.Record(), placement.Order); err != nil {
			return ledger.Verdict{Err: err}, true
		}
		// It is sent again all the same, since its first node may have died before Kafka had it.
		order = earlier
	}
	if err := kafka.Send(order, message); err != nil {
		if created {
			s.Settled(nil, []string{order.ID})
		}
		return ledger.Verdict{Err: err}, true
	}
	return ledger.Verdict{Result: ledger.Result{Created: created, Order: order.Record()}}, true
}

// lookUp reports, for each request, that the database has neither its id nor its Idempotency-Key.
func (in *intake) lookUp(requests []*ledger.Request) ([]bool, error) {
	questions := make([]*ledger.Request, len(requests))
	for i, request := range requests {
		questions[i] = &ledger.Request{Command: ledger.Acknowledge(), Retry: request.Retry}
		questions[i].Needs.NewOrder = request.Needs.NewOrder
	}
	ctx, cancel := context.WithTimeout(context.Background(), databaseTimeout)
	defer cancel()
	verdicts, err := in.store.Rehearse(ctx, questions)
	fresh := make([]bool, len(requests))
	for i, verdict := range verdicts {
		refusal, refused := errors.AsType[*inventory.Refusal](verdict.Err)
		fresh[i] = refused && refusal.Code == inventory.NotFound
	}
	return fresh, err
}

// mark records each order unless its id is queued already, and returns the message that its id then has.
// A mark with no message only looks.
func (in *intake) mark(marks []mark) ([]string, error) {
	replies := make([]*redis.StringCmd, len(marks))
	err := in.send(func(ctx context.Context, pipe redis.Pipeliner) {
		for i, m := range marks {
			if m.message != nil {
				pipe.SetNX(ctx, in.queued(m.id), m.message, queuedTTL)
			}
			replies[i] = pipe.Get(ctx, in.queued(m.id))
		}
	})
	if err != nil {
		return nil, err
	}
	messages := make([]string, len(marks))
	for i, reply := range replies {
		messages[i] = reply.Val()
	}
	return messages, nil
}

func (in *intake) find(id string) *orders.Order {
	marked, err := in.marks.ask(mark{id: id})
	if err != nil || marked[0] == "" {
		return nil
	}
	order, err := queue.Decode([]byte(marked[0]))
	if err != nil {
		return nil
	}
	return order.Record()
}

// Queued returns the order with this id if it is waiting in Kafka, or else nil. Look in the database first.
func (s *Service) Queued(id string) *orders.Order {
	if s.config.Queue == nil {
		return nil
	}
	return s.intake.find(id)
}

// Settled ends the records of queued orders that the database now has, and of those that it never will.
func (s *Service) Settled(stored, dropped []string) {
	// If this fails, the records expire.
	_ = s.intake.send(func(ctx context.Context, pipe redis.Pipeliner) {
		for _, id := range stored {
			pipe.Expire(ctx, s.intake.queued(id), decidedTTL)
		}
		for _, id := range dropped {
			pipe.Del(ctx, s.intake.queued(id))
		}
	})
}
