// Package binlog follows MySQL's row binlog as a replica does, and says which products changed, whoever changed them.
package binlog

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"math"
	"math/rand/v2"
	"net"
	"slices"
	"strings"
	"time"

	binlogmysql "github.com/go-mysql-org/go-mysql/mysql"
	"github.com/go-mysql-org/go-mysql/replication"
	"github.com/go-sql-driver/mysql"

	"github.com/stocklock/stocklock/internal/store"
	"github.com/stocklock/stocklock/internal/wake"
	"github.com/stocklock/stocklock/inventory"
)

const (
	// A stream that misses several heartbeats is taken for broken, within the second that the cache may be behind.
	heartbeat   = 250 * time.Millisecond
	readTimeout = time.Second
	// retryPause keeps a follower from hammering a server that is down.
	retryPause = 500 * time.Millisecond
	// saveInterval bounds what is read again after a restart.
	saveInterval = time.Second
	// bufferedEvents is low because one event can be megabytes.
	bufferedEvents = 64
	// callTimeout bounds a question to a server that may be down.
	callTimeout = 5 * time.Second
)

// Sink is told what the binlog says. Its methods must be quick.
type Sink interface {
	// Changed may be called a moment before the change can be read.
	Changed([]inventory.Key)
	// AllChanged is for changes that cannot be listed.
	AllChanged()
	// Following says whether the follower is connected and has caught up.
	Following(bool)
	// Save keeps a position, after the changes before it. Saved returns that, or "".
	Save(position string)
	Saved() string
}

// Follower reads one database's changes.
type Follower struct {
	store  *store.Store
	server *mysql.Config
	log    *slog.Logger
	// position is the end of the last transaction that was read.
	position position
	savedAt  time.Time
}

// position is a place in one server's binlog.
type position struct {
	server string
	binlogmysql.Position
}

const positionFormat = "%q %q %d"

// New checks that the server has a row binlog, and that this user may read it.
func New(ctx context.Context, database *store.Store, server *mysql.Config, log *slog.Logger) (*Follower, error) {
	f := &Follower{store: database, server: server, log: log}
	binlog, err := database.Binlog(ctx)
	if err != nil {
		return nil, err
	}
	syncer := f.newSyncer(binlog)
	defer syncer.Close()
	stream, err := syncer.StartSync(endOf(binlog).Position)
	if err == nil {
		_, err = stream.GetEvent(ctx)
	}
	if err != nil {
		return nil, fmt.Errorf("the binlog cannot be read, which needs the privilege REPLICATION SLAVE: %w", err)
	}
	return f, nil
}

// Run follows the binlog from the sink's saved position until ctx ends.
func (f *Follower) Run(ctx context.Context, sink Sink) {
	// Without a position, or with a damaged one, the follower starts afresh.
	_, _ = fmt.Sscanf(sink.Saved(), positionFormat, &f.position.server, &f.position.Name, &f.position.Pos)
	for first := true; ; first = false {
		caughtUp, err := f.follow(ctx, sink)
		sink.Following(false)
		if ctx.Err() == nil && (first || caughtUp) {
			f.log.WarnContext(ctx, "the binlog cannot be followed, so availability is read from the database", "error", err)
		}
		if refusal, ok := errors.AsType[*binlogmysql.MyError](err); ok && refusal.Code == binlogmysql.ER_MASTER_FATAL_ERROR_READING_BINLOG {
			f.position = position{}
		}
		if !wake.Sleep(ctx, retryPause) {
			return
		}
	}
}

func (f *Follower) follow(ctx context.Context, sink Sink) (caughtUp bool, err error) {
	asking, cancel := context.WithTimeout(ctx, callTimeout)
	defer cancel()
	binlog, err := f.store.Binlog(asking)
	if err != nil {
		return false, err
	}
	end := endOf(binlog)
	if f.position.isIn(binlog) {
		f.log.InfoContext(ctx, "resuming the binlog", "file", f.position.Name, "offset", f.position.Pos)
	} else {
		f.log.InfoContext(ctx, "the binlog has no saved position any more, so the cache is reloaded", "file", end.Name, "offset", end.Pos)
		f.position = end
		sink.AllChanged()
	}
	syncer := f.newSyncer(binlog)
	// The sink is told first, since closing can wait for the server.
	defer syncer.Close()
	defer sink.Following(false)
	stream, err := syncer.StartSync(f.position.Position)
	for err == nil {
		if !caughtUp && f.position.Compare(end.Position) >= 0 {
			caughtUp = true
			sink.Following(true)
		}
		if time.Since(f.savedAt) >= saveInterval {
			f.savedAt = time.Now()
			sink.Save(fmt.Sprintf(positionFormat, f.position.server, f.position.Name, f.position.Pos))
		}
		var event *replication.BinlogEvent
		if event, err = stream.GetEvent(ctx); err == nil && f.apply(event, sink) && event.Header.LogPos > f.position.Pos {
			f.position.Pos = event.Header.LogPos
		}
	}
	return caughtUp, err
}

