package flash

import (
	"context"
	"errors"
	"slices"
	"strconv"
	"sync"
	"sync/atomic"
	"time"

	"github.com/redis/go-redis/v9"

	"github.com/stocklock/stocklock/internal/coordinator"
	"github.com/stocklock/stocklock/internal/ledger"
	"github.com/stocklock/stocklock/internal/store"
	"github.com/stocklock/stocklock/internal/wake"
	"github.com/stocklock/stocklock/inventory"
	"github.com/stocklock/stocklock/orders"
)

// An order that finds the last units held by other attempts waits to see how those end, since the
// database may refuse them. It looks again after firstPause, which is about one commit, then after twice
// that, and so on up to lastPause. Then it lets the database decide.
const (
	firstPause = 4 * time.Millisecond
	lastPause  = 256 * time.Millisecond
)

// Placement is a checked request for a new cart or order, with the order that its command places.
type Placement struct {
	*ledger.Request
	Order *orders.Request
}

// gate keeps the orders that cannot be filled off the write path.
type gate struct {
	*outbox
	store       *store.Store
	coordinator *coordinator.Coordinator

	catalogue   atomic.Pointer[catalogue]
	lastAttempt atomic.Int64
	takes       batcher[*attempt, ruling]
	refusals    batcher[*ledger.Request, *inventory.Refusal]

	// doubted asks for an early sync. syncing lets one run at a time.
	doubted wake.Signal
	syncing sync.Mutex
	// suspects may be kits that draw on a sale.
	suspectsMu sync.Mutex
	suspects   map[inventory.Key]struct{}
}

// ruling is what the take script returns.
type ruling int

const (
	taken ruling = iota
	short
	contended
)

// attempt is one order's pass through the gate. It has a name of its own, since a refused id may be used again.
type attempt struct {
	demand
	// name is empty to take nothing.
	name string
	// position is the order's among those that were placed together.
	position int
	ruling   ruling
	refusal  error
}

// place answers each order: with a refusal from the gate, or else from the write path.
func (g *gate) place(ctx context.Context, placements []Placement) []ledger.Verdict {
	known := g.catalogue.Load()
	attempts := g.screen(ctx, known, placements, true)
	verdicts := make([]ledger.Verdict, len(placements))
	for _, a := range attempts {
		verdicts[a.position].Err = a.refusal
	}
	var passed []*ledger.Request
	for i, placement := range placements {
		if verdicts[i].Err == nil {
			passed = append(passed, placement.Request)
		}
	}
	if len(passed) == 0 {
		return verdicts
	}
	decided := g.coordinator.DoAll(ctx, passed)
	for i := range verdicts {
		if verdicts[i].Err == nil {
			verdicts[i], decided = decided[0], decided[1:]
			g.lookForKits(known, placements[i])
		}
	}
	// The counts that these orders left are in the outbox already, so the units never show twice.
	for _, a := range attempts {
		if a.ruling == taken {
			g.add(func(p *parcel) { p.attempts = append(p.attempts, a.name) })
		}
	}
	return verdicts
}

// screen returns an attempt for each order that draws on a sale. With hold, those that are taken must be given back.
func (g *gate) screen(ctx context.Context, known *catalogue, placements []Placement, hold bool) []*attempt {
	var attempts, open []*attempt
	for i, placement := range placements {
		if !slices.ContainsFunc(placement.Order.Basket.Keys, known.covers) || g.down.Load() {
			continue
		}
		a := &attempt{demand: known.demandOf(placement.Order.Basket), position: i, ruling: short}
		attempts = append(attempts, a)
		now := time.Now()
		if a.soldOut || slices.ContainsFunc(a.sales, func(s *sale) bool { return s.CheckOpen(now) != nil }) {
			continue
		}
		if open = append(open, a); hold {
			a.name = g.node + "/" + strconv.FormatInt(g.lastAttempt.Add(1), 36)
		}
	}
	for pause := firstPause; len(open) > 0; pause *= 2 {
		rulings, err := g.takes.ask(open...)
		if err != nil {
			return nil
		}
		for i, a := range open {
			a.ruling = rulings[i]
		}
		// The orders of a batch would be waiting for each other.
		if len(placements) > 1 || rulings[0] != contended || pause > lastPause || !wake.Sleep(ctx, pause) {
			break
		}
	}
	g.refuse(known, placements, attempts)
	return attempts
}

