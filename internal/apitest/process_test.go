package apitest_test

import (
	"context"
	"fmt"
	"io"
	"net"
	"os"
	"os/exec"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/go-sql-driver/mysql"

	"github.com/stocklock/stocklock/api"
	"github.com/stocklock/stocklock/internal/apitest"
	"github.com/stocklock/stocklock/internal/testenv"
)

// load places orders until the node stops answering.
type load struct {
	mu sync.Mutex
	// acknowledged has the status that each order was last answered with.
	acknowledged map[string]api.OrderStatus
	// unanswered has the orders that may or may not have been placed.
	unanswered []string
}

const (
	loadLines = "A:1 B:2"
	// A round ends after ordersPerRound, and so well before its buyers have each placed maxOrdersPerBuyer.
	buyers, ordersPerRound, maxOrdersPerBuyer = 16, 150, 2000
)

// run calls interrupt in the midst of the orders, and returns when they have all ended.
func (l *load) run(s shop, round int, interrupt func()) {
	goal, reached := len(l.acknowledged)+ordersPerRound, make(chan struct{})
	reach := sync.OnceFunc(func() { close(reached) })
	send := func(id, call, body string) bool {
		answer, err := s.Try(call, strings.NewReader(body))
		l.mu.Lock()
		defer l.mu.Unlock()
		if err != nil || answer.Status >= 300 {
			l.unanswered = append(l.unanswered, id)
			if err == nil {
				answer.Refused(api.CodeUnavailable)
			}
			return false
		}
		if l.acknowledged[id] = apitest.Decode[api.Order](answer).Status; len(l.acknowledged) >= goal {
			reach()
		}
		return true
	}
	var running sync.WaitGroup
	for buyer := range buyers {
		running.Go(func() {
			defer reach()
			for i := range maxOrdersPerBuyer {
				id := fmt.Sprint(round, "-", buyer, "-", i)
				if !send(id, "POST /v1/orders", withID(id, loadLines)) || (i%2 == 0 && !send(id, "POST /v1/orders/"+id+"/pay", "")) {
					return
				}
			}
		})
	}
	<-reached
	interrupt()
	running.Wait()
}

// check retries what got no answer, and compares the books with the answers.
func (l *load) check(t *testing.T, s shop) {
	for _, id := range l.unanswered {
		answer := s.order(id, loadLines)
		if before, known := l.acknowledged[id]; answer.Status != 200 && (known || answer.Status != 201) {
			t.Errorf("%s, after %q", answer, before)
		}
		if l.acknowledged[id] != "paid" {
			l.acknowledged[id] = apitest.Decode[api.Order](answer).Status
		}
	}
	l.unanswered = nil
	found := map[api.OrderStatus]int{}
	for page := (api.OrderList{}); ; {
		page = apitest.Decode[api.OrderList](s.Get("/v1/orders?limit=1000&after=" + page.Next).Is(200))
		for _, order := range page.Items {
			same(t, "the status of "+order.ID, order.Status, l.acknowledged[order.ID])
			found[order.Status]++
		}
		if page.Next == "" {
			break
		}
	}
	same(t, "orders", found["locked"]+found["paid"], len(l.acknowledged))
	same(t, "whether the load ran", len(l.acknowledged) >= ordersPerRound, true)
	s.Get("/v1/stock/A").Is(200, counts(1_000_000-len(l.acknowledged), 0, found["locked"], found["paid"]))
	s.CheckAudit()
}

func TestEveryAcknowledgedOrderOutlivesTheProcess(t *testing.T) {
	apitest.OnBothStores(t, func(t *testing.T, flags []string) {
		node := testenv.Node(t, append(flags, "--lock-ttl", "2s", "--lock-wait", "30s")...)
		s := shop{apitest.Connect(t, node.URL())}
		s.stock("A:1000000 B:1000000")
		terminate := func() {
			if err := node.Terminate(); err != nil {
				t.Error(err)
			}
		}
		orders := load{acknowledged: map[string]api.OrderStatus{}}
		for round, interrupt := range []func(){node.Kill, terminate, node.Kill} {
			orders.run(s, round, interrupt)
			if err := node.Restart(); err != nil {
				t.Fatal(err)
			}
			s = shop{apitest.Connect(t, node.URL())}
			orders.check(t, s)
		}
	})
}

