// Package httpapi serves the REST API, and alone imports Echo. A handler decodes
// a request, hands a write to the coordinator or a read to the store, and shows
// the result. It holds no rule.
package httpapi

import (
	"log/slog"
	"net/http"
	"sync"
	"sync/atomic"

	"github.com/labstack/echo/v4"

	"github.com/stocklock/stocklock/internal/access"
	"github.com/stocklock/stocklock/internal/cluster"
	"github.com/stocklock/stocklock/internal/console"
	"github.com/stocklock/stocklock/internal/coordinator"
	"github.com/stocklock/stocklock/internal/diskroom"
	"github.com/stocklock/stocklock/internal/events"
	"github.com/stocklock/stocklock/internal/flash"
	"github.com/stocklock/stocklock/internal/flash/queue"
	"github.com/stocklock/stocklock/internal/importer"
	"github.com/stocklock/stocklock/internal/metrics"
	"github.com/stocklock/stocklock/internal/store"
	"github.com/stocklock/stocklock/internal/webhooks"
)

// Config has the parts that the API calls.
type Config struct {
	Store       *store.Store
	Coordinator *coordinator.Coordinator
	Cluster     *cluster.Member
	Importer    *importer.Importer
	Feed        *events.Feed
	Webhooks    *webhooks.Service
	Metrics     *metrics.Metrics
	// Flash is nil without Redis, and Queue without Kafka.
	Flash *flash.Service
	Queue *queue.Queue
	// Guard is nil for a server that has no admin key, and so answers only its own machine.
	Guard *access.Guard
	Node  string
	// Disk is nil unless a full disk would end the process.
	Disk *diskroom.Guard
	// Stopping is closed when the node begins to shut down.
	Stopping <-chan struct{}
	Log      *slog.Logger
}

// handlers implements the generated ServerInterface.
type handlers struct {
	Config
	document *document
	// bodyBytes counts the large request bodies that are being served.
	bodyBytes atomic.Int64
	// workbook lets one xlsx export run at a time, since each is built whole in temporary files.
	workbook sync.Mutex
}

// New returns the API's handler.
func New(config Config) (http.Handler, error) {
	document, err := readDocument()
	if err != nil {
		return nil, err
	}
	h := &handlers{Config: config, document: document}
	router := echo.New()
	router.HTTPErrorHandler = h.answerError
	observer := newObserver(h)
	router.Use(observer.observe, h.recoverPanic)
	if config.Guard == nil {
		router.Use(onlyLocal)
	}
	checks := map[string][]echo.MiddlewareFunc{}
	for _, operation := range document.operations {
		checks[operation.ID] = []echo.MiddlewareFunc{h.authorise(operation), h.checkRequest(operation)}
	}
	RegisterHandlersWithOptions(router, h, RegisterHandlersOptions{OperationMiddlewares: checks})
	// Load balancers probe with HEAD.
	router.HEAD("/healthz", h.GetHealth, checks["getHealth"]...)
	router.HEAD("/readyz", h.GetReadiness, checks["getReadiness"]...)
	pages := echo.WrapHandler(console.Handler())
	for _, path := range []string{"/admin", "/admin/*", "/docs"} {
		router.Match([]string{http.MethodGet, http.MethodHead}, path, pages)
	}
	observer.learn(router)
	return router, nil
}
