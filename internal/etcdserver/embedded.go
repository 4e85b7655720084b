package etcdserver

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"go.etcd.io/etcd/server/v3/embed"
	"go.etcd.io/raft/v3/raftpb"
)

const (
	// embeddedHistory bounds the store's size. Its only watchers are in this
	// process, and are never far behind.
	embeddedHistory = "5s"
	// A lone member has nobody to send heartbeats to, so it ticks slowly to idle
	// cheaply. These are the slowest that keep etcd's usual least lease of 2 s.
	tickMillis     = 250
	electionMillis = 5 * tickMillis
	// flushInterval is how often the store wakes to write its buffer out.
	flushInterval = 500 * time.Millisecond
	// snapshotEntries bounds the log: only what precedes a snapshot is deleted.
	snapshotEntries = 1000
	// catchUpEntries are kept in memory for followers, of which there are none.
	catchUpEntries = 10
	// campaignInterval paces the calls to an election until the member can stand.
	campaignInterval = 5 * time.Millisecond
)

// Start starts an etcd that opens no port and keeps nothing: it does not flush,
// and first deletes dir/member, where the last run left its state. The caller
// must make sure that no other process uses dir.
func Start(ctx context.Context, dir string) (*Server, error) {
	if err := os.RemoveAll(filepath.Join(dir, "member")); err != nil {
		return nil, fmt.Errorf("clear etcd's folder: %w", err)
	}
	config := newConfig("embedded", dir, embeddedHistory)
	config.InitialCluster = config.InitialClusterFromName(config.Name)
	config.ListenClientUrls, config.ListenPeerUrls = nil, nil
	config.UnsafeNoFsync = true
	config.TickMs, config.ElectionMs = tickMillis, electionMillis
	config.BackendBatchInterval = flushInterval
	config.SnapshotCount, config.SnapshotCatchUpEntries = snapshotEntries, catchUpEntries
	config.MaxSnapFiles, config.MaxWalFiles = 1, 1
	etcd, err := embed.StartEtcd(config)
	if err != nil {
		return nil, fmt.Errorf("start etcd: %w", err)
	}
	campaign(ctx, etcd)
	return whenReady(ctx, etcd)
}

// campaign has the member elect itself now, not after an election timeout.
func campaign(ctx context.Context, etcd *embed.Etcd) {
	self := uint64(etcd.Server.MemberID())
	for etcd.Server.Leader() == 0 {
		call := &raftpb.Message{Type: raftpb.MsgTimeoutNow.Enum(), From: &self, To: &self}
		if etcd.Server.Process(ctx, call) != nil || ctx.Err() != nil {
			return // whenReady reports why.
		}
		time.Sleep(campaignInterval)
	}
}
