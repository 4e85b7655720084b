package bench

import (
	"cmp"
	"context"
	"database/sql"
	"fmt"
	"strings"
	"time"

	"github.com/dustin/go-humanize"
	"golang.org/x/sync/errgroup"
)

const (
	// rowsPerFill keeps each transaction's undo log small.
	rowsPerFill = 10_000
	// fillers overlap one's flush with the other's work.
	fillers = 2
)

// filling multiplies a row that the node wrote, far faster than the API could. It leaves no journal.
type filling struct {
	table, where string
	// The copies are numbered from first up to, but not including, end.
	first, end int
	// changed gives the SQL of the columns that differ. In it, n is the copy's number.
	changed map[string]string
}

// numbered is the SQL of the name that a prefix and ten digits make, as name's is.
func numbered(prefix, number string) string {
	return fmt.Sprintf("CAST(CONCAT('%s', LPAD(%s, 10, '0')) AS BINARY)", prefix, number)
}

func name(prefix string, number int) string { return fmt.Sprintf("%s%010d", prefix, number) }

func (s *subject) openDatabase() (*sql.DB, error) {
	db, err := sql.Open("mysql", s.dsn+"?sql_log_bin=0&multiStatements=true")
	if err == nil {
		s.cleanups = append(s.cleanups, func() { _ = db.Close() })
	}
	return db, err
}

func (s *subject) fill(ctx context.Context, db *sql.DB, f filling) error {
	began := time.Now()
	_, err := db.ExecContext(ctx, fmt.Sprintf("CREATE TABLE pattern AS SELECT * FROM %s WHERE %s; CREATE TABLE counter (i BIGINT PRIMARY KEY); "+
		"INSERT INTO counter WITH RECURSIVE d (i) AS (SELECT 0 UNION ALL SELECT i + 1 FROM d WHERE i < 99) SELECT a.i * 100 + b.i FROM d a, d b", f.table, f.where))
	if err != nil {
		return err
	}
	var columns string
	err = db.QueryRowContext(ctx, "SELECT GROUP_CONCAT(column_name) FROM information_schema.columns "+
		"WHERE table_schema = DATABASE() AND table_name = ?", f.table).Scan(&columns)
	if err != nil {
		return err
	}
	values := strings.Split(columns, ",")
	for i, column := range values {
		values[i] = cmp.Or(f.changed[column], column)
	}
	insert := fmt.Sprintf("INSERT INTO %s (%s) SELECT %s FROM pattern STRAIGHT_JOIN (SELECT i + ? AS n FROM counter WHERE i < ?) AS copies",
		f.table, columns, strings.Join(values, ", "))
	workers, working := errgroup.WithContext(ctx)
	workers.SetLimit(fillers)
	for from := f.first; from < f.end && working.Err() == nil; from += rowsPerFill {
		workers.Go(func() error {
			count := min(rowsPerFill, f.end-from)
			result, err := db.ExecContext(working, insert, from, count)
			if err != nil {
				return err
			}
			if added, _ := result.RowsAffected(); added != int64(count) {
				return fmt.Errorf("added %d rows to %s, not %d", added, f.table, count)
			}
			return nil
		})
		if done := from - f.first; done > 0 && done%(100*rowsPerFill) == 0 {
			fmt.Fprintf(s.progress, "%s rows of %s after %s\n", humanize.Comma(int64(done)), f.table, time.Since(began).Round(time.Second))
		}
	}
	if err := cmp.Or(workers.Wait(), ctx.Err()); err != nil {
		return err
	}
	// The export writes out the table's dirty pages, which would otherwise slow the first runs.
	_, err = db.ExecContext(ctx, fmt.Sprintf("DROP TABLE pattern, counter; FLUSH TABLES %[1]s FOR EXPORT; UNLOCK TABLES; ANALYZE TABLE %[1]s", f.table))
	fmt.Fprintf(s.progress, "filled %s with %s rows in %s\n", f.table, humanize.Comma(int64(f.end-f.first)), time.Since(began).Round(100*time.Millisecond))
	return err
}
