// Package load is a closed-loop HTTP load generator: each connection sends its next request when the last is answered.
//
// It shares its cores with what it measures, so it does little: connections stay open, requests are built beforehand
// and written with one call, and answers are searched instead of decoded.
package load

import (
	"context"
	"slices"
	"sync"
	"sync/atomic"
	"time"
)

// Generator sends load to one deployment. It never repeats an id.
type Generator struct {
	// Addrs are the nodes, as host:port. Connections are dealt evenly among them.
	Addrs []string
	// Key, if set, is the API key that each request has.
	Key string

	lastID, nextJob atomic.Uint64
}

// Plan describes one run.
type Plan struct {
	// Jobs are sent in turn from FirstJob on, and then again.
	Jobs        []Job
	FirstJob    int
	Connections int
	// Warmup is load that is not measured. Duration follows it without a pause.
	Warmup, Duration time.Duration
}

// Result is what one run saw.
type Result struct {
	// Rate is the orders a second that were answered rightly during the measured time.
	Rate float64
	// P50 and P99 are over all right jobs that were in flight during the measured time, however late they ended.
	P50, P99 time.Duration
	// Tally covers the whole run, with its warm-up.
	Tally
}

// Tally counts what was acknowledged and what went wrong.
type Tally struct {
	Acknowledged Units
	// InDoubt is what the wrong jobs asked for. A server may have committed some of it before it failed to say so.
	InDoubt Units
	// Wrong counts the jobs that got any other answer than the right one, and Example shows one.
	Wrong   int
	Example string
}

// Add counts other into t.
func (t *Tally) Add(other Tally) {
	t.Acknowledged = t.Acknowledged.Add(other.Acknowledged)
	t.InDoubt = t.InDoubt.Add(other.InDoubt)
	t.Wrong += other.Wrong
	if t.Example == "" {
		t.Example = other.Example
	}
}

// Run sends the plan's load, and returns once every request has been answered or has timed out.
func (g *Generator) Run(ctx context.Context, plan Plan) (Result, error) {
	if g.Key != "" {
		plan.Jobs = withKey(plan.Jobs, g.Key)
	}
	clients := make([]*client, plan.Connections)
	for i := range clients {
		clients[i] = &client{addr: g.Addrs[i%len(g.Addrs)]}
		if err := clients[i].connect(); err != nil {
			return Result{}, err
		}
		defer clients[i].close()
	}

	g.nextJob.Store(uint64(plan.FirstJob))
	from := time.Now().Add(plan.Warmup)
	measured := window{from: from, until: from.Add(plan.Duration)}
	shares := make([]share, len(clients))
	var running sync.WaitGroup
	for i, c := range clients {
		running.Go(func() { shares[i] = g.drive(ctx, c, plan.Jobs, measured) })
	}
	running.Wait()

	var result Result
	var latencies []time.Duration
	for _, s := range shares {
		result.Add(s.Tally)
		result.Rate += float64(s.orders) / plan.Duration.Seconds()
		latencies = append(latencies, s.latencies...)
	}
	if len(latencies) > 0 {
		slices.Sort(latencies)
		result.P50, result.P99 = latencies[len(latencies)/2], latencies[len(latencies)*99/100]
	}
	return result, ctx.Err()
}

type window struct{ from, until time.Time }

// share is one connection's part of a result.
type share struct {
	Tally
	orders    int
	latencies []time.Duration
}

func (g *Generator) drive(ctx context.Context, c *client, jobs []Job, measured window) share {
	var s share
	for began := time.Now(); began.Before(measured.until) && ctx.Err() == nil; {
		job := &jobs[(g.nextJob.Add(1)-1)%uint64(len(jobs))]
		firstID := g.lastID.Add(uint64(job.Orders)) - uint64(job.Orders) + 1
		err := c.do(job, firstID)
		ended := time.Now()
		if err != nil {
			s.Add(Tally{InDoubt: job.Units, Wrong: 1, Example: err.Error()})
		} else {
			s.Acknowledged = s.Acknowledged.Add(job.Units)
			if ended.After(measured.from) {
				s.latencies = append(s.latencies, ended.Sub(began))
				if ended.Before(measured.until) {
					s.orders += job.Orders
				}
			}
		}
		began = ended
	}
	return s
}
