// Command stocklock is the service that a shop calls to hold stock, and its command line.
package main

import (
	"os"

	"github.com/stocklock/stocklock/internal/cli"
)

func main() { os.Exit(cli.Main(os.Args[1:])) }
