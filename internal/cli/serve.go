package cli

import (
	"context"
	"fmt"
	"os"

	"github.com/stocklock/stocklock/internal/server"
)

type serveCommand struct {
	Config server.Config `embed:""`
	Demo   bool          `help:"Run a throwaway shop with simulated buyers. Every other setting but --listen, --admin-key and those of the log is ignored."`
}

func (c *serveCommand) Run(ctx context.Context) error {
	defer holdBallast()()
	c.Config.Log = c.Config.NewLog(os.Stderr)
	if c.Demo {
		return serveDemo(ctx, c.Config)
	}
	node, err := server.Start(ctx, c.Config)
	if err != nil {
		return err
	}
	defer node.Stop()
	return announceAndWait(ctx, node)
}

func announceAndWait(ctx context.Context, node *server.Server) error {
	fmt.Println("stocklock is listening on", node.URL())
	select {
	case <-ctx.Done():
		return nil
	case err := <-node.Failed():
		return err
	}
}
