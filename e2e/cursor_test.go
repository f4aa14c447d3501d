//go:build unix

package e2e_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/tidwall/gjson"
)

// Cursor cannot be run without an account, so its part is played from invented lines.
func TestCursorTakesOverAndHandsOn(t *testing.T) {
	w := newWorld(t)
	w.start().work(retryTask, "send.go", "Deliveries now retry.")
	fire := func(agent, event string) text {
		cmd := w.in(w.path("home/.cursor")).command("baton", "hook", agent)
		cmd.Stdin = strings.NewReader(fmt.Sprintf(
			`{"hook_event_name":%q,"conversation_id":"c1","session_id":"c1","workspace_roots":[%q],"transcript_path":null}`, event, w.dir))
		return text{t, gjson.Get(w.run(cmd), "additional_context").Str}
	}
	fire("claude-code", "sessionStart").isEmpty()
	fire("cursor", "sessionStart").has(retryTask, "send.go")
	fire("cursor", "beforeSubmitPrompt").isEmpty()

	slug := strings.Trim(notInFolderName.ReplaceAllString(w.dir, "-"), "-")
	w.write("dead.go", "package shop\n")
	w.write(w.path("home/.cursor/projects/"+slug+"/agent-transcripts/c1/c1.jsonl"), fmt.Sprintf(
		`{"role":"user","message":{"content":[{"type":"text","text":"<user_query>\n%s\n</user_query>"}]}}
{"role":"assistant","message":{"content":[{"type":"tool_use","name":"Write","input":{"path":%q}},{"type":"tool_use","name":"Shell","input":{"command":"go test ./..."}}]}}
{"role":"assistant","message":{"content":[{"type":"text","text":"Failed deliveries are now parked."}]}}
`, parkTask, w.abs("dead.go")))
	fire("cursor", "stop")
	w.baton("export").has("now parked")
	w.start().told.has("from cursor", parkTask, "dead.go", "now parked").lacks("passed", "never finished")
}
