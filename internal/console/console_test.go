package console_test

import (
	"net/http"
	"net/http/httptest"
	"regexp"
	"strings"
	"testing"

	"github.com/stocklock/stocklock/internal/console"
)

func TestFilesAreServedUnderAStrictPolicyAndCachedByVersion(t *testing.T) {
	handler := console.Handler()
	get := func(path string) *httptest.ResponseRecorder {
		answer := httptest.NewRecorder()
		handler.ServeHTTP(answer, httptest.NewRequest(http.MethodGet, path, nil))
		return answer
	}
	root := regexp.MustCompile(`/admin/\w+/assets/`).FindString(get("/admin").Body.String())
	const forever = "public, max-age=31536000, immutable"
	for _, want := range []struct {
		path, kind, caching string
		status              int
	}{
		{"/admin", "text/html", "no-cache", http.StatusOK},
		{"/admin/", "text/html", "no-cache", http.StatusFound},
		{"/docs", "text/html", "no-cache", http.StatusOK},
		{root + "app.js", "javascript", forever, http.StatusOK},
		{root + "third_party/preact/LICENSE", "text/plain", forever, http.StatusOK},
		{"/admin/another/assets/app.js", "javascript", "no-cache", http.StatusOK},
		{root + "lib", "text/plain", "no-cache", http.StatusNotFound},
		{root + "missing.js", "text/plain", "no-cache", http.StatusNotFound},
	} {
		answer := get(want.path)
		equal(t, "the status of "+want.path, answer.Code, want.status)
		equal(t, "the caching of "+want.path, answer.Header().Get("Cache-Control"), want.caching)
		if kind := answer.Header().Get("Content-Type"); !strings.Contains(kind, want.kind) {
			t.Errorf("%s is %s, want %s", want.path, kind, want.kind)
		}
		if policy := answer.Header().Get("Content-Security-Policy"); !strings.HasPrefix(policy, "default-src 'none'") || strings.Contains(policy, "unsafe") {
			t.Errorf("%s has the policy %q", want.path, policy)
		}
	}
}
