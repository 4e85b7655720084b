// Package server starts the parts of a node in order, and stops them in reverse.
package server

import (
	"cmp"
	"context"
	"crypto/rand"
	"crypto/tls"
	"fmt"
	"log/slog"
	"net"
	"os"
	"slices"
	"strings"
	"sync"

	"github.com/redis/go-redis/v9"

	"github.com/stocklock/stocklock/internal/access"
	"github.com/stocklock/stocklock/internal/cluster"
	"github.com/stocklock/stocklock/internal/coordinator"
	"github.com/stocklock/stocklock/internal/events"
	"github.com/stocklock/stocklock/internal/flash"
	"github.com/stocklock/stocklock/internal/flash/queue"
	"github.com/stocklock/stocklock/internal/httpapi"
	"github.com/stocklock/stocklock/internal/importer"
	"github.com/stocklock/stocklock/internal/metrics"
	"github.com/stocklock/stocklock/internal/store"
	"github.com/stocklock/stocklock/internal/webhooks"
	"github.com/stocklock/stocklock/lock"
	"github.com/stocklock/stocklock/timeouts"
)

// Server is a running node.
type Server struct {
	config Config
	log    *slog.Logger
	id     string

	listener net.Listener
	store    *store.Store
	// prefix starts every key in etcd and Redis.
	prefix      string
	redis       []redis.UniversalClient
	lockKind    string
	locker      lock.Locker
	alarm       timeouts.Alarm
	coordinator *coordinator.Coordinator
	timer       *timeouts.Timer
	member      *cluster.Member
	feed        *events.Feed
	webhooks    *webhooks.Service
	metrics     *metrics.Metrics
	flash       *flash.Service
	queue       *queue.Queue
	// guard is nil without an admin key, and tls without a certificate.
	guard *access.Guard
	tls   *tls.Config
	// probes check the services that only some set-ups use.
	probes []cluster.Probe

	stopping chan struct{}
	failed   chan error
	// stops undo the start, and are run last first.
	stops    []func()
	stopOnce sync.Once
}

// Start returns once the node takes requests. The context bounds only the start.
func Start(ctx context.Context, config Config) (*Server, error) {
	if err := config.check(); err != nil {
		return nil, err
	}
	s := &Server{config: config, log: cmp.Or(config.Log, slog.Default()), id: newNodeID(), stopping: make(chan struct{}), failed: make(chan error, 1)}
	s.metrics = metrics.New()
	steps := []func(context.Context) error{
		s.loadCertificate,
		s.listen,
		s.lockDataDir,
		s.openStore,
		s.connectRedis,
		s.openLockStore,
		s.buildWritePath,
		s.startFeed,
		s.startGuard,
		s.connectKafka,
		s.buildFlash,
		s.join,
		s.startWritePath,
		s.startFlash,
		s.startPruning,
		s.serveProfiles,
		s.serveAPI,
	}
	for _, step := range steps {
		if err := step(ctx); err != nil {
			s.Stop()
			return nil, err
		}
	}
	return s, nil
}

// newNodeID is new at each start, so that a node is never mistaken for its dead predecessor.
func newNodeID() string {
	const randomLetters = 4
	host, _ := os.Hostname()
	return fmt.Sprintf("%.60s-%s", cmp.Or(host, "node"), strings.ToLower(rand.Text()[:randomLetters]))
}

// URL is where the node serves.
func (s *Server) URL() string {
	if s.tls != nil {
		return "https://" + s.listener.Addr().String()
	}
	return "http://" + s.listener.Addr().String()
}

// Failed receives if the node can no longer serve.
func (s *Server) Failed() <-chan error { return s.failed }

// Stop finishes the requests in flight, and then stops every part.
func (s *Server) Stop() {
	s.stopOnce.Do(func() {
		close(s.stopping)
		for _, stop := range slices.Backward(s.stops) {
			stop()
		}
	})
}

func (s *Server) onStop(stop func()) { s.stops = append(s.stops, stop) }

func (s *Server) closeOnStop(part string, closePart func() error) {
	s.onStop(func() {
		if err := closePart(); err != nil {
			s.log.Warn("a part did not stop cleanly", "part", part, "error", err)
		}
	})
}

// background runs a loop until its turn comes to stop.
func (s *Server) background(loop func(context.Context)) {
	ctx, cancel := context.WithCancel(context.Background())
	var running sync.WaitGroup
	running.Go(func() { loop(ctx) })
	s.onStop(func() {
		cancel()
		running.Wait()
	})
}

// buildWritePath makes the coordinator and the timer. Hooks are added between this and startWritePath.
func (s *Server) buildWritePath(context.Context) error {
	s.coordinator = coordinator.New(coordinator.Config{Store: s.store, Locker: s.locker, Node: s.id, LockWait: s.config.LockWait, Log: s.log})
	var err error
	s.timer, err = timeouts.New(timeouts.Config{
		Alarm: s.alarm, SweepInterval: s.config.SweepInterval, Expire: s.coordinator.Expire, Upcoming: s.store.Deadlines, Log: s.log,
	})
	s.coordinator.BeforeCommit(func(outcome *store.Outcome) { s.timer.Arm(context.Background(), outcome.Now, outcome.Deadlines) })
	return err
}

func (s *Server) join(ctx context.Context) error {
	var err error
	s.member, err = cluster.Join(ctx, cluster.Config{
		ID: s.id, Address: s.listener.Addr().String(), Store: s.store, Coordinator: s.coordinator,
		Locker: s.locker, LockKind: s.lockKind, Probes: s.probes, Traffic: s.metrics.Traffic, Log: s.log,
	})
	if err != nil {
		return err
	}
	s.onStop(s.member.Leave)
	s.background(s.member.Run)
	return nil
}

func (s *Server) startWritePath(context.Context) error {
	s.coordinator.Start(s.member.WaitingElsewhere)
	s.onStop(s.coordinator.Close)
	s.background(s.timer.Run)
	return nil
}

func (s *Server) apiConfig() httpapi.Config {
	config := httpapi.Config{Store: s.store, Coordinator: s.coordinator, Cluster: s.member, Node: s.id, Stopping: s.stopping, Log: s.log}
	config.Disk = s.config.diskGuard()
	config.Importer = importer.New(s.store, s.coordinator, s.config.LockWait)
	config.Feed, config.Webhooks, config.Metrics, config.Guard = s.feed, s.webhooks, s.metrics, s.guard
	config.Flash, config.Queue = s.flash, s.queue
	return config
}
