package cli

import (
	"errors"
	"fmt"
	"time"

	"github.com/stocklock/stocklock/client"
)

// maxAttempts rides out a dropped connection or a brief 503, and still reports a mistyped address within two seconds or so.
const maxAttempts = 5

type remoteFlags struct {
	Server string `default:"http://127.0.0.1:8080" placeholder:"URL" help:"The server to call; ${default} by default."`
	Key    string `placeholder:"KEY" help:"The API key. Prefer the variable, which other users cannot see in the process list."`
	JSON   bool   `help:"Print JSON in place of tables."`
}

// session is a command's way to the server and to the user.
type session struct {
	*client.Client
	remoteFlags
}

func (f *remoteFlags) connect() (*session, error) {
	c, err := client.New(f.Server, client.Config{Key: f.Key, MaxAttempts: maxAttempts})
	if err != nil {
		return nil, err
	}
	return &session{Client: c, remoteFlags: *f}, nil
}

// fence is the flag of a write that can pass through a lock.
type fence struct {
	LockToken *int64 `placeholder:"TOKEN" help:"The token of a lock that you hold."`
}

func (f fence) options() []client.Option {
	if f.LockToken == nil {
		return nil
	}
	return []client.Option{client.WithLockToken(*f.LockToken)}
}

// named is the flag of a write that would act twice if it were simply run twice.
type named struct {
	ID *string `placeholder:"ID" help:"Names this change, so that running the command again acts once. The default is a new id."`
}

func (n *named) id() *string {
	if n.ID == nil {
		n.ID = new(client.NewID())
	}
	return n.ID
}

// advise says how to find out safely, if the write may have committed in spite of err.
func (n *named) advise(err error) error {
	if err == nil || refused(err) {
		return err
	}
	return fmt.Errorf("%w; it may have gone through, so add %s when you run it again", err, shellQuote("--id="+*n.id()))
}

// refused reports whether the server has said that it changed nothing.
func refused(err error) bool {
	refusal, ok := errors.AsType[*client.Error](err)
	return ok && refusal.Status < 500
}

// seconds turns a flag into the API's whole seconds. It rounds up, so that nothing ends earlier than was asked.
func seconds(d time.Duration) int64 { return int64((d + time.Second - 1) / time.Second) }

func optionalSeconds(d *time.Duration) *int64 {
	if d == nil {
		return nil
	}
	return new(seconds(*d))
}
