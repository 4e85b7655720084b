package apitest_test

import (
	"strings"
	"testing"

	"github.com/stocklock/stocklock/api"
	"github.com/stocklock/stocklock/internal/apitest"
)

func TestCarelessCallsDoNoHarm(t *testing.T) {
	onBothStores(t, func(t *testing.T, s shop) {
		s.stock("A:5")
		s.Do("POST /v1/sales", `{"skus": ["A"], "ends_at": "1970-01-01T00:00:00Z"}`).Refused(api.CodeInvalidRequest, `{"field": "ends_at"}`)
		s.Do("POST /v1/sales", `{"skus": ["A"], "starts_at": "9999-12-31T23:59:59-10:00"}`).Refused(api.CodeInvalidRequest, `{"field": "starts_at"}`)
		s.Get("/v1/sales").Is(200, `{"items": []}`)

		s.kit("K", "A:2").Is(200)
		refusal := s.Do("POST /v1/stock/K/adjustments", `{"id": "1", "delta": 1}`).Refused(api.CodeNotFound)
		same(t, "whether the refusal says that K is a kit", strings.Contains(string(refusal.Body), "is a kit"), true)

		granted := apitest.Decode[api.LockGrant](s.Do("POST /v1/locks", `{"skus": ["A"], "owner": "count", "ttl_seconds": 3600}`).Is(201))
		s.Do("POST /v1/locks/"+granted.ID+"/renew", "").Is(200, encode(granted))
	})
}
