package events_test

import (
	"database/sql"
	"fmt"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/stocklock/stocklock/api"
	"github.com/stocklock/stocklock/internal/apitest"
)

func TestMain(m *testing.M) { apitest.Main(m) }

const orderOfA = `{"id": %q, "items": [{"sku": "A", "quantity": %d}]}`

// readAll follows next until it stands still.
func readAll(node *apitest.Node, query string) (events []api.Event) {
	for after := ""; ; {
		page := apitest.Decode[api.EventList](node.Get("/v1/events?" + query + "&after=" + after).Is(200))
		if events = append(events, page.Items...); page.Next == after {
			return events
		}
		after = page.Next
	}
}

func typesOf(events []api.Event) string {
	var types []string
	for _, event := range events {
		types = append(types, string(event.Type))
	}
	return strings.Join(types, " ")
}

func idsOf(events []api.Event) (ids []string) {
	for _, event := range events {
		ids = append(ids, event.ID)
	}
	return ids
}

func stockMany(node *apitest.Node, products, onHand int) {
	items := make([]string, products)
	for i := range items {
		items[i] = fmt.Sprintf(`{"sku": "P%d", "on_hand": %d}`, i, onHand)
	}
	node.Do("PUT /v1/stock", `{"items": [%s]}`, strings.Join(items, ",")).Is(200)
}

func TestEachChangeAndCrossingIsToldOnce(t *testing.T) {
	apitest.OnBothStores(t, func(t *testing.T, flags []string) {
		node := apitest.Start(t, flags)
		after := apitest.Decode[api.EventList](node.Get("/v1/events").Is(200, `{"items": []}`)).Next
		for _, step := range []struct{ call, body, want string }{
			{"PUT /v1/stock/A", `{"on_hand": 5, "low_stock": 3}`, "stock.changed"},
			{"POST /v1/orders", fmt.Sprintf(orderOfA, "a", 2), "order.created stock.low"},
			{"POST /v1/orders", fmt.Sprintf(orderOfA, "a", 2), ""},
			{"POST /v1/orders", fmt.Sprintf(orderOfA, "b", 3), "order.created stock.out"},
			{"POST /v1/orders", fmt.Sprintf(orderOfA, "refused", 1), ""},
			{"POST /v1/orders/a/pay", fmt.Sprintf(orderOfA, "part", 1), "order.updated"},
			{"POST /v1/orders/a/pay", "", "order.paid"},
			{"POST /v1/orders/a/pay", "", ""},
			{"PUT /v1/stock/A", `{"on_hand": 1}`, "stock.changed stock.short"},
			{"POST /v1/orders/b/cancel", "", "order.cancelled stock.back"},
			{"POST /v1/orders/a/refunds", `{"id": "r", "restock": true, "items": [{"sku": "A", "quantity": 1}]}`, "order.refunded"},
			{"POST /v1/stock/A/adjustments", `{"id": "d", "delta": 2}`, "stock.changed"},
			{"POST /v1/orders", `{"id": "c", "ttl_seconds": 1, "items": [{"sku": "A", "quantity": 1}]}`, "order.created stock.low"},
		} {
			node.Do(step.call, step.body)
			page := apitest.Decode[api.EventList](node.Get("/v1/events?after=" + after))
			// On a busy machine, the last order may have expired already.
			if got := strings.TrimSuffix(typesOf(page.Items), " order.expired"); got != step.want {
				t.Errorf("%s %s: got %q, want %q", step.call, step.body, got, step.want)
			}
			after = page.Next
		}
		node.Get("/v1/events?type=order.expired&wait_seconds=50").Is(200, `{"items": [{"data": {"id": "c", "status": "expired", "actor": "system"}}]}`)

		lock := apitest.Decode[api.LockGrant](node.Do("POST /v1/locks", `{"skus": ["A"], "owner": "count"}`).Is(201))
		node.Do("DELETE /v1/locks/"+lock.ID+"?reason=stuck", "").Is(204)
		node.Get("/v1/events?type=lock.forced&type=stock.short").Is(200,
			`{"items": [{"data": {"sku": "A", "available": -2, "sellable": 0}}, {"data": {"owner": "count", "reason": "stuck", "actor": "local"}}]}`)
	})
}

