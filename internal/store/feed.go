package store

import (
	"context"
	"database/sql"

	"github.com/stocklock/stocklock/internal/ledger"
)

// NumberedCommit says where a commit's pages are.
type NumberedCommit struct {
	Seq, FirstPage, Pages int64
}

// CommitRange picks the commits from First to Last that have an event of one of the types.
type CommitRange struct {
	First, Last int64
	Types       ledger.EventTypes
}

func (r CommitRange) from(d *dialect) (string, []any) {
	return " FROM journal" + d.useIndex("journal_by_seq") + " WHERE seq BETWEEN ? AND ? AND (event_types & ?) <> 0", []any{r.First, r.Last, int64(r.Types)}
}

// Commits lists the first commits of a range, or its last ones newest first.
func (s *Store) Commits(ctx context.Context, among CommitRange, newest bool, limit int) ([]NumberedCommit, error) {
	from, args := among.from(s.dialect)
	order := " ORDER BY seq"
	if newest {
		order += " DESC"
	}
	var commits []NumberedCommit
	err := s.reader(ctx).each("SELECT seq, id, pages"+from+order+" LIMIT ?", append(args, limit), func(rows *sql.Rows) error {
		var commit NumberedCommit
		err := rows.Scan(&commit.Seq, &commit.FirstPage, &commit.Pages)
		commit.FirstPage <<= positionBits
		commits = append(commits, commit)
		return err
	})
	return commits, unavailable(err)
}

// CountCommits counts the commits of a range.
func (s *Store) CountCommits(ctx context.Context, among CommitRange) (int64, error) {
	from, args := among.from(s.dialect)
	count, err := s.reader(ctx).number("SELECT COUNT(*)"+from, args...)
	return count, unavailable(err)
}

// PagesByID leaves out the pages that have been pruned.
func (s *Store) PagesByID(ctx context.Context, ids []int64) (map[int64]*Page, error) {
	pages := make(map[int64]*Page, len(ids))
	err := eachIn(s.reader(ctx), selectPagesByID, ids, scanPage(func(page *Page) { pages[page.ID] = page }))
	return pages, unavailable(err)
}

// PrunedSeq reads Head.PrunedSeq alone.
func (s *Store) PrunedSeq(ctx context.Context) (int64, error) {
	seq, err := s.reader(ctx).number("SELECT pruned_seq FROM journal_head")
	return seq, unavailable(err)
}
