package cluster

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/stocklock/stocklock/lock"
)

const (
	// badgePrefix starts with a control character, which no product's key has.
	badgePrefix = "\x01node/"
	// doubtFor is how long a peer on another lock store has to show that it is still alive.
	doubtFor = 2*beatInterval + beatInterval/2
	// doubtPoll is how often such a peer is looked at again.
	doubtPoll = 100 * time.Millisecond
)

// Join announces this node, unless live peers take their locks somewhere else.
//
// Addresses cannot tell whether two nodes share a lock store, since one store can
// have many. So each node holds a lock on its own name, which the others must see.
func Join(ctx context.Context, config Config) (*Member, error) {
	m := &Member{config: config}
	var err error
	if m.startedAt, err = config.Store.Now(ctx); err != nil {
		return nil, err
	}
	if err := m.wearBadge(ctx); err != nil {
		return nil, fmt.Errorf("the lock store (%s) cannot be used: %w", config.LockKind, err)
	}
	// The beat comes first, so that of two nodes that start together at least one sees the other.
	if err = m.beat(ctx); err == nil && config.Store.Kind() != "sqlite" {
		err = m.checkPeers(ctx)
	}
	if err != nil {
		m.Leave()
		return nil, err
	}
	return m, nil
}

// wearBadge takes the lock on this node's name, if that is not held already.
func (m *Member) wearBadge(ctx context.Context) error {
	if m.config.Locker == nil {
		return nil
	}
	return bounded(ctx, func(ctx context.Context) error {
		// The locker alone would not notice an emptied store until after a new node had given up on this one.
		if m.badge != nil {
			if err := m.badge.Renew(ctx); !errors.Is(err, lock.ErrLost) {
				return err
			}
		}
		badge, err := m.config.Locker.Acquire(ctx, lock.Request{Names: []string{badgePrefix + m.config.ID}, Owner: m.config.ID, Reason: "running"})
		if err == nil {
			m.badge = badge
		}
		return err
	})
}

// checkPeers watches a stranger for a while, since it may have died a moment ago, or be putting its badge back on.
func (m *Member) checkPeers(ctx context.Context) error {
	firstSeen := map[string]time.Time{}
	for deadline := time.Now().Add(doubtFor); ; time.Sleep(doubtPoll) {
		strangers, err := m.strangers(ctx)
		if err != nil || len(strangers) == 0 {
			return err
		}
		over := time.Now().After(deadline)
		for _, stranger := range strangers {
			if seen, known := firstSeen[stranger.ID]; !known {
				firstSeen[stranger.ID] = stranger.SeenAt
			} else if over && stranger.SeenAt.After(seen) {
				return fmt.Errorf("the live node %s (%s) uses a different lock store (%s) than this one (%s); "+
					"give every node on a database the same --lock and the same --etcd or --redis, or stop the others first",
					stranger.ID, stranger.Address, stranger.LockStore, m.config.LockKind)
			}
		}
		if over {
			return nil
		}
		if err := m.beat(ctx); err != nil {
			return err
		}
	}
}

// strangers returns the peers that do not seem to share this node's lock store.
func (m *Member) strangers(ctx context.Context) ([]node, error) {
	peers, err := m.peers(ctx)
	if err != nil {
		return nil, err
	}
	var strangers []node
	for _, peer := range peers {
		shares := peer.LockStore == m.config.LockKind
		if shares && m.config.Locker != nil {
			err := bounded(ctx, func(ctx context.Context) error {
				badges, err := m.config.Locker.List(ctx, badgePrefix+peer.ID)
				shares = len(badges) > 0
				return err
			})
			if err != nil {
				return nil, err
			}
		}
		if !shares {
			strangers = append(strangers, peer)
		}
	}
	return strangers, nil
}
