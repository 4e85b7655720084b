package apitest

import (
	"cmp"
	"fmt"
	"io"
	"net/http"
	"strings"
	"testing"
	"time"
)

const (
	// patience bounds a call or a wait. It is long because the machine may be busy.
	patience     = time.Minute
	pollInterval = 20 * time.Millisecond
	// maxConnections is enough to fill a batch, and far below the usual limit on open files.
	maxConnections = 128
)

// Client calls one node. It fails its test with Error, never Fatal, so any goroutine may use it.
type Client struct {
	URL string

	t      testing.TB
	http   *http.Client
	header http.Header
}

// Connect returns a client of the node at a URL, such as one that runs as a process.
func Connect(t testing.TB, url string) *Client {
	transport := &http.Transport{MaxConnsPerHost: maxConnections, MaxIdleConnsPerHost: maxConnections, ExpectContinueTimeout: patience}
	t.Cleanup(transport.CloseIdleConnections)
	return &Client{URL: url, t: t, http: &http.Client{Transport: transport, Timeout: patience}, header: http.Header{}}
}

// For returns a client that reports to another test, such as a subtest.
func (c *Client) For(t testing.TB) *Client {
	other := *c
	other.t = t
	return &other
}

// With returns a client that also sends a header, which may be Host. An empty value removes it.
func (c *Client) With(name, value string) *Client {
	other := *c
	other.header = c.header.Clone()
	if other.header.Set(name, value); value == "" {
		other.header.Del(name)
	}
	return &other
}

// Get reads a path, which may have a query.
func (c *Client) Get(path string) *Answer {
	c.t.Helper()
	return c.Do("GET "+path, "")
}

// Do makes a call such as "POST /v1/orders". With any arguments, the body is a format for them.
func (c *Client) Do(call, body string, args ...any) *Answer {
	c.t.Helper()
	if len(args) > 0 {
		body = fmt.Sprintf(body, args...)
	}
	answer, err := c.Try(call, strings.NewReader(body))
	if err != nil {
		c.t.Error(err)
		return &Answer{t: c.t, call: call}
	}
	return answer
}

// Try is Do for a node that may be down: it returns the error of a call that got no answer.
func (c *Client) Try(call string, body io.Reader) (*Answer, error) {
	c.t.Helper()
	method, path, _ := strings.Cut(call, " ")
	request, err := http.NewRequest(method, c.URL+path, body)
	if err != nil {
		return nil, err
	}
	request.Header, request.Host = c.header.Clone(), c.header.Get("Host")
	request.Header.Set("Content-Type", cmp.Or(c.header.Get("Content-Type"), "application/json"))
	response, err := c.http.Do(request)
	if err != nil {
		return nil, err
	}
	defer response.Body.Close()
	answer := &Answer{Status: response.StatusCode, Header: response.Header, t: c.t, call: call}
	if answer.Body, err = io.ReadAll(response.Body); err != nil {
		return nil, err
	}
	if err := checkAgainstDocument(request, answer); err != nil {
		c.t.Errorf("%s, which the OpenAPI document does not allow: %.500v", answer, err)
	}
	return answer, nil
}

// Await repeats a GET until its answer has all that want has, as [Answer.Is] compares them.
func (c *Client) Await(path, want string) *Answer {
	c.t.Helper()
	for deadline := time.Now().Add(patience); ; time.Sleep(pollInterval) {
		if answer := c.Get(path); answer.Status == 0 || answer.Has(want) || time.Now().After(deadline) {
			return answer.Is(http.StatusOK, want)
		}
	}
}

// CheckAudit fails the test unless the books balance.
func (c *Client) CheckAudit() {
	c.t.Helper()
	c.Get("/v1/audit").Is(http.StatusOK, `{"ok": true, "problems": []}`)
}
