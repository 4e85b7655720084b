package access_test

import (
	"bytes"
	"database/sql"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/getkin/kin-openapi/openapi3"

	"github.com/stocklock/stocklock/api"
	"github.com/stocklock/stocklock/internal/apitest"
	"github.com/stocklock/stocklock/internal/testenv"
)

func TestMain(m *testing.M) { apitest.Main(m) }

const adminKey = "the-admin-key"

var guarded = []string{"--admin-key", adminKey, "--lock=none"}

func createKey(admin *apitest.Client, name, role string) api.Key {
	return apitest.Decode[api.Key](admin.Do("POST /v1/keys", `{"name": %q, "role": %q}`, name, role).Is(201))
}

func as(node *apitest.Client, key string) *apitest.Client {
	return node.With("Authorization", "Bearer "+key)
}

func awaitStatus(t *testing.T, node *apitest.Client, path string, status int) {
	t.Helper()
	for deadline := time.Now().Add(time.Minute); node.Get(path).Status != status; time.Sleep(50 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("%s never answered %d", path, status)
		}
	}
}

// leastRole states the rule apart from the document's x-role, which the server goes by.
func leastRole(method, path string) string {
	under := func(prefixes ...string) bool {
		return slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(path, prefix) })
	}
	switch {
	case under("/healthz", "/readyz", "/openapi.json"):
		return "none"
	case under("/v1/keys", "/v1/webhooks", "/v1/backup"):
		return "admin"
	case method == http.MethodGet:
		return "read"
	case under("/v1/carts", "/v1/orders", "/v1/batch"):
		return "shop"
	default:
		return "admin"
	}
}

func TestEveryRouteWithEveryRole(t *testing.T) {
	t.Parallel()
	node := apitest.Start(t, apitest.SQLite(t), guarded...).Client
	document, err := openapi3.NewLoader().LoadFromData(api.Document)
	if err != nil {
		t.Fatal(err)
	}
	ranks := []string{"none", "read", "shop", "admin"}
	callers := map[string][]*apitest.Client{
		"none":  {node.With("Authorization", ""), as(node, ""), as(node, "wrong"), node.With("Authorization", "Basic "+adminKey)},
		"read":  {as(node, createKey(node, "r", "read").Key)},
		"shop":  {as(node, createKey(node, "s", "shop").Key)},
		"admin": {as(node, createKey(node, "a", "admin").Key), node},
	}
	parameter := regexp.MustCompile(`{\w+}`)
	for path, item := range document.Paths.Map() {
		for method := range item.Operations() {
			for role, clients := range callers {
				for _, client := range clients {
					switch answer := client.Do(method+" "+parameter.ReplaceAllString(path, "x"), ""); {
					case slices.Index(ranks, role) >= slices.Index(ranks, leastRole(method, path)):
						if answer.Status == 401 || answer.Status == 403 || answer.Status >= 500 {
							t.Errorf("as %s, %s", role, answer)
						}
					case role == "none":
						answer.Refused(api.CodeUnauthenticated)
					default:
						answer.Refused(api.CodeForbidden)
					}
				}
			}
		}
	}
}

func TestAKeyWorksAndEndsOnEveryNode(t *testing.T) {
	t.Parallel()
	flags := apitest.MySQL(t)
	first, second := apitest.Start(t, flags, guarded...).Client, apitest.Start(t, flags, guarded...).Client
	first.Do("PUT /v1/stock/A", `{"on_hand": 1}`).Is(200)
	key := createKey(first, "web-shop", "shop")
	as(second, key.Key).Do("POST /v1/orders", `{"items": [{"sku": "A", "quantity": 1}]}`).Is(201)
	as(first, key.Key).Get("/v1/me").Is(200, `{"name": "web-shop", "role": "shop"}`)
	first.Get("/v1/events?type=stock.changed&type=order.created").Is(200, `{"items": [{"data": {"actor": "admin"}}, {"data": {"actor": "web-shop"}}]}`)
	first.Get("/v1/stock/A/movements?sort=oldest").Is(200, `{"items": [{"actor": "admin"}, {"actor": "web-shop"}]}`)

	first.Do("DELETE /v1/keys/"+key.ID, "").Is(204)
	as(first, key.Key).Get("/v1/me").Refused(api.CodeUnauthenticated)
	awaitStatus(t, as(second, key.Key), "/v1/me", 401)
}

