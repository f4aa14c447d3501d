package store

import (
	"errors"
	"testing"
	"time"

	"github.com/baton/baton/session"
)

// outline gives a session a snapshot in each place.
func outline(t *testing.T, s *Store, r Record, w session.Work, places ...session.Place) (branches []session.Work) {
	t.Helper()
	w.Key, w.Ended, w.Weight = r.Key, r.Ended, session.Discussed
	for _, w.Place = range places {
		branches = append(branches, w)
	}
	update(t, s, func(tx *Tx) error { return tx.SaveSnapshots(t.Context(), r, w, branches) })
	return branches
}

func workID(w session.Work) string      { return w.ID + " " + w.Branch }
func lineID(l session.IndexLine) string { return l.ID }

func TestSnapshotsArePickedByPlaceAndTime(t *testing.T) {
	onBoth(t, func(t *testing.T, s *Store) {
		ctx, fix := t.Context(), session.Place{Project: "shop", Branch: "fix", Audience: session.OwnerOnly, Root: "/w/\x00\\u0000é"}
		old, both, visitor := add(t, s, "old", shop, 1), add(t, s, "both", shop, 2), add(t, s, "visitor", blog, 3)
		work := session.Work{Objective: "Sell\x00", Snapshot: session.Snapshot{Items: []session.Item{{ID: "i", Text: "x"}}, OpenTodos: []string{"a"}, TouchedFiles: []string{"f"}, Decisions: []string{"d"}, ErrorsEncountered: []string{"e"}}}
		saved := outline(t, s, old, work, shop)
		outline(t, s, both, work, shop, fix)
		outline(t, s, visitor, work, shop, blog)
		same(t, "a snapshot", must(s.WorksOf(ctx, inShop, old)), saved)
		lists(t, "the latest", must(s.Works(ctx, inShop, WorkQuery{Limit: 3})), workID, "visitor main", "both main", "both fix")
		aliased := Scope{Projects: []string{"blog", "shop"}, Audience: session.OwnerOnly}
		lists(t, "with an alias", must(s.Works(ctx, aliased, WorkQuery{Branches: []string{"fix", "Draft"}, Limit: 1})), workID, "visitor Draft")
		lists(t, "until", must(s.Works(ctx, inShop, WorkQuery{Branches: []string{"main"}, Until: minute(2), Limit: 9})), workID, "both main", "old main")
		lists(t, "weightier", must(s.Works(ctx, inShop, WorkQuery{AtLeast: session.Discussed + 1, Limit: 9})), workID)
		lists(t, "unseen", must(s.Works(ctx, Scope{Audience: session.OwnerOnly}, WorkQuery{Limit: 9})), workID)
		same(t, "places", must(s.Places(ctx, inShop)), []session.Place{{Project: "shop", Branch: "main"}, {Project: "shop", Branch: "fix", Root: fix.Root}})
		lists(t, "the index", must(s.Index(ctx, inShop, 0)), lineID, "visitor", "both", "old")
		lists(t, "the recent", must(s.Recent(ctx, aliased, 3)), lineID, "visitor", "both")
		lists(t, "spans", must(s.Spans(ctx, inShop, Filter{}, []int64{visitor.Row, old.Row})), func(s Span) int64 { return s.Row }, old.Row, visitor.Row)

		revisions := map[string]bool{}
		for _, change := range []func(){
			func() {},
			func() { outline(t, s, visitor, work, shop, blog) },
			func() { update(t, s, func(tx *Tx) error { return tx.SetDropped(ctx, visitor, true) }) },
			func() { old.Open = true; save(t, s, &old) },
		} {
			change()
			revisions[must(s.Revision(ctx, inShop, WorkQuery{}, session.Key{}))] = true
		}
		revisions[must(s.Revision(ctx, inShop, WorkQuery{}, old.Key))] = true
		same(t, "distinct revisions", len(revisions), 5)
		lists(t, "without the dropped", must(s.Works(ctx, inShop, WorkQuery{Limit: 1, Branches: []string{"main"}})), workID, "both main")
	})
}

func TestTheRunsOfAJobShareALine(t *testing.T) {
	onBoth(t, func(t *testing.T, s *Store) {
		for i, id := range []string{"monday", "tuesday"} {
			r := add(t, s, id, shop, i)
			r.Chat = session.Chat{Conversation: "nightly", Type: session.CronChat}
			save(t, s, &r)
			outline(t, s, r, session.Work{Outcome: "Ran"})
		}
		lines := must(s.Index(t.Context(), Everywhere(), 5))
		lists(t, "lines", lines, lineID, "tuesday")
		lists(t, "runs", lines, func(l session.IndexLine) int { return l.Runs }, 2)
	})
}

