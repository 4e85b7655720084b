package etcd

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"
	"time"

	"go.etcd.io/etcd/api/v3/mvccpb"
	"go.etcd.io/etcd/api/v3/v3rpc/rpctypes"
	clientv3 "go.etcd.io/etcd/client/v3"
	"google.golang.org/grpc/metadata"
)

// progressInterval paces the requests for a watch's progress, which etcd ignores while the watch lags.
const progressInterval = 20 * time.Millisecond

// mirror is the local copy of all claims. Locker.mu guards it.
type mirror struct {
	claims map[string]*claim
	queues queues
	// revision is that of the last change applied, or zero while the copy is not to be trusted.
	revision int64
	// current is a revision up to which etcd has said that nothing else changed.
	current int64
	// advanced, if somebody waits on it, is closed when either of them grows.
	advanced chan struct{}
	// unfollow ends the watch that feeds the copy.
	unfollow context.CancelFunc
}

// onOwnStream picks a watch stream that nobody else uses, since the client keeps one for each set of
// metadata. etcd reports no progress on a stream while any watch on it starts after the last write.
func (l *Locker) onOwnStream(ctx context.Context) context.Context {
	return clientv3.WithRequireLeader(metadata.NewOutgoingContext(ctx, metadata.Pairs("locker", l.name)))
}

// follow lists the claims, and applies their changes until the watch ends.
func (l *Locker) follow(ctx context.Context) {
	ctx, cancel := context.WithCancel(l.onOwnStream(ctx))
	defer cancel()
	l.mu.Lock()
	l.unfollow = cancel
	l.mu.Unlock()

	listCtx, stop := context.WithTimeout(ctx, callTimeout)
	defer stop()
	listed, err := l.client.Get(listCtx, l.prefix, clientv3.WithPrefix())
	if err != nil {
		return
	}
	l.update(ctx, func() { l.load(listed) })
	for change := range l.client.Watch(ctx, l.prefix, clientv3.WithPrefix(), clientv3.WithRev(listed.Header.Revision+1)) {
		if change.Err() != nil {
			return
		}
		l.update(ctx, func() { l.apply(&change) })
	}
}

// update changes the mirror, unless the watch of ctx has been distrusted.
func (l *Locker) update(ctx context.Context, change func()) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if ctx.Err() != nil {
		return
	}
	change()
	if l.advanced != nil {
		close(l.advanced)
		l.advanced = nil
	}
}

// distrust grants nothing more until the claims have been listed again.
func (l *Locker) distrust() {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.revision, l.current = 0, 0
	l.unfollow()
}

func (l *Locker) load(listed *clientv3.GetResponse) {
	old := l.claims
	l.claims, l.queues = make(map[string]*claim, len(listed.Kvs)), queues{}
	slices.SortFunc(listed.Kvs, func(a, b *mvccpb.KeyValue) int { return cmp.Compare(a.ModRevision, b.ModRevision) })
	for _, kv := range listed.Kvs {
		c := l.insert(kv)
		if before := old[c.id]; before != nil && before.revision == c.revision && before.granted == c.granted {
			c.since = before.since
		}
	}
	l.revision, l.current = listed.Header.Revision, listed.Header.Revision
	for id, own := range l.own {
		if c := l.claims[id]; own.held && (c == nil || !c.granted) {
			l.disown(own)
		}
		own.changed.Raise()
	}
}

func (l *Locker) apply(change *clientv3.WatchResponse) {
	if change.IsProgressNotify() {
		l.current = max(l.current, change.Header.Revision)
	}
	for _, event := range change.Events {
		id := string(event.Kv.Key[len(l.prefix):])
		if old := l.claims[id]; old != nil {
			delete(l.claims, id)
			l.queues.remove(old, time.Now(), func(c *claim) { l.wake(c.id) })
		}
		if event.Type == clientv3.EventTypePut {
			l.insert(event.Kv)
		} else if own := l.own[id]; own != nil && own.held {
			l.disown(own)
		}
		l.wake(id)
		l.revision = event.Kv.ModRevision
		l.current = max(l.current, l.revision)
	}
}

func (l *Locker) insert(kv *mvccpb.KeyValue) *claim {
	c := &claim{
		id: string(kv.Key[len(l.prefix):]), lease: clientv3.LeaseID(kv.Lease),
		revision: kv.ModRevision, seniority: kv.CreateRevision, since: time.Now(),
	}
	c.decode(kv.Value)
	l.claims[c.id] = c
	l.queues.add(c, func(first *claim) {
		if own := l.own[first.id]; own != nil && own.held {
			own.want()
		}
	})
	if l.orphaned(c.id) {
		l.chores.Raise()
	}
	return c
}

// orphaned reports a claim that this Locker wrote, and that no caller owns any more.
func (l *Locker) orphaned(id string) bool {
	return strings.HasPrefix(id, l.name) && l.own[id] == nil
}

func (l *Locker) wake(id string) {
	if own := l.own[id]; own != nil {
		own.changed.Raise()
	}
}

func (l *Locker) mirrored() (revision, current int64) {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.revision, l.current
}

// catchUp waits until the mirror shows all that happened before the call.
func (l *Locker) catchUp(ctx context.Context) error {
	ctx = l.onOwnStream(ctx)
	_, before := l.mirrored()
	latest, err := l.client.Get(ctx, l.prefix, clientv3.WithCountOnly())
	if err != nil {
		return err
	}
	if latest.Header.Revision < before {
		l.distrust()
	}
	for {
		l.mu.Lock()
		if l.current >= latest.Header.Revision {
			l.mu.Unlock()
			return nil
		}
		if l.advanced == nil {
			l.advanced = make(chan struct{})
		}
		advanced := l.advanced
		l.mu.Unlock()
		_ = l.client.RequestProgress(ctx) // It fails when the stream is being replaced, and is sent again.
		select {
		case <-advanced:
		case <-time.After(progressInterval):
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}

// audit distrusts a mirror that etcd does not confirm. After a wipe or a
// restore the client resumes a watch in another history, and reports nothing.
func (l *Locker) audit(ctx context.Context) {
	l.mu.Lock()
	revision, count := l.current, int64(len(l.claims))
	l.mu.Unlock()
	if revision == 0 {
		return
	}
	then, err := l.client.Get(ctx, l.prefix, clientv3.WithPrefix(), clientv3.WithCountOnly(), clientv3.WithRev(revision))
	if errors.Is(err, rpctypes.ErrFutureRev) || errors.Is(err, rpctypes.ErrCompacted) || err == nil && then.Count != count {
		l.distrust()
	} else if err == nil && then.Header.Revision > revision {
		// While only other keys change, this keeps the next audit ahead of compaction.
		_ = l.client.RequestProgress(l.onOwnStream(ctx))
	}
}
