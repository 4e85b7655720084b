package server

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"

	"go.etcd.io/etcd/client/pkg/v3/transport"
)

// TLS has the files with which a connection to a store is secured. Giving any of them turns TLS on.
type TLS struct {
	CA   string `name:"ca" placeholder:"FILE" help:"The certificates of the authorities to trust, in place of the system's."`
	Cert string `name:"cert" placeholder:"FILE" help:"A client certificate."`
	Key  string `name:"key" placeholder:"FILE" help:"That certificate's private key."`
}

// load returns nil if no file is named.
func (t TLS) load() (*tls.Config, error) {
	if t == (TLS{}) {
		return nil, nil //nolint:nilnil // Each client library takes nil for no TLS of our choosing.
	}
	return transport.TLSInfo{TrustedCAFile: t.CA, CertFile: t.Cert, KeyFile: t.Key}.ClientConfig()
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
