// Package wake tells a goroutine that there is work, without ever blocking.
package wake

// Signal is received from once, however often it was raised since the last time.
type Signal chan struct{}

// New returns a Signal that is not raised.
func New() Signal { return make(Signal, 1) }

// Raise wakes the receiver, now or when it next looks.
func (s Signal) Raise() {
	select {
	case s <- struct{}{}:
	default:
	}
}
