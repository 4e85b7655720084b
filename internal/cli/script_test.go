package cli_test

import (
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"regexp"
	"testing"
	"time"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/stocklock/stocklock/internal/testenv"
)

func TestMain(m *testing.M) { testenv.Main(m) }

// TestScripts runs the real binary. The scripts have these commands of their own:
//
//	serve [FLAG...]   starts a server, and points STOCKLOCK_SERVER at it
//	broken            the same for a server that cuts every download and import short, and whose audit fails
//	capture NAME RE   sets a variable to the first group that RE matches in the last standard output
//	await RE ARG...   runs stocklock until its output matches
func TestScripts(t *testing.T) {
	// A binary of another name would leave the scripts to an installed stocklock.
	bin := t.TempDir()
	if err := os.Symlink(testenv.Binary(t), filepath.Join(bin, "stocklock")); err != nil {
		t.Fatal(err)
	}
	testscript.Run(t, testscript.Params{
		Dir: "testdata",
		Setup: func(env *testscript.Env) error {
			env.Setenv("PATH", bin+string(os.PathListSeparator)+env.Getenv("PATH"))
			// No script may reach a developer's own server at the default address.
			closed, err := testenv.FreeAddr()
			env.Setenv("STOCKLOCK_SERVER", "http://"+closed)
			return err
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){
			"serve": serve, "broken": broken, "capture": capture, "await": await,
		},
	})
}

func serve(ts *testscript.TestScript, _ bool, args []string) {
	node, err := testenv.StartNode(args...)
	ts.Check(err)
	ts.Defer(node.Stop)
	ts.Setenv("STOCKLOCK_SERVER", node.URL())
}

func broken(ts *testscript.TestScript, _ bool, _ []string) {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		_, _ = io.Copy(io.Discard, r.Body)
		switch r.URL.Path {
		case "/v1/status":
			_, _ = io.WriteString(w, `{"time":"2030-06-01T02:00:00.25Z"}`)
		case "/v1/audit":
			_, _ = io.WriteString(w, `{"ok":false,"problems":[{"sku":"MUG","detail":"off by one\u001b[2J\u009b\u202e\n"}]}`)
		default:
			_, _ = io.WriteString(w, `{"phase":"applying","done":1,"total":2}`+"\n")
			_ = http.NewResponseController(w).Flush()
			panic(http.ErrAbortHandler)
		}
	}))
	ts.Defer(server.Close)
	ts.Setenv("STOCKLOCK_SERVER", server.URL)
}

func capture(ts *testscript.TestScript, _ bool, args []string) {
	match := regexp.MustCompile(args[1]).FindStringSubmatch(ts.ReadFile("stdout"))
	if match == nil {
		ts.Fatalf("no match for %s", args[1])
		return
	}
	ts.Setenv(args[0], match[1])
}

func await(ts *testscript.TestScript, _ bool, args []string) {
	for deadline := time.Now().Add(time.Minute); time.Now().Before(deadline); time.Sleep(50 * time.Millisecond) {
		ts.Check(ts.Exec("stocklock", args[1:]...))
		if regexp.MustCompile(args[0]).MatchString(ts.ReadFile("stdout")) {
			return
		}
	}
	ts.Fatalf("no match for %s", args[0])
}
