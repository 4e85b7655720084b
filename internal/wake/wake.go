// Package wake has the two things that end a background loop's rest: a signal that there is work, and time.
package wake

import (
	"context"
	"time"
)

// Signal is received from once, however often it was raised since the last time.
type Signal chan struct{}

// New returns a Signal that is not raised.
func New() Signal { return make(Signal, 1) }

// Raise wakes the receiver, now or when it next looks. It never blocks.
func (s Signal) Raise() {
	select {
	case s <- struct{}{}:
	default:
	}
}

// Sleep waits for a time or for ctx to end, and reports whether ctx is still live.
func Sleep(ctx context.Context, d time.Duration) bool {
	select {
	case <-ctx.Done():
	case <-time.After(d):
	}
	return ctx.Err() == nil
}
