package importer_test

import (
	"fmt"
	"io"
	"log/slog"
	"strings"
	"testing"
	"time"

	"github.com/stocklock/stocklock/api"
	"github.com/stocklock/stocklock/client"
	"github.com/stocklock/stocklock/internal/server"
	"github.com/stocklock/stocklock/internal/testenv"
)

func TestMain(m *testing.M) { testenv.Main(m) }

// shop is a node on MySQL, with a client.
type shop struct {
	*client.Client
	t        *testing.T
	url, dsn string
}

func newShop(t *testing.T) *shop {
	t.Helper()
	dsn := testenv.MySQL(t)
	node, err := server.Start(t.Context(), server.Config{
		Listen: "127.0.0.1:0", DataDir: t.TempDir(), MySQL: dsn, Lock: server.LockEtcd,
		LockWait: time.Second, LockTTL: 10 * time.Second, SweepInterval: time.Minute, Log: slog.New(slog.DiscardHandler),
	})
	must(t, err)
	t.Cleanup(node.Stop)
	c, err := client.New(node.URL(), client.Config{})
	must(t, err)
	t.Cleanup(c.Close)
	return &shop{Client: c, t: t, url: node.URL(), dsn: dsn}
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func file(text string) client.Import { return client.Import{File: strings.NewReader(text)} }

// load imports a file, and expects so many created, changed, unchanged and skipped.
func (s *shop) load(in client.Import, want [4]int64, options ...client.Option) *api.ImportResult {
	s.t.Helper()
	result, err := s.ImportStock(s.t.Context(), in, options...)
	must(s.t, err)
	if got := [4]int64{result.Created, result.Changed, result.Unchanged, result.Skipped}; got != want {
		s.t.Errorf("created, changed, unchanged and skipped are %v, want %v", got, want)
	}
	return result
}

func (s *shop) export(format api.ExportFormat) string {
	s.t.Helper()
	body, err := s.ExportStock(s.t.Context(), api.ExportStockParams{Format: format})
	must(s.t, err)
	defer body.Close()
	content, err := io.ReadAll(body)
	must(s.t, err)
	return string(content)
}

func (s *shop) order(sku string, quantity int64, paid bool) *api.Order {
	s.t.Helper()
	order, err := s.CreateOrder(s.t.Context(), api.OrderRequest{Items: api.Items{{SKU: sku, Quantity: quantity}}, Paid: paid})
	must(s.t, err)
	return order
}

func (s *shop) stock(sku string) *api.Stock {
	s.t.Helper()
	stock, err := s.GetStock(s.t.Context(), sku)
	must(s.t, err)
	return stock
}

func (s *shop) expectOnHand(want map[string]int64) {
	s.t.Helper()
	for sku, count := range want {
		if got := s.stock(sku).OnHand; got != count {
			s.t.Errorf("%s has %d on hand, want %d", sku, got, count)
		}
	}
	audit, err := s.GetAudit(s.t.Context())
	must(s.t, err)
	if !audit.OK {
		s.t.Errorf("the audit found %+v", audit.Problems)
	}
}

func (s *shop) now() time.Time {
	s.t.Helper()
	status, err := s.GetStatus(s.t.Context())
	must(s.t, err)
	return status.Time
}

// manyRows fills three chunks, from the last product to the first.
const manyRows = 2100

const firstSKU, lastSKU = "P0001", "P2100"

func longFile(count int) string {
	var text strings.Builder
	text.WriteString("sku,on_hand\n")
	for i := manyRows; i > 0; i-- {
		fmt.Fprintf(&text, "P%04d,%d\n", i, count)
	}
	return text.String()
}
