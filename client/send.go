package client

import (
	"bytes"
	"context"
	"crypto/tls"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"net/http"
	"time"
)

const (
	// firstPause and maxPause bound the pause between attempts, which doubles: soon enough to hide
	// a dropped connection, and seldom enough to let an overloaded server recover.
	firstPause = 100 * time.Millisecond
	maxPause   = 4 * time.Second
	// maxRetryAfter is the longest Retry-After that is sat out. The caller decides about a longer one.
	maxRetryAfter = 30 * time.Second
)

// growsWithData lists the JSON calls that may rightly outlast any attempt timeout.
var growsWithData = map[string]bool{"/v1/audit": true, "/v1/reconcile": true}

func call[T any](ctx context.Context, c *Client, r *request) (*T, error) {
	body, err := c.fetch(ctx, r)
	if err != nil {
		return nil, err
	}
	result := new(T)
	if err := json.Unmarshal(body, result); err != nil {
		return nil, fmt.Errorf("%s %s: the answer is not stocklock's: %w", r.method, r.path, err)
	}
	return result, nil
}

func callEmpty(ctx context.Context, c *Client, r *request) error {
	_, err := c.fetch(ctx, r)
	return err
}

func download(ctx context.Context, c *Client, r *request) (io.ReadCloser, error) {
	return retry(ctx, c.maxAttempts, func() (io.ReadCloser, error) { return c.send(ctx, r, http.NoBody, 0) })
}

// fetch reads the whole answer within the attempt, so that one cut short is retried and the connection is reused.
func (c *Client) fetch(ctx context.Context, r *request) ([]byte, error) {
	return retry(ctx, c.maxAttempts, func() ([]byte, error) {
		ctx := ctx
		if !growsWithData[r.path] {
			var cancel context.CancelFunc
			ctx, cancel = context.WithTimeout(ctx, c.attemptTimeout+time.Duration(max(r.waitSeconds, 0))*time.Second)
			defer cancel()
		}
		answer, err := c.send(ctx, r, bytes.NewReader(r.body), int64(len(r.body)))
		if err != nil {
			return nil, err
		}
		defer func() { _ = answer.Close() }()
		body, err := io.ReadAll(answer)
		if err != nil {
			return nil, noAnswer(err)
		}
		return body, nil
	})
}

// send makes one attempt, and returns the body of a 2xx answer. A size of 0 with a body means that it is not known.
func (c *Client) send(ctx context.Context, r *request, body io.Reader, size int64) (io.ReadCloser, error) {
	if r.err != nil {
		return nil, r.err
	}
	req, err := http.NewRequestWithContext(ctx, r.method, c.base+r.path, body)
	if err != nil {
		return nil, err
	}
	req.URL.RawQuery = r.query.Encode()
	req.ContentLength = size
	req.Header = r.header.Clone()
	if c.key != "" {
		req.Header.Set("Authorization", "Bearer "+c.key)
	}
	resp, err := c.http.Do(req)
	if err != nil {
		return nil, noAnswer(err)
	}
	if resp.StatusCode >= http.StatusMultipleChoices {
		defer func() { _ = resp.Body.Close() }()
		return nil, readError(resp)
	}
	return resp.Body, nil
}

func retry[T any](ctx context.Context, maxAttempts int, attempt func() (T, error)) (T, error) {
	pause := firstPause
	for n := 1; ; n++ {
		result, err := attempt()
		if err == nil || n == maxAttempts || !transient(err) {
			return result, err
		}
		// Jitter keeps callers that were refused together from coming back together.
		wait := pause/2 + rand.N(pause)
		if refusal, ok := errors.AsType[*Error](err); ok {
			if refusal.RetryAfter > maxRetryAfter {
				return result, err
			}
			wait += refusal.RetryAfter
		}
		if !sleep(ctx, wait) {
			if errors.Is(err, ctx.Err()) {
				return result, err
			}
			return result, fmt.Errorf("%w, after: %w", ctx.Err(), err)
		}
		pause = min(2*pause, maxPause)
	}
}

// transient reports whether the same request may fare better soon.
func transient(err error) bool {
	if _, ok := errors.AsType[*tls.CertificateVerificationError](err); ok || errors.Is(err, http.ErrSchemeMismatch) {
		return false
	}
	return errors.Is(err, ErrNoAnswer) || errors.Is(err, ErrUnavailable) || errors.Is(err, ErrOverloaded)
}

// sleep reports false if the context ended first.
func sleep(ctx context.Context, d time.Duration) bool {
	select {
	case <-time.After(d):
		return ctx.Err() == nil
	case <-ctx.Done():
		return false
	}
}
