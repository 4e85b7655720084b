// Package etcdserver runs etcd inside this process: either the disposable one
// of the embedded default, or a durable member of a real cluster.
package etcdserver

import (
	"context"
	"errors"
	"fmt"
	"os"
	"sync"

	clientv3 "go.etcd.io/etcd/client/v3"
	"go.etcd.io/etcd/server/v3/embed"
	"go.etcd.io/etcd/server/v3/etcdserver/api/v3client"
	"go.etcd.io/etcd/server/v3/storage/wal"
	"go.uber.org/zap"
	"go.uber.org/zap/zapcore"
)

// walSegmentBytes replaces etcd's 64 MB, of which it allocates two at start.
const walSegmentBytes = 8 << 20

func init() { wal.SegmentSizeBytes = walSegmentBytes }

// Server is a running etcd.
type Server struct {
	etcd    *embed.Etcd
	client  *clientv3.Client
	closing sync.Once
}

// Client returns a client that calls the server without a network. Close closes it.
func (s *Server) Client() *clientv3.Client { return s.client }

// Close stops the server. It may be called more than once.
func (s *Server) Close() {
	s.closing.Do(func() {
		_ = s.client.Close() // With no connection to close, it only reports its own cancellation.
		s.etcd.Close()
	})
}

func newConfig(name, dir, history string) *embed.Config {
	config := embed.NewConfig()
	config.Name = name
	config.Dir = dir
	config.AutoCompactionMode = embed.CompactorModePeriodic
	config.AutoCompactionRetention = history
	config.EnableGRPCGateway = false
	// etcd logs errors in a normal start and stop. What matters reaches the
	// caller as an error, except for what ends the process.
	encoder := zapcore.NewConsoleEncoder(zap.NewProductionEncoderConfig())
	config.ZapLoggerBuilder = embed.NewZapLoggerBuilder(zap.New(zapcore.NewCore(encoder, os.Stderr, zap.PanicLevel)))
	return config
}

func whenReady(ctx context.Context, etcd *embed.Etcd) (*Server, error) {
	err := errors.New("etcd stopped by itself")
	select {
	case <-etcd.Server.ReadyNotify():
		return &Server{etcd: etcd, client: v3client.New(etcd.Server)}, nil
	case <-etcd.Server.StopNotify():
	case <-ctx.Done():
		err = ctx.Err()
	}
	etcd.Server.HardStop() // Close alone would wait for listeners that wait for a leader.
	etcd.Close()
	return nil, fmt.Errorf("start etcd: %w", err)
}
