package store

import (
	"context"
	"time"
)

// Lease is a node's claim to a job that only one may do.
type Lease struct {
	Name, Node string
}

// TakeLease takes or renews a lease, and reports false if another node has it.
func (s *Store) TakeLease(ctx context.Context, lease Lease, ttl time.Duration) (bool, error) {
	now, err := s.Now(ctx)
	if err != nil {
		return false, err
	}
	db := s.writes.WithContext(ctx)
	taken := db.Exec("UPDATE leases SET node = ?, expires_at = ? WHERE name = ? AND (node = ? OR expires_at < ?)",
		lease.Node, micros(now.Add(ttl)), lease.Name, lease.Node, micros(now))
	if taken.Error != nil || taken.RowsAffected > 0 {
		return taken.Error == nil, unavailable(taken.Error)
	}
	if exists, err := s.reader(ctx).number("SELECT 1 FROM leases WHERE name = ?", lease.Name); err != nil || exists != 0 {
		return false, unavailable(err)
	}
	err = db.Exec("INSERT INTO leases (name, node, expires_at) VALUES (?, ?, ?)", lease.Name, lease.Node, micros(now.Add(ttl))).Error
	return err == nil, unavailable(err)
}

// EndLease lets another node take a lease at once, and records until when it was held.
func (s *Store) EndLease(ctx context.Context, lease Lease) error {
	now, err := s.Now(ctx)
	if err != nil {
		return err
	}
	return unavailable(s.writes.WithContext(ctx).Exec("UPDATE leases SET expires_at = ? WHERE name = ? AND node = ?", micros(now), lease.Name, lease.Node).Error)
}
