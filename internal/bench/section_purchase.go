package bench

import (
	"net/http"

	"github.com/stocklock/stocklock/api"
	"github.com/stocklock/stocklock/internal/bench/load"
)

var purchase = &action{job: func(cart []api.Item) load.Job {
	return load.Job{
		Steps: []load.Step{
			load.NewStep(http.MethodPost, "/v1/carts", encode(orderFor(cart)), answer(http.StatusCreated, api.OrderStatusCart)),
			load.NewStep(http.MethodPost, "/v1/carts/"+load.ID+"/checkout", nil, answer(http.StatusOK, api.OrderStatusLocked)),
			load.NewStep(http.MethodPost, "/v1/orders/"+load.ID+"/pay", nil, answer(http.StatusOK, api.OrderStatusPaid)),
		},
		Orders: 1,
		Units:  load.Units{Sold: unitsIn(cart)},
	}
}}

func init() {
	register(section{
		name: "purchase", rank: 60, ratio: byRate,
		title: "Whole purchases (cart, checkout, pay), against the same steps as one transaction each",
		lines: []line{{
			cell:    cell{side: stocklock, action: purchase, workload: hot, connections: crowd},
			against: cell{side: baseline, action: purchase, workload: hot, connections: crowd},
			goal:    8,
		}},
	})
}
