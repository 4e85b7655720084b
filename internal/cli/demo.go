package cli

import (
	"context"
	"fmt"
	"os"
	"sync"

	"github.com/alecthomas/kong"

	"github.com/stocklock/stocklock/internal/demo"
	"github.com/stocklock/stocklock/internal/server"
)

// demoConfig starts from the defaults and copies only settings that cannot name a store, so a flag
// that is added later is ignored too. The caller removes the data folder.
func demoConfig(given server.Config) (server.Config, error) {
	var config server.Config
	if err := kong.ApplyDefaults(&config); err != nil {
		return config, err
	}
	config.Listen, config.AdminKey, config.Log = given.Listen, given.AdminKey, given.Log
	var err error
	config.DataDir, err = os.MkdirTemp("", "stocklock-demo-")
	return config, err
}

// serveDemo serves a throwaway shop until ctx ends.
func serveDemo(ctx context.Context, given server.Config) error {
	config, err := demoConfig(given)
	if err != nil {
		return err
	}
	defer func() { _ = os.RemoveAll(config.DataDir) }()
	node, err := server.Start(ctx, config)
	if err != nil {
		return err
	}
	defer node.Stop()
	shop, err := demo.Open(ctx, demo.Config{URL: node.URL(), Key: config.AdminKey, Log: config.Log})
	if err != nil {
		return err
	}

	var running sync.WaitGroup
	defer running.Wait()
	ctx, closeShop := context.WithCancel(ctx)
	defer closeShop()
	running.Go(func() { shop.Run(ctx) })
	fmt.Printf("This is a demo. It ignores every setting but --listen, --admin-key and those of the log, and its data is deleted when it stops.\nOpen %s/admin\n", node.URL())
	return announceAndWait(ctx, node)
}
