package opstest

import (
	"context"
	"fmt"
	"net/http"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/stocklock/stocklock/api"
	"github.com/stocklock/stocklock/client"
	"github.com/stocklock/stocklock/internal/apitest"
	"github.com/stocklock/stocklock/internal/testenv"
)

// Each caller stays with one node, which is harder than having a load balancer move it.
func TestARollingRestartUnderLoadFailsNoCall(t *testing.T) {
	t.Parallel()
	cluster, err := testenv.StartTopology([]string{must(testenv.FreeAddr()), must(testenv.FreeAddr())}, "--drain-delay=1s")
	check(t, err)
	defer cluster.Stop()
	shop := apitest.Connect(t, cluster.Nodes[0].URL())
	stock(shop, 1_000_000)

	loading, stop := context.WithCancel(t.Context())
	var callers sync.WaitGroup
	defer callers.Wait()
	defer stop()
	var paid [2]atomic.Int64
	for i := range 8 {
		calls := must(client.New(cluster.Nodes[i%2].URL(), client.Config{}))
		callers.Go(func() {
			defer calls.Close()
			for loading.Err() == nil {
				placed, err := calls.CreateOrder(t.Context(), api.OrderRequest{Items: []api.Item{{SKU: "MUG", Quantity: 1}}})
				if err == nil {
					_, err = calls.PayOrder(t.Context(), placed.ID, api.PayRequest{})
				}
				if err != nil {
					t.Error(err)
					return
				}
				paid[i%2].Add(1)
			}
		})
	}
	sells := func(i int) {
		before := paid[i].Load()
		testenv.Eventually(t, "orders", func() bool { return paid[i].Load() > before+20 })
	}
	for i, node := range cluster.Nodes {
		sells(i)
		probe, stopped := apitest.Connect(t, node.URL()), make(chan error, 1)
		go func() { stopped <- node.Terminate() }()
		testenv.Eventually(t, "/readyz to fail", func() bool {
			answer, err := probe.Try("GET /readyz", nil)
			return err == nil && answer.Status == http.StatusServiceUnavailable
		})
		check(t, <-stopped)
		check(t, node.Restart())
		sells(i)
	}
	stop()
	callers.Wait()
	shop = apitest.Connect(t, cluster.Nodes[0].URL())
	shop.Await("/v1/stock/MUG", fmt.Sprintf(`{"locked": 0, "sold": %d}`, paid[0].Load()+paid[1].Load()))
	shop.CheckAudit()
}
