package store

import (
	"context"
	"database/sql"

	"github.com/stocklock/stocklock/internal/ledger"
	"github.com/stocklock/stocklock/inventory"
)

// rowsPerAuditQuery keeps each query of the audit short.
const rowsPerAuditQuery = 2000

// Audit checks the counters against the orders and the journal, in one snapshot, without holding up any write.
func (s *Store) Audit(ctx context.Context) (ledger.Report, error) {
	select {
	case s.auditing <- struct{}{}:
		defer func() { <-s.auditing }()
	case <-ctx.Done():
		return ledger.Report{}, unavailable(ctx.Err())
	}
	var audit ledger.Audit
	err := s.snapshot(ctx, func(snapshot *session) error {
		pruned, err := snapshot.number("SELECT pruned_seq FROM journal_head")
		if err != nil {
			return err
		}
		audit.Pruned = pruned > 0
		for _, step := range []func(*ledger.Audit) error{snapshot.auditOrders, snapshot.auditPrunedUnits, snapshot.auditJournal, snapshot.auditProducts} {
			if err := step(&audit); err != nil {
				return err
			}
		}
		return nil
	})
	return audit.Finish(), unavailable(err)
}

// eachFrom repeats a query that selects rows after a number, which scan advances, until it stops advancing.
func (s *session) eachFrom(query string, after *int64, scan func(*sql.Rows) error) error {
	for before := int64(-1); before != *after; {
		before = *after
		if err := s.each(query, []any{before, rowsPerAuditQuery}, scan); err != nil {
			return err
		}
	}
	return nil
}

func (s *session) auditOrders(audit *ledger.Audit) error {
	var number, due int64
	var id, status, customer, body sql.RawBytes
	return s.eachFrom("SELECT "+orderColumns+" FROM orders WHERE number > ? ORDER BY number LIMIT ?", &number, func(rows *sql.Rows) error {
		if err := rows.Scan(&number, &id, &status, &customer, &due, &body); err != nil {
			return err
		}
		order, err := decodeOrder(body)
		if err != nil {
			audit.Flag(ledger.Problem{Order: string(id)}, "%v", err)
			return nil
		}
		if string(id) != order.ID || string(status) != string(order.Status) || string(customer) != order.Customer || due != micros(dueAt(order)) {
			audit.Flag(ledger.Problem{Order: order.ID}, "the id, status, customer or deadline in the order's row is not the order's own")
		}
		audit.AddOrder(order)
		return nil
	})
}

func (s *session) auditPrunedUnits(audit *ledger.Audit) error {
	return s.each("SELECT sku, location, sold FROM pruned_units", nil, func(rows *sql.Rows) error {
		var sku, location string
		var counts inventory.Counts
		err := rows.Scan(&sku, &location, &counts.Sold)
		audit.AddUnits(sku, location, counts)
		return err
	})
}

func (s *session) auditJournal(audit *ledger.Audit) error {
	var id int64
	var body sql.RawBytes
	return s.eachFrom("SELECT id, body FROM journal_pages WHERE id > ? ORDER BY id LIMIT ?", &id, func(rows *sql.Rows) error {
		if err := rows.Scan(&id, &body); err != nil {
			return err
		}
		page, err := decodePage(id, body)
		if err != nil {
			audit.Flag(ledger.Problem{}, "%v", err)
			return nil
		}
		for i := range page.Entries {
			audit.AddEntry(&page.Entries[i])
		}
		return nil
	})
}

func (s *session) auditProducts(audit *ledger.Audit) error {
	for after := ""; ; {
		rows, err := s.productsWhere(" WHERE sku_key > ? ORDER BY sku_key LIMIT ?", after, rowsPerAuditQuery)
		if err != nil || len(rows) == 0 {
			return err
		}
		for i := range rows {
			row := &rows[i]
			if counts := row.Counts(); row.totals != counts {
				audit.Flag(ledger.Problem{SKU: row.SKU}, "the totals are %+v, but the locations add up to %+v", row.totals, counts)
			}
			audit.AddProduct(&row.Product)
		}
		after = string(rows[len(rows)-1].Key)
	}
}
