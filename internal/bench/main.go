// Package bench measures stocklock beside the textbook ways to hold stock, all on real servers and over HTTP.
//
// A section is a table of lines, each of which compares two cells; a cell is one side doing one action on one workload.
// The runner measures every cell once, however many sections use it. To add a section, write a file like
// section_batch.go: it may bring its own [side] and [action].
package bench

import (
	"context"
	"fmt"
	"net"
	"net/http"
	"os"
	"os/signal"
	"strings"
	"syscall"

	"github.com/alecthomas/kong"

	"github.com/stocklock/stocklock/internal/bench/textbook"
)

type commands struct {
	Run      options         `cmd:"" default:"withargs" help:"Run the benchmark. This is the default."`
	Textbook textbookCommand `cmd:"" hidden:"" help:"Serve one textbook scheme, as the benchmark's child process."`
}

// Main runs the stockbench command.
func Main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	command := kong.Parse(&commands{},
		kong.Name("stockbench"),
		kong.Description("Measure stocklock beside the textbook ways to hold stock."),
		kong.BindTo(ctx, (*context.Context)(nil)),
		kong.Vars{
			"sections":  strings.Join(sectionNames(), ","),
			"schemes":   strings.Join(sideNames(), ","),
			"workloads": strings.Join(workloadNames, ","),
		})
	command.FatalIfErrorf(command.Run())
}

// Run is the default command.
func (o options) Run(ctx context.Context) error { return run(ctx, o, os.Stdout, os.Stderr) }

type textbookCommand struct{ textbook.Config }

// Run serves until the process is killed.
func (c textbookCommand) Run(ctx context.Context) error {
	handler, err := textbook.NewHandler(ctx, c.Config)
	if err != nil {
		return err
	}
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return err
	}
	fmt.Println("listening on", listener.Addr())
	return http.Serve(listener, handler)
}
