package ledger

import (
	"cmp"
	"strconv"
	"strings"
	"time"

	"github.com/stocklock/stocklock/inventory"
)

const (
	// LockTTL is how long a lock lasts unless it says otherwise.
	LockTTL = time.Minute
	// MaxSKUs is the most products in one lock or sale.
	MaxSKUs = 10_000

	lockIDPrefix = "lock-"
	lockIDBase   = 36
)

// Lock keeps a set of products for one caller, as for a stock count.
type Lock struct {
	// Token is at least the microsecond of the grant, so it keeps growing even
	// after the database is restored, and it fits in 53 bits until the year 2255.
	Token               int64
	Owner, Reason, Node string
	// SKUs is loaded only for a command on the lock itself.
	SKUs                  []string
	AcquiredAt, ExpiresAt time.Time
}

// ID names the lock in the API.
func (l *Lock) ID() string { return lockIDPrefix + strconv.FormatInt(l.Token, lockIDBase) }

// LockToken returns the token of the lock with an ID, if that is such an ID.
func LockToken(id string) (int64, bool) {
	digits, found := strings.CutPrefix(id, lockIDPrefix)
	token, err := strconv.ParseInt(digits, lockIDBase, 64)
	return token, found && err == nil && token > 0
}

// Acquire locks the existing products that lock names, for its owner and reason.
func Acquire(lock Lock, ttl time.Duration) (Command, error) {
	skus, keys, err := distinctSKUs(lock.SKUs)
	return Command{Needs: Needs{Claim: keys, NewLock: true}, apply: func(d *decision) error {
		granted := lock
		granted.AcquiredAt, granted.ExpiresAt = d.Stock.Now, d.Stock.Now.Add(ttl)
		atLeast := max(d.Stock.Now.UnixMicro(), d.LastToken+1)
		var err error
		if granted.Token, err = d.Stock.Grant(skus, atLeast, granted.ExpiresAt); err != nil {
			return err
		}
		granted.SKUs = make([]string, len(keys))
		for i, key := range keys {
			granted.SKUs[i] = d.Stock.Product(key).SKU
		}
		d.keepLock(&granted)
		d.LastToken, d.result.Created = granted.Token, true
		return nil
	}}, cmp.Or(err, inventory.CheckID("owner", lock.Owner), checkReason(lock.Reason))
}

// Renew makes a live lock last for ttl from now. With a ttl of zero it lasts for LockTTL, unless it already has longer.
func Renew(token int64, ttl time.Duration) Command {
	return Command{Needs: Needs{Lock: token}, apply: func(d *decision) error {
		if !d.isLive(token) {
			return LockLost()
		}
		renewed := *d.Locks[token]
		renewed.ExpiresAt = d.Stock.Now.Add(cmp.Or(ttl, max(LockTTL, renewed.ExpiresAt.Sub(d.Stock.Now))))
		if err := d.Stock.Refence(renewed.SKUs, token, renewed.ExpiresAt); err != nil {
			return err
		}
		d.keepLock(&renewed)
		return nil
	}}
}

// Release ends a lock for its holder. A lock that has ended is left as it is.
func Release(token int64) Command {
	return Command{Needs: Needs{Lock: token}, apply: func(d *decision) error { return d.release(token) }}
}

// Force ends a lock for somebody other than its holder, and records why.
func Force(token int64, reason string) (Command, error) {
	return Command{Needs: Needs{Lock: token}, cause: CauseForce, reason: reason, apply: func(d *decision) error {
		if d.isLive(token) {
			d.entry.Forced = &ForcedLock{ID: d.Locks[token].ID(), Owner: d.Locks[token].Owner}
		}
		return d.release(token)
	}}, CheckForceReason(reason)
}

// CheckForceReason refuses a forced release that does not say why.
func CheckForceReason(reason string) error {
	if strings.TrimSpace(reason) == "" {
		return inventory.Invalid("reason", "is needed to force a release; the holder sends its Lock-Token instead")
	}
	return checkReason(reason)
}

// ReportForced records that a lock which only the lock store knew was forced out.
func ReportForced(id, owner, reason string) Command {
	return Command{cause: CauseForce, reason: reason, apply: func(d *decision) error {
		d.entry.Forced = &ForcedLock{ID: id, Owner: owner}
		return nil
	}}
}

func (d *decision) release(token int64) error {
	lock := d.Locks[token]
	if lock == nil {
		return nil
	}
	if err := d.Stock.Refence(lock.SKUs, token, time.Time{}); err != nil {
		return err
	}
	delete(d.Locks, token)
	d.Changes.Locks = append(d.Changes.Locks, token)
	return nil
}

func (d *decision) keepLock(lock *Lock) {
	d.Locks[lock.Token], d.result.Lock = lock, lock
	d.Changes.Locks = append(d.Changes.Locks, lock.Token)
}

func (b *Book) isLive(token int64) bool {
	lock := b.Locks[token]
	return lock != nil && b.Stock.Now.Before(lock.ExpiresAt)
}

// LockLost builds the refusal of a request whose lock has ended.
func LockLost() error {
	return inventory.Refuse(inventory.LockLost, "the lock has expired or was released; take it again, and check what changed meanwhile")
}

// distinctSKUs checks a list of products, and drops repeats.
func distinctSKUs(skus []string) ([]string, []inventory.Key, error) {
	if len(skus) == 0 || len(skus) > MaxSKUs {
		return nil, nil, inventory.Invalid("skus", "must have from 1 to %d entries", MaxSKUs)
	}
	var distinct []string
	var keys []inventory.Key
	seen := make(map[inventory.Key]bool, len(skus))
	for i, sku := range skus {
		key, err := inventory.ParseName("skus["+strconv.Itoa(i)+"]", sku)
		if err != nil {
			return nil, nil, err
		}
		if !seen[key] {
			seen[key], distinct, keys = true, append(distinct, sku), append(keys, key)
		}
	}
	return distinct, keys, nil
}
