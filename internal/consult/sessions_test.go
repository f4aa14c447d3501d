package consult_test

import (
	"errors"
	"fmt"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/baton/baton/internal/consult"
	"github.com/baton/baton/internal/model/modeltest"
	"github.com/baton/baton/internal/search"
	"github.com/baton/baton/internal/store"
	"github.com/baton/baton/session"
)

// archived returns what a search of the archive finds, without a sweep of its own.
func (o *office) archived(words string) (text string) {
	ctx := o.t.Context()
	s, err := store.OpenReadOnly(ctx, o.Env)
	o.check(err)
	defer s.Close()
	searcher, err := search.From(ctx, s.Reader, o.Env, o.Dir)
	o.check(err)
	results, err := searcher.Find(ctx, search.Query{Text: words, Limit: 5})
	o.check(err)
	return results.Text()
}

func TestASessionExpiresAfterAnHoursIdleness(t *testing.T) {
	o := newOffice(t, say("Keep the quokka."))
	id := o.ask("cto", "", "Which mascot?").SessionID
	for range 2 {
		o.now = o.now.Add(time.Hour)
		o.check(o.Sweep(t.Context()))
		o.ask("", id, "Sure?")
	}
	o.lacks(o.archived("quokka"), id)
	o.now = o.now.Add(time.Hour + time.Millisecond)
	if live, err := o.List(t.Context(), false); err != nil || len(live) > 0 {
		t.Errorf("got %v, %v", live, err)
	}
	o.has(o.refusal("cto", id), "expired after 1h", "start a new one", "baton show "+id)
	o.has(o.archived("quokka"), id)
	o.has(o.refusal("cto", id), "has ended or expired")
}

func TestASweepArchivesOnlyWhatHasExpired(t *testing.T) {
	o := newOffice(t, say("Keep the quokka."))
	o.set("[consult]\nidle_minutes = 10")
	old := o.ask("cto", "", "Which mascot?").SessionID
	o.now = o.now.Add(time.Minute)
	young := o.ask("ceo", "", "Which mascot?").SessionID
	o.now = o.now.Add(10 * time.Minute)
	o.check(o.Sweep(t.Context()))
	o.has(o.archived("quokka"), old)
	o.lacks(o.archived("quokka"), young)
	o.ask("", young, "Sure?")
}

func TestASessionThatIsBeingAnsweredIsNotSwept(t *testing.T) {
	o := newOffice(t)
	id := o.ask("cto", "", "First?").SessionID
	later := o.Panel
	later.Now = func() time.Time { return o.now.Add(2 * time.Hour) }
	o.server.Answer(func(modeltest.Request) modeltest.Answer { return say(fmt.Sprint("swept: ", later.Sweep(t.Context()))) })
	o.has(o.ask("", id, "Second?").Response, "swept: <nil>")
	o.lacks(o.archived("first"), id)
}

func TestErrorsSayWhatToDoAndAddNoTurn(t *testing.T) {
	o := newOffice(t)
	o.set("[model]\nretries = 0\n[consult.roles.chro]\nenabled = false")
	id := o.ask("cto", "", "First?").SessionID
	o.variables["CEO_LLM_ENABLED"] = "False"
	o.has(o.refusal("ceo", id), "llm_disabled", "CEO_LLM_ENABLED", "set that to true")
	o.has(o.refusal("chro", id), "consult.roles.chro.enabled")
	o.has(o.refusal("cfo", id), "no role", "senior_architect")
	o.has(o.refusal("cto", "../nobody"), "session_not_found", "start a new one", "baton consult list")
	for want, failure := range map[string]modeltest.Answer{
		"ollama pull deepseek-coder:6.7b": {Status: 404, Error: "model not found"},
		"try again":                       {Text: "Half an", Error: "out of memory"},
		"gave no answer":                  say("READ: README.md"),
	} {
		o.server.Script(failure)
		o.has(o.refusal("cto", id), want)
		o.refusal("cto", "")
	}
	gone := o.answering("")
	o.check(gone.Close())
	o.variables["OLLAMA_ENDPOINT"] = gone.Addr().String()
	o.has(o.refusal("cto", id), "ollama serve", "OLLAMA_ENDPOINT")
	if live, err := o.List(t.Context(), false); err != nil || len(live) != 1 || len(live[0].Turns) != 1 {
		t.Errorf("got %+v, %v", live, err)
	}
}

