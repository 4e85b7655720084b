package testenv

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"sync"
	"syscall"

	"github.com/gofrs/flock"
)

// scratchName begins the name of a temporary folder with the id of the process that owns it.
const scratchName = "stocklock-testenv-%d-"

func scratchDir() (string, error) {
	sweepScratch()
	return os.MkdirTemp("", fmt.Sprintf(scratchName, os.Getpid()))
}

// sweepScratch removes the folders of test runs that were killed before they could clean up.
var sweepScratch = sync.OnceFunc(func() {
	entries, _ := os.ReadDir(os.TempDir())
	for _, entry := range entries {
		var owner int
		if _, err := fmt.Sscanf(entry.Name(), scratchName, &owner); err == nil && errors.Is(syscall.Kill(owner, 0), syscall.ESRCH) {
			_ = os.RemoveAll(filepath.Join(os.TempDir(), entry.Name()))
		}
	}
})

// cacheDir is where scripts/ installs programs. It is fixed at start, because tests change HOME.
var cacheDir = filepath.Join(cmp.Or(os.Getenv("XDG_CACHE_HOME"), filepath.Join(os.Getenv("HOME"), ".cache")), "stocklock")

// cached returns the cache's folder for key, after calling refresh on it with every other process locked out.
func cached(kind, key string, refresh func(dir string) error) (string, error) {
	sum := sha256.Sum256([]byte(key))
	dir := filepath.Join(cacheDir, kind, hex.EncodeToString(sum[:8]))
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return "", err
	}
	lock := flock.New(filepath.Join(dir, "lock"))
	if err := lock.Lock(); err != nil {
		return "", err
	}
	defer lock.Close()
	return dir, refresh(dir)
}
