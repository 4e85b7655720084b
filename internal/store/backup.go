package store

import (
	"context"
	"errors"
	"io"
	"io/fs"
	"os"
)

// ErrNotEmbedded refuses a backup of MySQL.
var ErrNotEmbedded = errors.New("this node keeps its data in MySQL; back that up with mysqldump --single-transaction, or another of MySQL's tools")

// nodesTable describes the nodes that run on a database, so no backup or copy takes its rows.
const nodesTable = "nodes"

// Backup makes a consistent copy of the SQLite database beside it, without
// holding up any write, and lends that to send. One backup runs at a time.
func (s *Store) Backup(ctx context.Context, send func(file io.Reader, size int64) error) error {
	if s.dialect != sqliteDialect {
		return ErrNotEmbedded
	}
	select {
	case s.backingUp <- struct{}{}:
		defer func() { <-s.backingUp }()
	case <-ctx.Done():
		return unavailable(ctx.Err())
	}
	var path string
	if err := s.reads.WithContext(ctx).Raw("SELECT file FROM pragma_database_list WHERE name = 'main'").Scan(&path).Error; err != nil {
		return unavailable(err)
	}
	// The name is fixed, so that the next backup removes what a crash left.
	copyPath := path + ".backup"
	if err := os.Remove(copyPath); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	file, err := os.OpenFile(copyPath, os.O_CREATE|os.O_EXCL|os.O_RDWR, 0o600)
	if err != nil {
		return unavailable(err)
	}
	defer func() { _, _ = file.Close(), os.Remove(copyPath) }()
	if err := writeBackup(ctx, path, copyPath); err != nil {
		return unavailable(err)
	}
	info, err := file.Stat()
	if err != nil {
		return err
	}
	return send(file, info.Size())
}

// writeBackup has a connection of its own: the readers may write no file, and the writer must go on selling.
func writeBackup(ctx context.Context, from, to string) error {
	source, err := openSQLitePool(from, 1)
	if err != nil {
		return err
	}
	defer source.Close()
	if _, err := source.ExecContext(ctx, "VACUUM INTO ?", to); err != nil {
		return err
	}
	backup, err := openSQLitePool(to, 1, "journal_mode(OFF)", "synchronous(OFF)")
	if err != nil {
		return err
	}
	defer backup.Close()
	_, err = backup.ExecContext(ctx, "DELETE FROM "+nodesTable)
	return err
}
