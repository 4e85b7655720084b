package access

import (
	"context"
	"crypto/rand"
	"crypto/sha256"
	"errors"
	"fmt"
	"log/slog"
	"strings"
	"sync/atomic"
	"time"

	"golang.org/x/sync/singleflight"

	"github.com/stocklock/stocklock/api"
	"github.com/stocklock/stocklock/internal/store"
)

const (
	// keyPrefix lets a secret scanner, and a reader of a settings file, tell what a key is.
	keyPrefix = "slk_"
	// refreshInterval is how long a key that was revoked on another node may still work here.
	refreshInterval = time.Second
	// trustFor is how long the keys are believed while the database cannot confirm them.
	trustFor = 5 * time.Second
	// refreshRest spaces the reads that unknown keys cause, so that a flood of them costs the database little.
	refreshRest = 100 * time.Millisecond
	loadTimeout = 2 * time.Second
)

var (
	// ErrUnknownKey refuses a key that never existed, or was revoked.
	ErrUnknownKey = errors.New("the key is not known")
	// ErrUnconfirmed comes with the identity of a key that may have been revoked while the database was out of reach.
	ErrUnconfirmed = fmt.Errorf("the key cannot be confirmed: %w", store.ErrUnavailable)

	admin = &api.Identity{Name: "admin", Role: api.RoleAdmin}
)

// digest is what is stored and looked up, so the time that a lookup takes says nothing about any key.
// A fast hash is enough, since a key is random.
type digest = [sha256.Size]byte

// NewKey returns a key and the digest to store for it.
func NewKey() (key string, stored []byte) {
	key = keyPrefix + rand.Text()
	sum := sha256.Sum256([]byte(key))
	return key, sum[:]
}

// Guard keeps every key in memory.
type Guard struct {
	store       *store.Store
	log         *slog.Logger
	adminDigest digest
	known       atomic.Pointer[keyring]
	loading     singleflight.Group
}

// keyring has the keys that were stored at a time.
type keyring struct {
	readAt     time.Time
	identities map[digest]*api.Identity
}

// NewGuard returns a guard that accepts the admin key and the stored ones. Only while Run runs does it trust those.
func NewGuard(ctx context.Context, adminKey string, database *store.Store, log *slog.Logger) (*Guard, error) {
	g := &Guard{store: database, log: log, adminDigest: sha256.Sum256([]byte(adminKey))}
	return g, g.load(ctx)
}

// Identify returns whose key this is. The identity must not be changed.
func (g *Guard) Identify(key string) (*api.Identity, error) {
	sum := sha256.Sum256([]byte(key))
	if sum == g.adminDigest {
		return admin, nil
	}
	known := g.known.Load()
	if known.identities[sum] == nil && strings.HasPrefix(key, keyPrefix) {
		// Another node may have created it a moment ago.
		if err := g.Refresh(); err != nil {
			return nil, err
		}
		known = g.known.Load()
	}
	switch identity := known.identities[sum]; {
	case identity == nil:
		return nil, ErrUnknownKey
	case time.Since(known.readAt) > trustFor:
		return identity, ErrUnconfirmed
	default:
		return identity, nil
	}
}

// Refresh returns once this node knows of every change that was made before the call. Callers share the reads.
func (g *Guard) Refresh() error {
	for asked := time.Now(); g.known.Load().readAt.Before(asked); {
		_, err, _ := g.loading.Do("", func() (any, error) {
			time.Sleep(refreshRest - time.Since(g.known.Load().readAt))
			return nil, g.load(context.Background())
		})
		if err != nil {
			return err
		}
	}
	return nil
}

func (g *Guard) load(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, loadTimeout)
	defer cancel()
	fresh := &keyring{time.Now(), map[digest]*api.Identity{}}
	keys, err := g.store.Keys(ctx)
	if err != nil {
		return err
	}
	for _, key := range keys {
		fresh.identities[digest(key.Digest)] = &api.Identity{Name: key.Name, Role: api.Role(key.Role)}
	}
	g.known.Store(fresh)
	return nil
}

// Run keeps the keys fresh until ctx ends.
func (g *Guard) Run(ctx context.Context) {
	ticks := time.NewTicker(refreshInterval)
	defer ticks.Stop()
	for {
		select {
		case <-ctx.Done():
			return
		case <-ticks.C:
			if err := g.Refresh(); err != nil {
				g.log.Debug("the keys could not be read", "error", err)
			}
		}
	}
}
