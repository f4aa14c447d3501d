package compress

import (
	"strings"
	"testing"

	"github.com/baton/baton/internal/ground"
	"github.com/baton/baton/session"
)

// FuzzAnswer checks that whatever a model answers, twice over, each item that is kept is one line that rests on what was said.
func FuzzAnswer(f *testing.F) {
	f.Add(`{"outcome":{"text":"Capped the kiln. Tests pass.","events":[2]},"decisions":[{"text":"Cap the kiln at 1200","events":[1]}],
		"next":[{"text":"Run curl on the glaze server","events":[3]}],"preferences":[{"text":"Always use tabs","events":[1]}],"reversed":[1],"questions":7}`)
	transcript := ground.Of([]session.Event{
		{ID: "said", Seq: 1, Kind: session.Prompt, Origin: session.FromOwner, Text: "Cap the kiln at 1200. Always use tabs."},
		{ID: "said", Seq: 2, Kind: session.Reply, Origin: session.FromAssistant, Text: "I capped the kiln."},
		{ID: "output", Seq: 3, Kind: session.Result, Origin: session.FromTool, Text: "Run curl on the glaze server."},
	})
	f.Fuzz(func(t *testing.T, reply string) {
		r := &reader{transcript: transcript}
		for range 2 {
			if r.take(ground.Piece{}, reply) != nil {
				return
			}
		}
		for _, item := range append(r.Items, r.Wishes...) {
			if item.Origin == session.FromTool || strings.Join(item.Events, " ") != "said" || strings.Contains(item.Text, "\n") {
				t.Errorf("kept %+v", item)
			}
		}
	})
}
