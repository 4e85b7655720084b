package bench

import (
	"context"
	"fmt"
	"net/http"
	"net/url"
	"time"

	"github.com/twmb/franz-go/pkg/kfake"

	"github.com/stocklock/stocklock/api"
	"github.com/stocklock/stocklock/internal/bench/load"
)

const (
	flashSection = "flash"
	// soldOut is a product with no stock, beside the workload's.
	soldOut = "SOLD-OUT"
	// lagPoll is how often a queue is looked at while it drains.
	lagPoll = 50 * time.Millisecond
)

var (
	gated   = &side{name: "gate", label: "stocklock --redis, in a sale", start: startStocklock(1, withMySQL, withEtcd, withRedis), prepare: openSale}
	ungated = &side{name: "no-gate", label: "stocklock, in a sale", start: startStocklock(1, withMySQL, withEtcd), prepare: openSale}
	cached  = &side{name: "cache", label: "stocklock --redis, no sale", start: startStocklock(1, withMySQL, withEtcd, withRedis)}
	queued  = &side{
		name: "kafka", label: "stocklock --kafka, answered 202", start: startStocklock(1, withMySQL, withEtcd, withRedis, withKafka),
		prepare: openSale, alongside: drainAfterwards,
	}
)

var (
	orderSoldOut = &action{job: func([]api.Item) load.Job {
		want := load.Answer{Status: http.StatusConflict, Mark: []byte(api.CodeInsufficientStock)}
		step := load.NewStep(http.MethodPost, "/v1/orders", encode(orderFor([]api.Item{{SKU: soldOut, Quantity: 1}})), want)
		return load.Job{Steps: []load.Step{step}, Orders: 1}
	}}
	readAvailability = &action{job: func(cart []api.Item) load.Job {
		query := url.Values{}
		for _, item := range cart {
			query.Add("sku", item.SKU)
		}
		want := load.Answer{Status: http.StatusOK, Mark: []byte(`"items":[{"available":`)}
		return load.Job{Steps: []load.Step{load.NewStep(http.MethodGet, "/v1/availability?"+query.Encode(), nil, want)}, Orders: 1}
	}}
	queueOrder = &action{job: func(cart []api.Item) load.Job {
		step := load.NewStep(http.MethodPost, "/v1/orders", encode(orderFor(cart)), answer(http.StatusAccepted, api.OrderStatusQueued), "Prefer: respond-async")
		return load.Job{Steps: []load.Step{step}, Orders: 1, Units: load.Units{Locked: unitsIn(cart)}}
	}}
)

func init() {
	doing := func(s *side, a *action) cell { return cell{side: s, action: a, workload: hot, connections: crowd} }
	top, plain := ordering(ceiling, hot), ordering(stocklock, hot)
	register(section{
		name: flashSection, rank: 70, title: "Sold-out refusals, against orders to a handler that stores nothing", ratio: byRate,
		lines: []line{{cell: doing(gated, orderSoldOut), against: top, goal: 0.5}, {cell: doing(ungated, orderSoldOut), against: top}},
	})
	register(section{
		name: flashSection, rank: 71, title: "Reads of availability, against orders to a handler that stores nothing", ratio: byRate,
		lines: []line{{cell: doing(cached, readAvailability), against: top, goal: 0.6}, {cell: doing(ungated, readAvailability), against: top}},
	})
	register(section{
		name: flashSection, rank: 72, title: "Orders that succeed, against the plain path", ratio: byRate,
		lines: []line{
			{cell: ordering(cached, hot), against: plain},
			{cell: ordering(cached, uniform), against: ordering(stocklock, uniform)},
			{cell: ordering(gated, hot), against: plain},
			{cell: doing(queued, queueOrder), against: plain},
		},
	})
}

// withKafka runs kfake in this process. It keeps its log in memory, so a real broker costs more.
func withKafka(d *deployment) ([]string, error) {
	cluster, err := kfake.NewCluster(kfake.NumBrokers(1))
	if err != nil {
		return nil, err
	}
	d.cleanups = append(d.cleanups, cluster.Close)
	return []string{"--kafka", cluster.ListenAddrs()[0]}, nil
}

func openSale(ctx context.Context, d *deployment) error {
	if _, err := d.call(ctx, http.MethodPut, "/v1/stock/"+soldOut, encode(api.StockRequest{OnHand: new(int64(0))})); err != nil {
		return err
	}
	_, err := d.call(ctx, http.MethodPost, "/v1/sales", encode(api.SaleRequest{ID: new(flashSection), SKUs: append([]string{soldOut}, d.skus...)}))
	return err
}

// drainAfterwards keeps a run's backlog out of the next side's run, and says how long it took to decide.
func drainAfterwards(run context.Context, d *deployment) error {
	<-run.Done()
	ended := time.Now()
	ctx, cancel := context.WithTimeout(context.WithoutCancel(run), callTimeout)
	defer cancel()
	for ; ; time.Sleep(lagPoll) {
		var sale api.Sale
		if err := d.get(ctx, "/v1/sales/"+flashSection, &sale); err != nil {
			return err
		}
		if sale.QueueLag == 0 {
			fmt.Fprintf(d.progress, "%-8s the queue was empty %s after the run\n", hot, time.Since(ended).Round(lagPoll))
			return nil
		}
	}
}
