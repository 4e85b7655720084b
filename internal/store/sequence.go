package store

import (
	"context"

	"gorm.io/gorm"

	"github.com/stocklock/stocklock/inventory"
)

// commitsPerNumbering bounds one transaction of Sequence.
const commitsPerNumbering = 2000

// Head is the end of the numbered journal.
type Head struct {
	// Seq is the last commit's number. Numbers follow commit order, and have gaps.
	Seq int64
	// PrunedSeq is the last number that has been pruned, or zero.
	PrunedSeq int64
	Totals    Totals
}

// journalSums has the columns that journal and journal_head share.
type journalSums struct {
	Products, Available, Pre, Locked, Sold int64
}

// Sequence numbers the commits that have no number yet, and returns the head.
// Ids are given out before the commit, so a reader that followed them could pass
// one that commits late. Numbers are given out after it, by one node at a time.
func (s *Store) Sequence(ctx context.Context) (Head, error) {
	for more := true; more; {
		waiting, err := s.reader(ctx).number("SELECT id FROM journal WHERE seq IS NULL LIMIT 1")
		if more = waiting != 0; more && err == nil {
			err = s.writes.WithContext(ctx).Transaction(func(tx *gorm.DB) (err error) {
				more, err = s.numberCommits(tx)
				return err
			})
		}
		if err != nil {
			return Head{}, unavailable(err)
		}
	}
	var row struct {
		Seq, PrunedSeq int64
		Sums           journalSums `gorm:"embedded"`
	}
	err := s.reads.WithContext(ctx).Table("journal_head").Take(&row).Error
	sums := row.Sums
	units := inventory.Counts{Available: sums.Available, Pre: sums.Pre, Locked: sums.Locked, Sold: sums.Sold}
	return Head{row.Seq, row.PrunedSeq, Totals{sums.Products, units}}, unavailable(err)
}

func (s *Store) numberCommits(tx *gorm.DB) (more bool, err error) {
	var last int64
	if err := tx.Raw("SELECT seq FROM journal_head WHERE id = 1" + s.dialect.forUpdate).Scan(&last).Error; err != nil {
		return false, err
	}
	var commits []struct {
		ID   int64
		Sums journalSums `gorm:"embedded"`
	}
	err = tx.Raw("SELECT id, products, available, pre, locked, sold FROM journal"+s.dialect.useIndex("journal_by_seq")+
		" WHERE seq IS NULL ORDER BY id LIMIT ?", commitsPerNumbering).Scan(&commits).Error
	if err != nil || len(commits) == 0 {
		return false, err
	}
	ids := make([]int64, len(commits))
	var sum journalSums
	for i, commit := range commits {
		each := commit.Sums
		ids[i], sum = commit.ID, journalSums{sum.Products + each.Products, sum.Available + each.Available, sum.Pre + each.Pre, sum.Locked + each.Locked, sum.Sold + each.Sold}
	}
	// One offset for them all keeps the order of their ids, in which a cause comes before its effects.
	offset := last + 1 - ids[0]
	if err := tx.Exec("UPDATE journal"+s.dialect.useIndex("PRIMARY")+" SET seq = id + ? WHERE id IN ?", offset, ids).Error; err != nil {
		return false, err
	}
	return len(commits) == commitsPerNumbering, tx.Exec("UPDATE journal_head SET seq = ?, products = products + ?, "+
		"available = available + ?, pre = pre + ?, locked = locked + ?, sold = sold + ? WHERE id = 1",
		ids[len(ids)-1]+offset, sum.Products, sum.Available, sum.Pre, sum.Locked, sum.Sold).Error
}
