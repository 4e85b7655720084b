package torture

import (
	"errors"
	"os"
	"path/filepath"
	"sync"
	"time"

	goredis "github.com/redis/go-redis/v9"
	clientv3 "go.etcd.io/etcd/client/v3"
	"go.uber.org/zap"

	"github.com/stocklock/stocklock/api"
	"github.com/stocklock/stocklock/client"
	"github.com/stocklock/stocklock/internal/testenv"
)

const refusalBound = lockWait + time.Second

// offer sends new orders to both nodes for a while, and returns their outcomes and the longest wait for one.
func (r *rig) offer() (outcomes []error, slowest time.Duration) {
	// The orders are spread out, so that they meet a node at every point of its tries.
	const orders, gap = 12, 90 * time.Millisecond
	var mu sync.Mutex
	var calls sync.WaitGroup
	for i := range orders {
		calls.Go(func() {
			time.Sleep(time.Duration(i) * gap)
			sent := time.Now()
			order, err := r.nodes[i%len(r.nodes)].CreateOrder(r.Context(), r.newOrder(hot))
			mu.Lock()
			defer mu.Unlock()
			if outcomes, slowest = append(outcomes, err), max(slowest, time.Since(sent)); err == nil {
				r.acknowledged = append(r.acknowledged, order.ID)
			}
		})
	}
	calls.Wait()
	return outcomes, slowest
}

// duringOutage checks all that must go on while no claim can be had.
func (r *rig) duringOutage(how string, begin func()) {
	toPay, toCancel, hold := r.place(r.nodes[0], r.newOrder(hot)), r.place(r.nodes[0], r.newOrder(hot)), r.shortHold(r.nodes[0])
	begin()
	outcomes, slowest := r.offer()
	r.within("a new hold is answered while "+how, slowest, refusalBound)
	// The first few may use a claim that a node still has.
	r.want503("a new hold", outcomes[len(outcomes)-1])

	started := time.Now()
	r.eventually("a read, a payment and a cancel", func() error {
		_, readErr := r.nodes[1].GetStock(r.Context(), hot)
		_, payErr := r.nodes[1].PayOrder(r.Context(), toPay.ID, api.PayRequest{})
		_, cancelErr := r.nodes[0].CancelOrder(r.Context(), toCancel.ID)
		return errors.Join(readErr, payErr, cancelErr)
	})
	r.within("a read, a payment and a cancel", time.Since(started), lockWait)
	r.within("a hold ends after the deadline", r.lateness(r.nodes[1], hold), expiryBound+sweepInterval)
}

func (r *rig) recovers() {
	r.Helper()
	r.Logf("both nodes sell again: %s", r.sellsAgain(time.Now(), r.nodes[:]...).Round(time.Millisecond))
}

// stopLockStore has the lock store first stop answering, and then refuse connections.
func stopLockStore(r *rig) {
	var servers []*testenv.Process
	var restart func() error
	if r.store == redis {
		servers, restart = append(servers, r.redis.Process), r.redis.Restart
	} else {
		for _, member := range r.etcd.Members {
			servers = append(servers, member.Process)
		}
		restart = r.etcd.Restart
	}
	each := func(act func(*testenv.Process) error) {
		for _, server := range servers {
			r.check(act(server))
		}
	}
	r.duringOutage("the lock store is silent", func() { each((*testenv.Process).Pause) })
	each((*testenv.Process).Resume)
	r.recovers()
	r.duringOutage("the lock store is dead", func() { each(func(server *testenv.Process) error { server.Kill(); return nil }) })
	r.check(restart())
	r.recovers()
}

func killEtcdLeader(r *rig) {
	leader, err := r.etcd.Leader(r.Context())
	r.check(err)
	hold := r.shortHold(r.nodes[0])
	leader.Kill()
	killed := time.Now()
	outcomes, slowest := r.offer()
	r.within("a new hold is answered", slowest, refusalBound)
	for _, err := range outcomes {
		if err != nil {
			r.want503("a new hold", err)
		}
	}
	r.Logf("both nodes sell again: %s", r.sellsAgain(killed, r.nodes[:]...).Round(time.Millisecond))
	r.within("a hold ends after the deadline", r.lateness(r.nodes[1], hold), expiryBound+sweepInterval)
	r.check(leader.Restart())
}

