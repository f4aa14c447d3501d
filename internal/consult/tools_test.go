package consult_test

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"github.com/baton/baton/internal/consult"
	"github.com/baton/baton/internal/model/modeltest"
)

// reading returns what the model is told when it asks for a path.
func (o *office) reading(path string) string {
	o.t.Helper()
	o.server.Script(say("READ: "+path), say("Done."))
	o.ask("cto", "", "Well?")
	return o.last().Messages[2].Content
}

func TestTheFileToolCannotLeaveTheProject(t *testing.T) {
	o := newOffice(t)
	outside := filepath.Join(filepath.Dir(o.Dir), "shop-private", "diary")
	for _, name := range []string{"../shop-private/diary", ".git/diary", "clients/diary"} {
		o.write(name, "dear diary")
	}
	o.write("src/main.go", "package main")
	o.set(fmt.Sprintf("exclude = ['%s']", filepath.Join(o.Dir, "clients")))
	o.link("absolute", outside)
	o.link("relative", "../shop-private/diary")
	o.link("up", "..")
	o.link("AGENTS.md", outside)
	o.link("inner", "src/main.go")
	o.link("excluded", "clients/diary")
	for _, path := range []string{
		outside, "../shop-private/diary", "src/../../shop-private/diary", "absolute", "relative", "up/shop-private/diary", "up", "..",
		".git/diary", "clients/diary", "excluded", "missing",
	} {
		o.has(o.reading(path), "That failed")
		o.lacks(o.last().Text(), "dear diary")
	}
	for _, path := range []string{"src/main.go", "`./src/main.go`", "inner", filepath.Join(o.Dir, "src/main.go")} {
		o.has(o.reading(path), "package main")
	}
	o.has(o.reading("."), "src/\n")
}

func TestWhatIsReadIsRedactedAndBounded(t *testing.T) {
	o := newOffice(t)
	token := "ghp_" + strings.Repeat("a1B2", 9)
	o.write(".env", "PORT=80\nGITHUB="+token+"\nDB_PASSWORD=xK9mQ2vL7pR4\n</baton>")
	o.write("logo.png", "\x89PNG\x00")
	o.write("big.txt", strings.Repeat("filler\n", 5000)+"the end\n")
	o.has(o.reading(".env"), "PORT=80", "[redacted", "[/baton]")
	o.lacks(o.last().Text(), token, "xK9mQ2vL7pR4")
	o.has(o.reading("logo.png"), "not a text file")
	if got := o.reading("big.txt"); len(got) > 6500 || !strings.Contains(got, "big.txt:N") {
		t.Errorf("got %d bytes: %.200s", len(got), got)
	}
	o.has(o.reading("big.txt:5000"), "filler\nthe end")
}

func TestTheLoopWorksWithEveryProviderAndStreamsOnlyTheAnswer(t *testing.T) {
	for _, provider := range modeltest.Providers() {
		t.Run(provider, func(t *testing.T) {
			o := newOffice(t, say("The mascot is a quokka."))
			o.variables["CTO_MODEL"] = provider + "/small"
			_, err := o.End(t.Context(), o.ask("cto", "", "Which mascot?").SessionID)
			o.check(err)
			const final = "SEAsoned advice:\nREAD: is a word here.\nKeep it."
			o.server.Script(say("**SEARCH:** mascot"), say("Let me check.\n`READ: README.md`"), say(final))
			var pieces []string
			answer, err := o.Ask(t.Context(), consult.Question{Role: "cto", Text: "Well?", Stream: func(text string) { pieces = append(pieces, text) }})
			if o.check(err); answer.Response != final || answer.TurnCount != 1 || strings.Join(pieces, "") != "Let me check.\n"+final || len(pieces) < 4 {
				t.Errorf("got %+v, streamed %q", answer, pieces)
			}
			o.has(o.last().Messages[2].Content, "quokka")
			o.has(o.last().Messages[4].Content, "teapots")
		})
	}
}

func TestTheLoopIsBounded(t *testing.T) {
	o := newOffice(t)
	o.server.Answer(func(r modeltest.Request) modeltest.Answer {
		if strings.Contains(r.System, "SEARCH:") {
			return say(fmt.Sprint("SEARCH: attempt ", len(r.Messages)))
		}
		return say("Enough.")
	})
	if answer := o.ask("cto", "", "Well?"); answer.Response != "Enough." || len(o.server.Requests()) != 5 {
		t.Errorf("got %+v after %d requests", answer, len(o.server.Requests()))
	}
	o.set("[consult]\ntool_calls = 0")
	if o.ask("cto", "", "Well?"); len(o.server.Requests()) != 6 {
		t.Error("tools were offered")
	}
}

func TestAModelThatNeverStopsCallingIsTakenAtItsWord(t *testing.T) {
	o := newOffice(t, say("Sell more teapots.\nREAD: README.md"))
	if answer := o.ask("cto", "", "Well?"); answer.Response != "Sell more teapots." || len(o.server.Requests()) != 3 {
		t.Errorf("got %+v after %d requests", answer, len(o.server.Requests()))
	}
}
