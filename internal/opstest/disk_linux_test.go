package opstest

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"golang.org/x/sys/unix"

	"github.com/stocklock/stocklock/api"
	"github.com/stocklock/stocklock/internal/apitest"
	"github.com/stocklock/stocklock/internal/testenv"
)

// A limit on the size of files cuts a write short as a full disk does, and needs no root.
func TestAFullDiskRefusesWritesAndDamagesNothing(t *testing.T) {
	t.Parallel()
	const room, plenty = 2 << 20, 10_000
	node := testenv.Node(t)
	shop := apitest.Connect(t, node.URL())
	stock(shop, plenty)
	var usual unix.Rlimit
	check(t, unix.Prlimit(node.PID(), unix.RLIMIT_FSIZE, nil, &usual))
	check(t, unix.Prlimit(node.PID(), unix.RLIMIT_FSIZE, &unix.Rlimit{Cur: room, Max: usual.Max}, nil))

	place := func(n int) *apitest.Answer {
		return order(shop, fmt.Sprint("o-", n), 1, `, "metadata": {"note": "`+strings.Repeat("x", 2000)+`"}`)
	}
	placed := 0
	for placed < plenty && place(placed).Status == http.StatusCreated {
		placed++
	}
	place(placed).Refused(api.CodeUnavailable)
	shop.Get("/v1/stock/MUG").Is(http.StatusOK, fmt.Sprintf(`{"locked": %d}`, placed))

	check(t, unix.Prlimit(node.PID(), unix.RLIMIT_FSIZE, &usual, nil))
	place(placed).Is(http.StatusCreated)
	check(t, node.Restart())
	shop = apitest.Connect(t, node.URL())
	shop.Get("/v1/stock/MUG").Is(http.StatusOK, fmt.Sprintf(`{"locked": %d}`, placed+1))
	shop.CheckAudit()
}
