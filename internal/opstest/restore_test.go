package opstest

import (
	"context"
	"net"
	"net/http"
	"net/http/httptest"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stocklock/stocklock/api"
	"github.com/stocklock/stocklock/internal/apitest"
	"github.com/stocklock/stocklock/internal/server"
	"github.com/stocklock/stocklock/internal/store"
	"github.com/stocklock/stocklock/internal/testenv"
)

var withKey = []string{"--admin-key", "the-admin-key-of-these-tests"}

// trade leaves a sale, two holds, a key and a webhook. It returns a check that a restored node has them all.
func trade(t *testing.T, node *apitest.Node) func(restored *apitest.Node) {
	receiver := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) {}))
	t.Cleanup(receiver.Close)
	stock(node.Client, 20)
	key := apitest.Decode[map[string]string](node.Do("POST /v1/keys", `{"name": "till", "role": "read"}`).Is(http.StatusCreated))["key"]
	hook := apitest.Decode[api.Webhook](node.Do("POST /v1/webhooks", `{"url": %q}`, receiver.URL).Is(http.StatusCreated))
	order(node.Client, "paid", 1, `, "paid": true, "customer": "Zoë 'O\\"`).Is(http.StatusCreated)
	order(node.Client, "held", 2, "").Is(http.StatusCreated)
	order(node.Client, "brief", 4, `, "ttl_seconds": 4`).Is(http.StatusCreated)

	return func(restored *apitest.Node) {
		restored.Get("/v1/webhooks/" + hook.ID).Is(http.StatusOK)
		restored.With("Authorization", "Bearer "+key).Get("/v1/orders/paid").Is(http.StatusOK, `{"customer": "Zoë 'O\\"}`)
		order(restored.Client, "held", 2, "").Is(http.StatusOK)
		restored.Do("POST /v1/orders/held/pay", "").Is(http.StatusOK)
		order(restored.Client, "new", 8, "").Is(http.StatusCreated)
		restored.Await("/v1/stock/MUG", `{"available": 9, "locked": 8, "sold": 3}`)
		restored.Get("/v1/orders/brief").Is(http.StatusOK, `{"status": "expired"}`)
		restored.CheckAudit()
	}
}

func TestABackupOfARunningNodeRestores(t *testing.T) {
	t.Parallel()
	node, dir := apitest.Start(t, apitest.SQLite(t), withKey...), t.TempDir()
	checkRestored := trade(t, node)
	succeeds(t, stocklock(t, "backup", filepath.Join(dir, "stocklock.db"), "--server", node.URL, "--key", withKey[1]))
	node.Server.Stop()
	checkRestored(apitest.Start(t, []string{"--data-dir", dir}, withKey...))
}

func TestACopyToMySQLHasEverything(t *testing.T) {
	t.Parallel()
	source, target := apitest.SQLite(t), apitest.MySQL(t)
	command := func() *exec.Cmd { return stocklock(t, "copy", "--data-dir", source[1], "--mysql", target[1]) }
	fails(t, command(), "no store to copy")
	node := apitest.Start(t, source, withKey...)
	fails(t, command(), "in use")
	checkRestored := trade(t, node)
	node.Server.Stop()

	ctx, interrupt := context.WithCancel(t.Context())
	defer interrupt()
	_, err := server.Copy(ctx, server.CopyConfig{DataDir: source[1], MySQL: target[1]}, func(table string, _ int64) {
		if table == "orders" {
			interrupt()
		}
	})
	if err == nil {
		t.Fatal("an interrupted copy succeeded")
	}
	if output := succeeds(t, command()); !strings.Contains(output, "Orders checked: 3") {
		t.Errorf("the copy said %q", output)
	}
	fails(t, command(), "already has data")
	restored := apitest.Start(t, target, withKey...)
	checkRestored(restored)
	fails(t, command(), "is running on the target")
}

func TestAMySQLDumpRestoresWithAnEmptyEtcd(t *testing.T) {
	t.Parallel()
	source, target := apitest.MySQL(t), testenv.MySQL(t)
	node := apitest.Start(t, source, withKey...)
	node.Get("/v1/backup").Refused(api.CodeInvalidState)
	checkRestored := trade(t, node)
	dump := must(mysqlTool(t, source[1], "mysqldump", "--single-transaction", "--hex-blob").Output())
	node.Server.Stop()

	load := mysqlTool(t, target, "mysql")
	load.Stdin = strings.NewReader(string(dump))
	succeeds(t, load)
	checkRestored(apitest.Start(t, []string{"--mysql", target, "--etcd", testenv.Etcd(t, 1).Endpoints()[0]}, withKey...))
}

// mysqlTool prefers the program that came with the server.
func mysqlTool(t *testing.T, dsn, name string, args ...string) *exec.Cmd {
	if beside, err := exec.LookPath(filepath.Join(filepath.Dir(must(testenv.FindMySQL())), name)); err == nil {
		name = beside
	}
	config := must(store.ParseDSN(dsn))
	host, port, err := net.SplitHostPort(config.Addr)
	check(t, err)
	login := []string{"--no-defaults", "--protocol=tcp", "--host=" + host, "--port=" + port, "--user=" + config.User, "--password=" + config.Passwd}
	return exec.CommandContext(t.Context(), name, append(append(login, args...), config.DBName)...)
}
