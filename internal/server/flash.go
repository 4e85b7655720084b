package server

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/stocklock/stocklock/internal/cluster"
	"github.com/stocklock/stocklock/internal/flash"
	"github.com/stocklock/stocklock/internal/flash/binlog"
)

// CacheSyncBinlog is the --cache-sync that follows MySQL's binlog.
const CacheSyncBinlog = "binlog"

const (
	// binlogCheckTimeout ends the start of a node whose database does not send its binlog.
	binlogCheckTimeout = 10 * time.Second
	// leastReconcileInterval keeps reconciliation from running without a pause.
	leastReconcileInterval = time.Second
)

// Flash has the settings for flash sales.
type Flash struct {
	CacheSync         string        `group:"Redis:" default:"double-delete" enum:"double-delete,binlog" help:"How the cache is kept fresh: double-delete, or binlog, which also sees changes made by hand in MySQL."`
	ReconcileInterval time.Duration `group:"Redis:" default:"1h" help:"How often one node compares Redis with the database."`

	Kafka         []string `group:"Kafka:" placeholder:"HOST:PORT" help:"The brokers. They get the event feed and, with --redis, asynchronous orders."`
	KafkaPrefix   string   `group:"Kafka:" default:"stocklock" help:"The start of each topic's name."`
	KafkaSASL     string   `group:"Kafka:" name:"kafka-sasl" default:"scram-sha-512" enum:"plain,scram-sha-256,scram-sha-512" help:"How --kafka-user logs in: plain, scram-sha-256 or scram-sha-512."`
	KafkaUser     string   `group:"Kafka:" placeholder:"NAME" help:"The user to log in as."`
	KafkaPassword string   `group:"Kafka:" placeholder:"PASSWORD" help:"That user's password."`
	KafkaSecure   bool     `group:"Kafka:" name:"kafka-tls" help:"Use TLS, and trust the system's authorities."`
	KafkaTLS      TLS      `group:"Kafka:" embed:"" prefix:"kafka-"`
}

func (c *Config) checkFlash() error {
	switch {
	case c.CacheSync == CacheSyncBinlog && (c.MySQL == "" || len(c.Redis) == 0):
		return errors.New("--cache-sync=binlog needs --mysql and --redis")
	case len(c.Redis) > 0 && c.ReconcileInterval < leastReconcileInterval:
		return fmt.Errorf("--reconcile-interval must be at least %s", leastReconcileInterval)
	}
	return nil
}

// buildFlash hooks the gate and the cache into the write path.
func (s *Server) buildFlash(ctx context.Context) error {
	if len(s.redis) == 0 {
		return nil
	}
	config := flash.Config{
		Store: s.store, Coordinator: s.coordinator, Redis: s.redis[0], Prefix: s.prefix, Node: s.id,
		Queue: s.queue, ReconcileInterval: s.config.ReconcileInterval, Log: s.log,
	}
	if s.config.CacheSync == CacheSyncBinlog {
		server, err := s.config.mysqlConfig()
		if err != nil {
			return err
		}
		ctx, cancel := context.WithTimeout(ctx, binlogCheckTimeout)
		defer cancel()
		if config.Binlog, err = binlog.New(ctx, s.store, server, s.log); err != nil {
			return fmt.Errorf("--cache-sync=binlog: %w", err)
		}
	}
	s.flash = flash.New(config)
	s.onStop(s.flash.Close)
	s.probes = append(s.probes, cluster.Probe{Name: "cache", Kind: "redis", Ping: s.flash.Ping})
	if config.Binlog != nil {
		s.probes = append(s.probes, cluster.Probe{Name: "binlog", Kind: "mysql", Ping: s.flash.PingBinlog})
	}
	return nil
}

// startFlash starts the loops that need a running write path.
func (s *Server) startFlash(ctx context.Context) error {
	settled := func(_, _ []string) {}
	if s.flash != nil {
		settled = s.flash.Settled
		s.flash.Start(ctx)
		s.background(s.flash.Run)
	}
	if s.queue != nil {
		s.background(func(ctx context.Context) { s.queue.Run(ctx, settled) })
		s.background(func(ctx context.Context) { s.feed.Consume(ctx, s.queue.Events()) })
	}
	return nil
}
