package store

import (
	"errors"
	"fmt"
	"math"
	"reflect"
	"slices"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/baton/baton/session"
)

var (
	shop   = session.Place{Project: "shop", Branch: "main", Audience: session.OwnerOnly}
	blog   = session.Place{Project: "blog", Branch: "Draft", Audience: session.OwnerOnly}
	inShop = Scope{Projects: []string{"shop"}, Audience: session.OwnerOnly}
)

func minute(n int) time.Time { return time.Date(2026, 3, 1, 9, n, 0, 0, time.UTC) }

func keyOf(id string) session.Key { return session.Key{Agent: "generic", ID: id} }

func same[T any](t *testing.T, what string, got, want T) {
	t.Helper()
	if !reflect.DeepEqual(got, want) {
		t.Errorf("%s:\n got %+v\nwant %+v", what, got, want)
	}
}

// lists checks one field of each element, in order.
func lists[T, F any](t *testing.T, what string, list []T, field func(T) F, want ...F) {
	t.Helper()
	var got []F
	for _, element := range list {
		got = append(got, field(element))
	}
	same(t, what, got, want)
}

func itself[T any](value T) T { return value }
func idOf(r Record) string    { return r.ID }

func update(t *testing.T, s *Store, change func(*Tx) error) {
	t.Helper()
	check(t, s.Update(t.Context(), change))
}

// add stores a session with one prompt for each text, which ended at a minute. Its events are called ID-1, ID-2 and so on.
func add(t *testing.T, s *Store, id string, place session.Place, ended int, texts ...string) Record {
	t.Helper()
	r := Record{Project: place.Project, Audience: place.Audience, LastSeq: len(texts)}
	r.Key, r.Began, r.Ended = keyOf(id), minute(ended-1), minute(ended)
	var events []session.Event
	for i, text := range texts {
		events = append(events, session.Event{ID: fmt.Sprint(id, "-", i+1), Seq: i + 1, Time: minute(ended), Kind: session.Prompt, Text: text, Place: place})
	}
	update(t, s, func(tx *Tx) error {
		return errors.Join(tx.SaveSession(t.Context(), &r), tx.Append(t.Context(), r, events))
	})
	return r
}

func save(t *testing.T, s *Store, r *Record) {
	t.Helper()
	update(t, s, func(tx *Tx) error { return tx.SaveSession(t.Context(), r) })
}

func textsOf(t *testing.T, s *Store, r Record) (texts []string) {
	t.Helper()
	check(t, s.Events(t.Context(), Everywhere(), r, 1, r.LastSeq, func(e session.Event) error {
		texts = append(texts, e.Text)
		return nil
	}))
	return texts
}

func TestASessionComesBackAsItWasSaved(t *testing.T) {
	onBoth(t, func(t *testing.T, s *Store) {
		ctx := t.Context()
		r := Record{Project: "shop", Audience: "contact:1", Transcript: `C:\a'b?.jsonl`, LastSeq: math.MaxInt32 + 1, Open: true, Stage: Archived}
		r.Session = session.Session{
			Key: session.Key{Agent: "pi", Source: "here", ID: "one"}, Parent: "zero", ForkOf: "old", Title: "Grüße $1 ?", Scripted: true, Began: minute(1), Ended: minute(2),
			Chat: session.Chat{Conversation: "c", Type: session.CronChat, Channel: "mail", Name: "Nightly"}, Cost: 0.1 + 1e-12, Archived: true,
		}
		save(t, s, &r)
		same(t, "by its key", must(s.Session(ctx, r.Key)), r)
		row := r.Row
		r.Title, r.Open = "", false
		save(t, s, &r)
		same(t, "by its first row", must(s.SessionAt(ctx, row)), r)
		same(t, "by its conversation", must(s.LastOfConversation(ctx, Everywhere(), "c")), r)
		same(t, "as a subagent", must(s.Subagents(ctx, session.Key{Agent: "pi", Source: "here", ID: "zero"})), []Record{r})
		same(t, "as a fork", must(s.Forks(ctx, session.Key{Agent: "pi", Source: "here", ID: "old"})), []Record{r})
		same(t, "sessions counted", must(s.Totals(ctx)).Sessions, 1)
		if _, err := s.Session(ctx, keyOf("ONE")); !errors.Is(err, ErrNotFound) {
			t.Errorf("one that is not there gave %v", err)
		}
	})
}

