package etcdserver

import (
	"context"
	"fmt"

	"go.etcd.io/etcd/client/pkg/v3/transport"
	"go.etcd.io/etcd/client/pkg/v3/types"
	"go.etcd.io/etcd/server/v3/embed"
)

// memberHistory is how much history a member keeps. Every batch writes a key,
// so it is short; a watcher that falls further behind lists again.
const memberHistory = "1m"

// MemberConfig describes a durable member of an etcd cluster.
type MemberConfig struct {
	Name string
	// Dir holds the member's data, and is kept across restarts.
	Dir string
	// ClientURL and PeerURL are listened on and advertised, as in http://127.0.0.1:2379.
	ClientURL, PeerURL string
	// InitialCluster lists every member as name=peerURL, comma-separated.
	// Empty means a cluster of this member alone.
	InitialCluster string
	// CertFile and KeyFile serve an https ClientURL. With ClientCAFile, clients
	// must show a certificate that it signed.
	CertFile, KeyFile, ClientCAFile string
	// QuotaBytes is the size at which the member turns read-only. Zero means etcd's 2 GiB.
	QuotaBytes int64
}

// StartMember starts a member, and returns once its cluster has a leader.
func StartMember(ctx context.Context, member MemberConfig) (*Server, error) {
	clientURLs, err := types.NewURLs([]string{member.ClientURL})
	if err != nil {
		return nil, fmt.Errorf("etcd client URL: %w", err)
	}
	peerURLs, err := types.NewURLs([]string{member.PeerURL})
	if err != nil {
		return nil, fmt.Errorf("etcd peer URL: %w", err)
	}
	config := newConfig(member.Name, member.Dir, memberHistory)
	config.ListenClientUrls, config.AdvertiseClientUrls = clientURLs, clientURLs
	config.ListenPeerUrls, config.AdvertisePeerUrls = peerURLs, peerURLs
	config.InitialCluster = member.InitialCluster
	if config.InitialCluster == "" {
		config.InitialCluster = config.InitialClusterFromName(member.Name)
	}
	config.ClientTLSInfo = transport.TLSInfo{
		CertFile:       member.CertFile,
		KeyFile:        member.KeyFile,
		TrustedCAFile:  member.ClientCAFile,
		ClientCertAuth: member.ClientCAFile != "",
	}
	config.QuotaBackendBytes = member.QuotaBytes
	etcd, err := embed.StartEtcd(config)
	if err != nil {
		return nil, fmt.Errorf("start etcd: %w", err)
	}
	return whenReady(ctx, etcd)
}
