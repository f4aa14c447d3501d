package digest_test

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/baton/baton/internal/digest"
	"github.com/baton/baton/session"
)

func (s *script) trail(id string, later time.Duration) *digest.Trail {
	trail := digest.NewTrail(session.Key{ID: id})
	for _, e := range s.events {
		e.Time = e.Time.Add(later)
		trail.Add(e)
	}
	return trail
}

func TestEachEditIsTiedToTheCommitThatTookIt(t *testing.T) {
	edits, _ := ask(cartTask).edit("a", "b", "c").run("git restore c", "").
		run("git add a && git commit -m One", "[main 1111111] One").edit("a").commit("Two").
		edit("c").run("git commit -a --amend --no-edit", "[main 3333333] Two").edit("b").trail("main", 0).Changes()
	var got []string
	for _, e := range edits {
		if got = append(got, e.File); e.Commit != nil {
			got[len(got)-1] = fmt.Sprint(e.File, e.Commit.Hashes)
		}
	}
	want := []string{"a[1111111]", "b[1a2b3c4 3333333]", "c", "a[1a2b3c4 3333333]", "c[1a2b3c4 3333333]", "b"}
	if !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestASubagentsEditIsExplainedByTheUsersRequest(t *testing.T) {
	const reason = "I used integer cents because floats drift."
	trail := ask(cartTask).reply(reason).ask("Now translate the manual into French.").reply("Done.").trail("main", 0)
	trail.Absorb(ask("Edit cart.py as follows.").edit("cart.py").trail("helper", -time.Minute))
	edits, _ := trail.Changes()
	told := trail.Explain(edits, nil, "")
	if len(told) != 1 || len(told[0].Reasons) != 1 {
		t.Fatalf("got %+v", told)
	}
	if r := told[0]; r.Asked[0].Text != "“"+cartTask+"”" || r.Reasons[0].Text != reason || r.Edits[0].Session.ID != "helper" {
		t.Errorf("got %+v", r)
	}
}

func TestARecordedDecisionIsAReason(t *testing.T) {
	const reason = "Codes never stack."
	s := edited().add(session.Noted, session.FromAssistant, reason, nil)
	s.events[len(s.events)-1].Note = &session.Note{Section: session.Decided}
	trail := s.reply("Done.").trail("main", 0)
	edits, _ := trail.Changes()
	if got := trail.Explain(edits, nil, "")[0].Reasons; len(got) != 1 || got[0].Text != reason {
		t.Errorf("got %+v", got)
	}
}
