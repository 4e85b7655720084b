package locktest

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/stocklock/stocklock/lock"
)

var cases = []struct {
	name          string
	run           func(*testing.T, pair)
	outlastsLease bool
}{
	{name: "AllOrNone", run: allOrNone},
	{name: "ExclusionInAnyOrder", run: exclusionInAnyOrder},
	{name: "List", run: listing},
	{name: "Waiting", run: waiting},
	{name: "WaitEnds", run: waitEnds},
	{name: "WaitingDoesNotSpread", run: waitingDoesNotSpread},
	{name: "HangUp", run: hangUp},
	{name: "Force", run: force},
	{name: "OddNames", run: oddNames},
	{name: "MaxNames", run: maxNames},
	{name: "Wanted", run: wanted},
	{name: "Replaces", run: replaces},
	{name: "HotNameAlternates", run: hotNameAlternates},
	{name: "Close", run: closing},
	{name: "Renewal", run: renewal, outlastsLease: true},
	{name: "DeadHolder", run: deadHolder, outlastsLease: true},
}

func wantOnly(t *testing.T, got []lock.Info, holder lock.Lock, names ...string) {
	t.Helper()
	if len(got) != 1 || got[0].ID != holder.ID() || !slices.Equal(got[0].Names, names) {
		t.Fatalf("got %.300q, want only %s with %.300q", fmt.Sprint(got), holder.ID(), fmt.Sprint(names))
	}
}

func wantEnded(t *testing.T, ended lock.Lock) {
	t.Helper()
	Eventually(t, "the lock is lost", func() bool { return Closed(ended.Lost()) })
	if err := ended.Renew(t.Context()); !errors.Is(err, lock.ErrLost) {
		t.Fatalf("Renew returned %v, want ErrLost", err)
	}
	must(t, ended.Release(t.Context()))
}

func allOrNone(t *testing.T, p pair) {
	must(t, p.a.Ping(t.Context()))
	holder := Take(t, p.a, "b", "z", "b")
	for _, locker := range []lock.Locker{p.a, p.b} {
		wantOnly(t, Refused(t, locker, lock.Request{Names: []string{"c", "b", "a"}}), holder, "b")
	}
	Take(t, p.b, "a", "c")
	must(t, holder.Release(t.Context()))
	later := Take(t, p.b, "b", "z")
	wantEnded(t, holder)
	wantOnly(t, list(t, p.a, "b"), later, "b", "z")
}

func exclusionInAnyOrder(t *testing.T, p pair) {
	const workers, turns = 8, 25
	var inside [5]atomic.Int32
	var group errgroup.Group
	for worker := range workers {
		locker := []lock.Locker{p.a, p.b}[worker%2]
		random := rand.New(rand.NewPCG(1, uint64(worker)))
		group.Go(func() error {
			for range turns {
				picked := random.Perm(len(inside))[:1+random.IntN(3)]
				request := lock.Request{Wait: Patience}
				for _, i := range picked {
					request.Names = append(request.Names, fmt.Sprint(i))
				}
				held, err := locker.Acquire(t.Context(), request)
				if err != nil {
					return err
				}
				for _, i := range picked {
					if inside[i].Add(1) != 1 {
						t.Errorf("two locks hold %d", i)
					}
				}
				time.Sleep(time.Millisecond) // The work, during which a second holder would be seen.
				for _, i := range picked {
					inside[i].Add(-1)
				}
				if err := held.Release(t.Context()); err != nil {
					return err
				}
			}
			return nil
		})
	}
	must(t, group.Wait())
	if left := list(t, p.a); len(left) != 0 {
		t.Fatalf("left behind: %v", left)
	}
}

func listing(t *testing.T, p pair) {
	before := time.Now().Truncate(time.Microsecond)
	count := Acquire(t, p.a, lock.Request{Names: []string{"b", "a"}, Owner: "warehouse", Reason: "count"})
	Take(t, p.b, "c")
	if all, none := list(t, p.b), list(t, p.b, "d"); len(all) != 2 || len(none) != 0 {
		t.Fatalf("all locks: %v; those on d: %v", all, none)
	}
	enqueue(t.Context(), t, p.b, "shop", "b", "d")
	got := list(t, p.b, "a", "d")
	wantOnly(t, got, count, "a", "b")
	info := got[0]
	if info.Owner != "warehouse" || info.Reason != "count" || info.AcquiredAt.Before(before) || !info.ExpiresAt.After(time.Now()) {
		t.Errorf("wrong holder: %+v", info)
	}
	if w := info.Waiters; len(w) != 1 || !slices.Equal(w[0].Names, []string{"b"}) || w[0].Since.Before(info.AcquiredAt) {
		t.Errorf("wrong waiters: %+v", w)
	}
}

