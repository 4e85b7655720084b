package server

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	clientv3 "go.etcd.io/etcd/client/v3"
	"go.uber.org/zap"
	"google.golang.org/grpc"
	"google.golang.org/grpc/backoff"
	"google.golang.org/grpc/status"

	"github.com/stocklock/stocklock/internal/etcdserver"
	etcdlock "github.com/stocklock/stocklock/lock/etcd"
	redislock "github.com/stocklock/stocklock/lock/redis"
	etcdalarm "github.com/stocklock/stocklock/timeouts/etcd"
	redisalarm "github.com/stocklock/stocklock/timeouts/redis"
)

const (
	// etcdFolder is emptied at each start, so it must not have the name that a real etcd's folder has.
	etcdFolder = "embedded-etcd"

	etcdDialTimeout = 5 * time.Second
	// etcdKeepAlive is the shortest that gRPC allows. It finds a member that has gone silent.
	etcdKeepAlive = 10 * time.Second
	// etcdMaxBackoff replaces gRPC's two minutes, for which a node would go on refusing orders after a long outage.
	etcdMaxBackoff = time.Second
)

// checkEtcd refuses what etcd's client would drop without a word.
func (c *Config) checkEtcd() error {
	plain := func(endpoint string) bool { return strings.HasPrefix(strings.ToLower(endpoint), "http://") }
	switch {
	case c.EtcdTLS != (TLS{}) && slices.ContainsFunc(c.Etcd, plain):
		return errors.New("--etcd-ca, --etcd-cert and --etcd-key need https:// endpoints; an http:// one is never encrypted")
	case (c.EtcdUser == "") != (c.EtcdPassword == ""):
		return errors.New("--etcd-user and --etcd-password need each other")
	}
	return nil
}

func (s *Server) openLockStore(ctx context.Context) error {
	s.lockKind = s.config.Lock
	switch s.config.Lock {
	case LockEtcd:
		client, err := s.connectEtcd(ctx)
		if err != nil {
			return fmt.Errorf("etcd: %w", err)
		}
		if s.locker, err = etcdlock.New(ctx, client, etcdlock.Options{Prefix: s.prefix, TTL: s.config.LockTTL}); err != nil {
			return err
		}
		s.alarm = etcdalarm.New(client, s.prefix)
	case LockRedis:
		var err error
		if s.locker, err = redislock.New(s.redis, redislock.Options{Prefix: s.prefix, TTL: s.config.LockTTL}); err != nil {
			return err
		}
		s.alarm = redisalarm.New(s.redis[0], s.prefix)
	case LockNone:
		return nil
	default:
		return fmt.Errorf("--lock must be %s, %s or %s", LockEtcd, LockRedis, LockNone)
	}
	s.closeOnStop("locks", s.locker.Close)
	s.closeOnStop("alarm", s.alarm.Close)
	return nil
}

func (s *Server) connectEtcd(ctx context.Context) (*clientv3.Client, error) {
	if s.config.embedsEtcd() {
		embedded, err := etcdserver.Start(ctx, filepath.Join(s.config.DataDir, etcdFolder))
		if err != nil {
			return nil, err
		}
		s.onStop(embedded.Close)
		s.lockKind = "embedded etcd"
		return embedded.Client(), nil
	}
	secure, err := s.config.EtcdTLS.load()
	if err != nil {
		return nil, err
	}
	reconnect := backoff.DefaultConfig
	reconnect.BaseDelay, reconnect.MaxDelay = etcdMaxBackoff/10, etcdMaxBackoff
	var failures lastFailure
	client, err := clientv3.New(clientv3.Config{
		Endpoints: s.config.Etcd, Username: s.config.EtcdUser, Password: s.config.EtcdPassword, TLS: secure, Logger: zap.NewNop(),
		DialTimeout: etcdDialTimeout, DialKeepAliveTime: etcdKeepAlive, DialKeepAliveTimeout: etcdDialTimeout,
		DialOptions: []grpc.DialOption{
			grpc.WithConnectParams(grpc.ConnectParams{Backoff: reconnect, MinConnectTimeout: etcdDialTimeout}),
			grpc.WithChainUnaryInterceptor(failures.note),
		},
	})
	if err != nil {
		return nil, failures.explain(err)
	}
	s.onStop(func() { _ = client.Close() }) // It always reports its own cancellation.
	ctx, cancel := context.WithTimeout(ctx, etcdDialTimeout)
	defer cancel()
	_, err = client.Get(ctx, s.prefix)
	return client, failures.explain(err)
}

// lastFailure keeps gRPC's reason for a timeout, such as a certificate that is not trusted, which etcd's client drops.
type lastFailure struct{ reason atomic.Pointer[string] }

func (f *lastFailure) note(ctx context.Context, method string, request, reply any, conn *grpc.ClientConn, invoke grpc.UnaryInvoker, options ...grpc.CallOption) error {
	err := invoke(ctx, method, request, reply, conn, options...)
	if err != nil {
		f.reason.Store(new(status.Convert(err).Message()))
	}
	return err
}

func (f *lastFailure) explain(err error) error {
	if reason := f.reason.Load(); reason != nil && errors.Is(err, context.DeadlineExceeded) {
		return fmt.Errorf("no answer within %s: %s", etcdDialTimeout, *reason)
	}
	return err
}
