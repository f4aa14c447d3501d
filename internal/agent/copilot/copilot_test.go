package copilot_test

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/baton/baton/internal/agent"
	"github.com/baton/baton/internal/agent/agenttest"
	"github.com/baton/baton/internal/agent/copilot"
	"github.com/baton/baton/internal/config"
	"github.com/baton/baton/session"
)

var host copilot.Agent

func TestReader(t *testing.T) { agenttest.Run(t, host) }

func FuzzReader(f *testing.F) { agenttest.Fuzz(f, host) }

func TestSettings(t *testing.T) { agenttest.RunSettings(t, host) }

func TestTodosAreReadFromSQL(t *testing.T) {
	const emptied = "set-todos []"
	for query, want := range map[string]string{
		"-- Plan\nINSERT INTO todos (id, description, title) VALUES\n('a', lower('x, y'), 'Don''t; stop'), (2, '', 'B');\nINSERT INTO todo_deps VALUES ('a', 2)": "update-todos [{a Don't; stop pending} {2 B pending}]",
		"insert or replace into todos (id, title, status) values ('a', 'A', 'in_progress')":                                                                      "update-todos [{a A in_progress}]",
		"UPDATE todos SET status = 'done', updated_at = datetime('now') WHERE id IN ('a', 'b')":                                                                  "update-todos [{a  done} {b  done}]",
		"DELETE FROM todos WHERE id = 'a';":                                         "update-todos [{a  done}]",
		"UPDATE todos SET status = 'done'":                                          emptied,
		"UPDATE todos SET status = 'done' WHERE id = 'a' OR id = 'b'":               emptied,
		"UPDATE todos SET status = CASE id WHEN 'a' THEN 'done' END WHERE id = 'a'": emptied,
		"INSERT INTO todos SELECT * FROM drafts":                                    emptied,
		"INSERT INTO todos (":                                                       emptied,
		"SELECT * FROM todos; INSERT INTO drafts SELECT * FROM todos":               " []",
	} {
		path := agenttest.Write(t, t.TempDir()+"/s.jsonl", fmt.Sprintf(`{"type":"tool.execution_start","id":"e","data":{"toolName":"sql","arguments":{"query":%q}}}`, query))
		tool := agenttest.Read(t, host, path).Events()[0].Tool
		if got := fmt.Sprintf("%s %v", tool.Action, tool.Todos); got != want {
			t.Errorf("%s: got %s, want %s", query, got, want)
		}
	}
}

func TestNearTakesTheRecentSessionsOfOneFolder(t *testing.T) {
	home := t.TempDir()
	env := config.Env{Getenv: func(name string) string { return map[string]string{"COPILOT_HOME": home}[name] }}
	var all []string
	for _, id := range []string{"kiln", "loom"} {
		agenttest.Write(t, home+"/session-state/"+id+"/workspace.yaml", "id: x\ncwd: /w/"+id+"/src\ngit_root: /w/"+id+"\n")
		agenttest.Write(t, home+"/session-state/"+id+"/files/data.jsonl", "")
		all = append(all, agenttest.Write(t, home+"/session-state/"+id+"/events.jsonl", ""))
	}
	if got := host.Transcripts(env); !slices.Equal(got, all) {
		t.Errorf("Transcripts = %q", got)
	}
	if got := append(host.Near(env, "/w/kiln", time.Now()), host.Near(env, "/w/loom", time.Now().AddDate(0, 1, 0))...); !slices.Equal(got, all[:1]) {
		t.Errorf("Near = %q", got)
	}
}

func TestHooksAreToldApartByTheirMembers(t *testing.T) {
	const result = `"toolResult":{"textResultForLlm":"no rule\n<exited with exit code 2>"}`
	ran := agent.Hook{Moment: session.CommandRan, Command: "make", Output: "no rule\n<exited with exit code 2>", Failed: true}
	for members, want := range map[string]agent.Hook{
		`"source":"new","initialPrompt":"Go"`:                             {Moment: session.Started},
		`"source":"resume"`:                                               {Moment: session.Resumed, OpensAtPrompt: true},
		`"prompt":"Go"`:                                                   {Moment: session.Prompted, Prompt: "Go"},
		`"stopReason":"end_turn"`:                                         {Moment: session.TurnEnded, Lags: true},
		`"reason":"complete"`:                                             {Moment: session.Ended, Lags: true},
		`"prompt":"Go","parentAgentId":"p"`:                               {},
		`"toolName":"bash","toolArgs":{"command":"make"},` + result:       ran,
		`"toolName":"bash","toolArgs":"{\"command\":\"make\"}",` + result: ran,
	} {
		got, ours := host.ParseHook([]byte(`{"sessionId":"s","cwd":"/w",` + members + `}`))
		if want.Session, want.Dir = "s", "/w"; got != want || ours != (want.Moment != "") {
			t.Errorf("%s: got %+v, %v", members, got, ours)
		}
	}
}
