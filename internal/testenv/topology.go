package testenv

import (
	"slices"
	"strings"
)

// Topology is a production set-up as local processes: nodes, MySQL, three etcd members and Redis.
type Topology struct {
	Nodes []*NodeProcess
	MySQL *MySQLServer
	Etcd  *EtcdCluster
	Redis *RedisServer
	// DSN names the nodes' database.
	DSN string

	stops []func()
}

// StartTopology starts a node at each address, with further flags.
func StartTopology(addrs []string, args ...string) (*Topology, error) {
	topology := &Topology{}
	if err := topology.start(addrs, args); err != nil {
		topology.Stop()
		return nil, err
	}
	return topology, nil
}

func (t *Topology) start(addrs, args []string) (err error) {
	const etcdMembers = 3
	if t.MySQL, err = StartMySQL(MySQLOptions{}); err != nil {
		return err
	}
	t.stops = append(t.stops, t.MySQL.Stop)
	if t.Etcd, err = StartEtcd(EtcdOptions{Members: etcdMembers}); err != nil {
		return err
	}
	t.stops = append(t.stops, t.Etcd.Stop)
	if t.Redis, err = StartRedis(RedisOptions{}); err != nil {
		return err
	}
	t.stops = append(t.stops, t.Redis.Stop)
	if t.DSN, err = t.MySQL.CreateDatabase(); err != nil {
		return err
	}
	stores := []string{"--mysql", t.DSN, "--etcd", strings.Join(t.Etcd.Endpoints(), ","), "--redis", t.Redis.URL()}
	for _, addr := range addrs {
		node, err := StartNode(slices.Concat(stores, []string{"--listen", addr}, args)...)
		if err != nil {
			return err
		}
		t.Nodes, t.stops = append(t.Nodes, node), append(t.stops, node.Stop)
	}
	return nil
}

// Stop kills every process and removes its data.
func (t *Topology) Stop() {
	for _, stop := range slices.Backward(t.stops) {
		stop()
	}
}