// signalOnRead tells when the client begins to send a body, which with "Expect: 100-continue" is when a handler asks for it.
type signalOnRead struct {
	io.Reader
	signal func()
}

func (r signalOnRead) Read(buffer []byte) (int, error) {
	r.signal()
	return r.Reader.Read(buffer)
}

func TestSIGTERMFinishesWhatIsInFlight(t *testing.T) {
	apitest.OnBothStores(t, func(t *testing.T, flags []string) {
		node := testenv.Node(t, flags...)
		s := shop{apitest.Connect(t, node.URL())}
		s.stock("A:5")
		exited := make(chan error, 1)
		stopMidRequest := sync.OnceFunc(func() {
			go func() { exited <- node.Terminate() }()
			for {
				if answer, err := s.Try("GET /readyz", nil); err != nil || answer.Status != 200 {
					return
				}
			}
		})
		answer, err := s.With("Expect", "100-continue").Try("POST /v1/orders", signalOnRead{strings.NewReader(withID("last", "A:2")), stopMidRequest})
		if err != nil {
			t.Fatal(err)
		}
		answer.Is(201)
		if err := <-exited; err != nil {
			t.Fatal(err)
		}
		apitest.Start(t, flags).Get("/v1/orders/last").Is(200, status("locked"))
	})
}

func TestAFailedStartSaysWhyInOneLine(t *testing.T) {
	t.Parallel()
	const password = "hunter2-secret"
	inUse := apitest.SQLite(t)
	busy := strings.TrimPrefix(apitest.Start(t, inUse).URL, "http://")
	stranger, err := mysql.ParseDSN(testenv.MySQL(t))
	if err != nil {
		t.Fatal(err)
	}
	// The user stays, since MySQL gives an unknown one a refusal of a random kind.
	stranger.Passwd = password
	hangsUp := listenAndHangUp(t)
	for _, tc := range []struct {
		flags []string
		want  string
	}{
		{[]string{"--mysql", "shop:" + password + "@" + hangsUp}, "must look like"},
		{[]string{"--mysql", "mysql://shop:" + password + "@" + hangsUp + "/stock"}, "MySQL at " + hangsUp},
		{[]string{"--mysql", stranger.FormatDSN()}, "Access denied"},
		{[]string{"--listen", busy, "--admin-key", password + password}, "address already in use"},
		{inUse, "in use by another stocklock"},
		{[]string{"--listen", "0.0.0.0:0"}, "needs --admin-key"},
		{[]string{"--listen", ":0"}, "needs --admin-key"},
	} {
		ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
		serve := exec.CommandContext(ctx, testenv.Binary(t), slices.Concat([]string{"serve", "--listen", "127.0.0.1:0"}, tc.flags)...)
		serve.Dir = t.TempDir()
		serve.Env = slices.DeleteFunc(os.Environ(), func(setting string) bool { return strings.HasPrefix(setting, "STOCKLOCK_") })
		output, err := serve.CombinedOutput()
		cancel()
		if said := string(output); err == nil || strings.Count(said, "\n") != 1 || !strings.Contains(said, tc.want) || strings.Contains(said, password) {
			t.Errorf("serve %v ended with %v and said %q, want one line with %q", tc.flags, err, said, tc.want)
		}
	}
}

// listenAndHangUp returns the address of a server that is no database.
func listenAndHangUp(t *testing.T) string {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { listener.Close() })
	go func() {
		for conn, err := listener.Accept(); err == nil; conn, err = listener.Accept() {
			conn.Close()
		}
	}()
	return listener.Addr().String()
}
