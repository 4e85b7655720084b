package store

import (
	"context"
	"time"
)

// Node is one server's latest heartbeat.
type Node struct {
	ID string
	// LockStore identifies where the node takes its locks.
	LockStore         string
	StartedAt, SeenAt time.Time
	// Report is what only the node knows, in a form that the store does not read.
	Report []byte
}

type nodeRow struct {
	ID, LockStore     string
	StartedAt, SeenAt int64
	Report            []byte
}

// forgetNodesAfter is long enough that only the rows of nodes that died are that old.
const forgetNodesAfter = time.Hour

var heartbeats = newTable("nodes", "id, lock_store, started_at, seen_at, report", 1)

// Beat records that a node is alive now.
func (s *Store) Beat(ctx context.Context, node Node) error {
	now, err := s.Now(ctx)
	if err != nil {
		return err
	}
	_, err = s.writes.ConnPool.ExecContext(ctx, heartbeats.head()+placeholders(len(heartbeats.columns))+heartbeats.tail(s.dialect),
		node.ID, node.LockStore, micros(node.StartedAt), micros(now), node.Report)
	return unavailable(err)
}

// Nodes returns those that have beaten within a while, oldest first.
func (s *Store) Nodes(ctx context.Context, within time.Duration) ([]Node, error) {
	now, err := s.Now(ctx)
	if err != nil {
		return nil, err
	}
	var rows []nodeRow
	err = s.reads.WithContext(ctx).Table("nodes").Where("seen_at > ?", micros(now.Add(-within))).Order("started_at, id").Find(&rows).Error
	nodes := make([]Node, len(rows))
	for i, row := range rows {
		nodes[i] = Node{row.ID, row.LockStore, fromMicros(row.StartedAt), fromMicros(row.SeenAt), row.Report}
	}
	return nodes, unavailable(err)
}

// Leave deletes a node's row, and those of nodes that died long ago.
func (s *Store) Leave(ctx context.Context, id string) error {
	now, err := s.Now(ctx)
	if err != nil {
		return err
	}
	return unavailable(s.writes.WithContext(ctx).Exec("DELETE FROM nodes WHERE id = ? OR seen_at < ?", id, micros(now.Add(-forgetNodesAfter))).Error)
}
