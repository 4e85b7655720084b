package etcdserver_test

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stocklock/stocklock/internal/etcdserver"
)

func TestStartWipesOnlyItsOwnState(t *testing.T) {
	dir := t.TempDir()
	neighbour := filepath.Join(dir, "stocklock.db")
	if err := os.WriteFile(neighbour, nil, 0o600); err != nil {
		t.Fatal(err)
	}
	for range 2 {
		server, err := etcdserver.Start(t.Context(), dir)
		if err != nil {
			t.Fatal(err)
		}
		found, err := server.Client().Get(t.Context(), "key")
		if err != nil || found.Count != 0 {
			t.Fatalf("a new server has %v, %v", found, err)
		}
		if _, err := server.Client().Put(t.Context(), "key", "value"); err != nil {
			t.Fatal(err)
		}
		server.Close()
	}
	if _, err := os.Stat(neighbour); err != nil {
		t.Fatal(err)
	}
}
