// Package demo fills an empty server with a small shop and keeps it busy, so that the console has something to show.
// It is an ordinary caller of the API.
package demo

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"math/rand/v2"
	"net/http"
	"sync"
	"time"

	"github.com/stocklock/stocklock/client"
)

const (
	// maxBuyers bounds the visits in progress. A buyer who finds the shop full goes away.
	maxBuyers = 400
	// openFor keeps a forgotten demo from filling the disk.
	openFor = 4 * time.Hour
)

// Config has the settings of a Shop.
type Config struct {
	// URL and Key are those of a server whose data may be thrown away.
	URL, Key string
	// Speed multiplies the pace of all that happens. Zero means 1.
	Speed float64
	Log   *slog.Logger
}

// Shop is the simulation.
type Shop struct {
	client *client.Client
	speed  float64
	log    *slog.Logger
	// receiver takes the shop's webhook deliveries.
	receiver *http.Server
}

// Open stocks the server. It refuses one that already has products.
func Open(ctx context.Context, config Config) (*Shop, error) {
	// A transport of its own, so that no proxy from the environment sees the calls.
	caller, err := client.New(config.URL, client.Config{Key: config.Key, MaxAttempts: 1, Transport: &http.Transport{MaxIdleConnsPerHost: maxBuyers}})
	if err != nil {
		return nil, err
	}
	shop := &Shop{client: caller, speed: config.Speed, log: config.Log}
	if shop.speed == 0 {
		shop.speed = 1
	}
	if err = shop.stock(ctx); err == nil {
		err = shop.subscribe(ctx)
	}
	if err != nil {
		caller.Close()
		return nil, fmt.Errorf("stocking the demo shop: %w", err)
	}
	return shop, nil
}

// Run simulates buyers and staff until the shop closes. It returns once ctx has ended and all of them have left.
func (s *Shop) Run(ctx context.Context) {
	defer s.client.Close()
	defer s.receiver.Close()
	open, closeShop := context.WithTimeout(ctx, openFor)
	defer closeShop()
	var actors sync.WaitGroup
	actors.Go(func() { s.admitBuyers(open) })
	actors.Go(func() { s.repeat(open, 2*time.Second, s.countShelf) })
	actors.Go(func() { s.repeat(open, 5*time.Second, s.countBestseller) })
	actors.Go(func() { s.repeat(open, 6*time.Second, s.restock) })
	actors.Go(func() { s.repeat(open, 15*time.Second, s.transfer) })
	actors.Wait()
	if ctx.Err() == nil {
		s.log.Info("the demo's buyers have gone home; start it again for more")
		<-ctx.Done()
	}
}

// repeat does a job now, and again after each rest.
func (s *Shop) repeat(ctx context.Context, rest time.Duration, job func(context.Context) error) {
	for again := true; again; again = s.linger(ctx, rest) {
		s.report(ctx, job(ctx))
	}
}

// linger waits for between half and one and a half times d, and reports whether to go on.
func (s *Shop) linger(ctx context.Context, d time.Duration) bool {
	select {
	case <-ctx.Done():
		return false
	case <-time.After(time.Duration(float64(d) * (0.5 + rand.Float64()) / s.speed)):
		return true
	}
}

// report logs a fault. A refusal is part of the show, and so is whatever a person does in the console meanwhile.
func (s *Shop) report(ctx context.Context, err error) {
	refusal, refused := errors.AsType[*client.Error](err)
	if err == nil || ctx.Err() != nil || (refused && refusal.Status > http.StatusForbidden && refusal.Status < http.StatusInternalServerError) {
		return
	}
	s.log.Warn("a call of the demo failed", "error", err)
}

func pick[Choice any](choices []Choice) Choice { return choices[rand.N(len(choices))] }

func chance(probability float64) bool { return rand.Float64() < probability }
