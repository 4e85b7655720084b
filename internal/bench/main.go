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
	"github.com/stocklock/stocklock/internal/bench/wide"
)

type commands struct {
	Run      options         `cmd:"" default:"withargs" help:"Run the benchmark. This is the default."`
	Wide     wideCommand     `cmd:"" help:"Time each feature through the Go client and the command line, on small and large inputs."`
	Replay   replayCommand   `cmd:"" help:"Send real carts at once against too little stock, and check every counter."`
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
			"studies":   strings.Join(studyNames(), ","),
			"schemes":   strings.Join(sideNames(), ","),
			"workloads": strings.Join(workloadNames, ","),
		})
	command.FatalIfErrorf(command.Run())
}

// Run is the default command.
func (o options) Run(ctx context.Context) error { return run(ctx, o, os.Stdout, os.Stderr) }

type wideCommand struct{ wide.Wide }

// Run measures on the same MySQL as the benchmark.
func (c wideCommand) Run(ctx context.Context) error {
	c.MySQLArgs = mysqlArgs
	return c.Measure(ctx, os.Stdout)
}

type replayCommand struct{ wide.Replay }

// Run replays on a MySQL with its default settings.
func (c replayCommand) Run(ctx context.Context) error { return c.Measure(ctx, os.Stdout) }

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
