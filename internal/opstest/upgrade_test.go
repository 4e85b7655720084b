package opstest

import (
	"net/http"
	"path/filepath"
	"testing"

	"github.com/stocklock/stocklock/api"
	"github.com/stocklock/stocklock/internal/apitest"
)

func TestANodeKilledWhileItMigratesLeavesTheRestToTheNext(t *testing.T) {
	t.Parallel()
	flags := apitest.MySQL(t)
	db := openDatabase(t, "mysql", flags[1])
	first := stocklock(t, append([]string{"serve", "--listen", "127.0.0.1:0", "--partitions=4"}, flags...)...)
	check(t, first.Start())
	eventually(t, "the first table", func() bool {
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

func TestSettingsThatCannotApplyAreRefused(t *testing.T) {
	t.Parallel()
	for flag, want := range map[string]string{
		"--partitions=8": "needs --mysql", "--partitions=9000": "from 1 to 8192",
		"--retain=-1h": "such as 90d", "--retain=90": "such as 90d", "--retain=999999d": "such as 90d",
	} {
		fails(t, stocklock(t, "serve", "--listen", "127.0.0.1:0", flag), want)
	}
}

func TestRetentionPrunesAndTellsALateReader(t *testing.T) {
	apitest.OnBothStores(t, func(t *testing.T, flags []string) {
		node := apitest.Start(t, flags, "--retain=2s")
		stock(node.Client, 10)
		cursor := apitest.Decode[api.EventList](node.Get("/v1/events")).Next
		order(node.Client, "old", 1, `, "paid": true`).Is(http.StatusCreated)
		order(node.Client, "open", 2, "").Is(http.StatusCreated)
		eventually(t, "the cursor to expire", func() bool { return node.Get("/v1/events?after="+cursor).Status == http.StatusGone })
		node.Get("/v1/orders/old").Refused(api.CodeNotFound)
		node.Do("POST /v1/orders/open/pay", "").Is(http.StatusOK)
		node.CheckAudit()
	})
}
