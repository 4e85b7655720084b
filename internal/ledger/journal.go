package ledger

import (
	"slices"

	"github.com/stocklock/stocklock/inventory"
	"github.com/stocklock/stocklock/orders"
)

//go:generate msgp -file journal.go -o codec_gen.go -io=false -tests=false

// The fields of these types are stored by position, so a new one goes last.
//msgp:vartuple Entry OrderChange ForcedLock Drift
//msgp:replace orders.Status with:string

// Cause says why something changed. The values are part of the API.
type Cause string

// The causes of journal entries.
const (
	CauseCart     Cause = "cart"
	CauseOrder    Cause = "order"
	CauseSale     Cause = "sale"
	CauseEdit     Cause = "edit"
	CauseCheckout Cause = "checkout"
	CausePay      Cause = "pay"
	CauseCancel   Cause = "cancel"
	CauseExtend   Cause = "extend"
	CauseExpire   Cause = "expire"
	CauseRefund   Cause = "refund"
	CauseSet      Cause = "set"
	CauseImport   Cause = "import"
	CauseAdjust   Cause = "adjust"
	CauseTransfer Cause = "transfer"
	CauseRetire   Cause = "retire"
	CauseKit      Cause = "kit"
	CauseForce    Cause = "force"
	CauseDrift    Cause = "drift"
)

// SystemActor is the actor of what the service does by itself.
const SystemActor = "system"

// Entry is the journal's record of one accepted request.
type Entry struct {
	Cause         Cause
	Actor, Reason string
	Order         *OrderChange
	Moves         []inventory.Move
	Alerts        []inventory.Alert
	Forced        *ForcedLock
	Drifts        []Drift
}

// OrderChange says what an entry did to an order.
type OrderChange struct {
	ID, Customer string
	// From is empty for a new order.
	From, To orders.Status
	Revision int64
}

// ForcedLock describes a lock that was released by somebody other than its holder.
type ForcedLock struct {
	ID, Owner string
}

// Drift describes a cached count that was found to be wrong.
type Drift struct {
	SKU              string
	Cached, Sellable int64
}

// movesPerEntry splits a bulk change, so that reading one product's history
// does not mean decoding ten thousand others'.
const movesPerEntry = 128

// appendEntry adds an entry to a journal. An order's entry always stays whole.
func appendEntry(journal []Entry, entry Entry) []Entry {
	if entry.Order != nil || len(entry.Moves) <= movesPerEntry {
		return append(journal, entry)
	}
	for moves := range slices.Chunk(entry.Moves, movesPerEntry) {
		journal = append(journal, Entry{Cause: entry.Cause, Actor: entry.Actor, Reason: entry.Reason, Moves: moves})
	}
	for alerts := range slices.Chunk(entry.Alerts, movesPerEntry) {
		journal = append(journal, Entry{Cause: entry.Cause, Actor: entry.Actor, Alerts: alerts})
	}
	return journal
}

// FlowBefore returns the Flow of a move's level just before it.
func (e *Entry) FlowBefore(move *inventory.Move) int64 {
	if e.Cause == CauseSet || e.Cause == CauseImport || e.Cause == CauseRetire {
		return move.After.Flow()
	}
	return move.After.Flow() - move.Change.OnHand()
}
