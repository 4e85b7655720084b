package bench

import (
	"context"
	"fmt"
	"os"
	"regexp"
	"slices"
	"strings"

	"github.com/stocklock/stocklock/internal/bench/load"
	"github.com/stocklock/stocklock/internal/bench/textbook"
	"github.com/stocklock/stocklock/internal/testenv"
)

// side is something to measure: a textbook scheme, or stocklock in one set-up.
type side struct {
	name  string // for --scheme
	label string
	// slow marks a side whose queue takes longer to drain than a run lasts.
	slow bool
	// start starts the side's processes and fills in the deployment.
	start func(*deployment) error
	// prepare, if set, is called once the products are stocked, before the first run.
	prepare func(context.Context, *deployment) error
	// alongside, if set, runs during each of this side's runs, until its context ends.
	alongside func(context.Context, *deployment) error
}

// deployment is a side that is running, with a database and lock store of its own, for one workload.
type deployment struct {
	*lab
	side *side
	// skus are the products that it was stocked with.
	skus      []string
	generator load.Generator
	tally     load.Tally
	// held reads the units that its orders have taken. It is nil if the side stores nothing.
	held func(context.Context) (load.Units, error)
	// adminKey, if set, goes with each call that is not measured.
	adminKey string
	// audited says that it answers GET /v1/audit.
	audited  bool
	cleanups []func()
}

func (d *deployment) stop() {
	for _, cleanup := range slices.Backward(d.cleanups) {
		cleanup()
	}
}

// setting starts what a deployment needs, and returns the flags that name it.
type setting func(*deployment) ([]string, error)

func withMySQL(d *deployment) ([]string, error) {
	dsn, err := d.mysql.CreateDatabase()
	if err != nil {
		return nil, err
	}
	// Dropping it spares the next workload the flushing of its pages. If that fails, it goes with the server.
	d.cleanups = append(d.cleanups, func() { _ = testenv.DropDatabase(dsn) })
	return []string{"--mysql", dsn}, nil
}

func withEtcd(d *deployment) ([]string, error) {
	etcd, err := testenv.StartEtcd(testenv.EtcdOptions{})
	if err != nil {
		return nil, err
	}
	d.cleanups = append(d.cleanups, etcd.Stop)
	return []string{"--etcd", etcd.Endpoints()[0]}, nil
}

func withRedis(d *deployment) ([]string, error) {
	redis, err := testenv.StartRedis(testenv.RedisOptions{})
	if err != nil {
		return nil, err
	}
	d.cleanups = append(d.cleanups, redis.Stop)
	return []string{"--redis", redis.URL()}, nil
}

func withArgs(args ...string) setting {
	return func(*deployment) ([]string, error) { return args, nil }
}

func (d *deployment) apply(settings []setting) ([]string, error) {
	var all []string
	for _, s := range settings {
		args, err := s(d)
		if err != nil {
			return nil, err
		}
		all = append(all, args...)
	}
	return all, nil
}

func startStocklock(nodes int, settings ...setting) func(*deployment) error {
	return func(d *deployment) error {
		args, err := d.apply(settings)
		if err != nil {
			return err
		}
		for range nodes {
			node, err := d.startNode(args)
			if err != nil {
				return err
			}
			d.generator.Addrs = append(d.generator.Addrs, strings.TrimPrefix(node.URL(), "http://"))
		}
		d.held, d.audited = d.sumStock, true
		return nil
	}
}

func (d *deployment) startNode(args []string) (*testenv.NodeProcess, error) {
	node, err := testenv.StartNodeWith(testenv.NodeOptions{Binary: d.Stocklock, Args: slices.Concat(args, d.ServeArgs), Env: d.ServeEnv})
	if err == nil {
		d.cleanups = append(d.cleanups, node.Stop)
	}
	return node, err
}

var textbookReady = regexp.MustCompile(`listening on (\S+)\n`)

// startTextbook runs this program again, so that the scheme, like stocklock, shares no runtime with the load.
func startTextbook(d *deployment) error {
	scheme := d.side.name
	settings := []setting{withArgs("textbook", "--scheme", scheme), withMySQL}
	switch scheme {
	case textbook.EtcdMutex:
		settings = append(settings, withEtcd)
	case textbook.RedisLua, textbook.Redsync:
		settings = append(settings, withRedis)
	}
	args, err := d.apply(settings)
	if err != nil {
		return err
	}
	self, err := os.Executable()
	if err != nil {
		return fmt.Errorf("find this program: %w", err)
	}
	process, err := testenv.StartProcess(testenv.Command{Path: self, Args: args, Ready: textbookReady})
	if err != nil {
		return err
	}
	d.cleanups = append(d.cleanups, process.Stop)
	d.generator.Addrs = []string{process.ReadyLine()[1]}
	if scheme != textbook.Ceiling {
		d.held = func(ctx context.Context) (units load.Units, err error) {
			err = d.get(ctx, textbook.HeldPath, &units)
			return units, err
		}
	}
	return nil
}
