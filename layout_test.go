// Package stocklock_test checks the shape of the module, and that its docs are true.
package stocklock_test

import (
	"go/ast"
	"go/parser"
	"go/token"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

const module = "github.com/stocklock/stocklock/"

// layers go from the bottom up. A package may import those in earlier layers,
// and those below its own top folder. A new package must be given a place.
var layers = [][]string{
	{"internal/wake"},
	{"inventory", "api", "lock", "timeouts", "internal/version", "internal/etcdserver", "internal/console", "internal/diskroom"},
	{"orders", "client", "internal/stockfile"},
	{"internal/ledger", "internal/demo"},
	{"internal/store"},
	{"internal/coordinator", "internal/access"},
	{"internal/cluster", "internal/events", "internal/importer", "internal/metrics"},
	{"internal/webhooks", "internal/flash"},
	{"internal/httpapi"},
	{"internal/server"},
	{"internal/cli"},
	{"cmd/stocklock"},
	// The rest is not shipped.
	{"internal/testenv"},
	{"internal/apitest", "internal/bench", "internal/torture"},
	{"cmd"},
}

// soleImporters says which shipped packages may import a library.
var soleImporters = map[string][]string{
	"github.com/labstack/echo": {"internal/httpapi"},
	"database/sql":             {"internal/store"},
	"gorm.io":                  {"internal/store"},
	"github.com/go-redsync":    {"lock/redis"},
}

var purePackages = []string{"inventory", "orders", "internal/ledger"}

// pureImports can neither reach the world nor start a goroutine. Of time and fmt, the test below bars the parts that do.
var pureImports = []string{
	"cmp", "crypto/sha256", "encoding/binary", "errors", "fmt", "iter", "maps", "math", "slices", "strconv", "strings", "time", "unicode",
	"golang.org/x/text", "github.com/cespare/xxhash", "github.com/tinylib/msgp", module + "inventory", module + "orders",
}

func within(path string, folders ...string) bool {
	return slices.ContainsFunc(folders, func(folder string) bool { return path == folder || strings.HasPrefix(path, folder+"/") })
}

// placeOf returns a package's layer, and the folder that is listed there.
func placeOf(t *testing.T, path string) (int, string) {
	t.Helper()
	for layer, folders := range layers {
		if i := slices.IndexFunc(folders, func(folder string) bool { return within(path, folder) }); i >= 0 {
			return layer, folders[i]
		}
	}
	t.Fatalf("%s has no place in layers", path)
	return 0, ""
}

// imports returns what each package's code imports, leaving out its tests.
func imports(t *testing.T) map[string][]string {
	t.Helper()
	listing, err := exec.CommandContext(t.Context(), "go", "list", "-f", `{{if .GoFiles}}{{.ImportPath}} {{join .Imports " "}}{{end}}`, "./...").Output()
	if err != nil {
		t.Fatal(err)
	}
	graph := map[string][]string{}
	for line := range strings.Lines(string(listing)) {
		if fields := strings.Fields(line); len(fields) > 0 {
			graph[strings.TrimPrefix(fields[0], module)] = fields[1:]
		}
	}
	return graph
}

func TestImportsPointOneWay(t *testing.T) {
	shipped, _ := placeOf(t, "cmd/stocklock")
	for path, imported := range imports(t) {
		layer, folder := placeOf(t, path)
		for _, other := range imported {
			if own, ours := strings.CutPrefix(other, module); ours {
				if otherLayer, otherFolder := placeOf(t, own); otherLayer >= layer && otherFolder != folder {
					t.Errorf("%s imports %s, which is not below it", path, own)
				}
				if path == "internal/coordinator" && strings.HasPrefix(own, "lock/") {
					t.Errorf("the coordinator imports the backend %s, not just the interface", own)
				}
			}
			for library, importers := range soleImporters {
				if layer <= shipped && within(other, library) && !within(path, importers...) {
					t.Errorf("%s imports %s, which belongs to %v", path, other, importers)
				}
			}
			if slices.Contains(purePackages, path) && !within(other, pureImports...) {
				t.Errorf("the pure package %s imports %s", path, other)
			}
		}
	}
}

func TestPurePackagesReadNoClockAndStartNothing(t *testing.T) {
	barred := []string{"time.Now", "time.Since", "time.Until", "time.Sleep", "time.After", "time.New", "time.Tick", "time.Local", "fmt.Print", "fmt.Scan"}
	for _, folder := range purePackages {
		paths, err := filepath.Glob(filepath.Join(folder, "*.go"))
		if err != nil || len(paths) == 0 {
			t.Fatalf("no files in %s: %v", folder, err)
		}
		for _, path := range slices.DeleteFunc(paths, func(path string) bool { return strings.HasSuffix(path, "_test.go") }) {
			file, err := parser.ParseFile(token.NewFileSet(), path, nil, parser.SkipObjectResolution)
			if err != nil {
				t.Fatal(err)
			}
			for node := range ast.Preorder(file) {
				switch node := node.(type) {
				case *ast.GoStmt:
					t.Errorf("%s starts a goroutine", path)
				case *ast.SelectorExpr:
					from, _ := node.X.(*ast.Ident)
					name := from.String() + "." + node.Sel.Name
					if slices.ContainsFunc(barred, func(prefix string) bool { return strings.HasPrefix(name, prefix) }) {
						t.Errorf("%s uses %s", path, name)
					}
				}
			}
		}
	}
}
