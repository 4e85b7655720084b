package opstest

import (
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stocklock/stocklock/api"
	"github.com/stocklock/stocklock/internal/apitest"
	"github.com/stocklock/stocklock/internal/testenv"
)

func TestSettingsThatCannotApplyAreRefused(t *testing.T) {
	t.Parallel()
	closed := must(testenv.FreeAddr())
	for flags, want := range map[string]string{
		"--partitions=8": "needs --mysql", "--partitions=9000": "from 1 to 8192",
		"--retain=-1h": "such as 90d", "--retain=90": "such as 90d", "--retain=999999d": "such as 90d",
		"--etcd-ca=ca.pem --etcd=http://" + closed:  "need https://",
		"--etcd-user=shop --etcd=https://" + closed: "need each other",
	} {
		fails(t, stocklock(t, strings.Fields("serve --listen 127.0.0.1:0 "+flags)...), want)
	}
}

// In /var/lib, that is where a real etcd keeps its data.
func TestAnEtcdFolderInTheDataFolderIsLeftAlone(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	foreign := filepath.Join(dir, "etcd", "member", "wal")
	check(t, os.MkdirAll(foreign, 0o700))
	check(t, os.WriteFile(filepath.Join(foreign, "kept"), nil, 0o600))
	apitest.Start(t, []string{"--data-dir", dir})
	_, err := os.Stat(filepath.Join(foreign, "kept"))
	check(t, err)
}

func TestRetentionPrunesAndTellsALateReader(t *testing.T) {
	apitest.OnBothStores(t, func(t *testing.T, flags []string) {
		node := apitest.Start(t, flags, "--retain=2s")
		stock(node.Client, 10)
		cursor := apitest.Decode[api.EventList](node.Get("/v1/events")).Next
		order(node.Client, "old", 1, `, "paid": true`).Is(http.StatusCreated)
		order(node.Client, "open", 2, "").Is(http.StatusCreated)
		testenv.Eventually(t, "the cursor to expire", func() bool { return node.Get("/v1/events?after="+cursor).Status == http.StatusGone })
		node.Get("/v1/orders/old").Refused(api.CodeNotFound)
		node.Do("POST /v1/orders/open/pay", "").Is(http.StatusOK)
		node.CheckAudit()
	})
}
