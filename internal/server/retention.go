package server

import (
	"context"
	"errors"
	"math"
	"strconv"
	"strings"
	"time"

	"github.com/stocklock/stocklock/internal/store"
	"github.com/stocklock/stocklock/internal/wake"
)

const (
	day = 24 * time.Hour
	// pruneInterval is the pause between passes, unless the retention itself is shorter.
	pruneInterval = time.Minute
)

// Retention is a duration that may also be given in days, as in 90d.
type Retention time.Duration

// UnmarshalText reads a flag.
func (r *Retention) UnmarshalText(text []byte) error {
	duration, err := time.ParseDuration(string(text))
	if count, inDays := strings.CutSuffix(string(text), "d"); inDays {
		var days uint64
		if days, err = strconv.ParseUint(count, 10, 64); days > uint64(math.MaxInt64/day) {
			err = strconv.ErrRange
		}
		duration = time.Duration(days) * day
	}
	if err != nil || (duration != 0 && duration < time.Second) {
		return errors.New("expected whole days or a duration of at least a second, such as 90d or 36h")
	}
	*r = Retention(duration)
	return nil
}

func (s *Server) startPruning(context.Context) error {
	retain := time.Duration(s.config.Retain)
	if retain == 0 {
		return nil
	}
	s.background(func(ctx context.Context) {
		// Pausing first lets the Kafka publisher take its lease, after an outage that was longer than the retention.
		for wake.Sleep(ctx, min(retain, pruneInterval)) {
			pruned, err := s.prune(ctx, retain)
			if pruned != (store.Pruned{}) {
				s.log.Debug("pruned", "orders", pruned.Orders, "commits", pruned.Commits, "receipts", pruned.Receipts)
			}
			// A conflict is with a write or with another node's pass, and the next pass goes on from there.
			if err != nil && ctx.Err() == nil && !errors.Is(err, store.ErrConflict) {
				s.log.Warn("pruning failed, and will be tried again", "error", err)
			}
		}
	})
	return nil
}

// prune rests for as long as each step took, so a backlog has at most half of one connection's time.
func (s *Server) prune(ctx context.Context, retain time.Duration) (store.Pruned, error) {
	now, err := s.store.Now(ctx)
	if err != nil {
		return store.Pruned{}, err
	}
	began := time.Now()
	return s.store.Prune(ctx, now.Add(-retain), func() {
		wake.Sleep(ctx, time.Since(began))
		began = time.Now()
	})
}
