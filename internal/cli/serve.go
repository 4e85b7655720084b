package cli

import (
	"context"
	"fmt"
	"log/slog"
	"os"

	"github.com/stocklock/stocklock/internal/server"
)

type serveCommand struct {
	Config server.Config `embed:""`
}

func (c *serveCommand) Run(ctx context.Context) error {
	c.Config.Log = slog.New(slog.NewTextHandler(os.Stderr, nil))
	node, err := server.Start(ctx, c.Config)
	if err != nil {
		return err
	}
	defer node.Stop()
	fmt.Println("stocklock is listening on", node.URL())
	select {
	case <-ctx.Done():
		return nil
	case err := <-node.Failed():
		return err
	}
}
