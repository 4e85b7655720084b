package demo

import (
	"context"
	"net"
	"net/http"
	"time"

	"github.com/stocklock/stocklock/api"
)

// subscribe sends the shop's alerts to a receiver of its own, which drops them.
func (s *Shop) subscribe(ctx context.Context) error {
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", "127.0.0.1:0")
	if err != nil {
		return err
	}
	s.receiver = &http.Server{Handler: http.HandlerFunc(func(http.ResponseWriter, *http.Request) {}), ReadHeaderTimeout: time.Minute}
	go func() { _ = s.receiver.Serve(listener) }()
	_, err = s.client.CreateWebhook(ctx, api.WebhookRequest{
		URL:   "http://" + listener.Addr().String() + "/purchasing",
		Types: []api.EventType{api.EventTypeStockLow, api.EventTypeStockOut},
	})
	if err != nil {
		_ = s.receiver.Close()
	}
	return err
}
