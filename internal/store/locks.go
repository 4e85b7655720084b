package store

import (
	"context"
	"database/sql"
	"slices"
	"strings"
	"time"

	"github.com/stocklock/stocklock/internal/ledger"
)

const lockColumns = "token, owner, reason, node, acquired_at, expires_at"

// Two nodes can pick one token for different products, and the second must then fail on the key.
var newLocks = newTable("locks", lockColumns+", skus", 0)

// A SKU has no control characters, so a line break can separate them.
func joinSKUs(skus []string) []byte { return []byte(strings.Join(skus, "\n")) }

func splitSKUs(joined string) []string {
	if joined == "" {
		return nil
	}
	return strings.Split(joined, "\n")
}

// selectLocks leaves out the names of a lock's products, which can be many, unless they are wanted.
func selectLocks(withSKUs bool) string {
	if withSKUs {
		return "SELECT " + lockColumns + ", skus FROM locks"
	}
	return "SELECT " + lockColumns + ", '' FROM locks"
}

func scanLock(found func(*ledger.Lock)) func(*sql.Rows) error {
	return func(rows *sql.Rows) error {
		var lock ledger.Lock
		var acquiredAt, expiresAt int64
		var skus string
		if err := rows.Scan(&lock.Token, &lock.Owner, &lock.Reason, &lock.Node, &acquiredAt, &expiresAt, &skus); err != nil {
			return err
		}
		lock.AcquiredAt, lock.ExpiresAt, lock.SKUs = fromMicros(acquiredAt), fromMicros(expiresAt), splitSKUs(skus)
		found(&lock)
		return nil
	}
}

func (b *batch) readLocks(s *session, requests []*ledger.Request) error {
	var named, actedOn []int64
	for _, request := range requests {
		named, actedOn = appendSet(named, request.Token), appendSet(actedOn, request.Needs.Lock)
	}
	for _, receipt := range b.book.Receipts {
		named = appendSet(named, receipt.Lock)
	}
	for i := range b.products {
		if fence := b.products[i].Fence; b.book.Stock.Now.Before(fence.Until) {
			named = append(named, fence.Token)
		}
	}
	if slices.ContainsFunc(requests, func(request *ledger.Request) bool { return request.Needs.NewLock }) {
		var err error
		if b.book.LastToken, err = s.number("SELECT MAX(token) FROM locks"); err != nil {
			return err
		}
	}
	b.storedLocks = map[int64]bool{}
	keep := scanLock(func(lock *ledger.Lock) { b.book.Locks[lock.Token], b.storedLocks[lock.Token] = lock, true })
	if err := eachIn(s, selectLocks(false)+" WHERE token IN (?)", sortedSet(named), keep); err != nil {
		return err
	}
	return eachIn(s, selectLocks(true)+" WHERE token IN (?)", sortedSet(actedOn), keep)
}

func (b *batch) saveLocks(ctx context.Context, out writer) {
	for _, token := range sortedSet(slices.Clone(b.book.Changes.Locks)) {
		switch lock := b.book.Locks[token]; {
		case lock == nil:
			out.exec(ctx, "DELETE FROM locks WHERE token = ?", token)
		case b.storedLocks[token]:
			out.exec(ctx, "UPDATE locks SET expires_at = ? WHERE token = ?", micros(lock.ExpiresAt), token)
		default:
			out.put(ctx, newLocks, token, lock.Owner, lock.Reason, lock.Node, micros(lock.AcquiredAt), micros(lock.ExpiresAt), joinSKUs(lock.SKUs))
		}
	}
}

// Locks returns the live locks, oldest first.
func (s *Store) Locks(ctx context.Context) ([]*ledger.Lock, error) {
	reader := s.reader(ctx)
	now, err := reader.now()
	if err != nil {
		return nil, unavailable(err)
	}
	var locks []*ledger.Lock
	err = reader.each(selectLocks(true)+" WHERE expires_at > ? ORDER BY token", []any{micros(now)},
		scanLock(func(lock *ledger.Lock) { locks = append(locks, lock) }))
	return locks, unavailable(err)
}

// LiveLocks returns, by token, those of the locks that are live, without their SKUs.
func (s *Store) LiveLocks(ctx context.Context, tokens []int64) (map[int64]*ledger.Lock, error) {
	reader := s.reader(ctx)
	now, err := reader.now()
	if err != nil {
		return nil, unavailable(err)
	}
	live := map[int64]*ledger.Lock{}
	err = eachIn(reader, selectLocks(false)+" WHERE token IN (?)", tokens, scanLock(func(lock *ledger.Lock) {
		if now.Before(lock.ExpiresAt) {
			live[lock.Token] = lock
		}
	}))
	return live, unavailable(err)
}

// ForgetLocks deletes the records of locks that expired before a time.
func (s *Store) ForgetLocks(ctx context.Context, before time.Time) error {
	return unavailable(s.writes.WithContext(ctx).Exec("DELETE FROM locks WHERE expires_at < ?", micros(before)).Error)
}
