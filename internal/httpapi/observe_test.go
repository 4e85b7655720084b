package httpapi

import (
	"log/slog"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"testing"

	"github.com/labstack/echo/v4"

	"github.com/stocklock/stocklock/api"
	"github.com/stocklock/stocklock/internal/access"
	"github.com/stocklock/stocklock/internal/ledger"
	"github.com/stocklock/stocklock/internal/metrics"
	"github.com/stocklock/stocklock/internal/store"
)

// BenchmarkRequestOverhead measures what the id, the metrics and a stored key add to a request that does nothing.
func BenchmarkRequestOverhead(b *testing.B) {
	database, err := store.OpenSQLite(b.Context(), filepath.Join(b.TempDir(), "db"))
	if err != nil {
		b.Fatal(err)
	}
	defer database.Close()
	key, digest := access.NewKey()
	if _, _, err := database.AddKey(b.Context(), store.Key{Role: string(api.RoleShop), Digest: digest}, ledger.Receipt{}); err != nil {
		b.Fatal(err)
	}
	h := &handlers{Config: Config{Metrics: metrics.New(), Log: slog.Default()}, document: &document{}}
	if h.Guard, err = access.NewGuard(b.Context(), "admin", database, h.Log); err != nil {
		b.Fatal(err)
	}
	go h.Guard.Run(b.Context())

	for _, name := range []string{"bare", "observed", "keyed"} {
		b.Run(name, func(b *testing.B) {
			router, observer := echo.New(), newObserver(h)
			var checks []echo.MiddlewareFunc
			if name != "bare" {
				router.Use(observer.observe)
			}
			if name == "keyed" {
				checks = append(checks, h.authorise(&operation{Role: api.RoleShop}))
			}
			router.POST("/", func(c echo.Context) error { return c.NoContent(http.StatusCreated) }, checks...)
			observer.learn(router)
			request, recorder := httptest.NewRequest(http.MethodPost, "/", nil), httptest.NewRecorder()
			request.Header.Set(echo.HeaderAuthorization, "Bearer "+key)
			b.ReportAllocs()
			for b.Loop() {
				router.ServeHTTP(recorder, request)
			}
			if recorder.Code != http.StatusCreated {
				b.Fatal(recorder.Body)
			}
		})
	}
}
