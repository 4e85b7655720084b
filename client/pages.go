package client

import (
	"context"
	"iter"

	"github.com/stocklock/stocklock/api"
)

// followWaitSeconds keeps a long poll under the idle timeout of common proxies.
const followWaitSeconds = 25

func pages[T any](start string, fetch func(after string) (items []T, next string, err error)) iter.Seq2[T, error] {
	return func(yield func(T, error) bool) {
		for after := start; ; {
			items, next, err := fetch(after)
			if err != nil {
				var none T
				yield(none, err)
				return
			}
			for _, item := range items {
				if !yield(item, nil) {
					return
				}
			}
			if next == "" {
				return
			}
			after = next
		}
	}
}

// FeedEvent is an event with its place in the feed.
type FeedEvent struct {
	api.Event
	// Resume is the cursor to save once the event is handled. Following from it starts at the next event.
	Resume string
}

// FollowEvents yields the events after a cursor, oldest first, and then waits for new ones. An empty cursor means the
// start of the feed, and no types means all. An error ends the sequence, as does the context with its own.
func (c *Client) FollowEvents(ctx context.Context, after string, types ...api.EventType) iter.Seq2[FeedEvent, error] {
	return pages(after, func(after string) ([]FeedEvent, string, error) {
		page, err := c.ListEvents(ctx, api.ListEventsParams{After: after, Type: types, WaitSeconds: followWaitSeconds})
		if err != nil {
			return nil, "", err
		}
		events := make([]FeedEvent, len(page.Items))
		for i, event := range page.Items {
			events[i] = FeedEvent{Event: event, Resume: event.ID}
		}
		// The page's own cursor may be further on, and so outlasts more pruning.
		if len(events) > 0 {
			events[len(events)-1].Resume = page.Next
		}
		return events, page.Next, nil
	})
}
