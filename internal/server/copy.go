package server

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"time"

	"github.com/stocklock/stocklock/internal/ledger"
	"github.com/stocklock/stocklock/internal/store"
)

const (
	// copyIdleLimit is how long MySQL keeps the transaction of a copy that has gone silent.
	copyIdleLimit = time.Minute
	// recentlySeen is several of a node's heartbeats.
	recentlySeen = 10 * time.Second
)

// CopyConfig has the settings of `stocklock copy`, and its tags are that command's flags.
type CopyConfig struct {
	DataDir            string `default:"./stocklock-data" placeholder:"DIR" help:"The folder of a server that has been stopped; ${default} by default."`
	MySQL              string `name:"mysql" required:"" placeholder:"DSN" help:"The empty database: user:password@tcp(host:3306)/db or a mysql:// URL."`
	MySQLTLS           TLS    `embed:"" prefix:"mysql-"`
	AllowLossyDatabase bool   `help:"Accept a MySQL that does not flush at each commit."`
	Partitions         int    `placeholder:"N" help:"Split the stock table into this many hash partitions."`
}

// Copy copies an embedded store to an empty MySQL database, calling copied after each table, and audits the result.
func Copy(ctx context.Context, config CopyConfig, copied func(table string, rows int64)) (ledger.Report, error) {
	s := &Server{log: slog.Default(), stopping: make(chan struct{}), config: Config{
		DataDir: config.DataDir, MySQL: config.MySQL, MySQLTLS: config.MySQLTLS, AllowLossyDatabase: config.AllowLossyDatabase,
		Partitions: config.Partitions, Lock: LockEtcd, LockTTL: copyIdleLimit,
	}}
	defer s.Stop()
	if err := s.copyToMySQL(ctx, copied); err != nil {
		return ledger.Report{}, err
	}
	report, err := s.store.Audit(ctx)
	if err != nil {
		return report, fmt.Errorf("the copy is complete, but its audit could not run: %w", err)
	}
	return report, nil
}

func (s *Server) copyToMySQL(ctx context.Context, copied func(string, int64)) error {
	if s.config.MySQL == "" {
		return errors.New("--mysql must name the database to copy to")
	}
	if err := s.config.checkPartitions(); err != nil {
		return err
	}
	path := filepath.Join(s.config.DataDir, sqliteFile)
	if _, err := os.Stat(path); err != nil {
		return fmt.Errorf("--data-dir has no store to copy: %w", err)
	}
	if err := s.lockDataDir(ctx); err != nil {
		return err
	}
	source, err := store.OpenSQLite(ctx, path)
	if err != nil {
		return err
	}
	s.closeOnStop("SQLite", source.Close)
	if err := s.openStore(ctx); err != nil {
		return err
	}
	if nodes, err := s.store.Nodes(ctx, recentlySeen); err != nil {
		return err
	} else if len(nodes) > 0 {
		return fmt.Errorf("the node %s is running on the target; stop it first", nodes[0].ID)
	}
	return source.CopyTo(ctx, s.store, copied)
}
