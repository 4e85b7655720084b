package cli

import (
	"context"
	"errors"
	"time"

	"github.com/stocklock/stocklock/api"
)

type locksCommand struct {
	List    locksList    `cmd:"" default:"withargs" help:"List the held products. This is the default."`
	Take    locksTake    `cmd:"" help:"Lock products, as for a stock count."`
	Release locksRelease `cmd:"" help:"Release a lock with its token, or force it with a reason."`
}

type locksList struct {
	SKU string `placeholder:"SKU" help:"Only this product."`
	listFlags
}

func (c *locksList) Run(ctx context.Context, s *session) error {
	locks := s.AllLocks(ctx, api.ListLocksParams{SKU: c.SKU, Limit: c.pageSize()})
	return showList(s, c.listFlags, locks, "SKU ID KIND OWNER NODE TOKEN ACQUIRED EXPIRES WAITERS REASON", func(t *table, l api.Lock) {
		t.row(l.SKU, l.ID, l.Kind, l.Owner, l.Node, l.Token, l.AcquiredAt, l.ExpiresAt, l.Waiters, l.Reason)
	})
}

type locksTake struct {
	SKUs   []string       `arg:"" name:"sku" help:"The products."`
	Owner  string         `required:"" placeholder:"NAME" help:"Shown to whoever meets the lock."`
	Reason string         `placeholder:"TEXT" help:"Why they are locked."`
	TTL    *time.Duration `placeholder:"DURATION" help:"How long the lock lasts; 1m by default."`
	Wait   time.Duration  `placeholder:"DURATION" help:"How long to wait in line; not at all by default."`
	Hold   bool           `help:"Keep renewing the lock until interrupted, and then release it."`
}

func (*locksTake) Help() string {
	return `No new hold on the products commits until the lock ends. Pass its token to your own changes as --lock-token.

  stocklock locks take MUG TEA --owner warehouse --reason "stock count" --ttl 10m`
}

func (c *locksTake) Run(ctx context.Context, s *session) error {
	request := api.LockRequest{SKUs: c.SKUs, Owner: c.Owner, Reason: c.Reason, TTLSeconds: optionalSeconds(c.TTL), WaitSeconds: seconds(c.Wait)}
	if !c.Hold {
		grant, err := s.TakeLock(ctx, request)
		if err != nil {
			return err
		}
		return s.showGrant(*grant)
	}
	lock, err := s.HoldLock(ctx, request)
	if err != nil {
		return err
	}
	if err := s.showGrant(lock.LockGrant); err != nil {
		return errors.Join(err, lock.Release(ctx))
	}
	select {
	case <-lock.Done():
		return lock.Err()
	case <-ctx.Done():
		return lock.Release(ctx)
	}
}

func (s *session) showGrant(grant api.LockGrant) error {
	return s.show(grant, func(t *table) {
		t.header("ID TOKEN EXPIRES")
		t.row(grant.ID, grant.Token, grant.ExpiresAt)
	})
}

type locksRelease struct {
	Lock string `arg:"" help:"The lock's id."`
	fence
	Reason string `placeholder:"TEXT" help:"Why you force the release, if you have no token. It is recorded."`
}

func (c *locksRelease) Validate() error {
	if c.LockToken == nil && c.Reason == "" {
		return errors.New("pass the lock's --lock-token, or a --reason to force the release")
	}
	return nil
}

func (c *locksRelease) Run(ctx context.Context, s *session) error {
	if err := s.ReleaseLock(ctx, c.Lock, c.Reason, c.options()...); err != nil {
		return err
	}
	return s.done("Released %s.", c.Lock)
}
