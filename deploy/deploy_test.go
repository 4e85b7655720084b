// Package deploy_test checks that what the files in this folder name exists.
package deploy_test

import (
	"flag"
	"io/fs"
	"net/http"
	"net/http/httptest"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/alecthomas/kong"
	"go.etcd.io/etcd/server/v3/embed"

	"github.com/stocklock/stocklock/internal/apitest"
	"github.com/stocklock/stocklock/internal/server"
)

// named returns each match of pattern in the files, within the parts that scope matches.
func named(t *testing.T, scope, pattern string) (names []string) {
	t.Helper()
	err := fs.WalkDir(os.DirFS("."), ".", func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() || strings.HasSuffix(path, ".go") || path == ".env" {
			return err
		}
		text, err := os.ReadFile(path)
		for _, part := range regexp.MustCompile(scope).FindAllString(string(text), -1) {
			names = append(names, regexp.MustCompile(pattern).FindAllString(part, -1)...)
		}
		return err
	})
	if err != nil || len(names) == 0 {
		t.Fatalf("found nothing like %s (%v)", pattern, err)
	}
	return names
}

const anyLine = `.+`

func TestEachFlagAndVariableExists(t *testing.T) {
	var known []string
	for _, setting := range kong.Must(&server.Config{}, kong.DefaultEnvars("STOCKLOCK")).Model.Flags {
		known = append(append(known, "--"+setting.Name), setting.Envs...)
	}
	etcdFlags := flag.NewFlagSet("etcd", flag.ContinueOnError)
	embed.NewConfig().AddFlags(etcdFlags)
	etcdFlags.VisitAll(func(setting *flag.Flag) {
		known = append(known, "ETCD_"+strings.ToUpper(strings.ReplaceAll(setting.Name, "-", "_")))
	})
	for _, name := range append(named(t, `\bserve\b.*`, `--[a-z-]+`), named(t, anyLine, `\b(STOCKLOCK|ETCD)_[A-Z_]+`)...) {
		if !slices.Contains(known, name) {
			t.Errorf("there is no setting %s", name)
		}
	}
}

func TestEachMetricLabelAndProbeExists(t *testing.T) {
	receiver := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) {}))
	defer receiver.Close()
	node := apitest.Start(t, apitest.SQLite(t))
	// Some series exist only once there is something to count.
	node.Do("POST /v1/webhooks", `{"url": %q}`, receiver.URL).Is(http.StatusCreated)
	node.Get("/v1/orders/none").Is(http.StatusNotFound)
	for _, probe := range named(t, `httpGet.*`, `/\w+`) {
		node.Get(probe).Is(http.StatusOK)
	}
	scrape := string(node.Get("/metrics").Body)
	for _, metric := range named(t, anyLine, `\b(stocklock|process)_[a-z_]+`) {
		if !regexp.MustCompile(`(?m)^` + metric + `[{ ]`).MatchString(scrape) {
			t.Errorf("there is no metric %s", metric)
		}
	}
	for _, label := range named(t, `by \(.*?\)`, `\w+`) {
		// Prometheus adds the instance.
		if label != "by" && label != "instance" && !regexp.MustCompile(`[{,]`+label+`="`).MatchString(scrape) {
			t.Errorf("there is no label %s", label)
		}
	}
}
