package load_test

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stocklock/stocklock/internal/bench/load"
)

// pair orders two ids in one request, for three units in all.
var pair = load.Job{
	Steps: []load.Step{load.NewStep(http.MethodPost, "/", []byte(load.ID+" "+load.ID),
		load.Answer{Status: http.StatusCreated, Mark: []byte("ok"), NamesID: true})},
	Orders: 2,
	Units:  load.Units{Locked: 3},
}

// runUntil sends pairs, in short runs, until enough is true of their tally.
func runUntil(t *testing.T, handler http.HandlerFunc, enough func(load.Tally) bool) (tally load.Tally, rate float64) {
	t.Helper()
	server := httptest.NewServer(handler)
	defer server.Close()
	generator := &load.Generator{Addrs: []string{server.Listener.Addr().String()}}
	for range 500 {
		result, err := generator.Run(t.Context(), load.Plan{Jobs: []load.Job{pair}, Connections: 4, Duration: 20 * time.Millisecond})
		if err != nil {
			t.Fatal(err)
		}
		tally.Add(result.Tally)
		rate += result.Rate
		if enough(tally) {
			return tally, rate
		}
	}
	t.Fatalf("gave up at %+v", tally)
	return tally, rate
}

func TestEveryIDIsNewAndEveryAnswerIsCounted(t *testing.T) {
	var mu sync.Mutex
	seen := map[string]bool{}
	tally, _ := runUntil(t, func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		mu.Lock()
		defer mu.Unlock()
		for id := range strings.FieldsSeq(string(body)) {
			seen[id] = true
		}
		w.WriteHeader(http.StatusCreated)
		fmt.Fprintf(w, "ok ok %s%10000s", body, "") // long enough to be chunked
	}, func(tally load.Tally) bool { return tally.Acknowledged.Locked > 3000 })

	if want := int64(len(seen) / 2 * 3); tally.Acknowledged.Locked != want || tally.Wrong != 0 {
		t.Errorf("got %+v, want %d units and nothing wrong", tally, want)
	}
}

func TestWrongAnswersAreReportedAndNotCounted(t *testing.T) {
	answering := func(status int, format string) http.HandlerFunc {
		return func(w http.ResponseWriter, r *http.Request) {
			body, _ := io.ReadAll(r.Body)
			w.WriteHeader(status)
			fmt.Fprintf(w, format, body)
		}
	}
	for name, handler := range map[string]http.HandlerFunc{
		"a replay":          answering(http.StatusOK, "ok ok %s"),
		"one order of two":  answering(http.StatusCreated, "ok %s"),
		"another id":        answering(http.StatusCreated, "ok ok %x"),
		"a lost connection": func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) },
	} {
		t.Run(name, func(t *testing.T) {
			tally, rate := runUntil(t, handler, func(tally load.Tally) bool { return tally.Wrong > 8 })
			if rate != 0 || tally.Acknowledged.Locked != 0 || tally.InDoubt.Locked != 3*int64(tally.Wrong) || tally.Example == "" {
				t.Errorf("got %+v at %v a second, want only wrong answers", tally, rate)
			}
		})
	}
}
