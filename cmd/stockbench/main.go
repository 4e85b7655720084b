// Command stockbench measures stocklock beside the textbook ways to hold stock.
package main

import "github.com/stocklock/stocklock/internal/bench"

func main() { bench.Main() }