// surviveAmnesia checks that a lock, the growth of tokens and a deadline outlast what the lock store forgets.
func (r *rig) surviveAmnesia(forget func()) {
	counted := r.name("counted")
	r.stock(counted, 1)
	before, hold := r.lock(r.nodes[0], counted), r.shortHold(r.nodes[0])
	forget()
	r.recovers()
	r.refusal(client.ErrProductLocked, func() error {
		_, err := r.nodes[1].CreateOrder(r.Context(), r.newOrder(counted))
		return err
	})
	r.eventually("release", func() error {
		return r.nodes[1].ReleaseLock(r.Context(), before.ID, "", client.WithLockToken(before.Token))
	})
	if after := r.lock(r.nodes[1], counted); after.Token <= before.Token {
		r.Errorf("the token went from %d to %d", before.Token, after.Token)
	}
	r.within("a hold ends after the deadline", r.lateness(r.nodes[1], hold), expiryBound+sweepInterval)
	r.awaitOrders(shortWarmUp)
}

// compactEtcd drops the revisions that a node, cut off meanwhile, needs to resume its watches.
func compactEtcd(r *rig) {
	admin, err := clientv3.New(clientv3.Config{Endpoints: r.etcd.Endpoints(), Logger: zap.NewNop()})
	r.check(err)
	defer admin.Close()
	r.surviveAmnesia(func() {
		for _, way := range r.nodes[0].lockStore {
			way.cut()
		}
		r.sellsAgain(time.Now(), r.nodes[1])
		r.eventually("compact", func() error {
			written, err := admin.Put(r.Context(), "unrelated", "")
			if err == nil {
				_, err = admin.Compact(r.Context(), written.Header.Revision, clientv3.WithCompactPhysical())
			}
			return err
		})
		for _, way := range r.nodes[0].lockStore {
			way.mend()
		}
	})
}

func wipeEtcd(r *rig) { r.surviveAmnesia(func() { r.check(r.etcd.Wipe()) }) }

// restoreEtcd takes every member back to a time under load, with the claims, leases and revision of then.
func restoreEtcd(r *rig) {
	backups := r.TempDir()
	backupOf := func(member *testenv.EtcdMember) string { return filepath.Join(backups, filepath.Base(member.Dir())) }
	r.etcd.Kill()
	for _, member := range r.etcd.Members {
		r.check(os.CopyFS(backupOf(member), os.DirFS(member.DataDir())))
	}
	r.check(r.etcd.Restart())
	r.awaitOrders(shortWarmUp)
	r.surviveAmnesia(func() {
		r.etcd.Kill()
		for _, member := range r.etcd.Members {
			r.check(os.RemoveAll(member.DataDir()))
			r.check(os.CopyFS(member.DataDir(), os.DirFS(backupOf(member))))
		}
		r.check(r.etcd.Restart())
	})
}

func flushRedis(r *rig) {
	admin := goredis.NewClient(&goredis.Options{Addr: r.redis.Addr})
	defer admin.Close()
	r.surviveAmnesia(func() {
		r.check(admin.ScriptFlush(r.Context()).Err())
		r.check(admin.FlushAll(r.Context()).Err())
	})
}

// grantEverything leads each running node to a Redis of its own, which grants it all that it asks for.
func grantEverything(r *rig) {
	const units, buyers = 40, 8
	r.nodes[1].lockStore[0].move(testenv.Redis(r).Addr)
	scarce := r.name("scarce")
	r.stock(scarce, units)
	sold := make([][]string, buyers)
	var buying sync.WaitGroup
	for i := range buyers {
		buying.Go(func() {
			request := r.newOrder(scarce)
			for deadline := time.Now().Add(patience); time.Now().Before(deadline); {
				_, err := r.nodes[i%len(r.nodes)].CreateOrder(r.Context(), request)
				if err == nil {
					sold[i], request = append(sold[i], *request.ID), r.newOrder(scarce)
				} else if !isUnknown(err) {
					return
				}
			}
		})
	}
	buying.Wait()
	total := 0
	for _, ids := range sold {
		total, r.acknowledged = total+len(ids), append(r.acknowledged, ids...)
	}
	if total != units {
		r.Errorf("%d units were sold out of %d", total, units)
	}
	r.awaitOrders(10 * shelfOrders)
}
