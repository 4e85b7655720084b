package server

import (
	"context"

	"github.com/stocklock/stocklock/internal/access"
)

func (s *Server) startGuard(ctx context.Context) error {
	if s.config.AdminKey == "" {
		return nil
	}
	var err error
	if s.guard, err = access.NewGuard(ctx, s.config.AdminKey, s.store, s.log); err != nil {
		return err
	}
	s.background(s.guard.Run)
	return nil
}
