// Package webhooks sends the feed to subscribers, as Standard Webhooks describes.
// Each gets its events in order and at least once, so it must expect repeats.
// One node sends them all, each from a goroutine and a cursor of its own.
package webhooks

import (
	"cmp"
	"context"
	"crypto/rand"
	"encoding/base64"
	"log/slog"
	"net/http"
	"net/url"
	"slices"
	"sync"
	"time"

	"github.com/stocklock/stocklock/api"
	"github.com/stocklock/stocklock/internal/events"
	"github.com/stocklock/stocklock/internal/ledger"
	"github.com/stocklock/stocklock/internal/store"
	"github.com/stocklock/stocklock/internal/wake"
)

const (
	leaseName = "webhooks"
	// listInterval is how late the sender may hear of a webhook that was created on another node.
	listInterval = time.Second
	listTimeout  = 5 * time.Second
	// eventsPerRead is about what a quick receiver takes in saveInterval.
	eventsPerRead = 1000
	// maxRetry is short, since later events wait behind the one that failed.
	maxRetry    = time.Minute
	secretBytes = 32
)

// Service creates webhooks, describes them, and sends their events.
type Service struct {
	store  *store.Store
	feed   *events.Feed
	log    *slog.Logger
	client *http.Client
	// changed tells Run that this node has created or deleted one.
	changed wake.Signal
}

// New returns a service that sends nothing until Run.
func New(database *store.Store, feed *events.Feed, log *slog.Logger) *Service {
	return &Service{store: database, feed: feed, log: log, client: newClient(), changed: wake.New()}
}

// Create subscribes a URL to the events from now on. Its result alone has the secret.
func (s *Service) Create(ctx context.Context, request *api.WebhookRequest, receipt ledger.Receipt) (shown api.Webhook, created bool, err error) {
	types, err := events.ParseTypes("types", request.Types)
	if err = cmp.Or(checkURL(request.URL), err); err != nil {
		return shown, false, err
	}
	secret := make([]byte, secretBytes)
	_, _ = rand.Read(secret) // It never fails.
	webhook, created, err := s.store.AddWebhook(ctx,
		store.Webhook{URL: request.URL, EventTypes: types, Secret: "whsec_" + base64.StdEncoding.EncodeToString(secret)}, receipt)
	if err != nil {
		return shown, false, err
	}
	s.changed.Raise()
	shown, err = s.Describe(ctx, webhook)
	shown.Secret = webhook.Secret
	return shown, created, err
}

// Delete ends a subscription.
func (s *Service) Delete(ctx context.Context, id string, receipt ledger.Receipt) (retried bool, err error) {
	defer s.changed.Raise()
	return s.store.DeleteWebhook(ctx, id, receipt)
}

// Describe says how a webhook's deliveries are going. It shows neither the secret nor a password in the URL.
func (s *Service) Describe(ctx context.Context, webhook store.Webhook) (api.Webhook, error) {
	cursor, found, err := s.store.Cursor(ctx, webhook.ID)
	shown := api.Webhook{
		ID: webhook.ID, URL: webhook.URL, Types: events.ShowTypes(webhook.EventTypes), CreatedAt: webhook.Created(),
		Failures: cursor.Failures, LastError: cursor.LastError, LastDeliveredAt: cursor.DeliveredAt, NextAttemptAt: cursor.NextAttemptAt,
	}
	if parsed, err := url.Parse(webhook.URL); err == nil && parsed.User != nil {
		shown.URL = parsed.Redacted()
	}
	if err == nil && found {
		shown.Backlog, err = s.feed.Backlog(ctx, cursor.After, webhook.EventTypes)
	}
	return shown, err
}

// DescribeAll is Describe for every webhook.
func (s *Service) DescribeAll(ctx context.Context) ([]api.Webhook, error) {
	webhooks, err := s.store.Webhooks(ctx)
	shown := make([]api.Webhook, len(webhooks))
	for i := 0; i < len(webhooks) && err == nil; i++ {
		shown[i], err = s.Describe(ctx, webhooks[i])
	}
	return shown, err
}

// Run takes this node's turns at sending, until ctx ends. While there is no webhook, it takes no lease.
func (s *Service) Run(ctx context.Context) {
	defer s.client.CloseIdleConnections()
	for ; ctx.Err() == nil; s.rest(ctx) {
		if webhooks, _ := s.list(ctx); len(webhooks) > 0 {
			turn, endTurn := context.WithCancel(ctx)
			s.feed.Lead(turn, leaseName, func(ctx context.Context, lease store.Lease) {
				s.sendAll(ctx, lease)
				endTurn()
			})
			endTurn()
		}
	}
}

// sendAll keeps a sender running for each webhook, until there is none or ctx ends.
func (s *Service) sendAll(ctx context.Context, lease store.Lease) {
	var running sync.WaitGroup
	defer running.Wait()
	stops := map[string]context.CancelFunc{}
	for ; ctx.Err() == nil; s.rest(ctx) {
		webhooks, listed := s.list(ctx)
		if !listed {
			continue
		}
		for id, stop := range stops {
			if !slices.ContainsFunc(webhooks, func(webhook store.Webhook) bool { return webhook.ID == id }) {
				stop()
				delete(stops, id)
			}
		}
		if len(webhooks) == 0 {
			return
		}
		for _, webhook := range webhooks {
			if stops[webhook.ID] == nil {
				sending, stop := context.WithCancel(ctx)
				stops[webhook.ID] = stop
				running.Go(func() { s.feed.Follow(sending, lease, s.consumer(webhook)) })
			}
		}
	}
}

func (s *Service) consumer(webhook store.Webhook) events.Consumer {
	return events.Consumer{
		Name: webhook.ID, Types: webhook.EventTypes, Limit: eventsPerRead, MaxRetry: maxRetry,
		Deliver: func(ctx context.Context, batch []api.Event) (int, error) { return s.deliver(ctx, webhook, batch) },
	}
}

func (s *Service) list(ctx context.Context) (webhooks []store.Webhook, listed bool) {
	ctx, cancel := context.WithTimeout(ctx, listTimeout)
	defer cancel()
	webhooks, err := s.store.Webhooks(ctx)
	if err != nil {
		s.log.Debug("the webhooks could not be read", "error", err)
	}
	return webhooks, err == nil
}

func (s *Service) rest(ctx context.Context) {
	select {
	case <-ctx.Done():
	case <-s.changed:
	case <-time.After(listInterval):
	}
}
