package apitest_test

import (
	"bufio"
	"fmt"
	"net"
	"strings"
	"testing"

	"github.com/stocklock/stocklock/api"
	"github.com/stocklock/stocklock/internal/apitest"
	"github.com/stocklock/stocklock/internal/testenv"
)

func TestWithoutItsDatabaseANodeSaysToRetry(t *testing.T) {
	t.Parallel()
	database := testenv.OwnMySQL(t)
	dsn, err := database.CreateDatabase()
	if err != nil {
		t.Fatal(err)
	}
	s := shop{apitest.Start(t, []string{"--mysql", dsn, "--lock", "none", "--lock-wait", "1s"}).Client}
	s.stock("A:5")
	database.Kill()
	for _, answer := range []*apitest.Answer{s.order("o", "A:2"), s.Get("/v1/stock/A"), s.Get("/v1/orders"), s.Get("/v1/audit"), s.Get("/readyz")} {
		same(t, "Retry-After", answer.Refused(api.CodeUnavailable).Header.Get("Retry-After"), "1")
	}
	s.Get("/healthz").Is(200)
	s.Do("HEAD /readyz", "").Is(503)

	if err := database.Restart(); err != nil {
		t.Fatal(err)
	}
	s.Await("/readyz", status("ok"))
	s.order("o", "A:2").Is(201)
	s.Get("/v1/stock/A").Is(200, counts(3, 0, 2, 0))
}

func TestTooManyLargeBodiesAtOnceAreTurnedAway(t *testing.T) {
	t.Parallel()
	s := shop{apitest.Start(t, apitest.SQLite(t), "--lock", "none").Client}
	s.stock("A:5")
	// Sixteen of the largest bodies fill the room. The server asks for each once it has made room for it.
	for range 16 {
		upload, err := net.Dial("tcp", strings.TrimPrefix(s.URL, "http://"))
		if err != nil {
			t.Fatal(err)
		}
		defer upload.Close()
		fmt.Fprintf(upload, "POST /v1/orders HTTP/1.1\r\nHost: localhost\r\nExpect: 100-continue\r\nContent-Length: %d\r\n\r\n", maxBodyBytes)
		if line, err := bufio.NewReader(upload).ReadString('\n'); !strings.Contains(line, "100 Continue") {
			t.Fatalf("an upload was answered %q (%v)", line, err)
		}
	}
	large := s.With("Expect", "100-continue").Do("POST /v1/orders", withID("large", "A:1")+strings.Repeat(" ", 1<<20))
	same(t, "Retry-After", large.Refused(api.CodeOverloaded).Header.Get("Retry-After"), "1")
	s.order("small", "A:1").Is(201)
}
