package store_test

import (
	"fmt"
	"strings"
	"testing"
)

func TestAuditCatchesDamage(t *testing.T) {
	onBothDatabases(t, func(t *testing.T, f *fixture) {
		const middlePage = "id = (SELECT id FROM (SELECT id FROM journal_pages ORDER BY id LIMIT 1 OFFSET 1) AS page)"
		for damage, want := range map[string]string{
			"UPDATE stock SET available = available + 1 WHERE sku_key = 'a'":                "the journal says",
			"UPDATE stock SET available = available + 1, pre = pre - 1 WHERE sku_key = 'a'": "the orders say",
			"UPDATE stock SET locked = 0 WHERE sku_key = 'a'":                               "the orders say",
			"UPDATE stock SET sold = 9 WHERE sku_key = 'a'":                                 "the orders say",
			"UPDATE stock SET available = 0 WHERE sku_key = 'b'":                            "the locations add up",
			"UPDATE stock_locations SET available = 9 - available":                          "the journal says",
			"DELETE FROM stock_locations WHERE location_key = 'y'":                          "the journal says",
			"DELETE FROM stock WHERE sku_key = 'a'":                                         "the orders say",
			"DELETE FROM orders WHERE id = 'paid'":                                          "the orders say",
			"UPDATE orders SET status = 'paid' WHERE id = 'held'":                           "not the order's own",
			"UPDATE orders SET due_at = 0 WHERE id = 'held'":                                "not the order's own",
			"UPDATE orders SET customer = 'bob' WHERE id = 'held'":                          "not the order's own",
			"UPDATE orders SET body = 'junk' WHERE id = 'held'":                             "damaged",
			"DELETE FROM journal_pages WHERE " + middlePage:                                 "no entry in the journal",
			"UPDATE journal_pages SET body = 'junk' WHERE " + middlePage:                    "damaged",
		} {
			f.empty()
			f.do("count - A:10 B@x:4 B@y:5")
			f.do("cart cart A:1", "order held A:2 B:1")
			f.do("sell paid A:3")
			f.checkAudit()
			must(f.raw.Exec(damage))
			if report, err := f.Audit(t.Context()); err != nil || !strings.Contains(fmt.Sprint(report.Problems), want) {
				t.Errorf("after %s the audit found %+v (%v), want %q", damage, report.Problems, err, want)
			}
		}
	})
}
