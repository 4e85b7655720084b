package server

import (
	"context"

	"github.com/stocklock/stocklock/internal/events"
	"github.com/stocklock/stocklock/internal/metrics"
	"github.com/stocklock/stocklock/internal/webhooks"
)

// startFeed starts all that follows the write path's commits.
func (s *Server) startFeed(context.Context) error {
	s.feed = events.NewFeed(s.store, s.id, s.log)
	s.webhooks = webhooks.New(s.store, s.feed, s.log)
	alerts := events.NewAlertLog(s.log)
	s.coordinator.AfterCommit(s.feed.AfterCommit)
	s.coordinator.AfterCommit(alerts.AfterCommit)
	s.metrics.Watch(s.coordinator)
	s.metrics.Registry.MustRegister(metrics.Webhooks(s.webhooks.DescribeAll))
	s.background(s.feed.Run)
	s.background(alerts.Run)
	s.background(s.webhooks.Run)
	return nil
}