func TestSessionsAreFoundByWhatTheyLeft(t *testing.T) {
	onBoth(t, func(t *testing.T, s *Store) {
		ctx := t.Context()
		editor, committer := add(t, s, "editor", shop, 1), add(t, s, "committer", shop, 2)
		outline(t, s, editor, session.Work{Objective: "Edit", Outcome: "Took over from abc-1", CutOff: true, Snapshot: session.Snapshot{TouchedFiles: []string{"src/Pay.go"}}}, shop)
		outline(t, s, committer, session.Work{Objective: "Go on", Continues: true, Commits: []session.Commit{{Hash: "0123456789", Subject: "Pay \x00\"twice\""}}}, shop)
		update(t, s, func(tx *Tx) error { return tx.SaveIndexLine(ctx, committer, session.Work{Objective: "Edit"}) })
		for want, traces := range map[string]Traces{
			"editor":    {Paths: []string{"src"}},
			"committer": {Hashes: []string{"0123456"}},
		} {
			lists(t, "traces", must(s.SessionsWith(ctx, inShop, traces)), idOf, want)
		}
		lists(t, "a subject", must(s.SessionsWith(ctx, inShop, Traces{Subjects: []string{"Pay \x00\"twice\""}, Paths: []string{"."}})), idOf, "committer", "editor")
		lists(t, "near misses", must(s.SessionsWith(ctx, inShop, Traces{Paths: []string{"sr", "src/pay.go"}, Hashes: []string{"1234567"}})), idOf)
		lists(t, "a file", must(s.Spans(ctx, inShop, Filter{File: "Pay.go", Agent: "generic"}, nil)), func(s Span) int64 { return s.Row }, editor.Row)
		lists(t, "continued", must(s.Relayed(ctx, inShop, minute(0), nil)), idOf, "committer")
		lists(t, "cut off", must(s.Relayed(ctx, inShop, minute(9), []string{"abc-1"})), idOf, "editor")
	})
}

func TestEpisodesAndTheLogAreAppendedOnce(t *testing.T) {
	onBoth(t, func(t *testing.T, s *Store) {
		ctx, r := t.Context(), add(t, s, "one", shop, 1)
		episodes := []session.Episode{{Items: []session.Item{{ID: "a", Text: "first"}}}, {Items: []session.Item{{ID: "b", Text: "second"}}}}
		var entries []session.LogEntry
		for i, e := range episodes {
			entries = append(entries, session.LogEntry{Text: e.Items[0].Text, Work: session.Work{Place: shop, Ended: minute(i), Snapshot: session.Snapshot{Items: e.Items}}})
		}
		for _, i := range []int{0, 0, 1, 1} {
			update(t, s, func(tx *Tx) error {
				return errors.Join(tx.AppendEpisode(ctx, r, episodes[i]), tx.AppendLog(ctx, r, entries[i]))
			})
		}
		same(t, "episodes", must(s.Episodes(ctx, r)), episodes)
		numbers := must(s.EpisodeNumbers(ctx, r))
		same(t, "the last", must(s.Episode(ctx, must(s.EpisodeNumber(ctx, r)))), episodes[1])
		same(t, "the current", must(s.CurrentEpisodes(ctx, numbers)), map[int64]int64{numbers[1]: r.Row})
		text := func(e session.LogEntry) string { return e.Text }
		lists(t, "the log", must(s.Log(ctx, inShop, []string{"main"})), text, "first", "second")
		lists(t, "another branch's", must(s.Log(ctx, inShop, []string{"fix"})), text)
		update(t, s, func(tx *Tx) error { return tx.Unlog(ctx, must(tx.LogSince(ctx, inShop, minute(1)))[0]) })
		lists(t, "what is left", must(s.LogOf(ctx, inShop, r)), text, "first")
	})
}

func TestFixesAreReplacedAndFoundByTheirSignature(t *testing.T) {
	onBoth(t, func(t *testing.T, s *Store) {
		ctx, r := t.Context(), add(t, s, "one", shop, 1)
		fix := func(signature, account string, at int) (f session.Fix) {
			f.Project, f.Audience, f.Signature, f.Account, f.Time = "shop", session.OwnerOnly, signature, account, minute(at)
			return f
		}
		update(t, s, func(tx *Tx) error {
			return errors.Join(tx.SaveFixes(ctx, r, []session.Fix{fix("e", "stale", 9)}), tx.SaveFixes(ctx, r, []session.Fix{fix("e", "old", 1), fix("other", "", 2), fix("e", "new", 3)}))
		})
		lists(t, "fixes", must(s.Fixes(ctx, inShop, "e")), func(f PastFix) string { return f.Account }, "new", "old")
	})
}

func TestCompressionsWaitInAQueue(t *testing.T) {
	onBoth(t, func(t *testing.T, s *Store) {
		ctx, r := t.Context(), add(t, s, "one", shop, 1)
		draft, result := session.Compression{Compressor: "1"}, session.Compression{Compressor: "2"}
		update(t, s, func(tx *Tx) error {
			return errors.Join(tx.Enqueue(ctx, r, minute(2)), tx.Enqueue(ctx, r, minute(3)), tx.SaveDraft(ctx, r, draft))
		})
		same(t, "the queue", must(s.Jobs(ctx, inShop)), []Job{{Record: r, Due: minute(2)}})
		same(t, "under way", []session.Compression{must(s.Draft(ctx, r)), must(s.Compression(ctx, r))}, []session.Compression{draft, {}})
		failed := Job{Record: r, Attempts: 3, Fault: "refused"}
		update(t, s, func(tx *Tx) error { return tx.Reschedule(ctx, failed) })
		same(t, "given up", must(s.Jobs(ctx, inShop)), []Job{failed})
		update(t, s, func(tx *Tx) error {
			return errors.Join(tx.SaveCompression(ctx, r, result), tx.Reschedule(ctx, Job{Record: r, Due: time.Time{}}))
		})
		same(t, "done", []session.Compression{must(s.Draft(ctx, r)), must(s.Compression(ctx, r))}, []session.Compression{result, result})
		same(t, "waiting", len(must(s.Jobs(ctx, inShop))), 0)
		lists(t, "to outline", must(s.SessionsAt(ctx, Archived)), idOf, "one")
	})
}
