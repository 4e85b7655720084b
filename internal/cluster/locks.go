package cluster

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/stocklock/stocklock/api"
	"github.com/stocklock/stocklock/internal/coordinator"
	"github.com/stocklock/stocklock/internal/store"
	"github.com/stocklock/stocklock/inventory"
	"github.com/stocklock/stocklock/lock"
)

// listTimeout is short, so that locks from the API are still listed while the lock store is down.
const listTimeout = 500 * time.Millisecond

// heldProduct is a row of the list of locks.
type heldProduct struct {
	key inventory.Key
	row api.Lock
}

// cursor sorts rows by product. A key has no control characters.
func (h *heldProduct) cursor() string { return string(h.key) + "\x00" + h.row.ID }

// Locks lists every held product, or only the one with a SKU: those locked
// through the API, and those claimed by a batch on any node.
func (m *Member) Locks(ctx context.Context, sku string, paging store.Paging) (api.LockList, error) {
	after, err := store.ParseTextCursor(paging.After)
	if err != nil {
		return api.LockList{}, err
	}
	only := inventory.KeyOf(sku)
	held, err := m.lockedProducts(ctx)
	if err != nil {
		return api.LockList{}, err
	}
	held = append(held, m.claimedProducts(ctx, only)...)
	held = slices.DeleteFunc(held, func(h heldProduct) bool { return (only != "" && h.key != only) || (after != "" && h.cursor() <= after) })
	slices.SortFunc(held, func(a, b heldProduct) int { return cmp.Or(cmp.Compare(a.key, b.key), cmp.Compare(a.row.ID, b.row.ID)) })

	var list api.LockList
	if len(held) > paging.Limit {
		held = held[:paging.Limit]
		list.Next = store.TextCursor(held[len(held)-1].cursor())
	}
	if err := m.addDetails(ctx, held); err != nil {
		return api.LockList{}, err
	}
	for _, product := range held {
		list.Items = append(list.Items, product.row)
	}
	return list, nil
}

func (m *Member) lockedProducts(ctx context.Context) ([]heldProduct, error) {
	locks, err := m.config.Store.Locks(ctx)
	var held []heldProduct
	for _, granted := range locks {
		row := api.Lock{
			ID: granted.ID(), Kind: api.LockKindAPI, Owner: granted.Owner, Reason: granted.Reason, Node: granted.Node,
			Token: granted.Token, AcquiredAt: granted.AcquiredAt, ExpiresAt: granted.ExpiresAt,
		}
		for _, row.SKU = range granted.SKUs {
			held = append(held, heldProduct{inventory.KeyOf(row.SKU), row})
		}
	}
	return held, err
}

func (m *Member) claims(ctx context.Context, names ...string) ([]lock.Info, error) {
	if m.config.Locker == nil {
		return nil, nil
	}
	ctx, cancel := context.WithTimeout(ctx, listTimeout)
	defer cancel()
	claims, err := m.config.Locker.List(ctx, names...)
	return slices.DeleteFunc(claims, func(claim lock.Info) bool {
		return len(claim.Names) == 0 || strings.HasPrefix(claim.Names[0], badgePrefix) || m.config.Coordinator.IsIdleClaim(claim.ID)
	}), err
}

func (m *Member) claimedProducts(ctx context.Context, only inventory.Key) []heldProduct {
	var names []string
	if only != "" {
		names = append(names, string(only))
	}
	// A lock store that is down grants no claims, and the status says that it is down.
	claims, _ := m.claims(ctx, names...)
	var held []heldProduct
	for _, claim := range claims {
		row := api.Lock{
			ID: claim.ID, Kind: api.LockKindBatch, Owner: claim.Owner, Reason: claim.Reason, Node: claim.Owner,
			AcquiredAt: claim.AcquiredAt.UTC(), ExpiresAt: claim.ExpiresAt.UTC(),
		}
		waiters := map[string][]api.Waiter{}
		for _, waiter := range claim.Waiters {
			for _, name := range waiter.Names {
				waiters[name] = append(waiters[name], api.Waiter{Owner: waiter.Owner, Node: waiter.Owner, Since: waiter.Since.UTC()})
			}
		}
		for _, row.SKU = range claim.Names {
			row.Waiting, row.Waiters = waiters[row.SKU], int64(len(waiters[row.SKU]))
			held = append(held, heldProduct{inventory.Key(row.SKU), row})
		}
	}
	return held
}

// addDetails spells each claimed product as it is shown, and adds the requests that wait on every node.
func (m *Member) addDetails(ctx context.Context, held []heldProduct) error {
	if len(held) == 0 {
		return nil
	}
	var claimed []inventory.Key
	rows := map[inventory.Key]*api.Lock{}
	for i := range held {
		if held[i].row.Kind == api.LockKindBatch {
			claimed = append(claimed, held[i].key)
		}
		if rows[held[i].key] == nil || held[i].row.Kind == api.LockKindAPI {
			rows[held[i].key] = &held[i].row
		}
	}
	spell, err := m.speller(ctx, claimed)
	if err != nil {
		return err
	}
	for i := range held {
		if held[i].row.Kind == api.LockKindBatch {
			held[i].row.SKU = spell(held[i].key)
		}
	}
	nodes, err := m.nodes(ctx, time.Time{})
	for _, node := range nodes {
		for _, waiting := range node.Waiting {
			if row := rows[waiting.Key]; row != nil {
				addWaiting(row, node.ID, waiting)
			}
		}
	}
	return err
}

func addWaiting(row *api.Lock, node string, waiting coordinator.Waiting) {
	row.Waiters += waiting.Count
	for _, waiter := range waiting.First {
		row.Waiting = append(row.Waiting, api.Waiter{Owner: waiter.Owner, Node: node, Since: waiter.Since})
	}
	slices.SortFunc(row.Waiting, func(a, b api.Waiter) int { return a.Since.Compare(b.Since) })
}

// speller returns a function from each of the keys to its product's SKU.
func (m *Member) speller(ctx context.Context, keys []inventory.Key) (func(inventory.Key) string, error) {
	stock, err := m.config.Store.Stock(ctx, keys)
	return func(key inventory.Key) string { return cmp.Or(stock.Product(key).SKU, string(key)) }, err
}

// ForceClaim frees a batch's claim, as of a node that has died. It returns its owner, or "" if there is no such claim.
func (m *Member) ForceClaim(ctx context.Context, id string) (string, error) {
	claims, err := m.claims(ctx)
	i := slices.IndexFunc(claims, func(claim lock.Info) bool { return claim.ID == id })
	if i >= 0 {
		err = bounded(ctx, func(ctx context.Context) error { return m.config.Locker.ForceRelease(ctx, id) })
	}
	if err != nil {
		return "", fmt.Errorf("%w: the lock store failed: %w", coordinator.ErrUnavailable, err)
	} else if i < 0 {
		return "", nil
	}
	return claims[i].Owner, nil
}
