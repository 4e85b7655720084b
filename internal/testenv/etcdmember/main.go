// Command etcdmember runs one member of an etcd cluster. Its flags are the fields of [etcdserver.MemberConfig].
package main

import (
	"context"
	"fmt"
	"os"
	"os/signal"
	"syscall"

	"github.com/alecthomas/kong"

	"github.com/stocklock/stocklock/internal/etcdserver"
)

func main() {
	var config etcdserver.MemberConfig
	kong.Parse(&config).FatalIfErrorf(run(config))
}

func run(config etcdserver.MemberConfig) error {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	server, err := etcdserver.StartMember(ctx, config)
	if err != nil {
		return err
	}
	defer server.Close()
	fmt.Println("etcd is ready")
	<-ctx.Done()
	return nil
}
