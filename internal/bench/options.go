package bench

import (
	"errors"
	"fmt"
	"os"
	"slices"
	"time"

	"github.com/stocklock/stocklock/internal/bench/workload"
)

type options struct {
	Sections  []string `name:"section" enum:"${sections},${studies}" default:"${sections}" help:"Sections to print. These take minutes, and run only if named: ${studies}."`
	Schemes   []string `name:"scheme" enum:"${schemes}" default:"${schemes}" help:"Sides to run. A ratio needs both of its sides."`
	Workloads []string `name:"workload" enum:"${workloads}" default:"${workloads}" help:"Workloads to run."`
	Carts     string   `type:"existingfile" placeholder:"FILE" help:"CSV of order,sku,quantity for the retail workload."`

	Runs     int           `default:"3" help:"Runs of each measurement, of which the median is shown."`
	AllRuns  bool          `help:"Give every line all its runs. Otherwise slow schemes, and lines that no goal depends on, get one."`
	Duration time.Duration `default:"3s" help:"Measured time of a run; a third of it with one client."`
	Warmup   time.Duration `default:"400ms" help:"Load before the measured time of each run."`

	Soak       time.Duration `default:"30m" help:"Length of the soak section. The idle part after it adds up to three minutes."`
	SoakRate   int           `default:"50" help:"Orders a second in the soak section."`
	OldOrders  int           `default:"10000000" help:"Finished orders in the aged section."`
	Products   int           `default:"10000000" help:"Products on each side of the partitions section."`
	Partitions int           `default:"256" help:"Partitions in the partitions section."`

	Chart string `type:"path" placeholder:"FILE" help:"Draw the main section as an SVG bar chart."`

	Stocklock string   `type:"existingfile" placeholder:"FILE" help:"The stocklock program. By default it is built from the module around the working folder."`
	ServeArgs []string `name:"serve-arg" sep:"none" placeholder:"ARG" help:"A further argument for every node, as in --serve-arg=--pprof=127.0.0.1:6060. May be repeated. One that names a port suits a single --scheme."`
	ServeEnv  []string `name:"serve-env" sep:"none" placeholder:"NAME=VALUE" help:"A further environment variable for every node. May be repeated."`
}

// Validate is called once the flags are parsed.
func (o options) Validate() error {
	if o.Runs < 1 || o.Duration <= 0 || o.Warmup < 0 {
		return errors.New("--runs and --duration must be above zero, and --warmup not below it")
	}
	if o.Soak < time.Second || min(o.SoakRate, o.OldOrders, o.Partitions) < 1 || o.Products < leastProducts {
		return fmt.Errorf("--soak must be at least 1s, --products at least %d, and --soak-rate, --old-orders and --partitions above zero", leastProducts)
	}
	if o.Chart != "" && !slices.Contains(o.Sections, mainSection) {
		return errors.New("--chart draws the main section, which --section leaves out")
	}
	return nil
}

const (
	hot     = "hot"
	zipf    = "zipf"
	uniform = "uniform"
	retail  = "retail"
)

var workloadNames = []string{hot, zipf, uniform, retail}

// loadWorkloads returns the chosen workloads by name, without retail if no file of carts was given.
func (o options) loadWorkloads() (map[string]workload.Workload, error) {
	loaded := map[string]workload.Workload{}
	for name, draw := range map[string]func() workload.Workload{hot: workload.Hot, zipf: workload.Zipf, uniform: workload.Uniform} {
		if slices.Contains(o.Workloads, name) {
			loaded[name] = draw()
		}
	}
	if o.Carts == "" || !slices.Contains(o.Workloads, retail) {
		return loaded, nil
	}
	file, err := os.Open(o.Carts)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	if loaded[retail], err = workload.Retail(file); err != nil {
		return nil, fmt.Errorf("%s: %w", o.Carts, err)
	}
	return loaded, nil
}
