// Package client calls a stocklock server. It has a method for each operation of the API, on the types of package api.
//
// Every write carries an id or an idempotency key, so the client can retry it after a 503, a timeout or a broken
// connection, and it still acts once. The retries are bounded, so an answer is not promised: a write that ends in
// [ErrNoAnswer], [ErrUnavailable] or a context's error may have committed. To be able to send it again later, or after
// a crash, pick the request's ID yourself or pass [WithIdempotencyKey].
//
// A refusal is an [*Error], and matches the sentinel of its code:
//
//	if errors.Is(err, client.ErrInsufficientStock) { ... }
package client

import (
	"cmp"
	"errors"
	"net/http"
	"net/url"
	"strings"
	"time"
)

//go:generate oapi-codegen -config oapi-codegen.yaml ../api/openapi.yaml

const (
	// defaultAttemptTimeout is well over the 5 s that a server waits for a locked product by default.
	defaultAttemptTimeout = 30 * time.Second
	// defaultMaxAttempts spans about 20 s, which outlasts a restart or a database failover.
	defaultMaxAttempts = 10
	// maxIdleConnections lets thousands of concurrent callers each keep a connection. With net/http's 2,
	// nearly every call dials, and a busy shop runs out of ports.
	maxIdleConnections = 4096
	// idleTimeout is under the minute after which many proxies drop an idle connection.
	idleTimeout = 50 * time.Second
	// continueTimeout is how long an upload waits for an early refusal before it starts anyway.
	continueTimeout = time.Second
	// handshakeTimeout is net/http's default.
	handshakeTimeout = 10 * time.Second
)

// Config holds a Client's settings. The zero value suits a server with no admin key.
type Config struct {
	// Key is sent as the bearer token.
	Key string
	// AttemptTimeout bounds one attempt, on top of any wait_seconds that the call asks for. Zero means 30 s.
	// Keep it above the server's --lock-wait, or a locked product looks like a dead server. Only the context
	// bounds the calls that grow with the data: import, export, backup, audit and reconcile.
	AttemptTimeout time.Duration
	// MaxAttempts bounds the attempts of one call. Zero means 10, over about 20 s; 1 turns retries off.
	MaxAttempts int
	// Transport sends the requests, for a private CA or for tracing. Nil means one that keeps a connection
	// for each concurrent caller.
	Transport http.RoundTripper
}

// Client calls one server or load balancer. It is safe for concurrent use, and a program should share one.
type Client struct {
	base           string
	key            string
	attemptTimeout time.Duration
	maxAttempts    int
	http           *http.Client
}

// New returns a client of the server at a URL such as http://127.0.0.1:8080. It makes no call.
func New(server string, config Config) (*Client, error) {
	// The errors leave the URL out, since a mistaken one may hold a secret.
	u, err := url.Parse(server)
	switch {
	case err != nil || u.Host == "" || (u.Scheme != "http" && u.Scheme != "https"):
		return nil, errors.New("the server must be an http or https URL, such as http://127.0.0.1:8080")
	case u.User != nil || strings.ContainsAny(server, "?#"):
		return nil, errors.New("the server's URL must have no login, query or fragment")
	case config.AttemptTimeout < 0 || config.MaxAttempts < 0:
		return nil, errors.New("AttemptTimeout and MaxAttempts must not be negative")
	case !validHeader(config.Key):
		return nil, errors.New("the key contains a line break or another control character")
	}
	if config.Transport == nil {
		config.Transport = &http.Transport{
			Proxy:                 http.ProxyFromEnvironment,
			MaxIdleConnsPerHost:   maxIdleConnections,
			IdleConnTimeout:       idleTimeout,
			TLSHandshakeTimeout:   handshakeTimeout,
			ExpectContinueTimeout: continueTimeout,
		}
	}
	return &Client{
		base:           strings.TrimRight(u.String(), "/"),
		key:            config.Key,
		attemptTimeout: cmp.Or(config.AttemptTimeout, defaultAttemptTimeout),
		maxAttempts:    cmp.Or(config.MaxAttempts, defaultMaxAttempts),
		http: &http.Client{
			Transport: config.Transport,
			// A followed redirect turns a write into a GET, whose 200 would pass for success.
			CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
		},
	}, nil
}

// Close closes the idle connections. Calls in flight go on.
func (c *Client) Close() { c.http.CloseIdleConnections() }
