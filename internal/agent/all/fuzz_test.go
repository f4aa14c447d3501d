package all_test

import (
	"bytes"
	"encoding/json"
	"os"
	"path/filepath"
	"reflect"
	"testing"

	"go.yaml.in/yaml/v3"

	"github.com/baton/baton/internal/agent"
	"github.com/baton/baton/internal/agent/agenttest"
	"github.com/baton/baton/internal/agent/all"
	"github.com/baton/baton/internal/agent/jsonedit"
	"github.com/baton/baton/internal/agent/tomledit"
	"github.com/baton/baton/internal/config"
)

// FuzzHooks gives each payload to every agent's dialect.
func FuzzHooks(f *testing.F) {
	f.Add([]byte(`{"hook_event_name":"SessionStart","source":"resume","session_id":"s","transcript_path":"/t","cwd":"/w"}`))
	f.Add([]byte(`{"hook_event_name":"PostToolUse","session_id":"s","tool_name":"Bash","tool_input":{"command":"ls"},"tool_response":{"stdout":"a"}}`))
	f.Add([]byte(`{"hook_event_name":"AfterTool","session_id":"s","tool_name":"run_shell_command","tool_input":{"command":"ls"},"tool_response":{"llmContent":"Exit Code: 1"}}`))
	f.Add([]byte(`{"hook_event_name":"beforeSubmitPrompt","conversation_id":"s","prompt":"Go on","workspace_roots":["/c:/w"]}`))
	f.Add([]byte(`{"hook_event_name":"pre_llm_call","session_id":"s","extra":{"is_first_turn":true,"platform":"telegram","user_message":"Hello"}}`))
	f.Add([]byte(`{"sessionId":"s","cwd":"/w","source":"new","toolName":"bash","toolArgs":"{\"command\":\"ls\"}","toolResult":{"textResultForLlm":"a"}}`))
	f.Add([]byte(`{"moment":"prompt","session":"s","prompt":"Hello","key":"agent:main:telegram:group:-1:topic:2","channel":"telegram","sender":7}`))
	f.Fuzz(func(t *testing.T, payload []byte) {
		var indented bytes.Buffer
		valid := json.Indent(&indented, payload, "", "\t") == nil
		for _, host := range all.Hosts() {
			hook, ours := host.ParseHook(payload)
			if ours && (hook.Session == "" || hook.Moment == "") {
				t.Errorf("%s takes %+v", host.Name(), hook)
			}
			if reply := host.HookReply(hook, string(payload), hook.Prompt); len(reply) > 0 && !json.Valid(reply) {
				t.Errorf("%s replies %q", host.Name(), reply)
			}
			if again, still := host.ParseHook(indented.Bytes()); valid && (still != ours || again.Moment != hook.Moment || again.Session != hook.Session) {
				t.Errorf("%s reads %+v, and when indented %+v", host.Name(), hook, again)
			}
		}
	})
}

// FuzzSettings connects and disconnects one agent, whose settings files all hold the input.
// Either that is refused, or it is done in one go and can be undone.
func FuzzSettings(f *testing.F) {
	hosts := all.Hosts()
	for i, host := range hosts {
		f.Add(uint(i), "\ufeff{\r\n\t// mine\r\n\t\"hooks\": {\"Stop\": [{\"hooks\": [{\"command\": \"mine\"}]}]},\r\n\t\"mcpServers\": {},\r\n}")
		switch host.Name() {
		case "codex":
			f.Add(uint(i), "model = 'o' # mine\nmcp_servers = { mine = { command = \"mine\" } }\n")
			f.Add(uint(i), "[mcp_servers.mine]\r\nargs = [\r\n  \"a\",\r\n]\r\n[features]\r\nhooks = true")
		case "hermes":
			f.Add(uint(i), "model: o # mine\nhooks:\n  pre_llm_call:\n  - command: mine\nmcp_servers: {}\nnote: |\n  text\n")
			f.Add(uint(i), "---\nhooks: {on_session_end: [{command: 'mine'}]}\nmcp_servers:\nx: &x [1]\ny: *x")
		case "openclaw":
			f.Add(uint(i), "{plugins: {allow: ['mine'], load: {paths: []}}, /* mine */ n: +0x10, mcp: {},}")
		}
	}
	baton := agent.Command{Binary: "/opt/baton"}
	f.Fuzz(func(t *testing.T, which uint, text string) {
		host, env := hosts[which%uint(len(hosts))], config.Env{UserHome: t.TempDir(), Getenv: func(string) string { return "" }}
		agenttest.Write(t, filepath.Join(env.UserHome, ".hermes", "config.yaml"), "")
		for _, setting := range []agent.Setting{host.Hooks(env), host.Server(env)} {
			if setting != nil {
				connectsAndDisconnects(t, setting, baton, text)
			}
		}
	})
}

func connectsAndDisconnects(t *testing.T, setting agent.Setting, baton agent.Command, text string) {
	edits, _ := setting.Connect(baton)
	var theirs []string
	for _, edit := range edits {
		if !edit.Whole {
			theirs = append(theirs, agenttest.Write(t, edit.Path, text))
			defer agenttest.Write(t, edit.Path, "")
		}
	}
	setting.Diagnose(baton)
	edits, err := setting.Connect(baton)
	if err != nil || bytes.Contains(bytes.ToLower([]byte(text)), []byte("baton")) {
		return
	}
	blanks := map[string]agent.Blanks{}
	for _, edit := range edits {
		blanks[agenttest.Write(t, edit.Path, string(edit.After))] = edit.Blanks
	}
	if again, err := setting.Connect(baton); len(again) > 0 || err != nil {
		t.Fatalf("connecting again gives %d edits and %v, after:\n%s", len(again), err, edits[len(edits)-1].After)
	}
	if edits, err = setting.Disconnect(baton, blanks); err != nil {
		t.Fatal(err)
	}
	for _, edit := range edits {
		agenttest.Write(t, edit.Path, string(edit.After))
	}
	for _, path := range theirs {
		after, _ := os.ReadFile(path)
		if string(after) != text && !reflect.DeepEqual(meaning(path, after), meaning(path, []byte(text))) {
			t.Errorf("%s is now:\n%q\nand was:\n%q", filepath.Base(path), after, text)
		}
	}
}

// meaning returns the values in a settings file.
func meaning(path string, data []byte) (values map[string]any) {
	var err error
	switch filepath.Ext(path) {
	case ".toml":
		err = tomledit.Decode(data, &values)
	case ".yaml":
		err = yaml.Unmarshal(data, &values)
	default:
		var doc *jsonedit.Document
		if doc, err = jsonedit.JSON5.Parse(data); err == nil {
			err = json.Unmarshal([]byte(doc.Content().Raw), &values)
		}
	}
	if err != nil {
		return map[string]any{"error": true}
	}
	if len(values) == 0 {
		return nil
	}
	return values
}
