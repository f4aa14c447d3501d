package cursor_test

import (
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/baton/baton/internal/agent"
	"github.com/baton/baton/internal/agent/agenttest"
	"github.com/baton/baton/internal/agent/all"
	"github.com/baton/baton/internal/agent/cursor"
	"github.com/baton/baton/internal/config"
	"github.com/baton/baton/session"
)

var host cursor.Agent

func TestReader(t *testing.T) { agenttest.Run(t, host) }

func FuzzReader(f *testing.F) { agenttest.Fuzz(f, host) }

func FuzzText(f *testing.F) {
	agenttest.FuzzDocuments(f, host, "s1.txt",
		"user:\n<user_query>\nWhy?\n</user_query>\nassistant:\n[Thinking] So.\n[Tool call] Write\n  path: a.go\n[Tool result] Write\nassistant:\nMended.")
}

func TestSettings(t *testing.T) { agenttest.RunSettings(t, host) }

func TestTheOlderFormatIsPlainText(t *testing.T) {
	path := agenttest.Write(t, t.TempDir()+"/s1.txt", strings.ReplaceAll(`user:
<user_query>
Why does this fail?
assistant:
is what it printed
</user_query>

assistant:
[Thinking] Let me see.
I will look.
[Tool call] Write
  path: /w/kiln/a.yaml
  contents: oven:
  path: hot

[Tool result] Write

assistant:
It is mended.
`, "\n", "\r\n"))
	var got []string
	for _, e := range agenttest.Read(t, host, path).Events() {
		if got = append(got, string(e.Kind)+" "+e.Text); e.Tool != nil {
			got[len(got)-1] += fmt.Sprint(e.Tool.Files, e.Tool.Outcome)
		}
	}
	want := []string{"prompt Why does this fail?\nassistant:\nis what it printed", "reply I will look.", "call [/w/kiln/a.yaml]", "result []ok", "reply It is mended."}
	if probe, _ := host.Probe(path); !probe.Recognised || !slices.Equal(got, want) {
		t.Errorf("%+v: got %q", probe, got)
	}
}

func TestSessionsAreFoundWithTheirWorkspaces(t *testing.T) {
	env, workspace := config.Env{UserHome: t.TempDir()}, filepath.Join(t.TempDir(), "my.kiln", "a-b")
	agenttest.Write(t, workspace+"/README", "")
	agenttest.Write(t, workspace+"/../../my/README", "")
	projects, slug := env.Expand("~/.cursor/projects"), strings.Trim(regexp.MustCompile(`[^A-Za-z0-9]+`).ReplaceAllString(workspace, "-"), "-")
	chat := func(project, path, prompt string) string {
		return agenttest.Write(t, filepath.Join(projects, project, "agent-transcripts", path), `{"role":"user","message":{"content":"`+prompt+`"}}`)
	}
	agenttest.Write(t, projects+"/trusted/.workspace-trusted", `{"workspacePath":"/w/trusted"}`)
	agenttest.Write(t, projects+"/trusted/terminals/1.txt", "")
	main, subagent, flat := chat(slug, "s1/s1.jsonl", "Hi"), chat(slug, "s1/subagents/a1.jsonl", "Hi"), chat(slug, "s2.jsonl", "Hi")
	dirs := map[string]string{
		main: workspace, subagent: workspace, flat: workspace, chat("trusted", "s3.jsonl", "Hi"): "/w/trusted",
		chat("no-such-old-kiln", "s4.jsonl", "Read /no/such/old_kiln/a.go"): "/no/such/old_kiln", chat("no-such-loom", "s5.jsonl", "Hi"): filepath.Join(projects, "no-such-loom"),
	}
	found := host.Transcripts(env)
	for _, path := range found {
		if got := agenttest.Read(t, host, path).Events()[0].Dir; got != dirs[path] || len(found) != len(dirs) {
			t.Errorf("of %d, %s ran in %q, want %q", len(found), path, got, dirs[path])
		}
	}
	if got := append(host.Near(env, workspace, time.Now()), host.Subagents(main)...); !slices.Equal(got, []string{main, flat, subagent}) {
		t.Errorf("Near and Subagents gave %q", got)
	}
	if parent := agenttest.Read(t, host, subagent).Sessions[0].Session.Parent; parent != "s1" {
		t.Errorf("the subagent's parent is %q", parent)
	}
}

func TestOnlyCursorTakesCursorsHooks(t *testing.T) {
	for members, want := range map[string]agent.Hook{
		`"sessionStart"`:                     {Moment: session.Started},
		`"SessionStart"`:                     {},
		`"beforeSubmitPrompt","prompt":"Go"`: {Moment: session.Prompted, Prompt: "Go"},
		`"stop","status":"completed"`:        {Moment: session.TurnEnded, Lags: true},
		`"postToolUse","tool_name":"Shell","tool_input":{"command":"make"},"tool_output":"{\"output\":\"no rule\",\"exitCode\":2}"`: {
			Moment: session.CommandRan, Command: "make", Output: "no rule", Failed: true,
		},
	} {
		payload := []byte("\ufeff" + `{"conversation_id":"s","session_id":"s","workspace_roots":["/w"],"transcript_path":null,"hook_event_name":` + members + `}`)
		got, _ := host.ParseHook(payload)
		if want.Event, want.Session, want.Dir = got.Event, "s", "/w"; got != want {
			t.Errorf("%s: got %+v", members, got)
		}
		// Cursor also runs the hooks that it finds in this agent's settings.
		other, _ := all.Host("claude-code")
		if _, taken := other.ParseHook(payload[len("\ufeff"):]); taken {
			t.Errorf("%s was taken for a hook of %s", members, other.Name())
		}
	}
}
