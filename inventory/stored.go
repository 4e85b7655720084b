package inventory

import "time"

//go:generate msgp -file stored.go -o codec_gen.go -io=false -tests=false

// The types in this file are stored. Their fields are written by position, so a new one goes last.
//msgp:vartuple Counts Level Fence Settings Move Component Alert Refusal Shortage
//msgp:newtime
//msgp:timezone utc

// Counts are the units in each state, or a change to them.
type Counts struct {
	Available, Pre, Locked, Sold int64
}

// Level is a product's stock at one location.
type Level struct {
	// Location is spelled as it first was.
	Location string
	Counts   Counts
	// Recounted sums the corrections that counts have made to the units on hand.
	Recounted int64
}

// Fence records the last lock that was granted on a product.
type Fence struct {
	Token int64
	Until time.Time
}

// Settings are the parts of a product that orders never change.
type Settings struct {
	LowStock, Floor int64
	// PerCustomer is zero for no limit.
	PerCustomer int64
	// Sale is the serial of the sale that the product is in, or zero.
	Sale    int64
	Fence   Fence
	Retired bool
}

// Move is one change to one product at one location. A move with no change
// records that the product was named: a kit was ordered, or a setting changed.
type Move struct {
	SKU    string
	Change Counts
	After  Level
}

// Component is a part of a kit, and how many of it one kit takes.
type Component struct {
	SKU      string
	Quantity int64
}

// AlertKind names a line that a product has crossed. The values are event types.
type AlertKind string

// Alert reports a crossing, with the product's counts just after it.
type Alert struct {
	Kind                AlertKind
	SKU                 string
	Available, Sellable int64
}

// Code names the reason for a refusal. The values are part of the API.
type Code string

// Refusal is an expected answer to a request. Any other error from a rule,
// except *Unprepared, is a bug.
type Refusal struct {
	Code Code
	// Detail says what to do. Where there is a Field, it continues that name.
	Detail    string
	Field     string
	State     string
	SKUs      []string
	Shortages []Shortage
	Holders   []Holder `msg:"-"`
}

// Shortage describes a product of which a request wants more than it may take.
type Shortage struct {
	SKU string
	// Location is set if the request named one, and that one is short.
	Location                       string
	Requested, Available, Sellable int64
}
