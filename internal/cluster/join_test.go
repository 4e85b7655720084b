package cluster_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/redis/go-redis/v9"

	"github.com/stocklock/stocklock/internal/testenv"
)

func TestRefusesPeersOnAnotherLockStore(t *testing.T) {
	t.Parallel()
	for _, pair := range [][2]string{{"etcd", "Redis"}, {"Redis", "none"}, {"etcd", "etcd"}, {"Redis", "Redis"}} {
		t.Run(pair[0]+" then "+pair[1], func(t *testing.T) {
			t.Parallel()
			database := []string{"--mysql", testenv.MySQL(t)}
			first := mustStart(t, append(lockStores[pair[0]](t), database...)...)
			before, err := first.GetStatus(t.Context())
			check(t, err)

			_, err = start(t, append(lockStores[pair[1]](t), database...)...)
			if err == nil || !strings.Contains(err.Error(), "different lock store") || !strings.Contains(err.Error(), before.Node) {
				t.Fatalf("got %v, want a refusal that names %s", err, before.Node)
			}
			after, err := first.GetStatus(t.Context())
			if check(t, err); len(after.Nodes) != 1 {
				t.Errorf("the nodes are %+v", after.Nodes)
			}
		})
	}
}

// Each start has a new embedded etcd, so the killed node's heartbeat is that of a recent peer on another lock store.
func TestRestartsAfterKill(t *testing.T) {
	t.Parallel()
	node := testenv.Node(t, "--mysql", testenv.MySQL(t))
	skus := stock(t, connect(t, node.URL()), 1)
	check(t, node.Restart())
	buy(t, connect(t, node.URL()), skus...)
}

func TestJoinsJustAfterTheLockStoreWasEmptied(t *testing.T) {
	t.Parallel()
	server := testenv.Redis(t)
	flags := []string{"--mysql", testenv.MySQL(t), "--lock", "redis", "--redis", server.URL(), "--lock-ttl", "1m"}
	first := mustStart(t, flags...)
	admin := redis.NewClient(&redis.Options{Addr: server.Addr})
	defer admin.Close()
	check(t, admin.FlushAll(t.Context()).Err())
	mustStart(t, flags...)
	eventually(t, func() error {
		status, err := first.GetStatus(t.Context())
		if check(t, err); len(status.Nodes) != 2 {
			return fmt.Errorf("the nodes are %+v", status.Nodes)
		}
		return nil
	})
}
