package server

import (
	"cmp"
	"errors"
	"fmt"
	"log/slog"
	"strings"
	"time"

	"github.com/stocklock/stocklock/internal/access"
)

// The kinds of lock store.
const (
	LockEtcd  = "etcd"
	LockRedis = "redis"
	LockNone  = "none"
)

// leastLockTTL is etcd's shortest lease.
const leastLockTTL = 2 * time.Second

// Config has the settings of `stocklock serve`, and its tags are that command's flags.
type Config struct {
	Listen     string        `default:"127.0.0.1:8080" placeholder:"ADDR" help:"The address to serve on, ${default} by default. Any but loopback needs --admin-key."`
	AdminKey   string        `placeholder:"KEY" help:"The key that may do everything. With it set, every call needs a key. Prefer the variable, which other users cannot see."`
	DrainDelay time.Duration `placeholder:"DURATION" help:"On a signal to stop, fail /readyz but go on serving for this long, so that a load balancer can notice."`
	DataDir    string        `default:"./stocklock-data" placeholder:"DIR" help:"The folder for SQLite and the in-process etcd, where they are used; ${default} by default."`

	TLSCert string `name:"tls-cert" group:"TLS:" placeholder:"FILE" help:"The certificate, with its chain, with which to serve HTTPS. A renewed one is used without a restart."`
	TLSKey  string `name:"tls-key" group:"TLS:" placeholder:"FILE" help:"That certificate's private key."`

	LogLevel  slog.Level `group:"Logs:" default:"info" placeholder:"LEVEL" help:"debug, info, warn or error; ${default} by default. At debug, every request is logged."`
	LogFormat string     `group:"Logs:" default:"text" enum:"text,json" help:"How lines are written: text or json."`

	MySQL              string    `name:"mysql" group:"Database:" placeholder:"DSN" help:"user:password@tcp(host:3306)/db or a mysql:// URL. Without it, SQLite is used."`
	MySQLTLS           TLS       `embed:"" group:"Database:" prefix:"mysql-"`
	AllowLossyDatabase bool      `group:"Database:" help:"Accept a MySQL that does not flush at each commit, and so can lose acknowledged orders."`
	Partitions         int       `group:"Database:" placeholder:"N" help:"Split MySQL's stock table into this many hash partitions, at first start."`
	Retain             Retention `group:"Database:" placeholder:"DURATION" help:"Delete finished orders and delivered events once they are this old, such as 90d. An id is safe to retry for that long. By default nothing is deleted."`

	Lock          string        `group:"Locks and timers:" default:"etcd" enum:"etcd,redis,none" help:"Where locks are taken: etcd, redis, or none for row locks alone."`
	LockWait      time.Duration `group:"Locks and timers:" default:"5s" help:"How long an order waits for a locked product."`
	LockTTL       time.Duration `group:"Locks and timers:" default:"10s" help:"How long a dead node's locks last. Shorter frees them sooner, but cuts off a node that is only slow."`
	SweepInterval time.Duration `group:"Locks and timers:" default:"5s" help:"How often to look for holds whose alarm did not ring."`

	Etcd         []string `group:"etcd:" placeholder:"URL" help:"The endpoints of an etcd cluster. Without them, one runs in this process."`
	EtcdUser     string   `group:"etcd:" placeholder:"NAME" help:"The user to log in as."`
	EtcdPassword string   `group:"etcd:" placeholder:"PASSWORD" help:"That user's password."`
	EtcdTLS      TLS      `embed:"" group:"etcd:" prefix:"etcd-"`

	Redis    []string `group:"Redis:" placeholder:"URL" help:"redis:// or rediss:// URLs, with any login. Locks need a majority of them; the first also serves the cache and the gate."`
	RedisTLS TLS      `embed:"" group:"Redis:" prefix:"redis-"`

	Flash `embed:""`

	Pprof string `placeholder:"ADDR" help:"A loopback address on which to serve Go's profiles."`

	// Log is where the server logs. Nil means slog.Default.
	Log *slog.Logger `kong:"-"`
}

// check refuses settings that are unsafe or contradict each other.
func (c *Config) check() error {
	switch {
	case c.AdminKey == "" && !access.IsLoopback(c.Listen):
		return fmt.Errorf("--listen %s can be reached from other machines, so it needs --admin-key", c.Listen)
	case c.AdminKey != strings.TrimSpace(c.AdminKey):
		return errors.New("--admin-key must not start or end with a space or a line break, which no request can send")
	case c.Pprof != "" && !access.IsLoopback(c.Pprof):
		return errors.New("--pprof must be a loopback address")
	case c.Lock == LockRedis && len(c.Redis) == 0:
		return errors.New("--lock=redis needs --redis")
	case c.LockTTL < leastLockTTL:
		return fmt.Errorf("--lock-ttl must be at least %s", leastLockTTL)
	case c.LockWait < 0:
		return errors.New("--lock-wait must not be negative")
	case c.SweepInterval <= 0:
		return errors.New("--sweep-interval must be more than zero")
	}
	return cmp.Or(c.checkPartitions(), c.checkEtcd(), c.checkFlash(), c.checkKafka())
}
