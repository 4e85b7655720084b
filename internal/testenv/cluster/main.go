// Command cluster runs a [testenv.Topology] until it is interrupted. Its arguments are further flags for the nodes.
package main

import (
	"context"
	"fmt"
	"log"
	"os"
	"os/signal"
	"syscall"

	"github.com/stocklock/stocklock/internal/testenv"
)

// addrs are those that deploy/compose.yaml publishes.
var addrs = []string{"127.0.0.1:8081", "127.0.0.1:8082"}

func main() {
	if err := run(); err != nil {
		log.Fatal(err)
	}
}

func run() error {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	cluster, err := testenv.StartTopology(addrs, os.Args[1:]...)
	if err != nil {
		return err
	}
	defer cluster.Stop()
	show := func(what, where string, process *testenv.Process) {
		fmt.Printf("%-6s %-24s pid %-8d %s\n", what, where, process.PID(), process.Dir())
	}
	for _, node := range cluster.Nodes {
		show("node", node.URL(), node.Process)
	}
	show("MySQL", cluster.MySQL.Addr, cluster.MySQL.Process)
	for _, member := range cluster.Etcd.Members {
		show("etcd", member.URL, member.Process)
	}
	show("Redis", cluster.Redis.URL(), cluster.Redis.Process)
	fmt.Println("Each folder has that process's output.log. Ctrl-C stops them all and deletes their data.")
	<-ctx.Done()
	return nil
}
