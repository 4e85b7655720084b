// Package cli holds stocklock's commands and flags. Every command but serve and copy is a caller of the HTTP API, through package client.
package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"reflect"
	"strconv"
	"syscall"

	"github.com/alecthomas/kong"

	"github.com/stocklock/stocklock/client"
	"github.com/stocklock/stocklock/internal/version"
)

const (
	exitFailure = 1
	exitUsage   = 2
)

// root is the command tree. A command's Run method may ask for a context.Context, a *session and the *kong.Context.
type root struct {
	Remote remoteFlags `embed:"" group:"Flags for the commands that call a server:"`
	// STOCKLOCK_VERSION is too common in deployments to be taken for this flag.
	Version kong.VersionFlag `env:"-" help:"Print the version."`

	Serve      serveCommand      `cmd:"" help:"Run the service."`
	Import     importCommand     `cmd:"" help:"Set stock from a CSV or xlsx file."`
	Export     exportCommand     `cmd:"" help:"Write all stock as CSV or xlsx."`
	Stock      stockCommand      `cmd:"" help:"Read and change products."`
	Orders     ordersCommand     `cmd:"" help:"Read and change orders."`
	Locks      locksCommand      `cmd:"" help:"See, take and release locks on products."`
	Audit      auditCommand      `cmd:"" help:"Check that the books balance, and fail if they do not."`
	Keys       keysCommand       `cmd:"" help:"Create and revoke API keys."`
	Backup     backupCommand     `cmd:"" help:"Copy a running server's embedded store to a file."`
	Copy       copyCommand       `cmd:"" help:"Move a stopped server's embedded store to an empty MySQL database."`
	Completion completionCommand `cmd:"" help:"Print the script that makes a shell complete commands and flags."`
	Complete   completeCommand   `cmd:"" hidden:""`
}

// Main runs the command that args name, and returns the exit status.
func Main(args []string) int {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	context.AfterFunc(ctx, stop) // a second signal ends the process at once

	var commands root
	parser := kong.Must(&commands,
		kong.Name("stocklock"),
		kong.Description("The service that a shop calls to hold stock."),
		kong.DefaultEnvars("STOCKLOCK"),
		kong.Vars{"version": "stocklock " + version.String()},
		kong.ConfigureHelp(kong.HelpOptions{Compact: true, NoExpandSubcommands: true}),
		kong.TypeMapper(reflect.TypeFor[int64](), kong.MapperFunc(decodeNumber)),
		kong.BindTo(ctx, (*context.Context)(nil)),
		kong.BindToProvider(commands.Remote.connect),
	)
	if len(args) == 0 {
		args = []string{"--help"}
	}
	command, err := parser.Parse(args)
	if err != nil {
		note("%s (see --help)", err)
		return exitUsage
	}
	if err := command.Run(); err != nil {
		note("%s", explain(err))
		return exitFailure
	}
	return 0
}

// explain adds what to do on the command line to the errors that need it.
func explain(err error) string {
	switch {
	case errors.Is(err, client.ErrUnauthenticated):
		return err.Error() + " (pass --key, or set STOCKLOCK_KEY)"
	case errors.Is(err, syscall.ECONNREFUSED) && errors.Is(err, client.ErrNoAnswer):
		return err.Error() + " (is it running at --server?)"
	}
	return err.Error()
}

// note writes one line to standard error.
func note(format string, args ...any) {
	fmt.Fprintln(os.Stderr, "stocklock:", printable(fmt.Sprintf(format, args...)))
}

// decodeNumber replaces kong's own, which reads a count of 010 as octal and --delta -3 as two flags.
func decodeNumber(ctx *kong.DecodeContext, target reflect.Value) error {
	token := ctx.Scan.Pop()
	n, err := strconv.ParseInt(token.String(), 10, 64)
	if token.IsEOL() {
		return errors.New("expected a whole number")
	} else if err != nil {
		return fmt.Errorf("expected a whole number but got %q", token.String())
	}
	target.SetInt(n)
	return nil
}
