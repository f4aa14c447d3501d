package monitor

import (
	"strings"
	"testing"

	"github.com/baton/baton/internal/ground"
	"github.com/baton/baton/session"
)

func TestOnlyANotableInteractionIsALesson(t *testing.T) {
	for message, want := range map[string]signal{
		"No, it is on Sunday.": corrected, "When is the hike?": repeated, "I already told you that": missed, "Too long.": tooLong, "Perfect, thanks!": thankedFor,
		"That was rude": wrongTone, "Where is the hike?": "", "No thanks": "", "The trail is too long for the children.": "", "No problem at all": "",
	} {
		var p portrait
		for _, e := range []session.Event{{Kind: session.Prompt, Text: "When is the hike?"}, {Kind: session.Reply, Text: "Saturday."}, {Kind: session.Prompt, Text: message}} {
			p.add(session.Session{}, e, true)
		}
		if got := append(p.Lessons, lesson{})[0].Signal; got != want {
			t.Errorf("%q shows %q, want %q", message, got, want)
		}
	}
}

func TestAModelsLinesAreKeptOnceAndOnlyIfBorneOut(t *testing.T) {
	p := &profile{subject: subject{Audience: "contact:telegram:2"}}
	transcript := ground.Of([]session.Event{{ID: "a", Seq: 1, Kind: session.Prompt, Origin: session.FromPerson, Author: "Mira", Text: "I moved to Porto with my sister."}})
	for range 2 {
		if err := p.take(transcript, session.Key{}, `{"details":[{"text":"Mira moved to Porto.","events":[1]},{"text":"Her PIN is 99881.","events":[1]}]}`); err != nil {
			t.Fatal(err)
		}
	}
	if len(p.Written) != 1 || !strings.Contains(p.Written[0].Text, "Porto") {
		t.Errorf("kept %v", p.Written)
	}
}
