package timeouts

import (
	"context"
	"time"
)

// MaxEarly is how long before its deadline an Alarm may ring.
const MaxEarly = 2 * time.Second

// Alarm is a clock that all nodes share. It is safe for concurrent use.
type Alarm interface {
	// Set makes the Alarm of every node ring within MaxEarly before the time in
	// has passed. The deadline only names the alarm: setting it again, from any
	// node, changes nothing.
	Set(ctx context.Context, deadline time.Time, in time.Duration) error
	// Rings receives when an alarm has gone off. Rings that pile up count once.
	Rings() <-chan struct{}
	// Resets receives when the store is reached for the first time, and again
	// whenever it may have forgotten alarms or rung unheard.
	Resets() <-chan struct{}
	// Close stops listening. What was set still rings on other nodes.
	Close() error
}