func waiting(t *testing.T, p pair) {
	holder := Take(t, p.a, "a")
	first := enqueue(t.Context(), t, p.b, "first", "a")
	second := enqueue(t.Context(), t, p.b, "second", "a")
	must(t, holder.Release(t.Context()))
	next := granted(t, first)
	wantOnly(t, list(t, p.a), next, "a")
	must(t, next.Release(t.Context()))
	granted(t, second)
}

func waitEnds(t *testing.T, p pair) {
	const wait = 100 * time.Millisecond
	holder := Take(t, p.a, "a")
	enqueue(t.Context(), t, p.b, "ahead", "a", "b")
	started := time.Now()
	wantOnly(t, Refused(t, p.b, lock.Request{Names: []string{"a", "b"}, Wait: wait}), holder, "a")
	if waited := time.Since(started); waited < wait {
		t.Fatalf("gave up after %s of %s", waited, wait)
	}
}

func waitingDoesNotSpread(t *testing.T, p pair) {
	count := Take(t, p.a, "a")
	cart := enqueue(t.Context(), t, p.b, "cart", "a", "b")
	for range 3 {
		other := Acquire(t, p.a, lock.Request{Names: []string{"b"}, Wait: 2 * Patience})
		must(t, other.Release(t.Context()))
	}
	must(t, count.Release(t.Context()))
	granted(t, cart) // It would have given up by now, had the others waited for it.
}

func hangUp(t *testing.T, p pair) {
	holder := Take(t, p.a, "a")
	ctx, cancel := context.WithCancel(t.Context())
	waiter := enqueue(ctx, t, p.b, "impatient", "a", "b")
	cancel()
	if result := <-waiter; !errors.Is(result.err, context.Canceled) {
		t.Fatalf("got %v, want context.Canceled", result.err)
	}
	Eventually(t, "no waiter is left", func() bool { return len(list(t, p.a)[0].Waiters) == 0 })
	must(t, holder.Release(t.Context()))
	Take(t, p.a, "a", "b")
}

func force(t *testing.T, p pair) {
	must(t, p.b.ForceRelease(t.Context(), "unknown"))
	must(t, p.b.ForceRelease(t.Context(), ""))
	forced := Take(t, p.a, "a", "b")
	must(t, p.b.ForceRelease(t.Context(), forced.ID()))
	later := Take(t, p.b, "a")
	if err := forced.Renew(t.Context()); !errors.Is(err, lock.ErrLost) {
		t.Fatalf("Renew returned %v, want ErrLost", err)
	}
	wantEnded(t, forced)
	must(t, p.a.ForceRelease(t.Context(), forced.ID()))
	wantOnly(t, list(t, p.a), later, "a")
	must(t, p.a.ForceRelease(t.Context(), later.ID()))
	wantEnded(t, later)
}

func oddNames(t *testing.T, p pair) {
	names := []string{"", "a", "A", "a/", "a/b", "/", "a b", "a\x00b", "\xff\xfe", "*", "{a}", "line", "größe\n", strings.Repeat("x", 5000)}
	locks := make([]lock.Lock, len(names))
	for i, name := range names {
		locks[i] = Take(t, p.a, name)
	}
	for i, name := range names {
		wantOnly(t, Refused(t, p.b, lock.Request{Names: []string{name}}), locks[i], name)
		wantOnly(t, list(t, p.b, name), locks[i], name)
	}
}

func maxNames(t *testing.T, p pair) {
	names := make([]string, lock.MaxNames+1)
	for i := range names {
		names[i] = fmt.Sprintf("%0600d", i)
	}
	for _, invalid := range []lock.Request{{}, {Names: names}, {Names: names[:1], Reason: strings.Repeat("x", lock.MaxLabelBytes+1)}} {
		if _, err := p.a.Acquire(t.Context(), invalid); err == nil {
			t.Fatalf("a request with %d names and a reason of %d bytes was granted", len(invalid.Names), len(invalid.Reason))
		}
	}
	holder := Take(t, p.a, names[1:]...)
	last := names[lock.MaxNames]
	wantOnly(t, Refused(t, p.b, lock.Request{Names: []string{names[0], last}}), holder, last)
	Take(t, p.b, names[0])
	if got := list(t, p.b, last); len(got) != 1 || len(got[0].Names) != lock.MaxNames || !slices.Contains(got[0].Names, last) {
		t.Fatal("List does not show every name, with the one asked about in full")
	}
	must(t, holder.Release(t.Context()))
	Take(t, p.b, last)
}

