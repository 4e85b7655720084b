package etcd

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"time"

	clientv3 "go.etcd.io/etcd/client/v3"

	"github.com/stocklock/stocklock/lock"
)

// sighting is a claim as the mirror showed it. Only etcd knows when its lease ends.
type sighting struct {
	lock.Info
	lease clientv3.LeaseID
}

// List implements lock.Locker. The oldest lock comes first.
func (l *Locker) List(ctx context.Context, names ...string) ([]lock.Info, error) {
	if l.life.Err() != nil {
		return nil, lock.ErrClosed
	}
	ctx, cancel := context.WithTimeout(ctx, callTimeout)
	defer cancel()
	if err := l.catchUp(ctx); err != nil {
		return nil, fmt.Errorf("lock: read from etcd: %w", err)
	}
	return l.withExpiry(ctx, l.holders(names))
}

func (l *Locker) holders(names []string) []sighting {
	asked := make(map[digest]string, len(names))
	for i, name := range digests(names) {
		asked[name] = names[i]
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	candidates := l.claims
	if len(names) > 0 {
		candidates = map[string]*claim{}
		for name := range asked {
			if first := head(l.queues[name]); first != nil {
				candidates[first.id] = first
			}
		}
	}
	var found []sighting
	for _, c := range slices.SortedFunc(maps.Values(candidates), bySeniority) {
		if c.granted && len(c.digests) > 0 {
			holder := c.sighting(c.spell(asked))
			holder.Waiters = l.waiters(c, holder.Names)
			found = append(found, holder)
		}
	}
	return found
}

func (l *Locker) waiters(holder *claim, names []string) []lock.Waiter {
	shared := map[*claim][]string{}
	for i, name := range holder.digests {
		for _, other := range l.queues[name] {
			if other != holder {
				shared[other] = append(shared[other], names[i])
			}
		}
	}
	var waiters []lock.Waiter
	for _, other := range slices.SortedFunc(maps.Keys(shared), bySeniority) {
		waiters = append(waiters, lock.Waiter{Owner: other.owner, Names: shared[other], Since: other.requested})
	}
	return waiters
}

// inTheWay returns the granted claims on c's names or, if there are none, the
// waiting ones that head its lines. The caller holds mu.
func (l *Locker) inTheWay(c *claim, names []string) []sighting {
	granted, waiting := map[*claim][]string{}, map[*claim][]string{}
	for i, name := range digests(names) {
		switch first := head(l.queues[name]); {
		case first == nil || first == c:
		case first.granted:
			granted[first] = append(granted[first], names[i])
		default:
			waiting[first] = append(waiting[first], names[i])
		}
	}
	shared := granted
	if len(granted) == 0 {
		shared = waiting
	}
	var found []sighting
	for _, other := range slices.SortedFunc(maps.Keys(shared), bySeniority) {
		found = append(found, other.sighting(shared[other]))
	}
	return found
}

func (l *Locker) heldError(ctx context.Context, holders []sighting) error {
	ctx, cancel := context.WithTimeout(ctx, callTimeout)
	defer cancel()
	infos, err := l.withExpiry(ctx, holders)
	if err != nil {
		return err
	}
	return &lock.HeldError{Holders: infos}
}

func (l *Locker) withExpiry(ctx context.Context, found []sighting) ([]lock.Info, error) {
	ends := map[clientv3.LeaseID]time.Time{}
	infos := make([]lock.Info, len(found))
	for i, one := range found {
		if _, known := ends[one.lease]; !known {
			left, err := l.client.TimeToLive(ctx, one.lease)
			if err != nil {
				return nil, fmt.Errorf("lock: read an etcd lease: %w", err)
			}
			// etcd rounds the time left down, and gives -1 for a lease that is gone.
			ends[one.lease] = time.Now().Add(time.Duration(left.TTL+1) * time.Second)
		}
		infos[i] = one.Info
		infos[i].ExpiresAt = ends[one.lease]
	}
	return infos, nil
}

func (c *claim) sighting(names []string) sighting {
	return sighting{lock.Info{ID: c.id, Names: names, Owner: c.owner, Reason: c.reason, AcquiredAt: c.written}, c.lease}
}

func bySeniority(a, b *claim) int { return cmp.Compare(a.seniority, b.seniority) }
