package store

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/baton/baton/internal/index"
	"github.com/baton/baton/session"
)

func open(t *testing.T) *Store {
	t.Helper()
	s, err := OpenFile(t.Context(), filepath.Join(t.TempDir(), "odd ?#% name", "baton.db"))
	check(t, err)
	t.Cleanup(func() { _ = s.Close() })
	return s
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// say appends one message to the store's only session, and then fails with then, if that is set.
func say(t *testing.T, s *Store, text string, place session.Place, then error) Record {
	t.Helper()
	key := session.Key{Agent: "generic", ID: "one"}
	r, err := OrZero(s.Session(t.Context(), key))
	check(t, err)
	r.Key, r.LastSeq, r.Project, r.Audience = key, r.LastSeq+1, place.Project, place.Audience
	err = s.Update(t.Context(), func(tx *Tx) error {
		e := session.Event{ID: fmt.Sprint(r.LastSeq), Seq: r.LastSeq, Kind: session.Prompt, Text: text, Place: place}
		return errors.Join(tx.SaveSession(t.Context(), &r), tx.Append(t.Context(), r, []session.Event{e}), then)
	})
	if !errors.Is(err, then) {
		t.Fatal(err)
	}
	return r
}

func eventsWith(t *testing.T, s *Store, term string) (seqs []int) {
	t.Helper()
	check(t, s.Lookup(t.Context(), []string{term}, func(_ int, postings []byte) {
		for run := range index.Runs(postings) {
			run.Each(func(seq, _ int, _ index.Shape) { seqs = append(seqs, seq) })
		}
	}))
	slices.Sort(seqs)
	return seqs
}

func TestTheIndexStaysWholeAndInFewSegmentsOverManyTurns(t *testing.T) {
	const turns = 150
	s := open(t)
	for turn := 1; turn <= turns; turn++ {
		text := fmt.Sprint("common only", turn)
		for word := range 200 {
			text += fmt.Sprint(" w", turn*word)
		}
		say(t, s, text, session.Place{}, nil)
	}
	for turn := 1; turn <= turns; turn++ {
		if got := eventsWith(t, s, fmt.Sprint("only", turn)); !slices.Equal(got, []int{turn}) {
			t.Fatalf("the word of turn %d is in events %v", turn, got)
		}
	}
	totals, err := s.Totals(t.Context())
	check(t, err)
	segments, err := one(t.Context(), s.Reader, scanValue[int], "SELECT count(*) FROM segments")
	check(t, err)
	if got := len(eventsWith(t, s, "common")); got != turns || totals.Documents != turns || segments > 15 {
		t.Errorf("%d events have the common word, of %d indexed in %d segments", got, totals.Documents, segments)
	}
}

func TestWhatIsRolledBackIsNotIndexed(t *testing.T) {
	s := open(t)
	say(t, s, "phantom", session.Place{}, errors.New("the disk is full"))
	say(t, s, "real", session.Place{}, nil)
	if phantom, found := eventsWith(t, s, "phantom"), eventsWith(t, s, "real"); phantom != nil || !slices.Equal(found, []int{1}) {
		t.Errorf("the lost word is in %v, and the kept one in %v", phantom, found)
	}
}

func TestAScopeSeesOnlyItsProjectsAndAudience(t *testing.T) {
	s := open(t)
	say(t, s, "mine", session.Place{Project: "shop", Audience: session.OwnerOnly}, nil)
	say(t, s, "theirs", session.Place{Project: "shop", Audience: "contact:1"}, nil)
	r := say(t, s, "elsewhere", session.Place{Project: "blog", Audience: session.OwnerOnly}, nil)
	for want, scope := range map[string]Scope{
		"":                      {},
		"mine theirs elsewhere": Everywhere(),
		"mine theirs":           {Projects: []string{"shop"}, Audience: session.OwnerOnly},
		"theirs":                {AllProjects: true, Audience: "contact:1"},
	} {
		var got []string
		check(t, s.Events(t.Context(), scope, r, 1, r.LastSeq, func(e session.Event) error {
			got = append(got, e.Text)
			return nil
		}))
		if strings.Join(got, " ") != want {
			t.Errorf("%+v sees %q, want %q", scope, got, want)
		}
	}
}

func TestANewerStoreIsRefusedUntouched(t *testing.T) {
	s := open(t)
	_, err := s.db.ExecContext(t.Context(), fmt.Sprint("PRAGMA user_version = ", Version+1))
	check(t, err)
	// A process that had it open already must stop writing too.
	if err := s.Update(t.Context(), func(*Tx) error { return nil }); err == nil {
		t.Error("an open connection went on writing")
	}
	check(t, s.Close())
	before, err := os.ReadFile(s.path)
	check(t, err)
	if _, err := OpenFile(t.Context(), s.path); err == nil || !strings.Contains(err.Error(), "upgrade baton") {
		t.Errorf("opening it gave %v", err)
	}
	if after, _ := os.ReadFile(s.path); !bytes.Equal(before, after) {
		t.Error("it was changed")
	}
}

func TestVersionIsThatOfTheLastMigration(t *testing.T) {
	if files, err := migrations.ReadDir("migrations"); err != nil || len(files) != Version {
		t.Errorf("there are %d migrations (%v), and Version is %d", len(files), err, Version)
	}
}
