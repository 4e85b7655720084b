package flash_test

import (
	"crypto/rand"
	"fmt"
	"strings"
	"sync"
	"testing"

	"github.com/stocklock/stocklock/api"
	"github.com/stocklock/stocklock/internal/apitest"
	"github.com/stocklock/stocklock/internal/testenv"
)

func TestAvailabilityFollowsEveryRule(t *testing.T) {
	t.Parallel()
	for _, mode := range []string{"double-delete", "binlog"} {
		t.Run(mode, func(t *testing.T) {
			r := newRig(t, "--cache-sync", mode)
			writer, reader := r.node(), r.node()
			expect := func(mug, kit int) {
				t.Helper()
				want := fmt.Sprintf(`{"items": [{"sellable": %d}, {"sellable": %d}]}`, mug, kit)
				reader.Await("/v1/availability?sku=mug&sku=kit", want)
				writer.Get("/v1/availability?sku=mug&sku=kit").Is(200, want)
				r.awaitCached(reader, "mug")
			}
			expect(0, 0)
			writer.stock("Mug@north:6 Mug@south:4")
			writer.Do("PUT /v1/bundles/Pair", `{"components": %s}`, apitest.Items("Mug:2")).Is(200)
			writer.Do("PUT /v1/bundles/Kit", `{"components": %s}`, apitest.Items("Pair:1")).Is(200)
			expect(10, 5)
			writer.Do("PUT /v1/stock/Mug", `{"floor": 1}`).Is(200)
			expect(8, 4)
			reader.Get("/v1/availability?sku=MUG&sku=None").Is(200, `{"items": [{"sku": "Mug", "available": 10}, {"sku": "None", "available": 0}]}`)
			writer.order("o", "Kit:1", `"paid": true`).Is(201)
			expect(6, 3)
			writer.Do("POST /v1/orders/o/refunds", orderBody("r", "Kit:1", `"restock": true`)).Is(200)
			writer.Do("PUT /v1/bundles/Pair", `{"components": %s}`, apitest.Items("Mug:3")).Is(200)
			expect(8, 2)
			writer.Do("DELETE /v1/stock/Mug", "").Is(204)
			expect(0, 0)
		})
	}
}

func TestReconcileRepairsWhatWasChangedByHand(t *testing.T) {
	r := newRig(t)
	s := r.node()
	s.stock("A:5 B:5")
	// The second delete of the change above, or a slow beat, may still empty the cache.
	await(t, "a stale entry is repaired", func() bool {
		r.awaitCached(s, "a")
		r.awaitCached(s, "b")
		r.sql("UPDATE stock SET available = available + 1 WHERE sku_key = 'a'")
		return s.Do("POST /v1/reconcile", "").Has(`{"checked": 2, "repaired": 1}`)
	})
	s.Get("/v1/availability?sku=A").Is(200, fmt.Sprintf(`{"items": [{"available": %d}]}`, apitest.Decode[api.Stock](s.Get("/v1/stock/A")).Available))
	s.Await("/v1/events?type=cache.drift&limit=1", `{"items": [{"data": {"sku": "A"}}]}`)
	s.Do("POST /v1/reconcile", "").Is(200, `{"repaired": 0}`)
}

func TestReconcileRunsByItself(t *testing.T) {
	r := newRig(t, "--reconcile-interval=1s")
	s := r.node()
	s.stock("Old:1")
	r.awaitCached(s, "new")
	r.sql("INSERT INTO stock (sku_key, location_key, details, version, updated_at, available, pre, locked, sold, low, history) " +
		"SELECT 'new', location_key, REPLACE(details, 'Old', 'New'), 1, 0, 7, 0, 0, 0, 0, '' FROM stock")
	s.Await("/v1/events?type=cache.drift", `{"items": [{"data": {"sku": "New"}}]}`)
	s.awaitSellable("new", 7)
}

func TestWorkInFlightIsNoDrift(t *testing.T) {
	r := newRig(t)
	seller, checker := r.node(), r.node()
	seller.sell("A:300")
	var checking sync.WaitGroup
	done := make(chan struct{})
	checking.Go(func() {
		for {
			checker.Get("/v1/availability?sku=A").Is(200)
			checker.Do("POST /v1/reconcile", "").Is(200, `{"repaired": 0}`)
			select {
			case <-done:
				return
			default:
			}
		}
	})
	apitest.Together(4, func(buyer int) (last *apitest.Answer) {
		for i := range 75 {
			last = seller.order(fmt.Sprint(buyer, "-", i), "A:1").Is(201)
		}
		return last
	})
	close(done)
	checking.Wait()
	checker.awaitGate(0)
	checker.Get("/v1/events?type=cache.drift").Is(200, `{"items": []}`)
}

