package server

import (
	"context"
	"errors"
	"fmt"

	"go.etcd.io/etcd/client/pkg/v3/transport"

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

// loadCertificate checks the listener's files. They are read again for each connection, so a renewal needs no restart.
func (s *Server) loadCertificate(context.Context) error {
	if (s.config.TLSCert == "") != (s.config.TLSKey == "") {
		return errors.New("--tls-cert and --tls-key need each other")
	}
	if s.config.TLSCert == "" {
		return nil
	}
	var err error
	if s.tls, err = (transport.TLSInfo{CertFile: s.config.TLSCert, KeyFile: s.config.TLSKey}).ServerConfig(); err != nil {
		return fmt.Errorf("--tls-cert and --tls-key: %w", err)
	}
	return nil
}
