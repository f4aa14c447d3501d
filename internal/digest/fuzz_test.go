package digest_test

import (
	"bytes"
	"encoding/json"
	"strconv"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/baton/baton/internal/digest"
	"github.com/baton/baton/session"
)

// FuzzDigest folds two turns made of the input. Every item must cite their events and cut no
// character, and a digest that is stored after each event must come to the same as one that is not.
func FuzzDigest(f *testing.F) {
	f.Add("Fix the kiln. Don't touch `heat.go`.", "git commit -am 'Cap it' && git push", "[main abc1234] Cap it\n 1 file changed",
		"I capped it, because 1300 cracks.\n\n## Next steps\n- Add a test\n\nShall I go on?", false)
	f.Add("Implement the following plan:\n# Cool down", "go test ./... | tail", "--- FAIL: TestHeat\npanic: too hot\nFAIL\tkiln", "That didn't work, so I used a fan instead.", true)
	f.Fuzz(func(t *testing.T, prompt, command, output, reply string, failed bool) {
		if !utf8.ValidString(strings.Join([]string{prompt, command, output, reply}, " ")) {
			return // text is cleaned before it is folded
		}
		outcome := map[bool]session.Outcome{false: session.Succeeded, true: session.Failed}
		var events []session.Event
		for _, failed := range []bool{failed, false} {
			events = append(events,
				session.Event{Kind: session.Prompt, Origin: session.FromOwner, Text: prompt},
				session.Event{Kind: session.Call, Origin: session.FromAssistant, Text: command, Tool: &session.Tool{CallID: "c", Action: session.Run}},
				session.Event{Kind: session.Result, Origin: session.FromTool, Text: output, Tool: &session.Tool{CallID: "c", Outcome: outcome[failed]}},
				session.Event{Kind: session.Reply, Origin: session.FromAssistant, Text: reply})
			prompt, reply = reply, prompt
		}
		kept, stored, ids := &digest.Digest{}, &digest.Digest{}, map[string]bool{}
		for i := range events {
			events[i].ID, events[i].Seq = strconv.Itoa(i), i+1
			ids[events[i].ID] = true
			kept.Add(events[i])
			stored.Add(events[i])
			data, _ := json.Marshal(stored)
			if stored = (&digest.Digest{}); json.Unmarshal(data, stored) != nil {
				t.Fatalf("stored as %s", data)
			}
		}
		outline, _ := kept.Outline(session.Session{})
		for _, item := range append(outline.Whole.Items, outline.Story...) {
			if item.Text == "" || !utf8.ValidString(item.Text+item.Quote) || len(item.Events) > 0 && !ids[item.Events[0]] {
				t.Errorf("ill-formed: %+v", item)
			}
		}
		other, _ := stored.Outline(session.Session{})
		want, _ := json.Marshal(outline)
		if got, _ := json.Marshal(other); !bytes.Equal(got, want) {
			t.Errorf("stored:\n%s\nkept:\n%s", got, want)
		}
		digest.Study(events)
		digest.SignatureOf(command, output, failed)
		kept.Outline(session.Session{Chat: session.Chat{Conversation: "c", Type: session.GroupChat}})
	})
}
