// Package diskroom turns work away before the data folder's disk is full.
// SQLite survives a write that fails, but the embedded etcd ends the process.
package diskroom

import (
	"fmt"
	"os"
	"sync/atomic"
	"time"
)

const (
	// reserveBytes is room for etcd's next log segments and snapshot, and for holds to go on ending.
	reserveBytes = 32 << 20
	// trustFor spares nearly every write a system call. A node writes far less than the reserve in that time.
	trustFor = 10 * time.Millisecond
)

// Guard watches the disk that a folder is on. A nil Guard refuses nothing.
type Guard struct {
	Dir string
	// Database is the SQLite file in it, if there is one.
	Database string

	checkedAt atomic.Pointer[time.Time]
}

// CheckWrite fails if the disk is down to its reserve.
func (g *Guard) CheckWrite() error {
	if g == nil {
		return nil
	}
	if at := g.checkedAt.Load(); at != nil && time.Since(*at) < trustFor {
		return nil
	}
	err := g.check(0)
	if err == nil {
		g.checkedAt.Store(new(time.Now()))
	}
	return err
}

// CheckBackup fails unless a copy of the database would leave the reserve.
func (g *Guard) CheckBackup() error {
	if g == nil || g.Database == "" {
		return nil
	}
	var size uint64
	for _, suffix := range []string{"", "-wal"} {
		if info, err := os.Stat(g.Database + suffix); err == nil {
			size += uint64(info.Size())
		}
	}
	return g.check(size)
}

func (g *Guard) check(wanted uint64) error {
	const megabyte = 1 << 20
	// A disk that cannot be measured is no reason to stop selling.
	if free, known := freeBytes(g.Dir); known && free < wanted+reserveBytes {
		return fmt.Errorf("the disk of the server's data folder has %d MiB free, and this needs %d MiB", free/megabyte, (wanted+reserveBytes)/megabyte)
	}
	return nil
}
