package apitest_test

import (
	"database/sql"
	"encoding/json"
	"fmt"
	"path"
	"reflect"
	"runtime"
	"strings"
	"testing"

	"github.com/stocklock/stocklock/internal/apitest"
)

func TestMain(m *testing.M) { apitest.Main(m) }

// shop is a client with short forms of the commonest calls. Lines are written as "A:2 B@leeds:1".
type shop struct{ *apitest.Client }

// onBothStores gives a test one node on each store, and audits it afterwards.
func onBothStores(t *testing.T, test func(*testing.T, shop), more ...string) {
	apitest.OnBothStores(t, func(t *testing.T, flags []string) {
		node := apitest.Start(t, flags, more...)
		test(t, shop{node.Client})
		node.CheckAudit()
	})
}

// twoNodes returns two nodes on MySQL. SQLite has only one, which it returns twice.
func twoNodes(t *testing.T, flags []string) [2]shop {
	first := shop{apitest.Start(t, flags).Client}
	if flags[0] != "--mysql" {
		return [2]shop{first, first}
	}
	return [2]shop{first, {apitest.Start(t, flags).Client}}
}

func encode(value any) string {
	encoded, _ := json.Marshal(value)
	return string(encoded)
}

// items returns the JSON member that has some lines.
func items(lines string) string { return `"items": ` + apitest.Items(lines) }

func object(members ...string) string { return "{" + strings.Join(members, ", ") + "}" }

// withID returns the body of an order, cart, payment or refund.
func withID(id, lines string, members ...string) string {
	return object(append(members, `"id": `+encode(id), items(lines))...)
}

func (s shop) stock(lines string) {
	s.Do("PUT /v1/stock", object(strings.ReplaceAll(items(lines), `"quantity"`, `"on_hand"`))).Is(200)
}

func (s shop) order(id, lines string, members ...string) *apitest.Answer {
	return s.Do("POST /v1/orders", withID(id, lines, members...))
}

func (s shop) cart(id, lines string, members ...string) *apitest.Answer {
	return s.Do("POST /v1/carts", withID(id, lines, members...))
}

func (s shop) kit(sku, lines string) *apitest.Answer {
	return s.Do("PUT /v1/bundles/"+sku, object(strings.Replace(items(lines), "items", "components", 1)))
}

func (s shop) with(name, value string) shop { return shop{s.With(name, value)} }

// counts is what a product with these units shows.
func counts(available, pre, locked, sold int) string {
	return fmt.Sprintf(`{"available": %d, "pre": %d, "locked": %d, "sold": %d, "on_hand": %d, "total": %d}`,
		available, pre, locked, sold, available+pre+locked, available+pre+locked+sold)
}

func status(name string) string { return `{"status": "` + name + `"}` }

func same[Value comparable](t *testing.T, what string, got, want Value) {
	t.Helper()
	if got != want {
		t.Errorf("%s: got %v, want %v", what, got, want)
	}
}

// runParts runs functions as subtests that share a node, since starting one costs more than most of them.
func runParts(t *testing.T, s shop, parts ...func(*testing.T, shop)) {
	for _, part := range parts {
		name := path.Ext(runtime.FuncForPC(reflect.ValueOf(part).Pointer()).Name())[1:]
		t.Run(name, func(t *testing.T) { part(t, shop{s.For(t)}) })
	}
}

// listOf returns a JSON list in which each element has its index in place of any "#".
func listOf(count int, element string) string {
	elements := make([]string, count)
	for i := range elements {
		elements[i] = strings.ReplaceAll(element, "#", fmt.Sprint(i))
	}
	return "[" + strings.Join(elements, ",") + "]"
}

// openDatabase connects to the database in the flags that apitest.MySQL returned.
func openDatabase(t *testing.T, flags []string) *sql.DB {
	db, err := sql.Open("mysql", flags[1])
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { db.Close() })
	return db
}
