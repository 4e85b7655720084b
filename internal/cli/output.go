package cli

import (
	"bufio"
	"errors"
	"fmt"
	"iter"
	"os"
	"strconv"
	"strings"
	"text/tabwriter"
	"time"
)

// pageSize is the API's largest page. A table is aligned a page at a time, so a long list needs no more memory than a short one.
const pageSize = 1000

// table writes aligned columns to standard output. A write error is kept until flush.
type table struct {
	out     *bufio.Writer
	columns *tabwriter.Writer
}

func newTable() *table {
	out := bufio.NewWriter(os.Stdout)
	return &table{out: out, columns: tabwriter.NewWriter(out, 0, 0, 2, ' ', 0)}
}

// header starts a section. Its names are separated by spaces.
func (t *table) header(names string) {
	_, _ = fmt.Fprintln(t.columns, strings.ReplaceAll(names, " ", "\t"))
}

func (t *table) row(cells ...any) {
	texts := make([]string, len(cells))
	for i, value := range cells {
		texts[i] = cell(value)
	}
	_, _ = fmt.Fprintln(t.columns, strings.Join(texts, "\t"))
}

func (t *table) flush() error { return errors.Join(t.columns.Flush(), t.out.Flush()) }

func cell(value any) string {
	text := ""
	switch v := value.(type) {
	case time.Time:
		if !v.IsZero() {
			text = v.UTC().Format(time.RFC3339)
		}
	case *int64:
		if v != nil {
			text = strconv.FormatInt(*v, 10)
		}
	default:
		text = fmt.Sprint(v)
	}
	if text == "" {
		return "-"
	}
	return printable(text)
}

// show prints one answer, as JSON or as draw lays it out.
func (s *session) show(answer any, draw func(*table)) error {
	if s.JSON {
		text, err := encodeJSON(answer, "")
		if err != nil {
			return err
		}
		_, err = fmt.Println(text)
		return err
	}
	t := newTable()
	draw(t)
	return t.flush()
}

// done reports a change whose answer has no body.
func (s *session) done(format string, args ...any) error {
	return s.show(struct{}{}, func(t *table) { t.row(fmt.Sprintf(format, args...)) })
}

// listFlags bound a list.
type listFlags struct {
	Limit uint `placeholder:"N" help:"Stop after this many. The default is all."`
}

func (f listFlags) pageSize() *int64 {
	if f.Limit == 0 {
		return new(int64(pageSize))
	}
	return new(int64(min(f.Limit, pageSize)))
}

// showList prints items as they arrive. Its JSON is {"items": [...]}, and is left unclosed if the list fails part way.
func showList[T any](s *session, f listFlags, items iter.Seq2[T, error], header string, draw func(*table, T)) error {
	t := newTable()
	separator := "{\n  \"items\": [\n    "
	var count uint
	for item, err := range items {
		if err != nil {
			return errors.Join(err, t.flush())
		}
		if s.JSON {
			text, err := encodeJSON(item, "    ")
			if err != nil {
				return err
			}
			_, _ = t.out.WriteString(separator + text)
			separator = ",\n    "
		} else {
			if count == 0 {
				t.header(header)
			}
			draw(t, item)
		}
		if count++; count == f.Limit {
			break
		} else if count%pageSize == 0 {
			if err := t.flush(); err != nil {
				return err
			}
		}
	}
	switch {
	case s.JSON && count == 0:
		_, _ = t.out.WriteString("{\n  \"items\": []\n}\n")
	case s.JSON:
		_, _ = t.out.WriteString("\n  ]\n}\n")
	case count == 0:
		t.header(header)
	}
	return t.flush()
}
