package apitest_test

import (
	"strings"
	"testing"

	"github.com/stocklock/stocklock/api"
	"github.com/stocklock/stocklock/internal/apitest"
)

// Every call here goes to the test's own node: only the headers name other hosts.
func TestAServerWithNoKeyAnswersOnlyItsOwnMachine(t *testing.T) {
	t.Parallel()
	s := apitest.Start(t, apitest.SQLite(t))
	for _, header := range [][2]string{
		{"Host", "shop.example"},
		{"Host", "localhost.shop.example"},
		{"Host", "127.0.0.1.shop.example:8080"},
		{"Forwarded", "for=192.0.2.1"},
		{"X-Forwarded-For", "192.0.2.1"},
		{"X-Forwarded-Host", "shop.example"},
		{"X-Real-IP", "192.0.2.1"},
		{"Via", "1.1 proxy"},
	} {
		s.With(header[0], header[1]).Get("/v1/stock").Refused(api.CodeForbidden)
		s.With(header[0], header[1]).Do("PUT /v1/stock/A", `{"on_hand": 1}`).Refused(api.CodeForbidden)
	}
	for _, header := range [][2]string{{"Origin", "https://shop.example"}, {"Origin", "null"}, {"Sec-Fetch-Site", "cross-site"}, {"Sec-Fetch-Site", "same-site"}} {
		s.With(header[0], header[1]).Do("PUT /v1/stock/A", `{"on_hand": 1}`).Refused(api.CodeForbidden)
	}
	s.Get("/v1/stock").Is(200, `{"items": []}`)
	for _, header := range [][2]string{{"Host", "localhost:8080"}, {"Host", "[::1]:8080"}, {"Origin", s.URL}, {"Sec-Fetch-Site", "same-origin"}} {
		s.With(header[0], header[1]).Do("PUT /v1/stock/A", `{"on_hand": 1}`).Is(200)
	}
}

func TestTheAdminKeyGuardsEveryCall(t *testing.T) {
	t.Parallel()
	const key = "a-long-key-for-this-test-alone"
	s := apitest.Start(t, apitest.SQLite(t), "--admin-key", key)
	public := map[string]bool{"/healthz": true, "/readyz": true, "/openapi.json": true}
	for path, item := range apitest.Document().Paths.Map() {
		for method := range item.Operations() {
			call := method + " " + strings.NewReplacer("{", "", "}", "").Replace(path)
			for _, credentials := range []string{"", "Bearer", "Bearer wrong", "Bearer " + key[1:], "Basic " + key, key} {
				if answer := s.With("Authorization", credentials).Do(call, ""); public[path] {
					answer.Is(200)
				} else {
					same(t, call+" challenges with", answer.Refused(api.CodeUnauthenticated).Header.Get("WWW-Authenticate"), "Bearer")
				}
			}
		}
	}
	s.With("Authorization", "").Do("HEAD /readyz", "").Is(200)
	s.With("Host", "shop.example").With("X-Forwarded-For", "192.0.2.1").Do("PUT /v1/stock/A", `{"on_hand": 1}`).Is(200)
	s.Get("/v1/stock/A/movements").Is(200, `{"items": [{"actor": "admin"}]}`)
}
