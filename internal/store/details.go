package store

import "github.com/stocklock/stocklock/inventory"

//go:generate msgp -file details.go -o codec_gen.go -io=false -tests=false -unexported

// The fields are stored by position, so a new one goes last.
//msgp:vartuple details

// details are the parts of a product that selling does not change and no query selects by.
// They share a column because MySQL's work on a row grows with its number of columns.
type details struct {
	SKU string
	// Location and Recounted are those of the only level. A kit has none, and several are in stock_locations.
	Location  string
	Recounted int64
	Settings  inventory.Settings
	Recipe    []inventory.Component
}
