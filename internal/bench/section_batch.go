package bench

import (
	"fmt"
	"net/http"
	"slices"

	"github.com/stocklock/stocklock/api"
	"github.com/stocklock/stocklock/internal/bench/load"
)

// A caller that batches is a back end with a few connections, not a crowd.
const batchSize, batchConnections = 100, 32

var placeBatch = &action{job: func(cart []api.Item) load.Job {
	body := encode(api.BatchRequest{Orders: slices.Repeat([]api.OrderRequest{orderFor(cart)}, batchSize)})
	return load.Job{
		Steps:  []load.Step{load.NewStep(http.MethodPost, "/v1/batch", body, answer(http.StatusOK, api.OrderStatusLocked))},
		Orders: batchSize,
		Units:  load.Units{Locked: batchSize * unitsIn(cart)},
	}
}}

func init() {
	register(section{
		name: "batch", rank: 50, ratio: byRate,
		title: fmt.Sprintf("POST /v1/batch with %d orders a request, against the baseline's single orders", batchSize),
		lines: []line{{
			cell:    cell{side: stocklock, action: placeBatch, workload: hot, connections: batchConnections},
			against: ordering(baseline, hot),
			goal:    40,
		}},
	})
}
