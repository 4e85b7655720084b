package torture

import (
	"errors"
	"time"

	"github.com/stocklock/stocklock/api"
	"github.com/stocklock/stocklock/client"
)

// killNode kills a node while it has both the claim and the row lock of the hot product.
func killNode(r *rig) {
	victim, survivor := r.nodes[0], r.nodes[1]
	hold := r.shortHold(victim)
	request := r.newOrder(hot)
	caught := r.trapOrder(victim, request)
	victim.Kill()
	killed := time.Now()
	caught.deliver <- false

	r.within("its locks are free", r.sellsAgain(killed, survivor), r.ttl+2*time.Second)
	bound := expiryBound
	if r.store == none {
		bound += sweepInterval
	}
	r.within("its hold ends after the deadline", r.lateness(survivor, hold), bound)
	r.place(survivor, request)
	r.check(victim.Restart())
	r.sellsAgain(killed, victim)
}

// pauseNode freezes a node that has taken a last unit, and wakes it once another has sold that unit.
func pauseNode(r *rig) {
	sleeper, other := r.nodes[0], r.nodes[1]
	last := r.name("last")
	r.stock(last, 1)
	request := r.newOrder(hot, last)
	caught := r.trapOrder(sleeper, request)
	r.check(sleeper.Pause())
	paused := time.Now()

	r.place(other, r.newOrder(hot, last))
	r.within("the other node sells again", time.Since(paused), r.ttl+5*time.Second)

	r.check(sleeper.Resume())
	caught.deliver <- true
	r.want503("the order that it was committing", <-caught.answer)
	r.refusal(client.ErrInsufficientStock, func() error {
		_, err := sleeper.CreateOrder(r.Context(), request)
		return err
	})
	r.wantHeld(last, 1)
	r.sellsAgain(paused, sleeper)
}

// race goes on until last-moment payments have both won and lost. The load also
// races cancel against pay, and sends one id to both nodes; the history judges them all.
func race(r *rig) {
	r.load.addShoppers(shoppers)
	r.awaitOrders(20 * shelfOrders)
	r.eventually("payments on both sides of a deadline", func() error {
		if r.load.paidInTime.Load() == 0 || r.load.paidTooLate.Load() == 0 {
			return errors.New("one side has none")
		}
		return nil
	})
	r.Logf("payments at the deadline: %d in time, %d too late", r.load.paidInTime.Load(), r.load.paidTooLate.Load())
}

// skewClocks checks that holds and locks follow the database's clock, which is an hour from the nodes'.
func skewClocks(r *rig) {
	started := time.Now()
	hold := r.shortHold(r.nodes[0])
	if off := hold.CreatedAt.Sub(started) - r.skew; off.Abs() > patience {
		r.Fatalf("an order was created at %s, which is not by the shifted clock", hold.CreatedAt)
	}
	if ttl := hold.ExpiresAt.Sub(hold.CreatedAt); ttl < 2*time.Second || ttl > 3*time.Second {
		r.Errorf("a hold of 2 s was given %s", ttl)
	}
	counted := r.name("counted")
	r.stock(counted, 1)
	locked := time.Now()
	request := api.LockRequest{SKUs: []string{counted}, Owner: "count", TTLSeconds: new(int64(2))}
	r.eventually("lock", func() error {
		_, err := r.nodes[0].TakeLock(r.Context(), request)
		return err
	})
	r.place(r.nodes[1], r.newOrder(counted))
	if lasted := time.Since(locked); lasted < 2*time.Second {
		r.Errorf("a lock of 2 s lasted %s", lasted)
	}
	r.within("a hold ends after the deadline", r.lateness(r.nodes[1], hold), expiryBound)
}
