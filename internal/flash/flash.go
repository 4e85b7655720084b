// Package flash puts Redis in front of the database for the busiest moments: a gate that keeps the
// orders of a sold-out sale off the write path, a cache of availability, and the record of queued orders.
//
// Redis is never the truth. It confirms no order, each refusal is checked against the database, and
// while it is down everything takes the normal path. The cache alone may be behind, by up to a second.
package flash

import (
	"context"
	"errors"
	"log/slog"
	"sync"
	"time"

	"github.com/redis/go-redis/v9"

	"github.com/stocklock/stocklock/internal/coordinator"
	"github.com/stocklock/stocklock/internal/flash/binlog"
	"github.com/stocklock/stocklock/internal/flash/queue"
	"github.com/stocklock/stocklock/internal/ledger"
	"github.com/stocklock/stocklock/internal/store"
	"github.com/stocklock/stocklock/internal/wake"
	"github.com/stocklock/stocklock/inventory"
)

// Config has the parts of a Service.
type Config struct {
	Store       *store.Store
	Coordinator *coordinator.Coordinator
	// Redis must honour the deadlines of contexts. Prefix starts every key in it.
	Redis        redis.UniversalClient
	Prefix, Node string
	// Binlog is nil to keep the cache fresh by double delete.
	Binlog *binlog.Follower
	// Queue is nil to decide every order while its caller waits.
	Queue             *queue.Queue
	ReconcileInterval time.Duration
	Log               *slog.Logger
}

// Service is safe for concurrent use.
type Service struct {
	config  Config
	outbox  *outbox
	gate    *gate
	cache   *cache
	intake  *intake
	started bool
}

// New hooks a service into a coordinator that has not started.
func New(config Config) *Service {
	out := &outbox{link: &link{keyspace: newKeyspace(config.Prefix), client: config.Redis, log: config.Log}, node: config.Node, added: wake.New()}

	g := &gate{outbox: out, store: config.Store, coordinator: config.Coordinator, doubted: wake.New(), suspects: map[inventory.Key]struct{}{}}
	g.takes.serve, g.refusals.serve = g.take, g.confirm
	g.catalogue.Store(&catalogue{})

	c := &cache{outbox: out, store: config.Store}
	c.hits.serve, c.misses.serve = eachOnce(c.read), eachOnce(c.load)
	if config.Binlog == nil {
		config.Coordinator.BeforeCommit(func(outcome *store.Outcome) { c.forgetTwice(changedKeys(outcome)) })
	} else {
		c.blind.Store(true)
	}
	config.Coordinator.AfterCommit(func(batch coordinator.Batch) {
		c.forget(changedKeys(batch.Outcome))
		g.noteCommit(batch.Outcome)
	})

	in := &intake{link: out.link, store: config.Store}
	in.lookups.serve, in.marks.serve = in.lookUp, in.mark
	return &Service{config: config, outbox: out, gate: g, cache: c, intake: in}
}

// Run keeps Redis in step with the database until ctx ends.
func (s *Service) Run(ctx context.Context) {
	var loops sync.WaitGroup
	loops.Go(func() { s.outbox.run(ctx) })
	loops.Go(func() { s.gate.run(ctx) })
	loops.Go(func() { s.reconcileInTurn(ctx) })
	if s.config.Binlog != nil {
		loops.Go(func() { s.config.Binlog.Run(ctx, binlogSink{s.cache}) })
	}
	loops.Wait()
}

// Close sends what the last commits left for Redis. Call it once the coordinator is closed.
func (s *Service) Close() {
	if !s.started {
		return
	}
	// If this fails, the sales' figures lack this node's last orders.
	_ = s.gate.send(s.gate.saveTallies)
	s.outbox.leave()
}

// Start readies the gate and the cache, before the node takes requests.
func (s *Service) Start(ctx context.Context) {
	s.started = true
	if s.config.Binlog == nil {
		// Nothing says what changed while no node was running.
		s.cache.forgetAll()
	}
	s.Warm(ctx)
}

// Warm loads the sales as they are now into this node, and their counts into Redis. If it fails, Run does so later.
func (s *Service) Warm(ctx context.Context) { s.gate.refresh(ctx) }

// Place is the coordinator's DoAll for new carts and orders, with the gate in front of it.
func (s *Service) Place(ctx context.Context, placements ...Placement) []ledger.Verdict {
	return s.gate.place(ctx, placements)
}

// Availability is the store's Stock from the cache. Its products are shared, and have only what Stock.Availability reads.
func (s *Service) Availability(keys []inventory.Key) (*inventory.Stock, error) {
	return s.cache.stock(keys)
}

// PingBinlog checks that the binlog is being followed.
func (s *Service) PingBinlog(context.Context) error {
	if s.cache.blind.Load() {
		return errors.New("the follower is not connected, or has not caught up")
	}
	return nil
}

// Ping checks that Redis answers.
func (s *Service) Ping(ctx context.Context) error { return s.config.Redis.Ping(ctx).Err() }