// apply reports whether the stream could be resumed just after the event.
func (f *Follower) apply(event *replication.BinlogEvent, sink Sink) bool {
	switch e := event.Event.(type) {
	case *replication.RotateEvent:
		f.position.Name, f.position.Pos = string(e.NextLogName), uint32(e.Position)
	case *replication.RowsEvent:
		sink.Changed(keysOf(e.Rows))
	case *replication.TransactionPayloadEvent:
		for _, compressed := range e.Events {
			f.apply(compressed, sink)
		}
		return true
	case *replication.QueryEvent:
		if f.mayChangeStock(e) {
			sink.AllChanged()
		}
		return string(e.Query) != "BEGIN"
	case *replication.XIDEvent, *replication.FormatDescriptionEvent, *replication.PreviousGTIDsEvent,
		*replication.MariadbGTIDListEvent, *replication.MariadbBinlogCheckPointEvent:
		return true
	}
	return false
}

// keysOf returns the first column of each row, which an image of only the changed columns may lack.
func keysOf(rows [][]any) []inventory.Key {
	var keys []inventory.Key
	for _, row := range rows {
		if key, ok := row[0].(string); ok {
			keys = append(keys, inventory.Key(key))
		}
	}
	return slices.Compact(keys)
}

// mayChangeStock reports a statement that is logged without its rows, such as a TRUNCATE.
func (f *Follower) mayChangeStock(event *replication.QueryEvent) bool {
	query, database := strings.ToLower(string(event.Query)), strings.ToLower(f.server.DBName)
	return (strings.EqualFold(string(event.Schema), database) || strings.Contains(query, database)) &&
		slices.ContainsFunc(store.StockTables, func(table string) bool { return strings.Contains(query, table) })
}

// decodeRows leaves the rows of all other tables undecoded. They are most of the binlog.
func (f *Follower) decodeRows(event *replication.RowsEvent, data []byte) error {
	offset, err := event.DecodeHeader(data)
	if err != nil || !strings.EqualFold(string(event.Table.Schema), f.server.DBName) || !slices.Contains(store.StockTables, string(event.Table.Table)) {
		return err
	}
	return event.DecodeData(offset, data)
}

func (f *Follower) newSyncer(binlog *store.Binlog) *replication.BinlogSyncer {
	config := replication.BinlogSyncerConfig{
		// Each replica needs an id of its own, and people give theirs low ones.
		ServerID: math.MaxInt32 + rand.Uint32N(math.MaxInt32),
		Flavor:   binlogmysql.MySQLFlavor, Host: f.server.Addr, User: f.server.User, Password: f.server.Passwd,
		Dialer: func(ctx context.Context, _, _ string) (net.Conn, error) {
			return (&net.Dialer{Timeout: callTimeout}).DialContext(ctx, f.server.Net, f.server.Addr)
		},
		HeartbeatPeriod: heartbeat, ReadTimeout: readTimeout, DisableRetrySync: true, DiscardGTIDSet: true,
		EventCacheCount: bufferedEvents, RowsEventDecodeFunc: f.decodeRows, Logger: slog.New(slog.DiscardHandler),
	}
	if binlog.MariaDB {
		config.Flavor, config.FillZeroLogPos = binlogmysql.MariaDBFlavor, true
	}
	if config.TLSConfig = f.server.TLS.Clone(); config.TLSConfig != nil && config.TLSConfig.ServerName == "" {
		config.TLSConfig.ServerName, _, _ = net.SplitHostPort(f.server.Addr)
	}
	return replication.NewBinlogSyncer(config)
}

func endOf(binlog *store.Binlog) position {
	last := binlog.Files[len(binlog.Files)-1]
	return position{binlog.Server, binlogmysql.Position{Name: last.Name, Pos: uint32(last.Size)}}
}

func (p position) isIn(binlog *store.Binlog) bool {
	return p.server == binlog.Server &&
		slices.ContainsFunc(binlog.Files, func(file store.BinlogFile) bool { return file.Name == p.Name && int64(p.Pos) <= file.Size })
}
