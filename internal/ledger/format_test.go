package ledger_test

import (
	"encoding/hex"
	"fmt"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/tinylib/msgp/msgp"

	"github.com/stocklock/stocklock/internal/ledger"
	"github.com/stocklock/stocklock/internal/ledger/ledgertest"
	"github.com/stocklock/stocklock/inventory"
	"github.com/stocklock/stocklock/orders"
)

// Databases hold the bytes in this file. If a test here fails, stored records may no longer be read, or retries recognised.

func checkFormat[Record any, Codec interface {
	*Record
	msgp.Marshaler
	msgp.Unmarshaler
}](t *testing.T, record Codec, golden string) {
	t.Helper()
	if encoded, err := record.MarshalMsg(nil); err != nil || hex.EncodeToString(encoded) != golden {
		t.Errorf("encoded as %x (%v)", encoded, err)
	}
	stored, _ := hex.DecodeString(golden)
	decoded := Codec(new(Record))
	if rest, err := decoded.UnmarshalMsg(stored); err != nil || len(rest) > 0 || !cmp.Equal(record, decoded) {
		t.Errorf("decoded with %d bytes left (%v):\n%s", len(rest), err, cmp.Diff(record, decoded))
	}
}

func TestStoredOrder(t *testing.T) {
	checkFormat(t, &orders.Order{
		ID: "o-1", Status: orders.Locked, Customer: "ann", Metadata: []byte(`{"a":1}`),
		Lines: []orders.Line{{
			SKU: "K", Location: "x", Units: orders.Tally{Held: 1, Sold: 2, Refunded: 3, Released: 4}, Since: 5,
			Recipe:      []inventory.Component{{SKU: "A", Quantity: 6}},
			Allocations: []orders.Allocation{{Component: "A", Location: "X", Units: orders.Tally{Held: 7}, Sale: 8}},
		}},
		ExpiresAt: opening, Fingerprint: 1 << 63, CheckedOut: true, Closed: true, Revision: 9,
		Steps: []orders.Step{{Time: opening.Add(time.Microsecond), Cause: "order", Status: orders.Cart, Actor: "shop"}},
		Rejection: &inventory.Refusal{
			Code: inventory.UnknownSKU, Detail: "d", Field: "f", State: "s", SKUs: []string{"B"},
			Shortages: []inventory.Shortage{{SKU: "C", Location: "y", Requested: 10, Available: -11, Sellable: 12}},
		},
	}, ""+
		"9da36f2d31a66c6f636b6564a3616e6ec4077b2261223a317d9196a14ba17894010203049192a141069194a141a15894070000000805d6ff70dc5710"+
		"cf8000000000000000c3c2c3099194d7ff00000fa070dc5710a56f72646572a463617274a473686f7096ab756e6b6e6f776e5f736b75a164a166a173"+
		"91a1429195a143a1790af50c")
}

func TestStoredJournalEntry(t *testing.T) {
	checkFormat(t, &ledger.Entry{
		Cause: ledger.CausePay, Actor: "shop", Reason: "why",
		Order: &ledger.OrderChange{ID: "o-1", Customer: "ann", From: orders.Locked, To: orders.Paid, Revision: 2},
		Moves: []inventory.Move{{
			SKU: "A", Change: inventory.Counts{Locked: -1, Sold: 1},
			After: inventory.Level{Location: "x", Counts: inventory.Counts{Available: 3, Pre: 4, Locked: 5, Sold: 6}, Recounted: 7},
		}},
		Alerts: []inventory.Alert{{Kind: inventory.AlertLow, SKU: "A", Available: 8, Sellable: 9}},
		Forced: &ledger.ForcedLock{ID: "lock-1", Owner: "bob"},
		Drifts: []ledger.Drift{{SKU: "B", Cached: 10, Sellable: 11}},
	}, ""+
		"98a3706179a473686f70a377687995a36f2d31a3616e6ea66c6f636b6564a470616964029193a141940000ff0193a1789403040506079194a973746f"+
		"636b2e6c6f77a141080992a66c6f636b2d31a3626f629193a1420a0b")
}

func TestStoredFingerprints(t *testing.T) {
	shop := newShop()
	for _, line := range []string{
		"count - A@x:9 B:9", "order o A@x:2 B:1 customer=ann ttl=60", "pay o A:1 id=p", "refund o A:1 id=r restock",
		"adjust A delta=1 at=x to=y reason=why id=a", "sale s A:1 B:1 limit=2 starts=10 key=k",
	} {
		if err := shop.do(t, ledgertest.Parse(line)).Err; err != nil {
			t.Fatal(line, err)
		}
	}
	got := map[string]string{
		"order": fmt.Sprintf("%016x", shop.Orders["o"].Fingerprint),
		"sale":  fmt.Sprintf("%016x", shop.Stock.Sales[shop.Product("A").Sale].Fingerprint),
	}
	for key, receipt := range shop.Receipts {
		got[hex.EncodeToString(key[:])] = fmt.Sprintf("%016x", receipt.Fingerprint)
	}
	want := map[string]string{
		"061d6ede6e57f183d3a43f06ad9665f5": "6ee26fe897ce4e54",
		"0e21142216ffc7293a21b4b0e126670b": "6210e59051e6ce94",
		"1177bf720c2a309119bce84d85bf89e8": "041c041b04f48935",
		"7309057ab1655c79d1035e66bcfffb88": "fc75a4ba5e92c64b",
		"order":                            "557198ae88ff1933",
		"sale":                             "e6ee65d122d3126a",
	}
	if !cmp.Equal(got, want) {
		t.Errorf("got %#v", got)
	}
}
