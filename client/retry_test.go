package client_test

import (
	"cmp"
	"context"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stocklock/stocklock/api"
	"github.com/stocklock/stocklock/client"
)

// The tests in this file are about when the client sends, so they run on a fake clock and script the answers.

type script func(n int, w http.ResponseWriter, r *http.Request) error

type attempt struct {
	at        time.Duration
	key, body string
}

type scripted struct {
	answer   script
	start    time.Time
	attempts []attempt
}

func (s *scripted) RoundTrip(r *http.Request) (*http.Response, error) {
	if err := r.Context().Err(); err != nil {
		return nil, err
	}
	body, _ := io.ReadAll(r.Body)
	s.attempts = append(s.attempts, attempt{time.Since(s.start), r.Header.Get("Idempotency-Key"), string(body)})
	w := httptest.NewRecorder()
	if err := s.answer(len(s.attempts), w, r); err != nil {
		return nil, err
	}
	return w.Result(), nil
}

func onScript(t *testing.T, answer script) (*client.Client, *scripted) {
	s := &scripted{answer: answer, start: time.Now()}
	return must(client.New("http://127.0.0.1:1", client.Config{Transport: s}))(t), s
}

func reply(w http.ResponseWriter, status int, body string) error {
	w.WriteHeader(status)
	_, err := io.WriteString(w, body)
	return err
}

func hang(r *http.Request) error {
	<-r.Context().Done()
	return r.Context().Err()
}

func TestRetriesSendTheSameRequestAndHonourRetryAfter(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		c, s := onScript(t, func(n int, w http.ResponseWriter, r *http.Request) error {
			switch n {
			case 1:
				w.Header().Set("Retry-After", "7")
				return reply(w, 503, `{"code":"overloaded"}`)
			case 2:
				return hang(r)
			case 3:
				return reply(w, 502, "<html>Bad Gateway</html>")
			}
			return reply(w, 201, `{"status":"locked"}`)
		})
		must(c.CreateOrder(t.Context(), order("MUG", 1)))(t)
		equal(t, len(s.attempts), 4)
		first := s.attempts[0]
		if !strings.Contains(first.body, `"id":"`) {
			t.Errorf("the order has no id: %s", first.body)
		}
		for _, a := range s.attempts {
			equal(t, a.key+a.body, first.key+first.body)
		}
		if at := s.attempts[1].at; at < 7*time.Second {
			t.Errorf("retried after %s", at)
		}
	})
}

func TestABatchOfNamedOrdersCostsTheServerNoKey(t *testing.T) {
	c, s := onScript(t, func(_ int, w http.ResponseWriter, _ *http.Request) error { return reply(w, 200, `{}`) })
	must(c.CreateBatch(t.Context(), api.BatchRequest{Orders: []api.OrderRequest{order("MUG", 1), order("MUG", 1)}}))(t)
	equal(t, strings.Count(s.attempts[0].body, `"id":"`), 2)
	equal(t, s.attempts[0].key, "")
}

func TestRetriesAreBounded(t *testing.T) {
	for _, tc := range []struct {
		name             string
		status           int
		body, retryAfter string
		want             error
		attempts         int
	}{
		{"outage", 503, `{"code":"unavailable"}`, "", client.ErrUnavailable, 10},
		{"long outage", 503, `{"code":"unavailable"}`, "3600", client.ErrUnavailable, 1},
		{"refusal", 409, `{"code":"insufficient_stock"}`, "", client.ErrInsufficientStock, 1},
		{"locked", 423, `{"code":"product_locked"}`, "1", client.ErrProductLocked, 1},
		{"bug", 500, `{"code":"internal"}`, "", client.ErrInternal, 1},
	} {
		t.Run(tc.name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				c, s := onScript(t, func(_ int, w http.ResponseWriter, _ *http.Request) error {
					w.Header().Set("Retry-After", tc.retryAfter)
					return reply(w, tc.status, tc.body)
				})
				_, err := c.CreateOrder(t.Context(), order("MUG", 1))
				is(t, err, tc.want)
				equal(t, len(s.attempts), tc.attempts)
			})
		})
	}
}

func TestTheContextEndsRetriesAndKeepsTheCause(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		c, s := onScript(t, func(_ int, w http.ResponseWriter, _ *http.Request) error {
			return reply(w, 503, `{"code":"overloaded"}`)
		})
		ctx, cancel := context.WithTimeout(t.Context(), time.Second)
		defer cancel()
		_, err := c.GetStock(ctx, "MUG")
		is(t, err, context.DeadlineExceeded)
		is(t, err, client.ErrOverloaded)
		equal(t, time.Since(s.start), time.Second)
	})
}

func TestARedirectIsNotFollowed(t *testing.T) {
	c, s := onScript(t, func(_ int, w http.ResponseWriter, r *http.Request) error {
		http.Redirect(w, r, "/v1/orders/", http.StatusMovedPermanently)
		return nil
	})
	_, err := c.CreateOrder(t.Context(), order("MUG", 1))
	equal(t, refusal(t, err).Status, http.StatusMovedPermanently)
	equal(t, len(s.attempts), 1)
}

func TestALockIsLostWhenItsLeaseWouldEndUnrenewed(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		c, s := onScript(t, func(n int, w http.ResponseWriter, r *http.Request) error {
			switch n {
			case 1: // granted after a wait longer than both the lease and the attempt timeout
				time.Sleep(100 * time.Second)
				return cmp.Or(r.Context().Err(), reply(w, 201, `{"id":"l","token":7}`))
			case 2:
				return reply(w, 200, `{"id":"l","token":7}`)
			}
			return hang(r)
		})
		lock := must(c.HoldLock(t.Context(), api.LockRequest{TTLSeconds: new(int64(30)), WaitSeconds: 120}))(t)
		<-lock.Done()
		is(t, lock.Err(), client.ErrLockLost)
		equal(t, time.Since(s.start), 130*time.Second)
	})
}

func TestALockThatIsNotHandedOverIsReleased(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		ctx, giveUp := context.WithCancel(t.Context())
		defer giveUp()
		var last string
		c, _ := onScript(t, func(n int, w http.ResponseWriter, r *http.Request) error {
			switch last = r.Method + " " + r.URL.Path + " " + r.Header.Get("Lock-Token"); n {
			case 1: // granted so late that it must be renewed first
				time.Sleep(25 * time.Second)
				return reply(w, 201, `{"id":"l","token":7}`)
			case 2:
				giveUp()
				return hang(r)
			}
			return reply(w, 200, "")
		})
		_, err := c.HoldLock(ctx, api.LockRequest{WaitSeconds: 30})
		is(t, err, context.Canceled)
		equal(t, last, "DELETE /v1/locks/l 7")
	})
}

func TestAnImportThatIsCutShortIsNoSuccess(t *testing.T) {
	c, _ := onScript(t, func(_ int, w http.ResponseWriter, _ *http.Request) error {
		return reply(w, 200, `{"phase":"applying","done":1,"total":2}`+"\n")
	})
	var done int64
	_, err := c.ImportStock(t.Context(), client.Import{File: strings.NewReader("x"), Progress: func(p api.ImportProgress) { done = p.Done }})
	is(t, err, client.ErrNoAnswer)
	equal(t, done, 1)
}
