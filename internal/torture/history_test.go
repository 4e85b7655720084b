package torture

import (
	"errors"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"time"

	"github.com/anishathalye/porcupine"

	"github.com/stocklock/stocklock/api"
	"github.com/stocklock/stocklock/client"
)

var epoch = time.Now()

// clock is the time in a history.
func clock() int64 { return int64(time.Since(epoch)) }

// operation leaves an unknown outcome open for ever: it may take effect at any later time, or after all that was seen.
func operation(c call, a answer, sent, answered int64) porcupine.Operation {
	if a.unknown {
		answered = math.MaxInt64
	}
	return porcupine.Operation{Input: c, Output: a, Call: sent, Return: answered}
}

type shelf struct {
	number  int
	stocked sync.Once

	mu      sync.Mutex
	history []porcupine.Operation
	// deadlines has those that the clients were told.
	deadlines [shelfOrders]time.Time
}

func (s *shelf) sku(product int) string { return fmt.Sprintf("shelf-%d-%d", s.number, product) }
func (s *shelf) id(order int) string    { return fmt.Sprintf("order-%d-%d", s.number, order) }

func (s *shelf) record(c call, a answer, sent int64) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.history = append(s.history, operation(c, a, sent, clock()))
}

func answerOf(order *api.Order, err error) answer {
	refusal, refused := errors.AsType[*client.Error](err)
	switch {
	case err == nil && order != nil:
		return answer{status: order.Status}
	case err == nil:
		return answer{}
	case refused && !isUnknown(err):
		return answer{refusal: refusal.Code}
	}
	return answer{unknown: true}
}

func countsOf(stock *api.Stock) api.Counts {
	return api.Counts{Available: stock.Available, Pre: stock.Pre, Locked: stock.Locked, Sold: stock.Sold}
}

// verify ends the load, adds what the database has now to each history, checks them, and audits the books.
func (r *rig) verify() {
	r.load.stop()
	sent := clock()
	var orders map[string]api.Order
	var counts map[string]api.Counts
	r.eventually("read everything", func() (err error) {
		orders, counts, err = r.readEverything()
		return err
	})
	for _, id := range r.acknowledged {
		if _, found := orders[id]; !found {
			r.Errorf("the acknowledged order %s is lost", id)
		}
	}
	operations := 0
	for _, s := range r.load.shelves {
		for i := range shelfProducts {
			s.record(call{verb: count, subject: i}, answer{counts: counts[s.sku(i)]}, sent)
		}
		for i := range shelfOrders {
			seen := answer{refusal: api.CodeNotFound}
			if order, found := orders[s.id(i)]; found {
				seen = answer{status: order.Status}
				r.checkDeadline(order, s.deadlines[i])
			}
			s.record(call{verb: look, subject: i}, seen, sent)
		}
		operations += len(s.history)
	}
	for _, s := range r.load.shelves {
		if !r.checkHistory(s) {
			break
		}
	}
	r.Logf("checked %d operations on %d shelves, %d of them with an unknown outcome", operations, len(r.load.shelves), r.load.unknown.Load())
	r.eventually("audit", func() error {
		audit, err := r.nodes[0].GetAudit(r.Context())
		if err == nil && !audit.OK {
			r.Errorf("the audit found %d problems, the first: %+v", len(audit.Problems), audit.Problems[0])
		}
		return err
	})
}

func (r *rig) readEverything() (map[string]api.Order, map[string]api.Counts, error) {
	orders, counts := map[string]api.Order{}, map[string]api.Counts{}
	all := api.ListOrdersParams{Limit: new(int64(1000))}
	if r.idle {
		all.SKU = hot // The fault's own orders are huge, and in no history.
	}
	for order, err := range r.nodes[1].AllOrders(r.Context(), all) {
		if err != nil {
			return nil, nil, err
		}
		orders[order.ID] = order
	}
	for stock, err := range r.nodes[1].AllStock(r.Context(), api.ListStockParams{Limit: all.Limit}) {
		if err != nil {
			return nil, nil, err
		}
		counts[stock.SKU] = countsOf(&stock)
	}
	return orders, counts, nil
}

func (r *rig) checkDeadline(order api.Order, told time.Time) {
	switch inTime := order.UpdatedAt.Before(told); {
	case told.IsZero():
	case order.Status == api.OrderStatusPaid && !inTime, order.Status == api.OrderStatusExpired && inTime:
		r.Errorf("%s became %s at %s, and its deadline was %s", order.ID, order.Status, order.UpdatedAt, told)
	case order.Status == api.OrderStatusLocked && !order.ExpiresAt.Equal(told):
		r.Errorf("the deadline of %s moved from %s to %s", order.ID, told, order.ExpiresAt)
	}
}

func (r *rig) checkHistory(s *shelf) bool {
	result := porcupine.CheckOperationsTimeout(shelfModel, s.history, patience)
	if result == porcupine.Ok {
		return true
	}
	var lines strings.Builder
	for i := range s.history {
		op := &s.history[i]
		op.ClientId = i
		fmt.Fprintf(&lines, "%s to %s: %s\n", time.Duration(op.Call), time.Duration(op.Return), shelfModel.DescribeOperation(op.Input, op.Output))
	}
	dir, err := os.MkdirTemp("", "stocklock-history-") // It must outlive the test.
	r.check(err)
	picture := filepath.Join(dir, "history.html")
	_, info := porcupine.CheckOperationsVerbose(shelfModel, s.history, patience)
	r.check(porcupine.VisualizePath(shelfModel, info, picture))
	r.Errorf("seed %d: Porcupine calls the history of shelf %d %s; see %s\n%s", *seed, s.number, result, picture, &lines)
	return false
}