func TestAKeyThatCannotBeConfirmedOnlyReadsDiagnostics(t *testing.T) {
	t.Parallel()
	dsn := testenv.MySQL(t)
	node := apitest.Start(t, guarded, "--mysql", dsn).Client
	reader := as(node, createKey(node, "r", "read").Key)
	reader.Get("/v1/stock").Is(200)
	database, err := sql.Open("mysql", dsn)
	if err != nil {
		t.Fatal(err)
	}
	defer database.Close()
	rename := func(from, to string) {
		if _, err := database.Exec("RENAME TABLE " + from + " TO " + to); err != nil {
			t.Fatal(err)
		}
	}
	rename("api_keys", "away")
	awaitStatus(t, reader, "/v1/stock", 503)
	reader.Get("/metrics").Is(200)
	node.Get("/v1/stock").Is(200)
	rename("away", "api_keys")
	awaitStatus(t, reader, "/v1/stock", 200)
}

func TestAKeyIsShownOnce(t *testing.T) {
	apitest.OnBothStores(t, func(t *testing.T, flags []string) {
		node := apitest.Start(t, flags, guarded...).Client
		node.Do("POST /v1/keys", `{"name": "a", "role": "root"}`).Invalid("role")
		node.Do("POST /v1/keys", `{"role": "read"}`).Invalid("name")

		retrying, created := node.With("Idempotency-Key", "once"), make(chan api.Key, 8)
		var calls sync.WaitGroup
		for range cap(created) {
			calls.Go(func() {
				if answer := retrying.Do("POST /v1/keys", `{"name": "a", "role": "read"}`); answer.Status == 201 {
					created <- apitest.Decode[api.Key](answer)
				} else {
					answer.Is(200, `{"name": "a", "key": null}`)
				}
			})
		}
		if calls.Wait(); len(created) != 1 {
			t.Fatalf("one key was created %d times", len(created))
		}
		retrying.Do("PUT /v1/stock/A", `{"on_hand": 1}`).Refused(api.CodeIDConflict)
		node.Get("/v1/keys/"+(<-created).ID).Is(200, `{"name": "a", "role": "read", "key": null}`)
		node.Get("/v1/keys/other").Refused(api.CodeNotFound)

		createKey(node, "b", "shop")
		page := apitest.Decode[api.KeyList](node.Get("/v1/keys?limit=1").Is(200, `{"items": [{"name": "a", "key": null}]}`))
		node.Get("/v1/keys?limit=1&after="+page.Next).Is(200, `{"items": [{"name": "b"}], "next": null}`)
	})
}

func TestTheLogHasRequestIDsAndNeitherItNorTheDataHasAKey(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	process := testenv.Node(t, append([]string{"--data-dir", dir, "--log-level=debug", "--log-format=json"}, guarded...)...)
	node := as(apitest.Connect(t, process.URL()), adminKey)
	key := createKey(node.With("X-Request-Id", "from-the-proxy"), "r", "read")
	made := as(node, key.Key).With("X-Request-Id", "not plain").Get("/v1/me").Is(200).Header.Get("X-Request-Id")
	if err := process.Terminate(); err != nil {
		t.Fatal(err)
	}
	written := process.Log()
	for _, want := range []string{`"msg":"a key was created","request_id":"from-the-proxy"`, fmt.Sprintf(`"request_id":%q,"method":"GET"`, made)} {
		if !strings.Contains(written, want) || len(made) != 16 {
			t.Errorf("the log lacks %s:\n%s", want, written)
		}
	}
	data, err := os.ReadFile(filepath.Join(dir, "stocklock.db"))
	if written += string(data); err != nil || !bytes.Contains(data, []byte(key.ID)) {
		t.Fatalf("the data lacks the key's record: %v", err)
	}
	if strings.Contains(written, key.Key) || strings.Contains(written, adminKey) {
		t.Error("a key was written down")
	}
}
