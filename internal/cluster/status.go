package cluster

import (
	"cmp"
	"context"
	"slices"
	"sync"
	"time"

	"github.com/stocklock/stocklock/api"
	"github.com/stocklock/stocklock/internal/coordinator"
	"github.com/stocklock/stocklock/internal/version"
	"github.com/stocklock/stocklock/inventory"
)

const (
	// probeTimeout keeps the status prompt while a store is down.
	probeTimeout = time.Second
	// The hottest products are those of the last hotPages of the journal, within hotFor.
	hotPages = 32
	hotFor   = time.Minute
)

// Probe checks one service that the node uses.
type Probe struct {
	Name, Kind string
	Ping       func(context.Context) error
}

// Health checks the database, which comes first, and every other store.
func (m *Member) Health(ctx context.Context) []api.StoreHealth {
	probes := []Probe{{"database", m.config.Store.Kind(), m.config.Store.Ping}}
	if m.config.Locker != nil {
		probes = append(probes, Probe{"locks", m.config.LockKind, m.config.Locker.Ping})
	}
	probes = append(probes, m.config.Probes...)
	ctx, cancel := context.WithTimeout(ctx, probeTimeout)
	defer cancel()
	health := make([]api.StoreHealth, len(probes))
	var checks sync.WaitGroup
	for i, probe := range probes {
		checks.Go(func() {
			started := time.Now()
			err := probe.Ping(ctx)
			health[i] = api.StoreHealth{Name: probe.Name, Kind: probe.Kind, Healthy: err == nil, LatencyMs: milliseconds(time.Since(started))}
			if err != nil {
				health[i].Error = err.Error()
			}
		})
	}
	checks.Wait()
	return health
}

func milliseconds(d time.Duration) float64 { return float64(d) / float64(time.Millisecond) }

// Status describes every node and store. While the database is down, it has only the stores' health.
func (m *Member) Status(ctx context.Context) (api.Status, error) {
	status := api.Status{Time: time.Now().UTC(), Node: m.config.ID, Version: version.String(), Stores: m.Health(ctx)}
	if !status.Stores[0].Healthy {
		return status, nil
	}
	var err error
	if status.Time, err = m.config.Store.Now(ctx); err != nil {
		return status, err
	}
	head, err := m.config.Store.Sequence(ctx)
	if err != nil {
		return status, err
	}
	units := head.Totals.Units
	status.Products, status.Units = head.Totals.Products, api.Counts{Available: units.Available, Pre: units.Pre, Locked: units.Locked, Sold: units.Sold}
	if status.Hottest, err = m.hottest(ctx, status.Time); err != nil {
		return status, err
	}
	nodes, err := m.nodes(ctx, status.Time)
	if err != nil {
		return status, err
	}
	var tallies []coordinator.Contended
	for _, node := range nodes {
		tallies = append(tallies, node.Contended...)
		status.Nodes = append(status.Nodes, api.Node{
			ID: node.ID, Address: node.Address, Version: node.Version, LockStore: node.LockStore,
			StartedAt: node.StartedAt, SeenAt: node.SeenAt, Traffic: node.Traffic,
		})
	}
	status.Contended, err = m.contended(ctx, coordinator.MostContended(tallies, shownProducts))
	return status, err
}

func (m *Member) contended(ctx context.Context, tallies []coordinator.Contended) ([]api.ContendedProduct, error) {
	keys := make([]inventory.Key, len(tallies))
	for i, tally := range tallies {
		keys[i] = tally.Key
	}
	spell, err := m.speller(ctx, keys)
	if err != nil {
		return nil, err
	}
	products := make([]api.ContendedProduct, len(tallies))
	for i, tally := range tallies {
		products[i] = api.ContendedProduct{SKU: spell(tally.Key), Waits: tally.Waits, WaitedMs: milliseconds(time.Duration(tally.Waited) * time.Microsecond)}
	}
	return products, nil
}

func (m *Member) hottest(ctx context.Context, now time.Time) ([]api.HotProduct, error) {
	pages, err := m.config.Store.LatestPages(ctx, hotPages)
	taken := map[string]int64{}
	for _, page := range pages {
		for _, entry := range page.Entries {
			for _, move := range entry.Moves {
				if entry.Order != nil && move.Change.Available < 0 && now.Sub(page.Time) <= hotFor {
					taken[move.SKU] -= move.Change.Available
				}
			}
		}
	}
	products := make([]api.HotProduct, 0, len(taken))
	for sku, units := range taken {
		products = append(products, api.HotProduct{SKU: sku, Units: units})
	}
	slices.SortFunc(products, func(a, b api.HotProduct) int { return cmp.Or(cmp.Compare(b.Units, a.Units), cmp.Compare(a.SKU, b.SKU)) })
	return products[:min(shownProducts, len(products))], err
}