// These share a server of their own, whose statements can be counted and whose binlog can be purged.
func TestOnOwnMySQL(t *testing.T) {
	t.Parallel()
	server := testenv.OwnMySQL(t)
	status, compress, reset := "SHOW BINARY LOG STATUS", "SET binlog_transaction_compression = ON", "RESET BINARY LOGS AND GTIDS TO 100"
	if strings.Contains(server.Version, "MariaDB") {
		status, compress, reset = "SHOW MASTER STATUS", "SET GLOBAL log_bin_compress = ON, log_bin_compress_min_len = 10", "RESET MASTER TO 100"
	}
	newRig := func(t *testing.T, flags ...string) *rig {
		dsn, err := server.CreateDatabase()
		must(t, err)
		return newRigOn(t, dsn, flags...)
	}

	t.Run("many misses share a read", func(t *testing.T) {
		r := newRig(t)
		s := r.node()
		r.awaitCached(s, "warm")
		r.sql("SET GLOBAL log_output = 'TABLE', GLOBAL general_log = ON")
		defer r.sql("SET GLOBAL general_log = OFF")
		// On a busy machine a late beat can empty the cache under a crowd, so another is sent.
		await(t, "a crowd costs exactly one read", func() bool {
			sku := strings.ToLower(rand.Text())
			same(t, "answers", apitest.Together(100, func(int) *apitest.Answer { return s.Get("/v1/availability?sku=" + sku) }), "200:100")
			var reads int
			must(t, r.db.QueryRow("SELECT COUNT(*) FROM mysql.general_log WHERE argument LIKE ?", "SELECT sku_key%"+sku+"%").Scan(&reads))
			return reads == 1
		})
	})

	t.Run("the binlog shows changes by hand", func(t *testing.T) {
		r := newRig(t, "--cache-sync=binlog")
		s := r.node()
		s.stock("A:5 B@north:1 B@south:1 C:1 D:9 E@north:1 E@south:1")
		r.awaitSettled(s, status, "a")
		// The settings must apply to the statements after them.
		r.db.SetMaxOpenConns(1)
		for _, change := range []struct {
			key, sql string
			want     int
		}{
			{"a", "UPDATE stock SET available = 6 WHERE sku_key = 'a'", 6},
			{"b", "UPDATE stock_locations SET available = 4 WHERE sku_key = 'b'", 8},
			{"c", "SET binlog_row_image = MINIMAL; UPDATE stock SET available = 7 WHERE sku_key = 'c'", 7},
			{"d", "FLUSH BINARY LOGS;" + compress + "; UPDATE stock SET available = 5 WHERE sku_key = 'd'", 5},
			{"e", "TRUNCATE stock_locations", 0},
		} {
			r.awaitCached(s, change.key)
			for statement := range strings.SplitSeq(change.sql, ";") {
				r.sql(statement)
			}
			s.awaitSellable(change.key, change.want)
		}
	})

	t.Run("the binlog is resumed, or else the cache is reloaded", func(t *testing.T) {
		r := newRig(t, "--cache-sync=binlog")
		s, node := r.process()
		s.stock("A:5 B:5")
		restart := func(meanwhile ...string) (keptCache bool) {
			r.awaitSettled(s, status, "a")
			must(t, node.Terminate())
			epoch := r.redis.Get(t.Context(), r.key("epoch")).Val()
			for _, statement := range meanwhile {
				r.sql(statement)
			}
			s, node = r.process()
			r.awaitCached(s, "b")
			return r.redis.Get(t.Context(), r.key("epoch")).Val() == epoch
		}
		same(t, "the cache is kept", restart("UPDATE stock SET available = 6 WHERE sku_key = 'a'", "FLUSH BINARY LOGS"), true)
		s.awaitSellable("a", 6)
		same(t, "the cache is kept", restart("UPDATE stock SET available = 7", reset), false)
		s.awaitSellable("a", 7)
	})

	t.Run("a user who may not read the binlog is told so", func(t *testing.T) {
		r := newRig(t, "--cache-sync=binlog")
		r.sql("CREATE USER plain IDENTIFIED BY 'sesame'")
		r.sql("GRANT ALL ON * TO plain")
		r.flags[2] = strings.Replace(r.flags[2], "root", "plain:sesame", 1)
		for _, privilege := range []string{"REPLICATION CLIENT", "REPLICATION SLAVE"} {
			if _, err := testenv.StartNode(r.flags...); err == nil || !strings.Contains(err.Error(), privilege) || strings.Contains(err.Error(), "sesame") {
				t.Errorf("without %s, the start gave %v", privilege, err)
			}
			r.sql("GRANT " + privilege + " ON *.* TO plain")
		}
		r.awaitCached(r.node(), "a")
	})
}

// awaitSettled returns once a product is cached and no delete is still to come, which a saved position shows.
func (r *rig) awaitSettled(s shop, status, key string) {
	r.t.Helper()
	var file, ignored string
	var end int64
	columns := []any{&file, &end, &ignored, &ignored}
	if strings.Contains(status, "BINARY") {
		columns = append(columns, &ignored)
	}
	must(r.t, r.db.QueryRow(status).Scan(columns...))
	await(r.t, "the position is saved", func() bool {
		var savedFile string
		var saved int64
		_, _ = fmt.Sscanf(r.redis.Get(r.t.Context(), r.key("binlog")).Val(), "%q %q %d", &ignored, &savedFile, &saved)
		return savedFile > file || (savedFile == file && saved >= end)
	})
	r.awaitCached(s, key)
}
