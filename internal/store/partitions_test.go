package store_test

import (
	"database/sql"
	"strings"
	"testing"

	"github.com/stocklock/stocklock/internal/store"
	"github.com/stocklock/stocklock/internal/testenv"
)

func TestPartitionsAreMadeAtFirstStartOnly(t *testing.T) {
	dsn := testenv.MySQL(t)
	open := func(partitions int) (*store.Store, error) {
		server := mysqlServer(dsn)
		server.Partitions = partitions
		return store.OpenMySQL(t.Context(), server)
	}
	f := newFixture(t, must(open(4)), must(sql.Open("mysql", dsn)))
	if got := f.count("information_schema.partitions WHERE table_schema = DATABASE() AND table_name = 'stock' AND partition_method = 'KEY'"); got != 4 {
		t.Errorf("there are %d partitions", got)
	}
	f.do("count all A:5 B:5 C:5 D:5 E:5 F:5", "order o F:1 A:1 D:1 C:1")
	var skus string
	for _, product := range must(f.Products(t.Context(), store.ProductFilter{}, store.Paging{Limit: 10})).Items {
		skus += product.SKU
	}
	if skus != "ABCDEF" {
		t.Errorf("the list is %s", skus)
	}
	f.checkAudit()

	must(open(4)).Close()
	must(open(0)).Close()
	if _, err := open(8); err == nil || !strings.Contains(err.Error(), "only at first start") {
		t.Errorf("with another count: %v", err)
	}
}