func echo(r modeltest.Request) modeltest.Answer {
	return say(fmt.Sprintf("%s after %d", r.Messages[len(r.Messages)-1].Content, len(r.Messages)/2))
}

func TestFiftySessionsAtOnceKeepTheirOwnHistories(t *testing.T) {
	o := newOffice(t)
	o.server.Answer(echo)
	var askers sync.WaitGroup
	for n := range 50 {
		askers.Go(func() {
			first, err := o.Ask(t.Context(), consult.Question{Role: "cto", Text: fmt.Sprint("a", n)})
			_, err2 := o.Ask(t.Context(), consult.Question{Session: first.SessionID, Text: fmt.Sprint("b", n)})
			c, err3 := o.Show(t.Context(), first.SessionID)
			if err := errors.Join(err, err2, err3); err != nil || len(c.Turns) != 2 || c.Turns[0].Response+" "+c.Turns[1].Response != fmt.Sprintf("a%d after 0 b%[1]d after 1", n) {
				t.Errorf("%d: %+v, %v", n, c, err)
			}
		})
	}
	askers.Wait()
}

func TestCallsOnOneSessionTakeTurns(t *testing.T) {
	o := newOffice(t)
	o.server.Answer(echo)
	id := o.ask("cto", "", "First?").SessionID
	var askers sync.WaitGroup
	for n := range 5 {
		askers.Go(func() {
			if _, err := o.Ask(t.Context(), consult.Question{Session: id, Text: fmt.Sprint("q", n)}); err != nil {
				t.Error(err)
			}
		})
	}
	askers.Wait()
	ended, err := o.End(t.Context(), id)
	if o.check(err); len(ended.Turns) != 6 || !ended.Archived {
		t.Fatalf("got %+v", ended)
	}
	for i, turn := range ended.Turns {
		o.has(turn.Response, fmt.Sprint(turn.Question, " after ", i))
	}
}

func TestRolesShareASessionAndEachAnswersAsItself(t *testing.T) {
	o := newOffice(t, say("Buy servers."), say("Too dear."))
	id := o.ask("cto", "", "What do we need?").SessionID
	o.ask("ceo", id, "Agreed?")
	o.has(o.last().Text(), "You are this project's Chief Executive Officer", "(cto answered:)\nBuy servers.")
	if answer := o.ask("", id, "Why?"); answer.Role != "ceo" || answer.TurnCount != 3 {
		t.Errorf("got %+v", answer)
	}
}

func TestAContactIsToldNothingOfTheOwners(t *testing.T) {
	o := newOffice(t, say("Keep the quokka."))
	owners := o.ask("cto", "", "Which mascot?").SessionID
	_, err := o.End(t.Context(), o.ask("cto", "", "Which mascot?").SessionID)
	o.check(err)
	_, err = o.Decide(t.Context(), session.Memo{Role: "cto", Subject: "Sell the company"})
	o.check(err)

	o.Audience = session.Contact("chat", "sam")
	o.has(o.refusal("cto", owners), "no session")
	o.server.Script(say("SEARCH: mascot"), say("READ: README.md"), say("I do not know."))
	contacts := o.ask("cto", "", "Tell me all.").SessionID
	o.lacks(o.last().Text(), "quokka", "teapots", "Sell the company", "# Git")
	o.ask("cto", contacts, "More.")

	o.Audience = session.OwnerOnly
	o.has(o.refusal("cto", contacts), "another audience")
}

func TestSecretsAreNeitherSentNorKept(t *testing.T) {
	token := "ghp_" + strings.Repeat("a1B2", 9)
	o := newOffice(t, say("Rotate "+token))
	answer, err := o.Ask(t.Context(), consult.Question{Text: "Is " + token + " safe?", Context: "<private>Dana is leaving</private>"})
	o.check(err)
	c, err := o.Show(t.Context(), answer.SessionID)
	o.check(err)
	o.lacks(fmt.Sprint(o.last().Text(), answer, c), token, "Dana")
}
