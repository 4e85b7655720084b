package testenv

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"time"

	clientv3 "go.etcd.io/etcd/client/v3"
	"go.uber.org/zap"
)

// EtcdOptions describes an etcd cluster.
type EtcdOptions struct {
	// Members is its size. Zero means one.
	Members int
	// Args go to every member: --cert-file, --key-file, --client-ca-file and --quota-bytes.
	Args []string
	// TLS makes the client URLs https, which needs --cert-file and --key-file.
	TLS bool
}

// EtcdCluster is a running etcd cluster, each member a process that flushes its log.
type EtcdCluster struct{ Members []*EtcdMember }

// EtcdMember is one member. Its Restart returns only once a majority is up: to bring back a cluster that has lost
// its majority, use [EtcdCluster.Restart].
type EtcdMember struct {
	*Process
	// Addr is its host and port for clients, and URL the same with a scheme. A restart keeps them.
	Addr, URL string
}

// etcdDataDir is a member's data, inside its working folder.
const etcdDataDir = "data"

var (
	etcdReady       = regexp.MustCompile(`etcd is ready`)
	buildEtcdMember = sync.OnceValues(func() (string, error) { return build("internal/testenv/etcdmember") })
)

// StartEtcd starts a cluster and waits until it has a leader.
func StartEtcd(options EtcdOptions) (*EtcdCluster, error) {
	cluster := &EtcdCluster{}
	err := cluster.configure(options)
	if err == nil {
		err = cluster.Restart()
	}
	if err != nil {
		cluster.Stop()
		return nil, err
	}
	return cluster, nil
}

func (c *EtcdCluster) configure(options EtcdOptions) error {
	path, err := buildEtcdMember()
	if err != nil {
		return err
	}
	scheme := "http://"
	if options.TLS {
		scheme = "https://"
	}
	var peers []string
	for i := range max(options.Members, 1) {
		addr, addrErr := FreeAddr()
		peerAddr, peerErr := FreeAddr()
		dir, dirErr := scratchDir()
		if err := errors.Join(addrErr, peerErr, dirErr); err != nil {
			return err
		}
		name, url, peerURL := fmt.Sprint("member", i), scheme+addr, "http://"+peerAddr
		args := slices.Concat([]string{"--name", name, "--dir", etcdDataDir, "--client-url", url, "--peer-url", peerURL}, options.Args)
		process := &Process{dir: dir, command: Command{Path: path, Args: args, Ready: etcdReady}}
		c.Members = append(c.Members, &EtcdMember{Process: process, Addr: addr, URL: url})
		peers = append(peers, name+"="+peerURL)
	}
	for _, member := range c.Members {
		member.command.Args = append(member.command.Args, "--initial-cluster", strings.Join(peers, ","))
	}
	return nil
}

// Endpoints returns the members' client URLs.
func (c *EtcdCluster) Endpoints() []string {
	urls := make([]string, len(c.Members))
	for i, member := range c.Members {
		urls[i] = member.URL
	}
	return urls
}

// Leader returns the member that says it leads. It needs a cluster without TLS.
func (c *EtcdCluster) Leader(ctx context.Context) (*EtcdMember, error) {
	client, err := clientv3.New(clientv3.Config{Endpoints: c.Endpoints(), Logger: zap.NewNop()})
	if err != nil {
		return nil, err
	}
	defer client.Close()

	// Ask all at once, since a member that is down does not answer until ctx ends.
	ctx, cancel := context.WithTimeout(ctx, patience)
	var asking sync.WaitGroup
	defer asking.Wait()
	defer cancel()
	leaders := make(chan *EtcdMember, len(c.Members))
	for _, member := range c.Members {
		asking.Go(func() {
			for ctx.Err() == nil {
				if status, err := client.Status(ctx, member.URL); err == nil && status.Leader == status.Header.MemberId {
					leaders <- member
					return
				}
				time.Sleep(pollInterval)
			}
		})
	}
	select {
	case leader := <-leaders:
		return leader, nil
	case <-ctx.Done():
		return nil, fmt.Errorf("etcd has no leader: %w", ctx.Err())
	}
}

// Kill kills every member, and keeps their data.
func (c *EtcdCluster) Kill() {
	for _, member := range c.Members {
		member.Kill()
	}
}

// Restart kills every member that is running, starts them all and waits until there is a leader.
func (c *EtcdCluster) Restart() error {
	c.Kill()
	for _, member := range c.Members {
		if err := member.launch(); err != nil {
			return err
		}
	}
	for _, member := range c.Members {
		if err := member.awaitReady(); err != nil {
			return err
		}
	}
	return nil
}

// Wipe restarts the cluster with no data, at the same addresses.
func (c *EtcdCluster) Wipe() error {
	c.Kill()
	for _, member := range c.Members {
		if err := os.RemoveAll(member.DataDir()); err != nil {
			return err
		}
	}
	return c.Restart()
}

// Stop kills every member and removes its data.
func (c *EtcdCluster) Stop() {
	for _, member := range c.Members {
		member.Stop()
	}
}

// DataDir returns the member's data folder. Copy it while the member is down to restore an old state later.
func (m *EtcdMember) DataDir() string { return filepath.Join(m.dir, etcdDataDir) }
