package diskroom

import (
	"os"
	"path/filepath"
	"testing"
)

func TestABackupThatWouldNotFitIsRefused(t *testing.T) {
	dir := t.TempDir()
	guard := &Guard{Dir: dir, Database: filepath.Join(dir, "stocklock.db")}
	free, known := freeBytes(dir)
	if err := os.WriteFile(guard.Database, nil, 0o600); err != nil || !known {
		t.Fatal(err, known)
	}
	if err := guard.CheckBackup(); err != nil {
		t.Error(err)
	}
	// The file is sparse, so it takes no room itself.
	if err := os.Truncate(guard.Database, int64(2*free)); err != nil {
		t.Fatal(err)
	}
	if guard.CheckBackup() == nil || guard.CheckWrite() != nil {
		t.Errorf("a backup got %v, and a write %v", guard.CheckBackup(), guard.CheckWrite())
	}
}