func (g *gate) take(attempts []*attempt) ([]ruling, error) {
	replies := make([]*redis.Cmd, len(attempts))
	err := g.send(func(ctx context.Context, pipe redis.Pipeliner) {
		for i, a := range attempts {
			args := append(make([]any, 0, 1+2*len(a.lines)), a.name)
			for _, line := range a.lines {
				args = append(args, line.counter, line.units)
			}
			replies[i] = takeScript.EvalSha(ctx, pipe, g.gate, args...)
		}
	})
	if err != nil {
		return nil, err
	}
	rulings := make([]ruling, len(attempts))
	for i, reply := range replies {
		number, _ := reply.Int()
		rulings[i] = ruling(number)
	}
	return rulings, nil
}

// refuse gives each attempt that Redis found short the refusal that the database has for it, if any, and counts them all.
func (g *gate) refuse(known *catalogue, placements []Placement, attempts []*attempt) {
	var doomed []*attempt
	var requests []*ledger.Request
	for _, a := range attempts {
		if a.ruling != short {
			continue
		}
		request := *placements[a.position].Request
		// A shortage is found before a limit, so what the customer has bought need not be read.
		request.Needs.Limits = false
		var components []inventory.Key
		for _, key := range request.Needs.Claim {
			components = append(components, known.kits[key]...)
		}
		if len(components) > 0 {
			request.Needs.Add(&inventory.Unprepared{Keys: components, Claim: true})
		}
		if request.Needs.Lines() <= orders.MaxProducts {
			doomed, requests = append(doomed, a), append(requests, &request)
		}
	}
	// If the database fails, the write path deals with that.
	refusals, _ := g.refusals.ask(requests...)
	for i, refusal := range refusals {
		if refusal == nil {
			continue
		}
		doomed[i].refusal = refusal
		for _, shortage := range refusal.Shortages {
			if !doomed[i].soldOut && shortage.Sellable == 0 && shortage.Location == "" {
				known.setSoldOut(inventory.KeyOf(shortage.SKU), true)
			}
		}
	}
	for _, a := range attempts {
		for _, sale := range a.sales {
			if a.refusal != nil {
				sale.refused.Add(1)
			} else {
				sale.admitted.Add(1)
			}
		}
	}
}

// confirm looks up the ids and products of many orders with one set of reads, and no lock or transaction. So a
// retry of an order that won is never refused, a refusal is the write path's own, and a stale Redis refuses nobody.
func (g *gate) confirm(requests []*ledger.Request) ([]*inventory.Refusal, error) {
	ctx, cancel := context.WithTimeout(context.Background(), databaseTimeout)
	defer cancel()
	verdicts, err := g.store.Rehearse(ctx, requests)
	refusals := make([]*inventory.Refusal, len(requests))
	for i, verdict := range verdicts {
		if verdict.Result.Created {
			// Redis was wrong. The later orders were judged as if this one had been placed, which it may never be.
			g.doubted.Raise()
			break
		}
		refusal, refused := errors.AsType[*inventory.Refusal](verdict.Err)
		if refused && (refusal.Code == inventory.InsufficientStock || refusal.Code == inventory.SaleNotOpen) {
			refusals[i] = refusal
		}
	}
	return refusals, err
}

// noteCommit sends the new counts of the sales' products, whatever changed them.
func (g *gate) noteCommit(outcome *store.Outcome) {
	known := g.catalogue.Load()
	var counts []correction
	for _, product := range outcome.Products {
		if product.Sale == 0 {
			continue
		}
		if known.sales[product.Sale] == nil {
			g.doubted.Raise()
		}
		known.setSoldOut(product.Key, sellable(product) == 0)
		for counter, count := range countsOf(product) {
			counts = append(counts, correction{counter: counter, count: count.String()})
		}
	}
	if len(counts) == 0 {
		return
	}
	g.add(func(p *parcel) { p.counts = append(p.counts, counts...) })
	// This finds the kits of queued orders, which come to the write path by another way.
	for _, product := range outcome.Products {
		if product.IsKit() {
			g.suspect(known, product.Key)
		}
	}
}
