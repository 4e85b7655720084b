package testenv

import (
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"strings"
	"sync"
)

// BinaryVariable names a stocklock that is already built.
const BinaryVariable = "STOCKLOCK_TEST_BINARY"

// startDir is inside the module, wherever a test goes later.
var startDir, _ = os.Getwd()

// BuildBinary returns the stocklock that STOCKLOCK_TEST_BINARY names, or else builds it, once for this process.
func BuildBinary() (string, error) {
	if named := os.Getenv(BinaryVariable); named != "" {
		return filepath.Abs(named)
	}
	return buildStocklock()
}

var buildStocklock = sync.OnceValues(func() (string, error) { return build("cmd/stocklock") })

// build compiles one of the module's commands. The result has a fixed place for each checkout, so that Go links it
// again only when the source has changed.
func build(pkg string) (string, error) {
	locate := exec.Command("go", "env", "GOMOD")
	locate.Dir = startDir
	goMod, err := output(locate)
	if err != nil {
		return "", err
	}
	root := filepath.Dir(strings.TrimSpace(goMod))
	dir, err := cached("build", root, func(dir string) error {
		compile := exec.Command("go", "build", "-buildvcs=false", "-o", dir, "./"+pkg)
		compile.Dir = root
		_, err := output(compile)
		return err
	})
	return filepath.Join(dir, path.Base(pkg)), err
}
