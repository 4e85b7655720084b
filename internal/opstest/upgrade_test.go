package opstest

import (
	"net/http"
	"path/filepath"
	"testing"

	"github.com/stocklock/stocklock/internal/apitest"
	"github.com/stocklock/stocklock/internal/testenv"
)

func TestANodeKilledWhileItMigratesLeavesTheRestToTheNext(t *testing.T) {
	t.Parallel()
	flags := apitest.MySQL(t)
	db := openDatabase(t, "mysql", flags[1])
	first := stocklock(t, append([]string{"serve", "--listen", "127.0.0.1:0", "--partitions=4"}, flags...)...)
	check(t, first.Start())
	testenv.Eventually(t, "the first table", func() bool {
		_, err := db.Exec("DO (SELECT COUNT(*) FROM stock)")
		return err == nil
	})
	check(t, first.Process.Kill())
	_ = first.Wait()

	node := apitest.Start(t, flags, "--partitions=4")
	stock(node.Client, 1)
	order(node.Client, "o", 1, "").Is(http.StatusCreated)
	node.CheckAudit()
}

func TestANewerEmbeddedStoreIsRefused(t *testing.T) {
	t.Parallel()
	flags := apitest.SQLite(t)
	apitest.Start(t, flags).Server.Stop()
	must(openDatabase(t, "sqlite", filepath.Join(flags[1], "stocklock.db")).Exec("INSERT INTO schema_versions (version_id, is_applied) VALUES (9999, 1)"))
	fails(t, stocklock(t, "serve", "--listen", "127.0.0.1:0", "--data-dir", flags[1]), "run a newer one")
}
