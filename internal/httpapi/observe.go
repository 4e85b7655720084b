package httpapi

import (
	"encoding/binary"
	"encoding/hex"
	"log/slog"
	"math/rand/v2"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/labstack/echo/v4"
	"golang.org/x/time/rate"

	"github.com/stocklock/stocklock/internal/metrics"
	"github.com/stocklock/stocklock/inventory"
)

// An outage fails every request, so only a sample of the failures is logged.
const failureLinesPerSecond, failureLinesAtOnce = 1, 20

var pathParameter = regexp.MustCompile(`:(\w+)`)

type routeKey struct{ method, path string }

// observer gives each request an id, counts it, and logs it.
type observer struct {
	*handlers
	routes map[routeKey]*metrics.Route
	// unrouted counts all other requests together, since a caller chooses their methods and paths.
	unrouted     *metrics.Route
	failureLines *rate.Limiter
}

func newObserver(h *handlers) *observer {
	return &observer{h, map[routeKey]*metrics.Route{}, h.Metrics.Route("other", "other", false), rate.NewLimiter(failureLinesPerSecond, failureLinesAtOnce)}
}

// learn is called once the router has all its routes.
func (o *observer) learn(router *echo.Echo) {
	long := map[routeKey]bool{}
	for _, operation := range o.document.operations {
		long[operation.route] = slices.Contains(longCalls, operation.ID)
	}
	for _, route := range router.Routes() {
		pattern := pathParameter.ReplaceAllString(route.Path, "{$1}")
		o.routes[routeKey{route.Method, route.Path}] = o.Metrics.Route(route.Method, pattern, long[routeKey{route.Method, pattern}])
	}
}

func (o *observer) observe(next echo.HandlerFunc) echo.HandlerFunc {
	return func(c echo.Context) error {
		started, request, response := time.Now(), c.Request(), c.Response()
		response.Header()[echo.HeaderXRequestID] = requestID(request.Header[echo.HeaderXRequestID])
		if err := next(c); err != nil {
			c.Error(err)
		}
		took := time.Since(started)
		route := o.routes[routeKey{request.Method, c.Path()}]
		if route == nil {
			route = o.unrouted
		}
		route.Observe(response.Status, took)

		level := slog.LevelDebug
		if response.Status >= http.StatusInternalServerError && o.failureLines.Allow() {
			level = slog.LevelWarn
		}
		if o.Log.Enabled(request.Context(), level) {
			o.logFor(c).Log(request.Context(), level, "request",
				"method", shorten(request.Method), "path", shorten(request.URL.Path), "status", response.Status, "duration", took, "remote", request.RemoteAddr)
		}
		return nil
	}
}

// requestID keeps the id that a caller or its proxy sent, if that is plain enough for a log, and otherwise makes one.
func requestID(sent []string) []string {
	unusual := func(r rune) bool { return r <= ' ' || r > '~' }
	if len(sent) == 1 && sent[0] != "" && len(sent[0]) <= inventory.MaxNameLength && !strings.ContainsFunc(sent[0], unusual) {
		return sent
	}
	var random [8]byte
	var text [2 * len(random)]byte
	binary.NativeEndian.PutUint64(random[:], rand.Uint64())
	hex.Encode(text[:], random[:])
	return []string{string(text[:])}
}

// logFor returns the log for lines about one request.
func (h *handlers) logFor(c echo.Context) *slog.Logger {
	return h.Log.With("request_id", c.Response().Header().Get(echo.HeaderXRequestID))
}

func (h *handlers) GetMetrics(c echo.Context) error {
	h.Metrics.Handler().ServeHTTP(c.Response(), c.Request())
	return nil
}
