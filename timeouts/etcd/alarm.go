// Package etcd is a timeouts.Alarm on etcd: a key on a lease for each second,
// whose expiry every node sees through a watch.
//
// An election gives every lease its full time again, so those leases ring late.
// The Alarm rings once when it notices a new term, for its Timer to take over.
package etcd

import (
	"context"
	"crypto/rand"
	"fmt"
	"strconv"
	"time"

	clientv3 "go.etcd.io/etcd/client/v3"

	"github.com/stocklock/stocklock/internal/wake"
)

const (
	// expiryLag is how often etcd looks for expired leases.
	expiryLag = 500 * time.Millisecond
	// checkInterval is how soon a wiped or restored etcd is noticed. The client
	// hides it: a watch resumes at a revision that is yet to come, and is silent.
	checkInterval = time.Second
	// callTimeout is longer than an election.
	callTimeout = 3 * time.Second
	// retryInterval paces the tries to reach etcd.
	retryInterval = 250 * time.Millisecond
	// ringNow is the value of an alarm that is nearer than etcd's shortest lease.
	ringNow = "now"
)

// Alarm implements timeouts.Alarm.
type Alarm struct {
	client        *clientv3.Client
	alarms, epoch string // a prefix and a key
	rings, resets wake.Signal
	stop          context.CancelFunc
	stopped       chan struct{}
}

// New returns an Alarm whose keys start with prefix. It does not wait for etcd.
func New(client *clientv3.Client, prefix string) *Alarm {
	ctx, stop := context.WithCancel(context.Background())
	a := &Alarm{
		client: client, alarms: prefix + "alarms/", epoch: prefix + "alarm-epoch",
		rings: wake.New(), resets: wake.New(),
		stop: stop, stopped: make(chan struct{}),
	}
	go func() {
		defer close(a.stopped)
		for ctx.Err() == nil {
			a.listen(ctx)
			wake.Sleep(ctx, retryInterval)
		}
	}()
	return a
}

// Set implements timeouts.Alarm.
func (a *Alarm) Set(ctx context.Context, deadline time.Time, in time.Duration) error {
	key := a.alarms + strconv.FormatInt(deadline.Unix(), 10)
	found, err := a.client.Get(ctx, key, clientv3.WithCountOnly())
	if err != nil {
		return fmt.Errorf("look for an etcd alarm: %w", err)
	}
	if found.Count > 0 {
		return nil
	}
	seconds := int64((in - expiryLag) / time.Second)
	lease, err := a.client.Grant(ctx, max(seconds, 1))
	if err != nil {
		return fmt.Errorf("grant an etcd lease: %w", err)
	}
	value := ""
	if lease.TTL > seconds {
		value = ringNow
	}
	put, err := a.client.Txn(ctx).If(absent(key)).Then(clientv3.OpPut(key, value, clientv3.WithLease(lease.ID))).Commit()
	if err != nil {
		return fmt.Errorf("put an etcd alarm: %w", err)
	}
	if !put.Succeeded {
		_, _ = a.client.Revoke(ctx, lease.ID) // Another node was first. A spare lease also ends by itself.
	}
	return nil
}

// Rings implements timeouts.Alarm.
func (a *Alarm) Rings() <-chan struct{} { return a.rings }

// Resets implements timeouts.Alarm.
func (a *Alarm) Resets() <-chan struct{} { return a.resets }

// Close implements timeouts.Alarm. It leaves the client open.
func (a *Alarm) Close() error {
	a.stop()
	<-a.stopped
	return nil
}

// listen rings until there is any doubt that etcd still has the same alarms.
func (a *Alarm) listen(ctx context.Context) {
	ctx, cancel := context.WithCancel(clientv3.WithRequireLeader(ctx))
	defer cancel()
	last, err := a.identify(ctx)
	if err != nil {
		return
	}
	changes := a.client.Watch(ctx, a.alarms, clientv3.WithPrefix(), clientv3.WithRev(last.revision+1))
	a.resets.Raise()
	check := time.NewTicker(checkInterval)
	defer check.Stop()
	for {
		select {
		case change, open := <-changes:
			if !open || change.Err() != nil {
				return
			}
			for _, event := range change.Events {
				last.revision = max(last.revision, event.Kv.ModRevision)
				if event.Type == clientv3.EventTypeDelete || string(event.Kv.Value) == ringNow {
					a.rings.Raise()
				}
			}
		case <-check.C:
			current, err := a.identify(ctx)
			if err != nil || current.epoch != last.epoch || current.revision < last.revision {
				return
			}
			if current.term != last.term {
				a.rings.Raise()
			}
			last = current
		}
	}
}

// identity tells one history of etcd from another: a wipe changes the epoch,
// and a restore turns the revision back.
type identity struct {
	epoch    string
	revision int64
	term     uint64
}

func (a *Alarm) identify(ctx context.Context) (identity, error) {
	ctx, cancel := context.WithTimeout(ctx, callTimeout)
	defer cancel()
	for {
		found, err := a.client.Get(ctx, a.epoch)
		if err != nil {
			return identity{}, err
		}
		if len(found.Kvs) > 0 {
			return identity{string(found.Kvs[0].Value), found.Header.Revision, found.Header.RaftTerm}, nil
		}
		if _, err := a.client.Txn(ctx).If(absent(a.epoch)).Then(clientv3.OpPut(a.epoch, rand.Text())).Commit(); err != nil {
			return identity{}, err
		}
	}
}

func absent(key string) clientv3.Cmp {
	return clientv3.Compare(clientv3.CreateRevision(key), "=", 0)
}
