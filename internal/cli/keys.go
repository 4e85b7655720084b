package cli

import (
	"context"

	"github.com/stocklock/stocklock/api"
)

type keysCommand struct {
	List   keysList   `cmd:"" default:"withargs" help:"List keys. This is the default."`
	Create keysCreate `cmd:"" help:"Create a key, and show it this once."`
	Revoke keysRevoke `cmd:"" aliases:"delete" help:"Revoke a key on every node."`
}

type keysList struct{ listFlags }

func (c *keysList) Run(ctx context.Context, s *session) error {
	return showList(s, c.listFlags, s.AllKeys(ctx, api.ListKeysParams{Limit: c.pageSize()}), "ID NAME ROLE CREATED", func(t *table, k api.Key) {
		t.row(k.ID, k.Name, k.Role, k.CreatedAt)
	})
}

type keysCreate struct {
	Name string   `arg:"" help:"Recorded as the actor of the key's changes."`
	Role api.Role `required:"" enum:"read,shop,admin" placeholder:"ROLE" help:"read only reads, shop also changes carts and orders, and admin does all."`
}

func (c *keysCreate) Run(ctx context.Context, s *session) error {
	key, err := s.CreateKey(ctx, api.KeyRequest{Name: c.Name, Role: c.Role})
	if err != nil {
		return err
	}
	return s.show(key, func(t *table) {
		t.header("ID NAME ROLE KEY")
		t.row(key.ID, key.Name, key.Role, key.Key)
	})
}

type keysRevoke struct {
	ID string `arg:"" help:"The key's id."`
}

func (c *keysRevoke) Run(ctx context.Context, s *session) error {
	if err := s.DeleteKey(ctx, c.ID); err != nil {
		return err
	}
	return s.done("Revoked %s.", c.ID)
}
