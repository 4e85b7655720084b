package store

import (
	"context"
	"database/sql"
	"time"

	"github.com/klauspost/compress/s2"
	"github.com/tinylib/msgp/msgp"

	"github.com/stocklock/stocklock/internal/ledger"
	"github.com/stocklock/stocklock/inventory"
)

const (
	// positionBits is the room that a page's id, or an order's number, has for its position in its commit.
	positionBits = 16
	// pageBytes closes a page while, once it is compressed, InnoDB can usually still keep it inside its row.
	pageBytes = 12 << 10
)

var newPages = newTable("journal_pages", "id, body", 0)

// Page is some of the entries of one commit. Packing them saves a row for each line.
type Page struct {
	ID      int64
	Time    time.Time
	Entries []ledger.Entry
}

// Totals sums the stock of all products, or is what a commit added to that.
type Totals struct {
	Products int64
	Units    inventory.Counts
}

type packedPage struct {
	body    []byte
	entries []ledger.Entry
}

// packJournal cuts entries into pages. A page's body is its time and then its entries, compressed,
// since names repeat and the database's work grows with the bytes.
func packJournal(now time.Time, entries []ledger.Entry) ([]packedPage, error) {
	var pages []packedPage
	var body []byte
	first := 0
	for i := range entries {
		if body == nil {
			const typicalEntryBytes = 256
			body = msgp.AppendInt64(make([]byte, 0, min(2*pageBytes, typicalEntryBytes*(len(entries)-i))), micros(now))
		}
		var err error
		if body, err = entries[i].MarshalMsg(body); err != nil {
			return nil, damaged("a journal entry", err)
		}
		if len(body) >= pageBytes || i == len(entries)-1 {
			pages = append(pages, packedPage{s2.Encode(nil, body), entries[first : i+1]})
			body, first = nil, i+1
		}
	}
	return pages, nil
}

// scanPage makes a scanner of rows that select a page's id and body.
func scanPage(found func(*Page)) func(*sql.Rows) error {
	return func(rows *sql.Rows) error {
		var id int64
		var body sql.RawBytes
		if err := rows.Scan(&id, &body); err != nil {
			return err
		}
		page, err := decodePage(id, body)
		if err == nil {
			found(page)
		}
		return err
	}
}

func decodePage(id int64, body []byte) (*Page, error) {
	body, err := s2.Decode(nil, body)
	if err != nil {
		return nil, damaged("a journal page", err)
	}
	at, rest, err := msgp.ReadInt64Bytes(body)
	page := &Page{ID: id, Time: fromMicros(at)}
	for err == nil && len(rest) > 0 {
		page.Entries = append(page.Entries, ledger.Entry{})
		rest, err = page.Entries[len(page.Entries)-1].UnmarshalMsg(rest)
	}
	return page, damaged("a journal page", err)
}

const selectPagesByID = "SELECT id, body FROM journal_pages WHERE id IN (?) ORDER BY id"

func (b *batch) totalsChange() Totals {
	var change Totals
	for i := range b.products {
		row := &b.products[i]
		change.Units = change.Units.Plus(row.Counts()).Minus(row.stored.Counts())
		if row.Stocked() {
			change.Products++
		}
		if row.stored.Stocked() {
			change.Products--
		}
	}
	return change
}

// insertCommit returns the id of the commit's first page. The products are
// locked by now, so each product's pages are in commit order.
func insertCommit(ctx context.Context, conn *sql.Conn, outcome *Outcome, pages int, change Totals) (int64, error) {
	result, err := conn.ExecContext(ctx,
		"INSERT INTO journal (committed_at, pages, event_types, products, available, pre, locked, sold) VALUES (?, ?, ?, ?, ?, ?, ?, ?)",
		micros(outcome.Now), pages, int64(outcome.EventTypes), change.Products,
		change.Units.Available, change.Units.Pre, change.Units.Locked, change.Units.Sold)
	if err != nil {
		return 0, err
	}
	id, err := result.LastInsertId()
	return id << positionBits, err
}

func savePages(ctx context.Context, out writer, firstID int64, pages []packedPage) {
	for i, page := range pages {
		out.put(ctx, newPages, firstID+int64(i), page.body)
	}
}

// LatestPages returns the last few pages of the journal, newest first.
func (s *Store) LatestPages(ctx context.Context, limit int) ([]*Page, error) {
	var pages []*Page
	err := s.reader(ctx).each("SELECT id, body FROM journal_pages ORDER BY id DESC LIMIT ?", []any{limit},
		scanPage(func(page *Page) { pages = append(pages, page) }))
	return pages, unavailable(err)
}
