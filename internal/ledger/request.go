// Package ledger decides a batch of requests, one after another, against the
// records that they name, and keeps the journal entries for what it accepts.
// It is pure: the store loads a Book, and saves what has changed in it.
package ledger

import (
	"crypto/sha256"
	"slices"

	"github.com/stocklock/stocklock/inventory"
	"github.com/stocklock/stocklock/orders"
)

// Command is a checked change, made by one of this package's constructors.
type Command struct {
	Needs Needs

	cause  Cause
	reason string
	// act makes the command safe to retry under its own id.
	act   Receipt
	apply func(*decision) error
	// show names the products that the result has.
	show []inventory.Key
}

// Needs names what must be loaded to decide a command.
type Needs struct {
	// Claim has the products to lock in the lock store, and Products any others to load.
	Claim, Products []inventory.Key
	// Order is loaded with its products. NewOrder is only looked up.
	Order, NewOrder string
	// Limits is set if the command can add to what a customer has: Customer, or else the order's.
	Limits   bool
	Customer string
	// Lock is the token of a lock to load with its products' names.
	Lock int64
	// NewLock is set if the command needs the book's LastToken.
	NewLock bool
	Sale    string
}

// Add extends the needs with what an attempt turned out to lack.
func (n *Needs) Add(more *inventory.Unprepared) {
	if more.Claim {
		n.Claim = union(n.Claim, more.Keys)
	} else {
		n.Products = union(n.Products, more.Keys)
	}
}

func union(a, b []inventory.Key) []inventory.Key {
	keys := slices.Concat(a, b)
	slices.Sort(keys)
	return slices.Compact(keys)
}

// Lines measures the work, so that batches and queues can be bounded.
func (n *Needs) Lines() int { return max(1, len(n.Claim)+len(n.Products)) }

// Request is a command with the facts about who sent it.
type Request struct {
	Command
	Actor string
	// Token is the lock token that came with the request, or zero.
	Token int64
	// Retry makes any command safe to retry. It may be zero.
	Retry Receipt
}

// Receipts returns those that the request would leave. Either may be zero.
func (r *Request) Receipts() [2]Receipt { return [2]Receipt{r.act, r.Retry} }

// Result is what an accepted request has to show.
type Result struct {
	// Created is false for a retry.
	Created  bool
	Order    *orders.Order
	Products []inventory.Product
	Outcomes []inventory.Outcome
	Lock     *Lock
	Sale     *inventory.Sale
}

// Verdict is the answer to one request. Err is a *inventory.Refusal, an
// *inventory.Unprepared, or a bug; with any of them, the request changed nothing.
type Verdict struct {
	Result Result
	Err    error
}

// Receipt records that a request was carried out.
type Receipt struct {
	Key         ReceiptKey
	Fingerprint uint64
	// Lock is the token of the lock that the request took, or zero.
	Lock int64
}

// ReceiptKey is a digest of an id and the scope in which it is unique.
type ReceiptKey [16]byte

// IdempotencyReceipt is the receipt for a key that is unique over the whole API.
func IdempotencyReceipt(key string, fingerprint uint64) Receipt {
	return newReceipt("request", "", key, fingerprint)
}

func newReceipt(kind, scope, id string, fingerprint uint64) Receipt {
	// None of the three may contain a control character.
	digest := sha256.Sum256([]byte(kind + "\x00" + scope + "\x00" + id))
	return Receipt{Key: ReceiptKey(digest[:len(ReceiptKey{})]), Fingerprint: fingerprint}
}

// IsZero reports the absence of a receipt.
func (r Receipt) IsZero() bool { return r.Key == ReceiptKey{} }

// MaxReasonLength is the most characters in a reason.
const MaxReasonLength = 500

func checkReason(reason string) error { return inventory.CheckText("reason", reason, MaxReasonLength) }

func checkActID(id string) error {
	if id == "" {
		return inventory.Invalid("id", "is needed, or an Idempotency-Key header, so that a retry acts only once")
	}
	return inventory.CheckID("id", id)
}

// Acknowledge is the command that changes nothing, for a request that only leaves its receipt.
func Acknowledge() Command { return Command{apply: func(*decision) error { return nil }} }
