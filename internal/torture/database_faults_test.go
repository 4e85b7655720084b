package torture

import (
	"database/sql"
	"errors"
	"fmt"
	"net"
	"strings"
	"time"

	"github.com/stocklock/stocklock/api"
	"github.com/stocklock/stocklock/internal/testenv"
)

func killMySQL(r *rig) {
	scarce := r.name("scarce")
	r.stock(scarce, 5)
	request := r.newOrder(scarce)
	caught := r.trapOrder(r.nodes[0], request)
	caught.deliver <- true
	r.mysql.Kill()
	if err := <-caught.answer; err != nil {
		r.want503("the order that was committing", err)
	} else {
		r.acknowledged = append(r.acknowledged, *request.ID)
	}

	outcomes, slowest := r.offer()
	r.within("a new hold is refused", slowest, refusalBound)
	for _, err := range outcomes {
		r.want503("a new hold", err)
	}
	_, err := r.nodes[1].GetStock(r.Context(), hot)
	r.want503("a read", err)
	_, err = r.nodes[1].PayOrder(r.Context(), *request.ID, api.PayRequest{})
	r.want503("a payment", err)

	r.check(r.mysql.Restart())
	r.recovers()
	r.place(r.nodes[1], request)
	r.wantHeld(scarce, 1)
}

// cutCommit loses first a COMMIT and then the answer to one. The node cannot tell the two apart.
func cutCommit(r *rig) {
	victim, other := r.nodes[0], r.nodes[1]
	for _, committed := range []bool{false, true} {
		scarce := r.name("scarce")
		r.stock(scarce, 5)
		request := r.newOrder(scarce)
		caught := r.trapOrder(victim, request)
		victim.database.deaf.Store(true)
		caught.deliver <- committed
		if committed {
			r.eventually("the COMMIT takes effect", func() error {
				_, err := other.GetOrder(r.Context(), *request.ID)
				return err
			})
		}
		victim.database.cut()
		victim.database.mend()
		r.want503("the order whose COMMIT was cut", <-caught.answer)
		if !committed {
			r.wantHeld(scarce, 0)
		}
		r.place(other, request)
		r.place(victim, request)
		r.wantHeld(scarce, 1)
		r.awaitOrders(shortWarmUp)
	}
}

// startOwnMySQL starts a server that, if the rig is replicated, can be either side of semi-synchronous replication.
func (r *rig) startOwnMySQL() *testenv.MySQLServer {
	if !r.replicated {
		return testenv.OwnMySQL(r)
	}
	return testenv.OwnMySQL(r, fmt.Sprint("--server-id=", r.serial.Add(1)), "--gtid-mode=ON", "--enforce-gtid-consistency=ON",
		"--plugin-load-add=semisync_source.so", "--plugin-load-add=semisync_replica.so", "--rpl-semi-sync-replica-enabled=ON",
		// After its timeout, which is 10 s by default, a primary goes on without its replica.
		"--rpl-semi-sync-source-timeout=4294967295")
}

func (r *rig) connect(server *testenv.MySQLServer) *sql.DB {
	db, err := sql.Open("mysql", server.DSN())
	r.check(err)
	r.Cleanup(func() { _ = db.Close() })
	return db
}

func (r *rig) exec(db *sql.DB, statements ...string) {
	r.Helper()
	for _, statement := range statements {
		_, err := db.ExecContext(r.Context(), statement)
		r.check(err)
	}
}

func (r *rig) awaitRow(db *sql.DB, what, query string) {
	r.Helper()
	r.eventually(what, func() error {
		var holds bool
		if err := db.QueryRowContext(r.Context(), query).Scan(&holds); err != nil || holds {
			return err
		}
		return errors.New("not yet")
	})
}

// failOver gives the primary a semi-synchronous replica, kills the primary, promotes the replica and moves the address.
func failOver(r *rig) {
	if strings.Contains(r.mysql.Version, "MariaDB") {
		r.Fatal("the failover is written for MySQL 8.0.26 or later: name its mysqld in STOCKLOCK_TEST_MYSQLD")
	}
	const (
		status = "SELECT variable_value = '%s' FROM performance_schema.global_status WHERE variable_name = '%s'"
		// applied holds once the replica has applied all that it has received.
		applied = "SELECT GTID_SUBSET(received_transaction_set, @@gtid_executed) FROM performance_schema.replication_connection_status"
	)
	standby := r.startOwnMySQL()
	primary, replica := r.connect(r.mysql), r.connect(standby)
	host, port, err := net.SplitHostPort(r.mysql.Addr)
	r.check(err)
	r.exec(replica, "SET GLOBAL super_read_only = ON", fmt.Sprintf("CHANGE REPLICATION SOURCE TO SOURCE_HOST = '%s', SOURCE_PORT = %s, "+
		"SOURCE_USER = 'root', SOURCE_AUTO_POSITION = 1, GET_SOURCE_PUBLIC_KEY = 1", host, port), "START REPLICA")
	r.awaitRow(primary, "the replica connects", fmt.Sprintf(status, "1", "Rpl_semi_sync_source_clients"))
	r.exec(primary, "SET GLOBAL rpl_semi_sync_source_enabled = ON")
	r.awaitOrders(longWarmUp)
	r.awaitRow(primary, "commits wait for the replica", fmt.Sprintf(status, "ON", "Rpl_semi_sync_source_status"))
	r.sellsAgain(time.Now(), r.nodes[:]...)

	r.mysql.Kill()
	r.exec(replica, "STOP REPLICA IO_THREAD")
	r.awaitRow(replica, "the replica catches up", applied)
	r.exec(replica, "STOP REPLICA", "RESET REPLICA ALL", "SET GLOBAL read_only = OFF")
	moved := time.Now()
	for _, n := range r.nodes {
		n.database.move(standby.Addr)
	}
	r.within("both nodes sell again after the move", r.sellsAgain(moved, r.nodes[:]...), 5*time.Second)
	r.mysql = standby
}
