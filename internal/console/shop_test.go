package console_test

import (
	"net/url"
	"testing"

	"github.com/stocklock/stocklock/api"
	"github.com/stocklock/stocklock/client"
	"github.com/stocklock/stocklock/internal/testenv"
)

const adminKey = "an-admin-key-for-console-tests"

// shop is a real server with MUG and TEA in stock, and a tab that is signed in to it.
type shop struct {
	*tab
	node *testenv.NodeProcess
	api  *client.Client
}

// newShop runs the scripts in each page before the console starts.
func newShop(t *testing.T, scripts ...string) *shop {
	t.Parallel()
	node := testenv.Node(t, "--admin-key", adminKey, "--lock-wait", "1m")
	caller, err := client.New(node.URL(), client.Config{Key: adminKey})
	check(t, err)
	t.Cleanup(caller.Close)
	s := &shop{tab: newTab(t, node.URL()), node: node, api: caller}
	s.setStock("MUG", 100)
	s.setStock("TEA", 40)
	for _, source := range scripts {
		s.prepare(source)
	}
	s.load("/admin")
	s.signIn(adminKey)
	return s
}

// hurried makes the console poll ten times as often, and counts its timers.
const hurried = `{
	const plain = setTimeout;
	window.timers = 0;
	window.setTimeout = (call, ms) => plain(() => (timers++, call()), ms / 10);
}`

func equal[Value comparable](t testing.TB, what string, got, want Value) {
	t.Helper()
	if got != want {
		t.Errorf("%s is %v, want %v", what, got, want)
	}
}

func (s *shop) setStock(sku string, onHand int64) {
	s.t.Helper()
	_, err := s.api.SetStock(s.t.Context(), sku, api.StockRequest{OnHand: &onHand, LowStock: new(int64(5))})
	check(s.t, err)
}

func (s *shop) stock(sku string) *api.Stock {
	s.t.Helper()
	stock, err := s.api.GetStock(s.t.Context(), sku)
	check(s.t, err)
	return stock
}

func (s *shop) place(id, customer, sku string, quantity int64) {
	s.t.Helper()
	_, err := s.api.CreateOrder(s.t.Context(), api.OrderRequest{ID: &id, Customer: customer, Items: []api.Item{{SKU: sku, Quantity: quantity}}})
	check(s.t, err)
}

func (s *shop) order(id string) *api.Order {
	s.t.Helper()
	order, err := s.api.GetOrder(s.t.Context(), id)
	check(s.t, err)
	return order
}

func link(page, name, value string) string {
	return "#/" + page + "?" + url.Values{name: {value}}.Encode()
}
