// Package textbook holds the usual ways to keep stock from being oversold, for stocklock to be measured against. Each
// is served by Echo, takes stocklock's requests and gives a like answer, and is written to be as fast as its idea allows.
package textbook

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/stocklock/stocklock/api"
	"github.com/stocklock/stocklock/internal/bench/load"
	"github.com/stocklock/stocklock/internal/bench/workload"
)

// The schemes.
const (
	Ceiling           = "ceiling"
	ConditionalUpdate = "baseline"
	ForUpdate         = "for-update"
	Optimistic        = "optimistic"
	RedisLua          = "redis-lua"
	EtcdMutex         = "etcd-mutex"
	Redsync           = "redsync"
)

const (
	// holdTime is the deadline that an order is given. No run lasts that long, so nothing here expires.
	holdTime = 30 * time.Minute
	// waitLimit ends an order's wait for its locks, or its retries. It is twice stocklock's, since queues are long here.
	waitLimit = 10 * time.Second
)

var errShort = errors.New("not enough stock")

// Config names a scheme and the servers that it needs.
type Config struct {
	Scheme string `required:"" help:"The scheme to serve."`
	MySQL  string `name:"mysql" help:"DSN of an empty database, on a server that defaults to READ COMMITTED."`
	Etcd   string `help:"Endpoint of etcd."`
	Redis  string `help:"URL of Redis."`
}

// scheme is one way to hold stock.
type scheme interface {
	// stock adds products.
	stock(ctx context.Context, products []line) error
	// place holds all of an order or none of it, and returns once that is stored.
	place(ctx context.Context, o order) error
	// held adds up the units that orders have taken.
	held(ctx context.Context) (load.Units, error)
}

func newScheme(config Config, db database) (scheme, error) {
	switch config.Scheme {
	case Ceiling:
		return nothing{}, nil
	case ConditionalUpdate:
		return db, nil
	case ForUpdate:
		return forUpdate{db}, nil
	case Optimistic:
		return optimistic{db}, nil
	case RedisLua:
		return newRedisLua(db, config.Redis)
	case EtcdMutex:
		return newEtcdMutex(db, config.Etcd)
	case Redsync:
		return newRedsyncMutex(db, config.Redis)
	}
	return nil, fmt.Errorf("there is no scheme %q", config.Scheme)
}

type order struct {
	id      string
	status  api.OrderStatus
	created time.Time
	// lines are sorted and name each product once, so that no two orders deadlock.
	lines []line
}

type line struct {
	SKU      string `json:"sku"`
	Quantity int64  `json:"quantity"`
}

func newOrder(id string, status api.OrderStatus, items []api.Item) order {
	lines := make([]line, len(items))
	for i, item := range items {
		lines[i] = line{SKU: workload.Key(item.SKU), Quantity: item.Quantity}
	}
	slices.SortFunc(lines, func(a, b line) int { return cmp.Compare(a.SKU, b.SKU) })
	summed := lines[:0]
	for _, l := range lines {
		if last := len(summed) - 1; last >= 0 && summed[last].SKU == l.SKU {
			summed[last].Quantity += l.Quantity
		} else {
			summed = append(summed, l)
		}
	}
	return order{id: id, status: status, created: time.Now().UTC(), lines: summed}
}

// nothing accepts every order and stores none: it shows what HTTP and JSON alone cost.
type nothing struct{}

func (nothing) stock(context.Context, []line) error      { return nil }
func (nothing) place(context.Context, order) error       { return nil }
func (nothing) held(context.Context) (load.Units, error) { return load.Units{}, nil }
