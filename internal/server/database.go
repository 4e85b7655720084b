package server

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/go-sql-driver/mysql"
	"github.com/gofrs/flock"

	"github.com/stocklock/stocklock/internal/diskroom"
	"github.com/stocklock/stocklock/internal/store"
)

// sqliteFile is the embedded store's name in the data folder.
const sqliteFile = "stocklock.db"

func (c *Config) embedsEtcd() bool { return c.Lock == LockEtcd && len(c.Etcd) == 0 }

func (c *Config) checkPartitions() error {
	if c.Partitions < 0 || c.Partitions > store.MaxPartitions {
		return fmt.Errorf("--partitions must be from 1 to %d", store.MaxPartitions)
	}
	if c.Partitions > 0 && c.MySQL == "" {
		return errors.New("--partitions needs --mysql, since SQLite has no partitions")
	}
	return nil
}

// lockDataDir keeps a second process out of the folder, where etcd would wait for ever.
func (s *Server) lockDataDir(context.Context) error {
	if s.config.MySQL != "" && !s.config.embedsEtcd() {
		return nil
	}
	if err := os.MkdirAll(s.config.DataDir, 0o700); err != nil {
		return fmt.Errorf("--data-dir: %w", err)
	}
	guard := flock.New(filepath.Join(s.config.DataDir, "lock"))
	locked, err := guard.TryLock()
	if err != nil {
		return fmt.Errorf("--data-dir: %w", err)
	}
	if !locked {
		return fmt.Errorf("the data folder %s is in use by another stocklock; stop that one, or choose another --data-dir", s.config.DataDir)
	}
	s.closeOnStop("data folder", guard.Close)
	return nil
}

func (c *Config) diskGuard() *diskroom.Guard {
	if !c.embedsEtcd() {
		return nil
	}
	guard := &diskroom.Guard{Dir: c.DataDir}
	if c.MySQL == "" {
		guard.Database = filepath.Join(c.DataDir, sqliteFile)
	}
	return guard
}

func (s *Server) openStore(ctx context.Context) error {
	var err error
	if s.config.MySQL == "" {
		s.store, err = store.OpenSQLite(ctx, filepath.Join(s.config.DataDir, sqliteFile))
	} else {
		s.store, err = s.openMySQL(ctx)
	}
	if err != nil {
		return err
	}
	s.closeOnStop("database", s.store.Close)
	instance, err := s.store.Instance(ctx)
	s.prefix = "stocklock/" + instance + "/"
	return err
}

func (c *Config) mysqlConfig() (*mysql.Config, error) {
	dsn, err := store.ParseDSN(c.MySQL)
	if err != nil {
		return nil, fmt.Errorf("--mysql: %w", err)
	}
	secure, err := c.MySQLTLS.load()
	if err != nil {
		return nil, fmt.Errorf("MySQL's TLS files: %w", err)
	}
	if secure != nil {
		dsn.TLS, dsn.AllowFallbackToPlaintext = secure, false
	}
	return dsn, nil
}

func (s *Server) openMySQL(ctx context.Context) (*store.Store, error) {
	dsn, err := s.config.mysqlConfig()
	if err != nil {
		return nil, err
	}
	return store.OpenMySQL(ctx, store.MySQL{Config: dsn, IdleLimit: s.config.LockTTL, AllowLossy: s.config.AllowLossyDatabase, Partitions: s.config.Partitions, Log: s.log})
}
