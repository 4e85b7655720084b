package timeouts_test

import (
	"sync"
	"testing"
	"time"

	goredis "github.com/redis/go-redis/v9"
	clientv3 "go.etcd.io/etcd/client/v3"
	"go.uber.org/zap"

	"github.com/stocklock/stocklock/internal/testenv"
	"github.com/stocklock/stocklock/lock/locktest"
	"github.com/stocklock/stocklock/timeouts"
	"github.com/stocklock/stocklock/timeouts/etcd"
	"github.com/stocklock/stocklock/timeouts/redis"
)

// store is a real server for alarms.
type store struct {
	open func() timeouts.Alarm
	// count returns how many leases or expiring keys it has.
	count func() int
	wipe  func() error
}

func startEtcd(t *testing.T) store {
	cluster := testenv.Etcd(t, 1)
	client, err := clientv3.New(clientv3.Config{Endpoints: cluster.Endpoints(), Logger: zap.NewNop()})
	must(t, err)
	t.Cleanup(func() { _ = client.Close() })
	return store{
		open: func() timeouts.Alarm { return etcd.New(client, "test/") },
		count: func() int {
			listed, err := client.Leases(t.Context())
			must(t, err)
			return len(listed.Leases)
		},
		wipe: cluster.Wipe,
	}
}

func startRedis(t *testing.T) store {
	client := goredis.NewClient(&goredis.Options{Addr: testenv.Redis(t, "--rename-command", "CONFIG", "").Addr})
	t.Cleanup(func() { _ = client.Close() })
	return store{
		open:  func() timeouts.Alarm { return redis.New(client, "test:") },
		count: func() int { return len(client.Keys(t.Context(), "test:*:[0-9]*").Val()) },
		wipe:  func() error { return client.FlushAll(t.Context()).Err() },
	}
}

func onEachStore(t *testing.T, test func(*testing.T, store)) {
	t.Parallel()
	for name, start := range map[string]func(*testing.T) store{"etcd": startEtcd, "redis": startRedis} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			test(t, start(t))
		})
	}
}

func (s store) alarm(t *testing.T) timeouts.Alarm {
	alarm := s.open()
	t.Cleanup(func() { must(t, alarm.Close()) })
	return alarm
}

func TestHoldsOfADeadNodeEndOnTime(t *testing.T) {
	onEachStore(t, func(t *testing.T, s store) {
		// Each hold has a new survivor, so that nothing but its own alarm can end it.
		for _, ttl := range []time.Duration{time.Second, 4 * time.Second} {
			alarm, h := s.alarm(t), &holds{}
			<-alarm.Resets() // Else the Timer would look at the holds for that reason.
			_, killSurvivor := startNode(t, h, alarm)
			locktest.Eventually(t, "the survivor has made its first pass", func() bool { _, passes := h.state(); return passes > 0 })

			doomed, kill := startNode(t, &holds{}, s.alarm(t))
			deadline := h.deadline(ttl)
			doomed.Arm(t.Context(), h.now(), []time.Time{deadline})
			h.commit(deadline)
			locktest.Eventually(t, "the alarm is set", func() bool { _, passes := h.state(); return passes > 1 || s.count() > 0 })
			kill()

			locktest.Eventually(t, "the hold ends", func() bool { ended, _ := h.state(); return len(ended) > 0 })
			h.wantEnded(t, 1, 2*time.Second)
			killSurvivor()
			locktest.Eventually(t, "the alarm is gone", func() bool { return s.count() == 0 })
		}
	})
}

func TestNodesShareOneAlarmForASecond(t *testing.T) {
	onEachStore(t, func(t *testing.T, s store) {
		deadline := new(holds).deadline(time.Minute)
		var nodes sync.WaitGroup
		for range 4 {
			alarm := s.alarm(t)
			nodes.Go(func() {
				if err := alarm.Set(t.Context(), deadline, time.Minute); err != nil {
					t.Error(err)
				}
			})
		}
		nodes.Wait()
		if count := s.count(); count != 1 {
			t.Fatalf("the store has %d alarms, want 1", count)
		}
	})
}

func TestAlarmsComeBackAfterAWipe(t *testing.T) {
	onEachStore(t, func(t *testing.T, s store) {
		h, alarm := &holds{}, s.alarm(t)
		<-alarm.Resets()
		h.commit(h.deadline(10 * time.Minute))
		startNode(t, h, alarm)
		locktest.Eventually(t, "the alarm is set at start", func() bool { return s.count() == 1 })
		h.commit(h.deadline(20 * time.Minute)) // By a node that then died.
		must(t, s.wipe())
		locktest.Eventually(t, "both alarms are set again", func() bool { return s.count() == 2 })
	})
}
