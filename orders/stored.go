package orders

import (
	"time"

	"github.com/stocklock/stocklock/inventory"
)

//go:generate msgp -file stored.go -o codec_gen.go -io=false -tests=false

// The types in this file are stored. Their fields are written by position, so a new one goes last.
//msgp:vartuple Order Step Line Allocation Tally
//msgp:newtime
//msgp:timezone utc

// Status is an order's stage. The values are part of the API.
type Status string

// Order is a cart or an order.
type Order struct {
	ID       string
	Status   Status
	Customer string
	Metadata []byte
	Lines    []Line
	// ExpiresAt is the deadline, a whole second. It means nothing once the order has ended another way.
	ExpiresAt time.Time
	// Fingerprint identifies the request that created the order.
	Fingerprint uint64
	// CheckedOut is false while, or if it ended while, the order is a cart.
	CheckedOut bool
	// Lapsed is set while units that the deadline released can be bought again.
	Lapsed bool
	// Closed is set by a cancel, which is final.
	Closed bool
	// Revision counts the changes, and Steps has the first and the latest of them.
	Revision  int64
	Steps     []Step
	Rejection *inventory.Refusal
}

// Step is one change in an order's timeline.
type Step struct {
	Time   time.Time
	Cause  string
	Status Status
	Actor  string
}

// Line is an order's units of one product or kit.
type Line struct {
	SKU string
	// Location is the one that was asked for, or empty for any.
	Location string
	Units    Tally
	// Recipe is what one kit took when the line was added. It is empty for a product.
	Recipe      []inventory.Component
	Allocations []Allocation
	// Since is the order's revision that added the line.
	Since int64
}

// Allocation is the part of a line that came from one product at one location.
type Allocation struct {
	// Component is empty unless the line is a kit.
	Component string
	Location  string
	Units     Tally
	// Sale is the serial of the sale in which the units were taken, or zero.
	Sale int64
}

// Tally says what has become of each unit of a line or an allocation.
type Tally struct {
	Held, Sold, Refunded, Released int64
}
