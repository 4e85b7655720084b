package textbook_test

import (
	"fmt"
	"maps"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"testing"

	"github.com/stocklock/stocklock/internal/bench/textbook"
	"github.com/stocklock/stocklock/internal/testenv"
)

func TestMain(m *testing.M) { testenv.Main(m) }

// A comparison is only worth making with schemes that are right.
func TestEverySchemeSellsExactlyItsStock(t *testing.T) {
	etcd := testenv.Etcd(t, 1).Endpoints()[0]
	for _, scheme := range []string{
		textbook.ConditionalUpdate, textbook.ForUpdate, textbook.Optimistic, textbook.RedisLua, textbook.EtcdMutex, textbook.Redsync,
	} {
		t.Run(scheme, func(t *testing.T) {
			config := textbook.Config{Scheme: scheme, MySQL: testenv.MySQL(t), Etcd: etcd, Redis: testenv.Redis(t).URL()}
			handler, err := textbook.NewHandler(t.Context(), config)
			if err != nil {
				t.Fatal(err)
			}
			call := func(method, path, body string) *httptest.ResponseRecorder {
				request, answer := httptest.NewRequest(method, path, strings.NewReader(body)), httptest.NewRecorder()
				request.Header.Set("Content-Type", "application/json")
				handler.ServeHTTP(answer, request)
				return answer
			}
			call(http.MethodPut, "/v1/stock", `{"items": [{"sku": "A", "on_hand": 100}, {"sku": "B", "on_hand": 11}]}`)

			// Each cart takes one A and two B, so five can be filled.
			carts := []string{
				`[{"sku": "A", "quantity": 1}, {"sku": "B", "quantity": 2}]`,
				`[{"sku": "b", "quantity": 1}, {"sku": "a", "quantity": 1}, {"sku": "B", "quantity": 1}]`,
			}
			var mu sync.Mutex
			var buyers sync.WaitGroup
			statuses := map[int]int{}
			for i := range 12 {
				buyers.Go(func() {
					answer := call(http.MethodPost, "/v1/orders", fmt.Sprintf(`{"id": "o-%d", "items": %s}`, i, carts[i%2]))
					mu.Lock()
					defer mu.Unlock()
					statuses[answer.Code]++
				})
			}
			buyers.Wait()

			if want := map[int]int{http.StatusCreated: 5, http.StatusConflict: 7}; !maps.Equal(statuses, want) {
				t.Errorf("got statuses %v, want %v", statuses, want)
			}
			if got, want := call(http.MethodGet, textbook.HeldPath, "").Body.String(), `{"Locked":15,"Sold":0}`+"\n"; got != want {
				t.Errorf("got %s, want %s", got, want)
			}
		})
	}
}
