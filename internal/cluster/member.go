// Package cluster lets the nodes on one database see each other. Each writes a
// heartbeat there, with what only it knows, so any node can describe them all.
package cluster

import (
	"context"
	"encoding/json"
	"errors"
	"log/slog"
	"slices"
	"time"

	"github.com/stocklock/stocklock/api"
	"github.com/stocklock/stocklock/internal/coordinator"
	"github.com/stocklock/stocklock/internal/store"
	"github.com/stocklock/stocklock/internal/version"
	"github.com/stocklock/stocklock/lock"
)

const (
	beatInterval = time.Second
	// liveFor forgives a few missed beats.
	liveFor = 5 * beatInterval
	// beatRest spaces the extra beats that tell of a change in who waits.
	beatRest = 50 * time.Millisecond
	// forgetLocksAfter is both how often expired locks are deleted, and how long they are kept first.
	forgetLocksAfter = time.Minute
	// callTimeout bounds a call to a store that may be down.
	callTimeout = 2 * time.Second

	// reportedProducts bounds the products whose waiters a heartbeat lists, and shownProducts each top list.
	reportedProducts = 1000
	shownProducts    = 10
)

// Config has the parts of a Member.
type Config struct {
	// ID names this node, and Address is where it listens.
	ID, Address string
	Store       *store.Store
	Coordinator *coordinator.Coordinator
	// Locker is nil if LockKind is "none".
	Locker   lock.Locker
	LockKind string
	// Traffic reports what this node has served.
	Traffic func() api.Traffic
	// Probes has the other services that the status shows.
	Probes []Probe
	Log    *slog.Logger
}

// Member is this node's place among the others.
type Member struct {
	config    Config
	startedAt time.Time
	// badge is this node's lock on its own name, or nil.
	badge lock.Lock
}

// report is the part of a heartbeat that the store does not read.
type report struct {
	Address   string                  `json:"address"`
	Version   string                  `json:"version"`
	Traffic   api.Traffic             `json:"traffic"`
	Waiting   []coordinator.Waiting   `json:"waiting"`
	Contended []coordinator.Contended `json:"contended"`
}

type node struct {
	store.Node
	report
}

// Run beats, and does the little upkeep that no request does, until ctx ends.
func (m *Member) Run(ctx context.Context) {
	beats, upkeep := time.NewTicker(beatInterval), time.NewTicker(forgetLocksAfter)
	defer beats.Stop()
	defer upkeep.Stop()
	for {
		// The requests that meet a store's failure report it.
		var err error
		select {
		case <-ctx.Done():
			return
		case <-m.config.Coordinator.WaitingChanged():
			err = m.beat(ctx)
			time.Sleep(beatRest)
		case <-beats.C:
			err = errors.Join(m.beat(ctx), m.wearBadge(ctx), bounded(ctx, m.sequence))
		case <-upkeep.C:
			err = bounded(ctx, m.forgetLocks)
		}
		if err != nil {
			m.config.Log.Debug("a heartbeat failed", "error", err)
		}
	}
}

func bounded(ctx context.Context, call func(context.Context) error) error {
	ctx, cancel := context.WithTimeout(ctx, callTimeout)
	defer cancel()
	return call(ctx)
}

// sequence numbers the commits even while nobody reads the feed, so that its next reader finds no backlog to number.
func (m *Member) sequence(ctx context.Context) error {
	_, err := m.config.Store.Sequence(ctx)
	return err
}

func (m *Member) forgetLocks(ctx context.Context) error {
	now, err := m.config.Store.Now(ctx)
	if err != nil {
		return err
	}
	return m.config.Store.ForgetLocks(ctx, now.Add(-forgetLocksAfter))
}

// Leave removes this node from the list. If that fails, its heartbeat just grows old.
func (m *Member) Leave() {
	_ = bounded(context.Background(), func(ctx context.Context) error { return m.config.Store.Leave(ctx, m.config.ID) })
}

func (m *Member) report() report {
	return report{
		Address: m.config.Address, Version: version.String(), Traffic: m.config.Traffic(),
		Waiting: m.config.Coordinator.Waiting(reportedProducts), Contended: m.config.Coordinator.Contended(shownProducts),
	}
}

func (m *Member) beat(ctx context.Context) error {
	encoded, err := json.Marshal(m.report())
	if err != nil {
		return err
	}
	return bounded(ctx, func(ctx context.Context) error {
		return m.config.Store.Beat(ctx, store.Node{ID: m.config.ID, LockStore: m.config.LockKind, StartedAt: m.startedAt, Report: encoded})
	})
}

// peers returns the other live nodes.
func (m *Member) peers(ctx context.Context) ([]node, error) {
	rows, err := m.config.Store.Nodes(ctx, liveFor)
	var peers []node
	for _, row := range rows {
		if peer := (node{Node: row}); row.ID != m.config.ID {
			err = errors.Join(err, json.Unmarshal(row.Report, &peer.report))
			peers = append(peers, peer)
		}
	}
	return peers, err
}

// nodes returns every live node, this one as it is at the time now.
func (m *Member) nodes(ctx context.Context, now time.Time) ([]node, error) {
	peers, err := m.peers(ctx)
	self := store.Node{ID: m.config.ID, LockStore: m.config.LockKind, StartedAt: m.startedAt, SeenAt: now}
	nodes := append(peers, node{self, m.report()})
	slices.SortFunc(nodes, func(a, b node) int { return a.StartedAt.Compare(b.StartedAt) })
	return nodes, err
}

// WaitingElsewhere lists who waits on the other nodes.
func (m *Member) WaitingElsewhere(ctx context.Context) ([]coordinator.Waiting, error) {
	peers, err := m.peers(ctx)
	var waiting []coordinator.Waiting
	for _, peer := range peers {
		waiting = append(waiting, peer.Waiting...)
	}
	return waiting, err
}
