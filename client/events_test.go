package client_test

import (
	"context"
	"fmt"
	"testing"

	"github.com/stocklock/stocklock/api"
	"github.com/stocklock/stocklock/client"
)

func TestFollowEventsSeesNewEventsAndResumes(t *testing.T) {
	c := shop(t, 10, client.Config{})
	place := func(n int) {
		must(c.CreateOrder(t.Context(), order("MUG", 1), client.WithIdempotencyKey(fmt.Sprint(n))))(t)
	}
	place(0)
	seen, resume := "", ""
	for event, err := range c.FollowEvents(t.Context(), "", api.EventTypeOrderCreated) {
		seen, resume = seen+must(event, err)(t).Data.ID, event.Resume
		if place(len(seen)); len(seen) == 3 {
			break
		}
	}

	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	var last error
	for event, err := range c.FollowEvents(ctx, resume, api.EventTypeOrderCreated) {
		seen, last = seen+event.Data.ID, err
		cancel()
	}
	equal(t, seen, "0123")
	is(t, last, context.Canceled)
}

func TestResumingInTheMiddleOfAPageRepeatsNothing(t *testing.T) {
	c := shop(t, 10, client.Config{})
	for _, id := range []string{"a", "b", "c"} {
		must(c.CreateOrder(t.Context(), order("MUG", 1), client.WithIdempotencyKey(id)))(t)
	}
	seen, resume := "", ""
	for range 3 {
		for event, err := range c.FollowEvents(t.Context(), resume, api.EventTypeOrderCreated) {
			seen, resume = seen+must(event, err)(t).Data.ID, event.Resume
			break
		}
	}
	equal(t, seen, "abc")
}
