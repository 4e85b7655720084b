// Package workload makes the carts that the benchmark orders. Every draw is seeded, so each side gets the same carts.
package workload

import (
	"fmt"
	"math/rand/v2"

	"github.com/stocklock/stocklock/api"
)

const (
	catalogueSize = 100_000
	linesPerCart  = 3
	zipfExponent  = 1.1
	// drawnCarts is how many carts are drawn before they repeat: enough to reach nearly the whole catalogue.
	drawnCarts = 1 << 17
)

// Workload is a catalogue and the carts that are ordered from it, in turn and then again.
type Workload struct {
	SKUs  []string
	Carts [][]api.Item
}

// Hot orders one unit of one product.
func Hot() Workload {
	return Workload{SKUs: []string{"HOT"}, Carts: [][]api.Item{{{SKU: "HOT", Quantity: 1}}}}
}

// Uniform orders three lines, drawn evenly from 100,000 products.
func Uniform() Workload {
	random := seeded()
	return drawn(func() int { return random.IntN(catalogueSize) })
}

// Zipf orders three lines, drawn from 100,000 products by Zipf's law with s = 1.1.
func Zipf() Workload {
	random := seeded()
	rank := rand.NewZipf(random, zipfExponent, 1, catalogueSize-1)
	// Best sellers are scattered: if they sorted first, schemes that lock in key order would hold them the longest.
	product := random.Perm(catalogueSize)
	return drawn(func() int { return product[rank.Uint64()] })
}

func drawn(nextProduct func() int) Workload {
	w := Workload{SKUs: make([]string, catalogueSize), Carts: make([][]api.Item, drawnCarts)}
	for i := range w.SKUs {
		w.SKUs[i] = fmt.Sprintf("SKU-%06d", i)
	}
	for i := range w.Carts {
		for range linesPerCart {
			w.Carts[i] = append(w.Carts[i], api.Item{SKU: w.SKUs[nextProduct()], Quantity: 1})
		}
	}
	return w
}

func seeded() *rand.Rand { return rand.New(rand.NewPCG(1, 2)) }
