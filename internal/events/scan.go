package events

import (
	"context"
	"errors"
	"slices"

	"github.com/stocklock/stocklock/api"
	"github.com/stocklock/stocklock/internal/ledger"
	"github.com/stocklock/stocklock/internal/store"
)

// These bound one read to some tens of milliseconds, however rare its events are.
const (
	commitsPerRead = 50_000
	pagesPerRead   = 512
	// firstFetch is how many pages are fetched at first. It doubles, since a page has from one event to about two hundred.
	firstFetch = 4
)

// ErrCursorExpired refuses a reader that would miss events, because they have been pruned.
var ErrCursorExpired = errors.New("the events after this cursor are no longer kept")

// pageRef is a journal page and its place in the feed.
type pageRef struct {
	id int64
	at store.Position
}

func (f *Feed) scan(ctx context.Context, query Query, head store.Head) (Page, error) {
	ctx, cancel := context.WithTimeout(ctx, callTimeout)
	defer cancel()
	fromEnd := query.After == store.Position{}
	if fromEnd && query.Newest {
		query.After.Seq = head.Seq + 1
	} else if fromEnd {
		query.After.Seq = head.PrunedSeq + 1
	}
	refs, end, err := f.plan(ctx, query, head)
	if err != nil {
		return Page{}, err
	}
	page, err := f.collect(ctx, query, refs, end)
	if err != nil || query.Newest {
		return page, err
	}
	// This comes last, since the journal may have been pruned during the read.
	pruned, err := f.store.PrunedSeq(ctx)
	if err != nil || pruned < query.After.Seq {
		return page, err
	}
	if !fromEnd {
		return Page{}, ErrCursorExpired
	}
	query.After, head.PrunedSeq = store.Position{}, pruned
	return f.scan(ctx, query, head)
}

// plan lists the pages that a read may need, in its order, and where the read ends if it uses them all.
func (f *Feed) plan(ctx context.Context, query Query, head store.Head) (refs []pageRef, end store.Position, err error) {
	from := query.After
	among := store.CommitRange{First: from.Seq, Last: min(head.Seq, from.Seq+commitsPerRead), Types: query.Types}
	end = store.Position{Seq: among.Last + 1}
	if query.Newest {
		among.First, among.Last = max(head.PrunedSeq+1, from.Seq-commitsPerRead), from.Seq
		end.Seq = among.First
	}
	if among.First > among.Last {
		return nil, from, nil
	}
	// Each commit but the cursor's own has an event, so this many fill the page.
	commits, err := f.store.Commits(ctx, among, query.Newest, query.Limit+1)
	for _, commit := range commits {
		for i := range commit.Pages {
			if query.Newest {
				i = commit.Pages - 1 - i
			}
			ref := pageRef{commit.FirstPage + i, store.Position{Seq: commit.Seq, Page: i}}
			if ref.at != (store.Position{Seq: from.Seq, Page: from.Page}) && !query.isAhead(ref.at) {
				continue
			}
			if len(refs) == pagesPerRead {
				if query.Newest {
					return refs, refs[len(refs)-1].at, err
				}
				return refs, ref.at, err
			}
			refs = append(refs, ref)
		}
	}
	return refs, end, err
}

// isAhead reports a position that the reader has yet to reach.
func (q Query) isAhead(at store.Position) bool {
	if q.Newest {
		return at.Compare(q.After) < 0
	}
	return at.Compare(q.After) > 0
}

func (f *Feed) collect(ctx context.Context, query Query, refs []pageRef, end store.Position) (Page, error) {
	var events []api.Event
	for size := firstFetch; len(refs) > 0; size *= 2 {
		fetch := refs[:min(size, len(refs))]
		refs = refs[len(fetch):]
		ids := make([]int64, len(fetch))
		for i, ref := range fetch {
			ids[i] = ref.id
		}
		pages, err := f.store.PagesByID(ctx, ids)
		if err != nil {
			return Page{}, err
		}
		for _, ref := range fetch {
			for _, found := range query.pick(pages[ref.id], ref.at) {
				if events = append(events, found.show()); len(events) == query.Limit {
					return Page{events, found.at}, nil
				}
			}
		}
	}
	return Page{events, end}, nil
}

// pick returns the events of a page that a query wants, in its order. A page that was pruned is nil.
func (q Query) pick(page *store.Page, at store.Position) []placedEvent {
	if page == nil {
		return nil
	}
	var picked []placedEvent
	for i := range page.Entries {
		for event := range page.Entries[i].Events() {
			if at.Event++; event.Type&q.Types != 0 && q.isAhead(at) {
				picked = append(picked, placedEvent{event, &page.Entries[i], page.Time, at})
			}
		}
	}
	if q.Newest {
		slices.Reverse(picked)
	}
	return picked
}

// exactBacklog is how many events Backlog counts one by one.
const exactBacklog = 1000

// Backlog counts the events after a position. A large count is a lower bound, which takes each further commit for one event.
func (f *Feed) Backlog(ctx context.Context, after store.Position, types ledger.EventTypes) (int64, error) {
	head, err := f.refresh(ctx)
	if err != nil {
		return 0, err
	}
	if after.Seq <= head.PrunedSeq {
		after = store.Position{}
	}
	page, err := f.scan(ctx, Query{After: after, Types: types, Limit: exactBacklog}, head)
	if err != nil || page.Next.Seq >= head.Seq {
		return int64(len(page.Events)), err
	}
	more, err := f.store.CountCommits(ctx, store.CommitRange{First: page.Next.Seq + 1, Last: page.Next.Seq + commitsPerRead, Types: types})
	return int64(len(page.Events)) + more, err
}
