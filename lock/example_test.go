package lock_test

import (
	"context"
	"errors"
	"fmt"
	"os"
	"time"

	clientv3 "go.etcd.io/etcd/client/v3"

	"github.com/stocklock/stocklock/internal/etcdserver"
	"github.com/stocklock/stocklock/lock"
	"github.com/stocklock/stocklock/lock/etcd"
)

func Example() {
	ctx := context.Background()
	client, stop := startEtcd(ctx) // In your program: clientv3.New.
	defer stop()

	locker, err := etcd.New(ctx, client, etcd.Options{Prefix: "shop/"})
	check(err)
	defer func() { check(locker.Close()) }()

	count, err := locker.Acquire(ctx, lock.Request{Names: []string{"mug", "plate"}, Owner: "stock count"})
	check(err)

	cart := lock.Request{Names: []string{"spoon", "mug"}, Owner: "cart", Wait: 10 * time.Millisecond}
	_, err = locker.Acquire(ctx, cart)
	if held, ok := errors.AsType[*lock.HeldError](err); ok {
		fmt.Println(held)
	}

	check(count.Release(ctx))
	_, err = locker.Acquire(ctx, cart)
	fmt.Println("granted:", err == nil)
	// Output:
	// lock: "mug" is held by "stock count"
	// granted: true
}

func startEtcd(ctx context.Context) (client *clientv3.Client, stop func()) {
	dir, err := os.MkdirTemp("", "lock-example")
	check(err)
	server, err := etcdserver.Start(ctx, dir)
	check(err)
	return server.Client(), func() {
		server.Close()
		check(os.RemoveAll(dir))
	}
}

func check(err error) {
	if err != nil {
		panic(err)
	}
}
