package metrics

import (
	"context"
	"time"

	"github.com/prometheus/client_golang/prometheus"

	"github.com/stocklock/stocklock/api"
)

// scrapeTimeout keeps the other figures coming while the database is down.
const scrapeTimeout = 2 * time.Second

var (
	webhookBacklog  = prometheus.NewDesc("stocklock_webhook_backlog", "Events that a webhook has yet to be sent.", []string{"webhook"}, nil)
	webhookFailures = prometheus.NewDesc("stocklock_webhook_failures", "A webhook's failed attempts since its last delivery.", []string{"webhook"}, nil)
)

// Webhooks is a collector that reads the webhooks at each scrape, and shows none if it cannot.
type Webhooks func(context.Context) ([]api.Webhook, error)

func (Webhooks) Describe(descriptions chan<- *prometheus.Desc) {
	descriptions <- webhookBacklog
	descriptions <- webhookFailures
}

func (list Webhooks) Collect(figures chan<- prometheus.Metric) {
	ctx, cancel := context.WithTimeout(context.Background(), scrapeTimeout)
	defer cancel()
	webhooks, err := list(ctx)
	if err != nil {
		return
	}
	for _, webhook := range webhooks {
		figures <- prometheus.MustNewConstMetric(webhookBacklog, prometheus.GaugeValue, float64(webhook.Backlog), webhook.ID)
		figures <- prometheus.MustNewConstMetric(webhookFailures, prometheus.GaugeValue, float64(webhook.Failures), webhook.ID)
	}
}