func TestPagesAgreeInEveryDirectionAndSize(t *testing.T) {
	apitest.OnBothStores(t, func(t *testing.T, flags []string) {
		node := apitest.Start(t, flags, "--lock=none")
		// Each of these commits has several pages of the journal.
		const products = 400
		for _, onHand := range []int{1, 0, 1} {
			stockMany(node, products, onHand)
		}
		for filter, count := range map[string]int{"": 6 * products, "&type=stock.out": products, "&type=order.paid": 0} {
			want := idsOf(readAll(node, "limit=1000"+filter))
			small, backwards := idsOf(readAll(node, "limit=64"+filter)), idsOf(readAll(node, "sort=newest&limit=37"+filter))
			slices.Reverse(backwards)
			if len(want) != count || !slices.Equal(small, want) || !slices.Equal(backwards, want) {
				t.Errorf("%q: read %d, %d in small pages and %d backwards; want the same %d", filter, len(want), len(small), len(backwards), count)
			}
		}
	})
}

func TestAReaderMissesNothingWhileTwoNodesWrite(t *testing.T) {
	t.Parallel()
	flags := append(apitest.MySQL(t), "--lock=none")
	nodes := []*apitest.Node{apitest.Start(t, flags), apitest.Start(t, flags)}
	const writers, each = 8, 25
	stockMany(nodes[0], writers, each)
	var writing sync.WaitGroup
	defer writing.Wait()
	for w := range writers {
		writing.Go(func() {
			for i := range each {
				nodes[w%2].Do("POST /v1/orders", `{"id": "%d-%d", "items": [{"sku": "P%d", "quantity": 1}]}`, w, i, w).Is(201)
				nodes[i%2].Do(fmt.Sprintf("POST /v1/orders/%d-%d/pay", w, i), "").Is(200)
			}
		})
	}
	var followed []api.Event
	for turn, after := 0, ""; len(followed) < 2*writers*each; turn++ {
		page := apitest.Decode[api.EventList](nodes[turn%2].Get("/v1/events?type=order.created&type=order.paid&wait_seconds=30&limit=7&after=" + after))
		if len(page.Items) == 0 {
			t.Fatalf("the feed ended after %d events", len(followed))
		}
		followed, after = append(followed, page.Items...), page.Next
	}
	byOrder := map[string][]api.Event{}
	for _, event := range followed {
		byOrder[event.Data.ID] = append(byOrder[event.Data.ID], event)
	}
	for id, events := range byOrder {
		if got := typesOf(events); got != "order.created order.paid" {
			t.Errorf("order %s had %s", id, got)
		}
	}
	if out := readAll(nodes[1], "type=stock.out"); len(out) != writers {
		t.Errorf("%d products ran out, with %d events", writers, len(out))
	}
}

func TestAWaitEndsWithItsTimeOrItsNode(t *testing.T) {
	t.Parallel()
	node := apitest.Start(t, apitest.SQLite(t), "--lock=none")
	stockMany(node, 1, 1)
	node.Get("/v1/events?type=stock.low&wait_seconds=1").Is(200, `{"items": [], "next": "2-0-0"}`)

	var waiting sync.WaitGroup
	defer waiting.Wait()
	waiting.Go(func() { node.Get("/v1/events?type=stock.low&wait_seconds=60").Is(200, `{"items": []}`) })
	// This outlasts the time that the first call needs to arrive.
	node.Get("/v1/events?type=stock.low&wait_seconds=2").Is(200)
	node.Server.Stop()
}

func TestBadQueriesAndExpiredCursors(t *testing.T) {
	t.Parallel()
	flags := append(apitest.MySQL(t), "--lock=none")
	node := apitest.Start(t, flags)
	for onHand := range 3 {
		stockMany(node, 1, onHand+1)
	}
	for query, field := range map[string]string{
		"after=x": "after", "after=99-0-0": "after", "type=stock": "type", "limit=0": "limit",
		"wait_seconds=61": "wait_seconds", "wait_seconds=1&sort=newest": "wait_seconds",
	} {
		node.Get("/v1/events?" + query).Invalid(field)
	}

	database, err := sql.Open("mysql", flags[1])
	if err != nil {
		t.Fatal(err)
	}
	defer database.Close()
	if _, err := database.Exec("UPDATE journal_head SET pruned_seq = 2"); err != nil {
		t.Fatal(err)
	}
	node.Get("/v1/events?after=1-0-1").Refused(api.CodeCursorExpired)
	for _, query := range []string{"", "after=3-0-0", "sort=newest"} {
		node.Get("/v1/events?"+query).Is(200, `{"items": [{"id": "3-0-1"}]}`)
	}
}
