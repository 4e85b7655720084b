package textbook

import (
	"context"
	"math"
	"time"

	"github.com/go-redsync/redsync/v4"
	"github.com/go-redsync/redsync/v4/redis/goredis/v9"
	clientv3 "go.etcd.io/etcd/client/v3"
	"go.etcd.io/etcd/client/v3/concurrency"
	"go.uber.org/zap"
)

// mutexTTL outlasts an order's whole wait, so that no mutex needs renewing.
const mutexTTL = 3 * waitLimit

// etcdMutex gives each order a lease, and takes a mutex for each product before the baseline's transaction.
type etcdMutex struct {
	database
	etcd *clientv3.Client
}

func newEtcdMutex(db database, endpoint string) (etcdMutex, error) {
	client, err := clientv3.New(clientv3.Config{Endpoints: []string{endpoint}, Logger: zap.NewNop()})
	return etcdMutex{database: db, etcd: client}, err
}

func (e etcdMutex) place(ctx context.Context, o order) error {
	session, err := concurrency.NewSession(e.etcd, concurrency.WithTTL(int(mutexTTL/time.Second)))
	if err != nil {
		return err
	}
	defer session.Close() // revokes the lease, which frees all its mutexes at once
	ctx, cancel := context.WithTimeout(ctx, waitLimit)
	defer cancel()
	for _, l := range o.lines {
		if err := concurrency.NewMutex(session, "/stock/"+l.SKU).Lock(ctx); err != nil {
			return err
		}
	}
	return e.database.place(ctx, o)
}

// redsyncMutex takes a Redsync mutex for each product, with the library's own retry delay, before the baseline's
// transaction.
type redsyncMutex struct {
	database
	locks *redsync.Redsync
}

func newRedsyncMutex(db database, url string) (redsyncMutex, error) {
	client, err := openRedis(url)
	return redsyncMutex{database: db, locks: redsync.New(goredis.NewPool(client))}, err
}

func (r redsyncMutex) place(ctx context.Context, o order) error {
	ctx, cancel := context.WithTimeout(ctx, waitLimit)
	defer cancel()
	for _, l := range o.lines {
		mutex := r.locks.NewMutex("stock:"+l.SKU, redsync.WithExpiry(mutexTTL), redsync.WithTries(math.MaxInt))
		if err := mutex.LockContext(ctx); err != nil {
			return err
		}
		defer mutex.Unlock() //nolint:errcheck // a mutex that is not released runs out
	}
	return r.database.place(ctx, o)
}