func TestTextMayHoldAnyBytes(t *testing.T) {
	onBoth(t, func(t *testing.T, s *Store) {
		pieces := rapid.SliceOfN(rapid.SampledFrom([]string{"a", "\x00", "\xff", "\xf4\x8f", "\xb8\x80", "\U0010FE00", "\U0010FEFF", "\uFFFD", `\`, `\u0000`, "'", "é"}), 0, 6)
		for seed := range 100 {
			var text string
			for _, piece := range pieces.Example(seed) {
				text += piece
			}
			r := Record{Project: text}
			r.Key, r.Title = keyOf(text), text
			save(t, s, &r)
			same(t, fmt.Sprintf("%q", text), must(s.Session(t.Context(), r.Key)), r)
		}
	})
}

func TestNamesAreComparedByTheirBytes(t *testing.T) {
	onBoth(t, func(t *testing.T, s *Store) {
		ctx := t.Context()
		for i, id := range []string{"ab", "AB", "a-b", "a_c", "aé", "b"} {
			add(t, s, id, shop, i)
		}
		other := add(t, s, "other", blog, 9)
		update(t, s, func(tx *Tx) error { return tx.SaveAliases(ctx, other, []string{"b2", "a-x", "B1", "a-x"}) })
		lists(t, "a", must(s.SessionsNamed(ctx, inShop, "a")), idOf, "aé", "a_c", "a-b", "ab")
		lists(t, "a-", must(s.SessionsNamed(ctx, Everywhere(), "a-")), idOf, "other", "a-b")
		lists(t, "a%", must(s.SessionsNamed(ctx, Everywhere(), "a%")), idOf)
		lists(t, "aliases", must(s.Aliases(ctx, other)), itself, "B1", "a-x", "b2")
	})
}

func TestSessionsAreListedByStageAndWhileOpen(t *testing.T) {
	onBoth(t, func(t *testing.T, s *Store) {
		ctx := t.Context()
		late, early, away := add(t, s, "late", shop, 30), add(t, s, "early", shop, 10), add(t, s, "away", blog, 20)
		for _, r := range []*Record{&late, &early, &away} {
			r.Open, r.Stage, r.LastSeq = true, Archived, 1
			save(t, s, r)
			update(t, s, func(tx *Tx) error {
				return tx.Append(ctx, *r, []session.Event{{ID: r.ID, Seq: 1, Kind: "delta", Time: r.Ended, Place: shop}})
			})
		}
		lists(t, "all", must(s.Sessions(ctx, Everywhere())), idOf, "early", "away", "late")
		lists(t, "live", must(s.LiveSessions(ctx, Everywhere(), minute(15))), idOf, "late", "away")
		update(t, s, func(tx *Tx) error {
			return errors.Join(tx.SetStage(ctx, away.Key, Outlined), tx.GiveUpOn(ctx, inShop, minute(25)))
		})
		lists(t, "archived", must(s.SessionsAt(ctx, Archived)), idOf, "early", "late")
		lists(t, "open", must(s.OpenSessions(ctx, Everywhere())), idOf, "away", "late")

		var state []int
		update(t, s, func(tx *Tx) error {
			return errors.Join(tx.SaveDigest(ctx, late, "1", []int{1}), tx.SaveDigest(ctx, late, "2", []int{2}))
		})
		if old := s.Digest(ctx, late, "1", &state); !errors.Is(old, ErrNotFound) || s.Digest(ctx, late, "2", &state) != nil || !slices.Equal(state, []int{2}) {
			t.Errorf("the old digest gave %v, and the new one %v", old, state)
		}
	})
}

func TestEventsAreStoredOnceAndCanBeRetracted(t *testing.T) {
	onBoth(t, func(t *testing.T, s *Store) {
		ctx := t.Context()
		r := add(t, s, "one", shop, 5, "first", "second\x00", "third")
		unseen, original, err := s.Unseen(ctx, keyOf("fork"), []session.Event{{ID: "one-1"}, {ID: "new"}, {ID: "new"}})
		check(t, err)
		lists(t, "unseen", unseen, func(e session.Event) string { return e.ID }, "new")
		same(t, "the original", original, "one")
		same(t, "numbers", must(s.Seqs(ctx, r, []string{"one-3", "none"})), map[string]int{"one-3": 3})
		same(t, "an event", must(s.Event(ctx, inShop, r, 2)).Text, "second\x00")
		same(t, "by its id", must(s.EventsNamed(ctx, inShop, Record{}, "one-2")), []Located{{r, 2}})
		same(t, "on branches", []bool{must(s.WasOn(ctx, inShop, r, []string{"main"})), must(s.WasOn(ctx, inShop, r, []string{"Main"}))}, []bool{true, false})
		if err := s.Update(ctx, func(tx *Tx) error {
			return tx.Append(ctx, r, []session.Event{{ID: "one-1", Seq: 4, Kind: session.Prompt}})
		}); err == nil {
			t.Error("an event was stored twice")
		}

		update(t, s, func(tx *Tx) error {
			same(t, "retracted", []bool{must(tx.Retract(ctx, r, []string{"one-2"})), must(tx.Retract(ctx, r, []string{"one-2"}))}, []bool{true, false})
			return nil
		})
		same(t, "what is left", textsOf(t, s, r), []string{"first", "third"})
		same(t, "admitted", must(s.Admitted(ctx, inShop, Filter{}, []Position{{r.Row, 3}, {r.Row, 2}, {r.Row, 1}})), []Position{{r.Row, 3}, {r.Row, 1}})
		stats := must(s.Stats(ctx, inShop))
		if len(stats) != 1 || stats[0].Sessions != 1 || stats[0].Events != 2 || stats[0].ArchiveBytes == 0 || !stats[0].Latest.Equal(minute(5)) {
			t.Errorf("the stats are %+v", stats)
		}
		same(t, "nobody's stats", must(s.Stats(ctx, Scope{})), []AgentStats{})
		if size := must(s.Size(ctx)); size == 0 || s.Verify(ctx) != nil || s.Ping(ctx) != nil {
			t.Errorf("it has %d bytes: %v, %v", size, s.Verify(ctx), s.Ping(ctx))
		}
	})
}

func TestTheReadingOfTranscriptsIsRemembered(t *testing.T) {
	onBoth(t, func(t *testing.T, s *Store) {
		ctx, file := t.Context(), must(migrations.Open("migrations/001_first.sql"))
		info := must(file.Stat())
		whole := Transcript{Path: "/a/whole", Agent: "pi", Project: "shop", Size: info.Size(), Modified: info.ModTime().UnixNano(), Skipped: 2}
		large := Transcript{Path: "/a/\xffLarge", Agent: "pi", Size: 1 << 40, Modified: minute(1).UnixNano() + 1, Skipped: 1, Withheld: "policy"}
		begun := large
		begun.Cursor = []byte{0, 0xff, '\\'}
		update(t, s, func(tx *Tx) error {
			return errors.Join(tx.SaveTranscript(ctx, whole, minute(1)), tx.SaveTranscript(ctx, large, minute(1)), tx.SaveTranscript(ctx, begun, minute(2)),
				tx.SaveHook(ctx, "pi", minute(3)), tx.SaveHook(ctx, "pi", minute(4)))
		})
		same(t, "transcripts", must(s.Transcripts(ctx, []string{whole.Path, large.Path, "/none"})), map[string]Transcript{whole.Path: whole, large.Path: large})
		same(t, "cursors", [][]byte{must(s.Cursor(ctx, large.Path)), must(s.Cursor(ctx, whole.Path))}, [][]byte{begun.Cursor, nil})
		same(t, "the reading", must(s.ReadingOf(ctx, "pi")), Reading{Transcripts: 2, SkippedLines: 3, LastRead: minute(2)})
		same(t, "hooks", []time.Time{must(s.LastHook(ctx, "pi")), must(s.LastHook(ctx, "codex"))}, []time.Time{minute(4), {}})
		same(t, "files read", len(must(s.TranscriptsRead(ctx))), 2)
		isRead := must(s.ReadWhole(ctx, "/a/", info.ModTime()))
		same(t, "read whole", []bool{isRead(whole.Path, info), isRead(large.Path, info)}, []bool{true, false})
	})
}

func TestProjectsThatShareACheckoutAreAliases(t *testing.T) {
	onBoth(t, func(t *testing.T, s *Store) {
		ctx := t.Context()
		update(t, s, func(tx *Tx) error {
			return errors.Join(tx.SaveCheckout(ctx, "c1", "old", "host/old"), tx.SaveCheckout(ctx, "c1", "shop", "host/shop"), tx.SaveCheckout(ctx, "c1", "shop", "again"),
				tx.SaveCheckout(ctx, "c2", "old", "host/old"), tx.SaveCheckout(ctx, "c2", "far", "host/far"), tx.SaveCheckout(ctx, "c3", "shop", "gone"), tx.RemoveCheckout(ctx, "c3"))
		})
		same(t, "the scope", must(s.ScopeOf(ctx, "new", []string{"shop"})).Projects, []string{"old", "shop"})
		same(t, "the name", must(s.ProjectName(ctx, "shop")), "host/shop")
		same(t, "checkouts", must(s.Checkouts(ctx, inShop)), []Checkout{{"c1", "shop", "host/shop"}})
		same(t, "by name", must(s.ProjectsCalled(ctx, "host/old")), []string{"old"})
	})
}
