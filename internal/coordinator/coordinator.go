// Package coordinator is the one write path. It queues requests, gathers all
// that are waiting into a batch, has the store commit it under a claim on its
// products in the lock store, and only then answers. It holds no rule.
//
// There are two lanes. Requests that take or set stock need a claim. The rest,
// such as paying and cancelling, have a lane of their own, so they go on while a
// product is locked or the lock store is down. On MySQL the first lane has a
// second worker, for a batch that shares no product with the one in progress.
package coordinator

import (
	"context"
	"errors"
	"log/slog"
	"sync"
	"time"

	"github.com/stocklock/stocklock/internal/ledger"
	"github.com/stocklock/stocklock/internal/store"
	"github.com/stocklock/stocklock/lock"
)

var (
	// ErrOverloaded refuses a request for which there is no room. Nothing was changed.
	ErrOverloaded = errors.New("too many requests are waiting")
	// ErrUnavailable marks a request given up because the lock store failed or the node is stopping. Nothing was changed.
	ErrUnavailable = errors.New("the request cannot be served now")
)

// leastPatience lets a request ride out a brief fault even if it may not wait for a lock.
const leastPatience = time.Second

// Config has the parts of a Coordinator.
type Config struct {
	Store *store.Store
	// Locker is nil to rely on row locks alone.
	Locker lock.Locker
	// Node is shown as the owner of this coordinator's claims.
	Node string
	// LockWait is how long a request waits for a locked product, or for a store that is down.
	LockWait time.Duration
	Log      *slog.Logger
}

// Batch is a committed batch, with what it cost.
type Batch struct {
	*store.Outcome
	ClaimTime, CommitTime time.Duration
}

// Coordinator is safe for concurrent use once it is started.
type Coordinator struct {
	config           Config
	taking, settling *queue
	workers          []*worker
	room             *waitingRoom
	contention       *contention
	kits             *kitHints
	beforeCommit     []func(*store.Outcome)
	afterCommit      []func(Batch)
	running          sync.WaitGroup
}

// New returns a coordinator that does nothing until Start.
func New(config Config) *Coordinator {
	c := &Coordinator{config: config, contention: &contention{}, kits: newKitHints()}
	c.taking, c.settling = newQueue(store.MaxBatch), newQueue(maxSettlingBatch)
	c.workers = []*worker{{Coordinator: c, queue: c.settling, seat: &c.settling.first}}
	seats := []*seat{&c.taking.first}
	if config.Store.IsRemote() {
		seats = append(seats, &c.taking.second)
	}
	for _, seat := range seats {
		taker := &worker{Coordinator: c, queue: c.taking, seat: seat}
		if config.Locker != nil {
			taker.claim = &claim{locker: config.Locker, owner: config.Node}
		}
		c.workers = append(c.workers, taker)
	}
	c.room = newWaitingRoom(c)
	return c
}

// BeforeCommit adds a function that is called inside each transaction that
// is about to commit a change. It must be quick. Call this before Start.
func (c *Coordinator) BeforeCommit(hook func(*store.Outcome)) {
	c.beforeCommit = append(c.beforeCommit, hook)
}

// AfterCommit adds a function that is called after each batch and before its
// answers, from any worker. It must be quick. Call this before Start.
func (c *Coordinator) AfterCommit(hook func(Batch)) { c.afterCommit = append(c.afterCommit, hook) }

// Start begins to serve requests. Peers says who waits on the other nodes.
func (c *Coordinator) Start(peers func(context.Context) ([]Waiting, error)) {
	c.room.peers = peers
	for _, worker := range c.workers {
		c.running.Go(worker.run)
	}
	c.running.Go(c.room.run)
}

// Drain makes requests that wait for a lock give up, now and from now on, so that a node can stop.
func (c *Coordinator) Drain() { c.room.close() }

// Close answers every request that was accepted, and refuses any more.
func (c *Coordinator) Close() {
	c.Drain()
	c.taking.close()
	c.settling.close()
	c.running.Wait()
}

// Do carries out a request, and returns once that is durable. Its error is an
// *inventory.Refusal, ErrOverloaded, ErrUnavailable, store.ErrUnavailable, the
// context's, or a bug. The coordinator owns the request until then.
func (c *Coordinator) Do(ctx context.Context, request *ledger.Request) (ledger.Result, error) {
	verdict := c.DoAll(ctx, []*ledger.Request{request})[0]
	return verdict.Result, verdict.Err
}

// DoAll is Do for several requests, each of which stands alone.
func (c *Coordinator) DoAll(ctx context.Context, requests []*ledger.Request) []ledger.Verdict {
	return c.submit(&call{ctx: ctx, lockWait: c.config.LockWait}, requests)
}

// DoInLine is Do for a request for a lock, which waits as long as it says, in line with those on every node.
func (c *Coordinator) DoInLine(ctx context.Context, request *ledger.Request, owner string, wait time.Duration) (ledger.Result, error) {
	call := &call{ctx: ctx, lockWait: wait, lockOwner: owner}
	defer c.room.leaveLine(call)
	verdict := c.submit(call, []*ledger.Request{request})[0]
	return verdict.Result, verdict.Err
}

func (c *Coordinator) submit(call *call, requests []*ledger.Request) []ledger.Verdict {
	call.arrived, call.patience = time.Now(), max(call.lockWait, c.config.LockWait, leastPatience)
	verdicts, jobs := make([]ledger.Verdict, len(requests)), make([]job, len(requests))
	var taking, settling []*job
	for i, request := range requests {
		c.kits.expand(&request.Needs)
		jobs[i] = job{call: call, request: request, verdict: &verdicts[i]}
		if c.queueFor(&jobs[i]) == c.taking {
			taking = append(taking, &jobs[i])
		} else {
			settling = append(settling, &jobs[i])
		}
	}
	call.pending.Add(len(jobs))
	if call.lockOwner == "" || call.lockWait == 0 || !c.room.joinLine(&jobs[0]) {
		c.taking.admit(taking)
	}
	c.settling.admit(settling)
	call.pending.Wait()
	return verdicts
}

func (c *Coordinator) queueFor(job *job) *queue {
	if len(job.request.Needs.Claim) > 0 {
		return c.taking
	}
	return c.settling
}
