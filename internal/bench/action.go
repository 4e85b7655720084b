package bench

import (
	"encoding/json"
	"net/http"

	"github.com/stocklock/stocklock/api"
	"github.com/stocklock/stocklock/internal/bench/load"
)

// action is what a client does with a cart. Every side gets the same bytes for it.
type action struct {
	job func(cart []api.Item) load.Job
}

var placeOrder = &action{job: func(cart []api.Item) load.Job {
	step := load.NewStep(http.MethodPost, "/v1/orders", encode(orderFor(cart)), answer(http.StatusCreated, api.OrderStatusLocked))
	return load.Job{Steps: []load.Step{step}, Orders: 1, Units: load.Units{Locked: unitsIn(cart)}}
}}

func (a *action) jobs(carts [][]api.Item) []load.Job {
	jobs := make([]load.Job, len(carts))
	for i, cart := range carts {
		jobs[i] = a.job(cart)
	}
	return jobs
}

func orderFor(cart []api.Item) api.OrderRequest {
	return api.OrderRequest{ID: new(load.ID), Items: cart}
}

// answer is a right answer that shows each order in the given state.
func answer(status int, state api.OrderStatus) load.Answer {
	return load.Answer{Status: status, Mark: []byte(`"status":"` + state + `"`), NamesID: true}
}

func unitsIn(cart []api.Item) (units int64) {
	for _, item := range cart {
		units += item.Quantity
	}
	return units
}

// encode is for the API's request types, which always have a JSON form.
func encode(request any) []byte {
	body, err := json.Marshal(request)
	if err != nil {
		panic(err)
	}
	return body
}
