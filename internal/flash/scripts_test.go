package flash

import (
	"context"
	"log/slog"
	"testing"

	"github.com/redis/go-redis/v9"

	"github.com/stocklock/stocklock/internal/testenv"
	"github.com/stocklock/stocklock/inventory"
)

func newTestOutbox(t *testing.T) *outbox {
	t.Parallel()
	client := redis.NewClient(&redis.Options{Addr: testenv.Redis(t).Addr})
	t.Cleanup(func() { client.Close() })
	return &outbox{link: &link{keyspace: newKeyspace("test"), client: client, log: slog.New(slog.DiscardHandler)}, node: "n"}
}

func TestGateScriptsAreAllOrNothingAndSafeToRepeat(t *testing.T) {
	g := &gate{outbox: newTestOutbox(t)}
	send := func(p parcel) {
		for range 2 {
			g.add(func(pending *parcel) { *pending = p })
			g.flush()
		}
	}
	expect := func(name string, a, b int64, want ruling) {
		t.Helper()
		try := &attempt{name: name, demand: demand{lines: []line{{"a", a}, {"b", b}}}}
		if got, err := g.take([]*attempt{try, try}); err != nil || got[0] != want || got[1] != want {
			t.Fatalf("%s was ruled %v (%v), want %v twice", name, got, err, want)
		}
	}
	expect("before any count", 1, 1, short)
	send(parcel{counts: []correction{{counter: "a", count: "5 3"}, {counter: "b", count: "5 1000000000000000"}}})
	expect("too much", 4, 1, short)
	expect("first", 2, 999_999_999_999_999, taken)
	expect("blocked by b", 1, 2, contended)
	expect("second", 1, 1, taken)
	send(parcel{attempts: []any{"second", "unknown"}})
	expect("more than came back", 2, 1, contended)

	// Neither an older count nor a repair of a value that has since changed undoes a sale.
	send(parcel{counts: []correction{{counter: "a", count: "6 1"}, {counter: "a", count: "5 3"}, {"a", "5 9", "5 3"}}, attempts: []any{"first"}})
	expect("after the sale", 2, 1, short)
	expect("last", 1, 1, taken)
	if err := g.send(func(ctx context.Context, pipe redis.Pipeliner) { expireScript.EvalSha(ctx, pipe, g.gate, 0) }); err != nil {
		t.Fatal(err)
	}
	expect("after expiry", 1, 1, taken)
}

func TestDeleteStopsASlowReader(t *testing.T) {
	c := &cache{outbox: newTestOutbox(t)}
	keys := []inventory.Key{"a"}
	fill := func(lease string) bool {
		replaced, err := c.replace([]replacement{{keys[0], lease, lease + "{}", entryTTL}})
		return err == nil && replaced[0]
	}
	slow := c.lease(keys)[0]
	c.forget(keys)
	c.flush()
	fresh := c.lease(keys)[0]
	if fill(slow) || !fill(fresh) {
		t.Error("only the reader that came after the delete should fill the cache")
	}
}
