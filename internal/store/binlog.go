package store

import (
	"context"
	"errors"
	"fmt"
	"strings"
)

// StockTables hold all that a product's availability depends on. The first column of each is the product's key.
var StockTables = []string{"stock", "stock_locations"}

// Binlog describes a MySQL server's row binlog.
type Binlog struct {
	// Server tells this server from one that takes its place, whose files may have the same names.
	Server  string
	MariaDB bool
	// Files has at least one, and the newest last.
	Files []BinlogFile
}

// BinlogFile is a file of the binlog that has not been purged.
type BinlogFile struct {
	Name string `gorm:"column:Log_name"`
	Size int64  `gorm:"column:File_size"`
}

// Binlog fails unless the server logs rows, and this user may list the files.
func (s *Store) Binlog(ctx context.Context) (*Binlog, error) {
	var server struct {
		Name, Version, Format string
		Logs                  bool
	}
	const query = "SELECT CONCAT_WS(':', @@hostname, @@port, @@server_id) AS name, @@version AS version, " +
		"@@global.binlog_format AS format, @@log_bin AS logs"
	if err := s.reads.WithContext(ctx).Raw(query).Scan(&server).Error; err != nil {
		return nil, unavailable(err)
	}
	if !server.Logs || server.Format != "ROW" {
		return nil, errors.New("the server must run with log_bin on and binlog_format=ROW")
	}
	binlog := &Binlog{Server: server.Name, MariaDB: strings.Contains(server.Version, "MariaDB")}
	// Unlike the statement for the current position, this one has the same name in every version.
	if err := s.reads.WithContext(ctx).Raw("SHOW BINARY LOGS").Scan(&binlog.Files).Error; err != nil {
		return nil, fmt.Errorf("the binlog cannot be listed, which needs the privilege REPLICATION CLIENT: %w", err)
	}
	if len(binlog.Files) == 0 {
		return nil, errors.New("the binlog has no files")
	}
	return binlog, nil
}
