package bench

import (
	"cmp"
	"context"
	"database/sql"
	"fmt"
	"io"
	"regexp"
	"text/tabwriter"

	"github.com/stocklock/stocklock/internal/bench/workload"
)

var (
	costNames   = [...]string{"node CPU µs", "MySQL CPU µs", "etcd CPU µs", "commits", "redo flushes", "redo bytes", "binlog bytes", "table bytes"}
	etcdSeconds = regexp.MustCompile(`(?m)^process_cpu_seconds_total (\S+)`)
)

// spent has running totals, in the order of costNames.
type spent [len(costNames)]float64

// costs measures what one order takes of each resource, at full load.
func costs(ctx context.Context, l *lab, out io.Writer) error {
	fmt.Fprintf(out, "\nCosts for each order or purchase, with %d clients, on MySQL %s\n\n", crowd, l.mysql.Version)
	table := tabwriter.NewWriter(out, 0, 0, 2, ' ', 0)
	for _, name := range costNames {
		fmt.Fprint(table, "\t", name)
	}
	for _, row := range []struct {
		name     string
		action   *action
		workload workload.Workload
	}{{"order, hot", placeOrder, workload.Hot()}, {"order, uniform", placeOrder, workload.Uniform()}, {"purchase, uniform", purchase, workload.Uniform()}} {
		each, err := l.costOf(ctx, row.action, row.workload)
		if err != nil {
			return fmt.Errorf("%s: %w", row.name, err)
		}
		fmt.Fprint(table, "\n", row.name)
		for _, cost := range each {
			fmt.Fprint(table, "\t", threeFigures(cost))
		}
	}
	fmt.Fprintln(table)
	return table.Flush()
}

func (l *lab) costOf(ctx context.Context, act *action, w workload.Workload) (spent, error) {
	s, err := l.startSubject(ctx, "stocklock", w.SKUs)
	defer s.stop()
	if err != nil {
		return spent{}, err
	}
	db, err := s.openDatabase()
	if err != nil {
		return spent{}, err
	}
	jobs := act.jobs(w.Carts)
	before, err := s.spentSoFar(ctx, db)
	for round := 0; round < l.Runs && err == nil; round++ {
		_, err = s.run(ctx, round, crowd, jobs)
	}
	after, afterErr := s.spentSoFar(ctx, db)
	if s.tally.Wrong > 0 {
		err = cmp.Or(err, fmt.Errorf("%d wrong answers, such as: %s", s.tally.Wrong, s.tally.Example))
	}
	// Every cart of these workloads has the same number of units.
	orders := float64(s.tally.Acknowledged.Locked+s.tally.Acknowledged.Sold) / float64(unitsIn(w.Carts[0]))
	for i := range after {
		after[i] = (after[i] - before[i]) / orders
	}
	return after, cmp.Or(err, afterErr)
}

func (s *subject) spentSoFar(ctx context.Context, db *sql.DB) (spent, error) {
	const microseconds = 1e6
	node, nodeErr := processStat(s.node.PID())
	mysql, mysqlErr := processStat(s.mysql.PID())
	etcd, etcdErr := profileFigure(ctx, s.etcd+"/metrics", etcdSeconds)
	totals := spent{node.CPUTime() * microseconds, mysql.CPUTime() * microseconds, etcd * microseconds}
	_, analyseErr := db.ExecContext(ctx, "ANALYZE TABLE stock, stock_history, orders, journal, journal_pages")
	const status = "(SELECT variable_value FROM performance_schema.global_status WHERE variable_name = "
	err := db.QueryRowContext(ctx, "SELECT (SELECT COUNT(*) FROM journal), "+status+"'Innodb_os_log_fsyncs'), "+status+"'Innodb_os_log_written'), "+
		"(SELECT sum_number_of_bytes_write FROM performance_schema.file_summary_by_event_name WHERE event_name = 'wait/io/file/sql/binlog'), "+
		"(SELECT SUM(clustered_index_size + sum_of_other_index_sizes) * @@innodb_page_size FROM mysql.innodb_table_stats WHERE database_name = DATABASE())").
		Scan(&totals[3], &totals[4], &totals[5], &totals[6], &totals[7])
	return totals, cmp.Or(nodeErr, mysqlErr, etcdErr, analyseErr, err)
}
