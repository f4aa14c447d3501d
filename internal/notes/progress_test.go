package notes

import (
	"strings"
	"testing"

	"github.com/baton/baton/internal/config"
	"github.com/baton/baton/session"
)

// turnOf returns a turn of exactly chars characters, each two bytes long.
func turnOf(chars, calls int) []session.Event {
	events := []session.Event{{Kind: session.Prompt, Text: strings.Repeat("é", chars-2*calls)}}
	for range calls {
		events = append(events,
			session.Event{Kind: session.Call, Tool: &session.Tool{Args: []session.Arg{{Name: "path", Value: "é"}}}},
			session.Event{Kind: session.Result, Text: "é", Tool: &session.Tool{}})
	}
	return append(events, session.Event{Kind: session.Reply})
}

func TestThresholdsAtEachBoundary(t *testing.T) {
	usual, err := config.LoadSettings(config.Env{})
	if err != nil {
		t.Fatal(err)
	}
	own := config.NotesSettings{StartTokens: 100, UpdateTokens: 50, ToolCalls: 5}
	type turns = [][]session.Event
	first, awaited := turnOf(40_000, 7), []session.Event{{Kind: session.Prompt}}
	for _, c := range []struct {
		name     string
		settings config.NotesSettings
		noted    []session.Event
		since    turns
		due      bool
	}{
		{"a character short of 10,000 tokens", usual.Notes, nil, turns{turnOf(39_999, 0)}, false},
		{"10,000 tokens", usual.Notes, nil, turns{turnOf(40_000, 0)}, true},
		{"the first notes need no calls", usual.Notes, nil, turns{turnOf(40_000, 1)}, true},
		{"many calls do not start them early", usual.Notes, nil, turns{turnOf(39_999, 9)}, false},
		{"nothing new", usual.Notes, first, nil, false},
		{"a character short of 5,000 more, three calls", usual.Notes, first, turns{turnOf(19_999, 3)}, false},
		{"a character short of 5,000 more, no call", usual.Notes, first, turns{turnOf(19_999, 0)}, false},
		{"5,000 more, three calls", usual.Notes, first, turns{turnOf(20_000, 3)}, true},
		{"5,000 more, two calls", usual.Notes, first, turns{turnOf(20_000, 2)}, false},
		{"5,000 more, one call", usual.Notes, first, turns{turnOf(20_000, 1)}, false},
		{"5,000 more, no call", usual.Notes, first, turns{turnOf(20_000, 0)}, true},
		{"two calls, then a turn with none", usual.Notes, first, turns{turnOf(10_000, 2), turnOf(10_000, 0)}, true},
		{"a turn with none, then two calls", usual.Notes, first, turns{turnOf(10_000, 0), turnOf(10_000, 2)}, false},
		{"three calls over two turns", usual.Notes, first, turns{turnOf(10_000, 2), turnOf(10_000, 1)}, true},
		{"an unanswered prompt is no turn of the assistant's", usual.Notes, first, turns{turnOf(20_000, 2), awaited}, false},
		{"own start, short", own, nil, turns{turnOf(399, 0)}, false},
		{"own start", own, nil, turns{turnOf(400, 0)}, true},
		{"own step, short", own, first, turns{turnOf(199, 5)}, false},
		{"own calls, short", own, first, turns{turnOf(200, 4)}, false},
		{"own step and calls", own, first, turns{turnOf(200, 5)}, true},
		{"thresholds of 0 still need something new", config.NotesSettings{}, first, nil, false},
	} {
		last := progress{Seq: len(c.noted)}
		for _, e := range c.noted {
			last.add(e)
		}
		now := last
		for _, turn := range c.since {
			for _, e := range turn {
				now.add(e)
			}
		}
		if got := now.isDue(last, c.settings); got != c.due {
			t.Errorf("%s: due is %v", c.name, got)
		}
	}
}
