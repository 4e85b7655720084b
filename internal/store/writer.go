package store

import (
	"context"
	"database/sql"
	"strings"
)

// table is one way to write rows: INSERT, with the clause that follows the values.
type table struct {
	name    string
	columns []string
	// keyColumns is how many of the first columns are the key, if a row whose key exists is overwritten.
	keyColumns int
	// adds makes the other columns add to that row's, and not replace them.
	adds bool
}

func newTable(name, columns string, keyColumns int) *table {
	return &table{name: name, columns: strings.Split(columns, ", "), keyColumns: keyColumns}
}

func (t *table) head() string {
	return "INSERT INTO " + t.name + " (" + strings.Join(t.columns, ", ") + ") VALUES "
}

func (t *table) tail(d *dialect) string {
	if t.keyColumns == 0 {
		return ""
	}
	if t.adds {
		return d.accumulate(t.columns[:t.keyColumns], t.columns[t.keyColumns:])
	}
	return d.overwrite(t.columns[:t.keyColumns], t.columns[t.keyColumns:])
}

// writer writes a transaction's rows in the way that its database is fastest at.
// Values must not change until flush,
// which reports the first error. Rows for one table should come together.
type writer interface {
	put(ctx context.Context, into *table, values ...any)
	exec(ctx context.Context, statement string, args ...any)
	flush(ctx context.Context) error
	// close frees what a writer that was not flushed still has.
	close()
}

// scriptWriter sends MySQL a few multi-row statements in one round trip.
type scriptWriter struct {
	conn    *sql.Conn
	dialect *dialect
	script  strings.Builder
	args    []any
	bytes   int
	// open is the table whose INSERT can take another row, which looks like row.
	open *table
	row  string
	err  error
}

// scriptBytes keeps a script, even with every byte escaped, far below the 16 MiB that MariaDB accepts by default.
const scriptBytes = 1 << 20

func (w *scriptWriter) put(ctx context.Context, into *table, values ...any) {
	if w.open == into {
		w.script.WriteByte(',')
	} else {
		w.start(into.head())
		w.open, w.row = into, placeholders(len(values))
	}
	w.script.WriteString(w.row)
	w.add(ctx, values)
}

func (w *scriptWriter) exec(ctx context.Context, statement string, args ...any) {
	w.start(statement)
	w.add(ctx, args)
}

func (w *scriptWriter) start(statement string) {
	if w.finish(); w.script.Len() > 0 {
		w.script.WriteByte(';')
	}
	w.script.WriteString(statement)
}

func (w *scriptWriter) finish() {
	if w.open != nil {
		w.script.WriteString(w.open.tail(w.dialect))
		w.open = nil
	}
}

func (w *scriptWriter) add(ctx context.Context, values []any) {
	const typicalValueBytes = 8
	for _, value := range values {
		w.bytes += typicalValueBytes
		switch value := value.(type) {
		case []byte:
			w.bytes += len(value)
		case string:
			w.bytes += len(value)
		}
	}
	if w.args = append(w.args, values...); w.bytes >= scriptBytes {
		_ = w.flush(ctx)
	}
}

func (w *scriptWriter) flush(ctx context.Context) error {
	if w.finish(); w.err == nil && w.script.Len() > 0 {
		_, w.err = w.conn.ExecContext(ctx, w.script.String(), w.args...)
	}
	w.script.Reset()
	w.args, w.bytes = w.args[:0], 0
	return w.err
}

func (*scriptWriter) close() {}

// rowWriter runs a prepared statement for each row, since SQLite has no round trips to save.
type rowWriter struct {
	conn     *sql.Conn
	dialect  *dialect
	prepared map[*table]*sql.Stmt
	err      error
}

func (w *rowWriter) put(ctx context.Context, into *table, values ...any) {
	if w.err != nil {
		return
	}
	statement := w.prepared[into]
	if statement == nil {
		if statement, w.err = w.conn.PrepareContext(ctx, into.head()+placeholders(len(values))+into.tail(w.dialect)); w.err != nil {
			return
		}
		w.prepared[into] = statement
	}
	_, w.err = statement.ExecContext(ctx, values...)
}

func (w *rowWriter) exec(ctx context.Context, statement string, args ...any) {
	if w.err == nil {
		_, w.err = w.conn.ExecContext(ctx, statement, args...)
	}
}

func (w *rowWriter) flush(context.Context) error {
	w.close()
	return w.err
}

func (w *rowWriter) close() {
	for _, statement := range w.prepared {
		_ = statement.Close()
	}
	clear(w.prepared)
}
