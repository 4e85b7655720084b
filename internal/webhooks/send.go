package webhooks

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"strconv"
	"time"

	"github.com/go-json-experiment/json"
	standardwebhooks "github.com/standard-webhooks/standard-webhooks/libraries/go"

	"github.com/stocklock/stocklock/api"
	"github.com/stocklock/stocklock/internal/store"
	"github.com/stocklock/stocklock/internal/version"
)

const (
	// attemptTimeout is the least that Standard Webhooks recommends.
	attemptTimeout = 15 * time.Second
	// saveInterval is how long deliveries go on before the cursor is saved, and so about how much a crash repeats.
	saveInterval = time.Second
	// maxAnswerBytes bounds the headers of an answer, and how much of its body is read in order to keep the connection.
	maxAnswerBytes = 64 << 10
	// idleConnections is one for each webhook that there can be, since all may have one receiver.
	idleConnections = 100
	idleTimeout     = time.Minute
)

// newClient uses no proxy, since checkDial would then see the proxy's address and not the receiver's.
func newClient() *http.Client {
	return &http.Client{
		Timeout:       attemptTimeout,
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
		Transport: &http.Transport{
			DialContext: (&net.Dialer{Timeout: attemptTimeout, Control: checkDial}).DialContext, TLSHandshakeTimeout: attemptTimeout,
			MaxIdleConnsPerHost: idleConnections, IdleConnTimeout: idleTimeout, MaxResponseHeaderBytes: maxAnswerBytes, DisableCompression: true,
		},
	}
}

// deliver sends events one by one, so that they arrive in order.
func (s *Service) deliver(ctx context.Context, webhook store.Webhook, events []api.Event) (int, error) {
	signer, err := standardwebhooks.NewWebhook(webhook.Secret)
	if err != nil {
		return 0, err
	}
	started := time.Now()
	for i := range events {
		if err := s.send(ctx, webhook.URL, signer, &events[i]); err != nil {
			// Its text has the URL, which may hold a token.
			if failure, ok := errors.AsType[*url.Error](err); ok {
				err = failure.Err
			}
			return i, err
		}
		if time.Since(started) >= saveInterval {
			return i + 1, nil
		}
	}
	return len(events), nil
}

func (s *Service) send(ctx context.Context, to string, signer *standardwebhooks.Webhook, event *api.Event) error {
	body, err := json.Marshal(event)
	if err != nil {
		return err
	}
	now := time.Now()
	signature, err := signer.Sign(event.ID, now, body)
	if err != nil {
		return err
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, to, bytes.NewReader(body))
	if err != nil {
		return err
	}
	request.Header.Set("Content-Type", "application/json")
	request.Header.Set("User-Agent", "stocklock/"+version.String())
	request.Header.Set(standardwebhooks.HeaderWebhookID, event.ID)
	request.Header.Set(standardwebhooks.HeaderWebhookTimestamp, strconv.FormatInt(now.Unix(), 10))
	request.Header.Set(standardwebhooks.HeaderWebhookSignature, signature)
	// An empty list is not sent, but lets net/http try again if the receiver has just closed an idle connection.
	request.Header["Idempotency-Key"] = nil

	response, err := s.client.Do(request)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	_, _ = io.CopyN(io.Discard, response.Body, maxAnswerBytes) // Only the status counts.
	switch response.StatusCode / 100 {
	case 2:
		return nil
	case 3:
		return fmt.Errorf("the receiver answered %d, and redirects are not followed", response.StatusCode)
	default:
		return fmt.Errorf("the receiver answered %d", response.StatusCode)
	}
}
