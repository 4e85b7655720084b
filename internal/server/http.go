package server

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"net/http/pprof"
	"time"

	"github.com/stocklock/stocklock/internal/httpapi"
)

const (
	headerTimeout = 10 * time.Second
	// transferTimeout moves the largest body at about one megabit a second. Files and long waits get more time of their own.
	transferTimeout = time.Minute
	// idleTimeout outlasts that of the usual load balancers, so that they are the side that closes.
	idleTimeout = 11 * time.Minute
	// shutdownTimeout is within the 30 s that Kubernetes allows by default.
	shutdownTimeout = 25 * time.Second
)

// listen comes first, so that a busy port is reported before anything is created.
func (s *Server) listen(ctx context.Context) error {
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", s.config.Listen)
	if err != nil {
		return fmt.Errorf("%w; choose another address with --listen", err)
	}
	s.listener = listener
	s.onStop(func() { _ = listener.Close() })
	return nil
}

func (s *Server) serveAPI(context.Context) error {
	handler, err := httpapi.New(s.apiConfig())
	if err != nil {
		return err
	}
	server := &http.Server{
		Handler: handler, TLSConfig: s.tls, ErrorLog: slog.NewLogLogger(s.log.Handler(), slog.LevelWarn),
		ReadHeaderTimeout: headerTimeout, ReadTimeout: transferTimeout, WriteTimeout: transferTimeout + s.config.LockWait, IdleTimeout: idleTimeout,
	}
	serve := server.Serve
	if s.tls != nil {
		serve = func(listener net.Listener) error { return server.ServeTLS(listener, "", "") }
	}
	go func() {
		if err := serve(s.listener); !errors.Is(err, http.ErrServerClosed) {
			s.failed <- err
		}
	}()
	s.closeOnStop("HTTP", func() error {
		if s.config.DrainDelay > 0 {
			// A caller that must connect again is sent to another node.
			server.SetKeepAlivesEnabled(false)
			time.Sleep(s.config.DrainDelay)
		}
		s.coordinator.Drain()
		ctx, cancel := context.WithTimeout(context.Background(), shutdownTimeout)
		defer cancel()
		return errors.Join(server.Shutdown(ctx), server.Close())
	})
	return nil
}

func (s *Server) serveProfiles(ctx context.Context) error {
	if s.config.Pprof == "" {
		return nil
	}
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", s.config.Pprof)
	if err != nil {
		return fmt.Errorf("--pprof: %w", err)
	}
	// The command line is left out, since it can hold passwords.
	profiles := http.NewServeMux()
	profiles.HandleFunc("/debug/pprof/", pprof.Index)
	profiles.HandleFunc("/debug/pprof/profile", pprof.Profile)
	profiles.HandleFunc("/debug/pprof/trace", pprof.Trace)
	server := &http.Server{Handler: profiles, ReadHeaderTimeout: headerTimeout}
	go func() { _ = server.Serve(listener) }()
	s.closeOnStop("profiles", server.Close)
	return nil
}
