package store

import (
	"errors"
	"fmt"
	"slices"
	"testing"

	"github.com/baton/baton/session"
)

func hashOf(l Link) string { return l.Hash }

func TestLinksFormChainsWithTheirRecords(t *testing.T) {
	onBoth(t, func(t *testing.T, s *Store) {
		ctx := t.Context()
		first := Link{Hash: "h1", Stream: "s", Number: 1, Kind: MemoryRecord, Project: "shop", Head: `{"prev":""}`}
		second, fork := first, first
		second.Hash, second.Number, second.Head, second.Withheld = "h2", 2, `{"prev":"h1"}`, true
		fork.Hash, fork.Number, fork.Head = "H3", 2, second.Head
		entries := []Entry{{Sum: "x", Subject: "m", Rank: 1 << 40, Payload: "said"}, {Sum: "y", Subject: "m", Rank: 1 << 41}}
		update(t, s, func(tx *Tx) error {
			return errors.Join(tx.AddLink(ctx, first, "", entries, true), tx.AddLink(ctx, second, "h1", nil, false), tx.AddLink(ctx, fork, "h1", nil, false))
		})
		lists(t, "tips", must(s.Tips(ctx)), hashOf, "H3", "h2")
		lists(t, "after the first", must(s.LinksAfter(ctx, "s", 1)), hashOf, "h2", "H3")
		same(t, "withheld", must(s.Withheld(ctx)), []Link{{Project: "shop", Stream: "s"}})
		same(t, "records", must(s.Entries(ctx, must(s.Link(ctx, "h1")))), entries)
		same(t, "a high rank", slices.ContainsFunc(must(s.Traces(ctx, "m")), func(t Trace) bool { return t.Rank == 1<<40 && t.Live }), true)

		second.Withheld = false
		update(t, s, func(tx *Tx) error {
			return errors.Join(tx.AddLink(ctx, second, "h1", []Entry{{Sum: "z", Subject: "m", Payload: "later"}}, false), tx.SetApplied(ctx, must(tx.Link(ctx, "H3"))))
		})
		payload := func(e Edition) string { return e.Payload }
		lists(t, "editions", must(s.Editions(ctx, MemoryRecord, []string{"m"}, false))["m"], payload, "said", "later")
		lists(t, "applied editions", must(s.Editions(ctx, MemoryRecord, []string{"m"}, true))["m"], payload, "said")
		lists(t, "unapplied", must(s.Unapplied(ctx)), hashOf, "h2")
		for _, hash := range []string{"h2", "H3"} {
			same(t, "tips before "+hash+" goes", must(s.Tips(ctx))[0].Hash, "H3")
			update(t, s, func(tx *Tx) error { return tx.RemoveLink(ctx, must(tx.Link(ctx, hash)), "h1") })
		}
		lists(t, "the tip that is left", must(s.Tips(ctx)), hashOf, "h1")

		erase(t, s, func(er *Eraser) error {
			same(t, "news", must(er.EraseRecords(ctx, map[string]bool{"m": true})), []Tombstone{{OfRecord, "x"}, {OfRecord, "y"}})
			return nil
		})
		same(t, "erased editions", len(must(s.Editions(ctx, MemoryRecord, []string{"m"}, false))), 0)
	})
}

func TestChangesAreTrackedOnlyWhilePaired(t *testing.T) {
	onBoth(t, func(t *testing.T, s *Store) {
		ctx, r := t.Context(), add(t, s, "one", shop, 1)
		update(t, s, func(tx *Tx) error {
			return errors.Join(tx.SaveMemory(ctx, session.Memory{ID: "m"}), tx.TouchSession(ctx, r))
		})
		same(t, "unsettled before", must(s.Unsettled(ctx, true)), false)
		erasure := Tombstone{OfSubject, "gone"}
		update(t, s, func(tx *Tx) error {
			return errors.Join(tx.SaveFact(ctx, "self", 1), tx.SaveFact(ctx, "self", 2), tx.SaveMemory(ctx, session.Memory{ID: "N"}), tx.TouchAll(ctx), tx.Announce(ctx, []Tombstone{erasure}))
		})
		var fact int
		check(t, s.Fact(ctx, "self", &fact))
		same(t, "the fact", fact, 2)
		same(t, "unsettled", must(s.Unsettled(ctx, true)), true)
		same(t, "sessions", must(s.Unsent(ctx, ReportRecord, 9)), []string{fmt.Sprint(r.Row)})
		same(t, "memories", must(s.Unsent(ctx, MemoryRecord, 9)), []string{"N", "m"})
		update(t, s, func(tx *Tx) error { return tx.SetSent(ctx, MemoryRecord, []string{"N"}) })
		same(t, "memories left", must(s.Unsent(ctx, MemoryRecord, 9)), []string{"m"})
		update(t, s, func(tx *Tx) error { return tx.Unpair(ctx) })
		same(t, "after leaving", append(must(s.Unsent(ctx, MemoryRecord, 9)), must(s.Unsent(ctx, ErasureRecord, 9))...), []string{erasure.String()})
	})
}

func TestReportsAreReplacedAndWithdrawn(t *testing.T) {
	onBoth(t, func(t *testing.T, s *Store) {
		ctx, r := t.Context(), add(t, s, "one", shop, 1)
		report := func(place session.Place, sum string) session.Report {
			return session.Report{Record: sum, Whole: session.Work{Place: place}}
		}
		update(t, s, func(tx *Tx) error {
			return errors.Join(tx.SaveReport(ctx, r, report(shop, "old")), tx.SaveReport(ctx, r, report(shop, "new")), tx.SaveReport(ctx, r, report(blog, "b")))
		})
		same(t, "reported", must(s.AllReported(ctx)), []Reported{{r.Row, "blog", "b"}, {r.Row, "shop", "new"}})
		same(t, "projects", must(s.ProjectsOf(ctx, r)), []string{"blog", "shop"})
		update(t, s, func(tx *Tx) error { return tx.WithdrawReport(ctx, Reported{Session: r.Row, Project: "blog"}) })
		lists(t, "reports", must(s.Reports(ctx, r)), func(r session.Report) session.Place { return r.Whole.Place }, shop)
	})
}
