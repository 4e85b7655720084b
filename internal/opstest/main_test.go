// Package opstest tests what an operator does to real processes: restarts, restores, upgrades and running out of disk.
package opstest

import (
	"database/sql"
	"net/http"
	"os/exec"
	"strings"
	"testing"

	"github.com/stocklock/stocklock/internal/apitest"
	"github.com/stocklock/stocklock/internal/testenv"
)

func TestMain(m *testing.M) { apitest.Main(m) }

func must[Value any](value Value, err error) Value {
	if err != nil {
		panic(err)
	}
	return value
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// stocklock prepares a command that sees none of the developer's own settings.
func stocklock(t *testing.T, args ...string) *exec.Cmd {
	command := exec.CommandContext(t.Context(), testenv.Binary(t), args...)
	command.Env, command.Dir = []string{}, t.TempDir()
	return command
}

func succeeds(t *testing.T, command *exec.Cmd) string {
	t.Helper()
	output, err := command.CombinedOutput()
	if err != nil {
		t.Fatalf("%s: %v\n%s", command, err, output)
	}
	return string(output)
}

func fails(t *testing.T, command *exec.Cmd, want string) {
	t.Helper()
	if output, err := command.CombinedOutput(); err == nil || !strings.Contains(string(output), want) {
		t.Errorf("%s: got %v and %q, want a failure with %q", command, err, output, want)
	}
}

func openDatabase(t *testing.T, driver, name string) *sql.DB {
	db := must(sql.Open(driver, name))
	t.Cleanup(func() { db.Close() })
	return db
}

func order(c *apitest.Client, id string, quantity int, more string) *apitest.Answer {
	return c.Do("POST /v1/orders", `{"id": %q, "items": [{"sku": "MUG", "quantity": %d}] %s}`, id, quantity, more)
}

func stock(c *apitest.Client, onHand int) {
	c.Do("PUT /v1/stock", `{"items": [{"sku": "MUG", "on_hand": %d}]}`, onHand).Is(http.StatusOK)
}
