package redis

import (
	"context"
	"slices"
	"time"

	"github.com/redis/go-redis/v9"

	"github.com/stocklock/stocklock/lock"
)

// record is a holder or a waiter, as one server knows it.
type record struct {
	lock.Info
	waiters []record
}

// List implements lock.Locker. The oldest lock comes first.
func (l *Locker) List(ctx context.Context, names ...string) ([]lock.Info, error) {
	if l.life.Err() != nil {
		return nil, lock.ErrClosed
	}
	args := withNames(slices.Clone(names), "") // A slow server may get them after List has returned.
	all := askAll(ctx, l, func(ctx context.Context, client redis.UniversalClient) ([]record, error) {
		reply, err := l.run(ctx, client, listScript, args).Result()
		return parseRecords(reply), err
	})
	if all.err != nil {
		return nil, all.err
	}
	// A server that did not answer may have any of them.
	return agreed(all.values, l.quorum-all.failed), nil
}

// agreed returns the records that at least so many servers have, oldest first.
func agreed(byServer [][]record, servers int) []lock.Info {
	var order []lock.Info
	waiters := map[string][][]record{}
	for _, records := range byServer {
		for _, r := range records {
			if waiters[r.ID] = append(waiters[r.ID], r.waiters); len(waiters[r.ID]) == max(servers, 1) {
				order = append(order, r.Info)
			}
		}
	}
	for i, holder := range order {
		for _, waiter := range agreed(waiters[holder.ID], servers) {
			order[i].Waiters = append(order[i].Waiters, lock.Waiter{Owner: waiter.Owner, Names: waiter.Names, Since: waiter.AcquiredAt})
		}
	}
	slices.SortStableFunc(order, func(a, b lock.Info) int { return a.AcquiredAt.Compare(b.AcquiredAt) })
	return order
}

func parseRecords(reply any) []record {
	var records []record
	for _, fields := range as[[]any](reply) {
		records = append(records, parseRecord(as[[]any](fields)))
	}
	return records
}

// parseRecord reads what describe in common.lua returns.
func parseRecord(fields []any) record {
	info := lock.Info{
		ID: as[string](fields[0]), Owner: as[string](fields[1]), Reason: as[string](fields[2]),
		AcquiredAt: time.UnixMicro(as[int64](fields[3])),
		ExpiresAt:  time.Now().Add(time.Duration(as[int64](fields[4])) * time.Millisecond),
	}
	for _, name := range as[[]any](fields[5]) {
		info.Names = append(info.Names, as[string](name))
	}
	slices.Sort(info.Names)
	return record{info, parseRecords(fields[6])}
}

func as[T any](reply any) T {
	value, _ := reply.(T)
	return value
}