func wanted(t *testing.T, p pair) {
	holder, unrelated := Take(t, p.a, "a", "b"), Take(t, p.a, "c")
	if Closed(holder.Wanted()) {
		t.Fatal("wanted by nobody")
	}
	first := enqueue(t.Context(), t, p.b, "first", "b")
	Eventually(t, "the lock is wanted", func() bool { return Closed(holder.Wanted()) })
	enqueue(t.Context(), t, p.a, "second", "b")
	must(t, holder.Release(t.Context()))
	next := granted(t, first)
	Eventually(t, "the next lock is wanted by who already waited", func() bool { return Closed(next.Wanted()) })
	if Closed(unrelated.Wanted()) {
		t.Fatal("an unrelated lock is wanted")
	}
}

func replaces(t *testing.T, p pair) {
	old := Take(t, p.a, "a", "b")
	next := Acquire(t, p.a, lock.Request{Names: []string{"b", "c"}, Replaces: old})
	wantEnded(t, old)
	wantOnly(t, list(t, p.b), next, "b", "c")

	other := Take(t, p.b, "a")
	Refused(t, p.a, lock.Request{Names: []string{"a"}, Replaces: next})
	wantEnded(t, next)
	wantOnly(t, list(t, p.b), other, "a")

	hungUp, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := p.b.Acquire(hungUp, lock.Request{Replaces: other}); err == nil {
		t.Fatal("an empty request was granted")
	}
	Eventually(t, "a failed call has released what it replaces", func() bool { return len(list(t, p.a)) == 0 })
}

func hotNameAlternates(t *testing.T, p pair) {
	const turns = 10
	var order []int // Guarded by the lock under test.
	var taken atomic.Int32
	var group errgroup.Group
	for node, locker := range []lock.Locker{p.a, p.b} {
		group.Go(func() (err error) {
			var held lock.Lock
			for {
				held, err = locker.Acquire(t.Context(), lock.Request{Names: []string{"hot"}, Wait: Patience, Replaces: held})
				if err != nil {
					return err
				}
				if taken.Load() >= turns {
					return held.Release(t.Context())
				}
				order = append(order, node)
				if taken.Add(1)%3 == 0 {
					time.Sleep(120 * time.Millisecond) // A slow batch, which makes the other step aside.
				}
				select {
				case <-held.Wanted():
				case <-time.After(Patience):
					return errors.New("never wanted")
				}
			}
		})
	}
	must(t, group.Wait())
	// A waiter that is slow to come back may be passed over, but not again and again.
	if changes := len(slices.Compact(slices.Clone(order))); changes < turns*2/3 {
		t.Fatalf("the nodes took the lock in the order %v", order)
	}
}

func closing(t *testing.T, p pair) {
	held := Take(t, p.a, "a")
	Take(t, p.b, "b")
	waiter := enqueue(t.Context(), t, p.a, "waiter", "b")
	must(t, p.a.Close())
	wantEnded(t, held)
	Take(t, p.b, "a")
	if result := <-waiter; !errors.Is(result.err, lock.ErrClosed) {
		t.Fatalf("a waiter got %v, want ErrClosed", result.err)
	}
	if _, err := p.a.Acquire(t.Context(), lock.Request{Names: []string{"c"}}); !errors.Is(err, lock.ErrClosed) {
		t.Fatalf("got %v, want ErrClosed", err)
	}
}

func renewal(t *testing.T, p pair) {
	holder := Take(t, p.a, "a")
	wantOnly(t, Refused(t, p.b, lock.Request{Names: []string{"a"}, Wait: shortTTL * 3 / 2}), holder, "a")
	must(t, holder.Renew(t.Context()))
	wantOnly(t, list(t, p.b), holder, "a")
}

func deadHolder(t *testing.T, p pair) {
	dead := Take(t, p.a, "a")
	p.disconnectA()
	later := Acquire(t, p.b, lock.Request{Names: []string{"a"}, Wait: Patience})
	wantEnded(t, dead)
	wantOnly(t, list(t, p.b), later, "a")
	if p.a.Ping(t.Context()) == nil {
		t.Fatal("Ping succeeds without a connection")
	}
}
