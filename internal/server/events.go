package server

import (
	"context"

	"github.com/stocklock/stocklock/internal/events"
)

func (s *Server) startFeed(context.Context) error {
	s.feed = events.NewFeed(s.store, s.id, s.log)
	alerts := events.NewAlertLog(s.log)
	s.coordinator.AfterCommit(s.feed.AfterCommit)
	s.coordinator.AfterCommit(alerts.AfterCommit)
	s.background(s.feed.Run)
	s.background(alerts.Run)
	return nil
}
