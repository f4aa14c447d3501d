package gemini_test

import (
	"crypto/sha256"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/baton/baton/internal/agent"
	"github.com/baton/baton/internal/agent/agenttest"
	"github.com/baton/baton/internal/agent/gemini"
	"github.com/baton/baton/internal/config"
	"github.com/baton/baton/session"
)

var host gemini.Agent

func TestReader(t *testing.T) { agenttest.Run(t, host) }

func FuzzReader(f *testing.F) { agenttest.Fuzz(f, host) }

func FuzzDocument(f *testing.F) {
	agenttest.FuzzDocuments(f, host, "session-1.json", `{"sessionId":"s1","projectHash":"e8","startTime":"2026-03-02T09:00:00Z","messages":[
		{"id":"u1","type":"user","content":"Fix it"},
		{"id":"g1","type":"gemini","content":"Done.","toolCalls":[{"id":"c","name":"run_shell_command","args":{"command":"ls"},"status":"success"}]}]}`)
}

func TestSettings(t *testing.T) { agenttest.RunSettings(t, host) }

const header = `{"sessionId":"abcd1234-0000","projectHash":"none"}`

func user(id, text string) string {
	return fmt.Sprintf(`{"id":%q,"type":"user","content":[{"text":%q}]}`, id, text)
}

func reply(id, text string) string {
	return fmt.Sprintf(`{"id":%q,"type":"gemini","content":%q,"model":"m"}`, id, text)
}

func copied(id, text string) string {
	return fmt.Sprintf(`{"id":%q,"type":"gemini","content":[{"text":%q}]}`, id, text)
}

func said(events []session.Event) string {
	var lines []string
	for _, e := range events {
		lines = append(lines, string(e.Kind)+" "+e.Text)
	}
	return strings.Join(lines, ", ")
}

func TestALaterLineMayChangeWhatAnEarlierOneWas(t *testing.T) {
	const removed = `{"$patch":{"removeIds":["u1","g1"]}}`
	for want, lines := range map[string][]string{
		"prompt Glaze, reply Glazed, and fired.": {user("u1", "Glaze"), reply("g1", "Glazed"), reply("g1", "Glazed, and fired.")},
		"prompt Glaze, reply Glazed, summary A pot was glazed.": {
			user("u1", "Glaze"), reply("g1", "Glazed"),
			user("k1", "A pot was glazed."), copied("k2", "Got it. Thanks for the additional context!"), user("k3", "Glaze"), copied("k4", "Glazed"), removed,
		},
		"prompt Glaze, reply Glazed, prompt Glaze, reply Again": {
			user("u1", "Glaze"), reply("g1", "Glazed"), user("k1", "Glaze"), copied("k2", "Glazed"), removed, user("u2", "Glaze"), reply("g2", "Again"),
		},
		"prompt Glaze, reply From a saved chat": {user("k1", "Glaze"), copied("k2", "From a saved chat")},
	} {
		path, byLine, atOnce := filepath.Join(t.TempDir(), "s.jsonl"), &agenttest.History{}, &agenttest.History{}
		for n := range lines {
			byLine.Read(t, host, agenttest.Write(t, path, header+"\n"+strings.Join(lines[:n+1], "\n")+"\n"))
		}
		if atOnce.Read(t, host, path); said(byLine.Events()) != want || said(atOnce.Events()) != want {
			t.Errorf("line by line: %s\nat once: %s\nwant: %s", said(byLine.Events()), said(atOnce.Events()), want)
		}
	}
}

func TestADocumentAndItsTwinAreOneSession(t *testing.T) {
	const command = `{"id":"g1","type":"gemini","content":"","toolCalls":[{"id":"t","name":"run_shell_command","args":{"command":"make"},"status":"success",
		"result":[{"functionResponse":{"response":{"output":"Command: make\nDirectory: (root)\nOutput: no rule\nError: (none)\nExit Code: 2\nSignal: (none)\nBackground PIDs: (none)\nProcess Group PGID: 7"}}}]}]}`
	messages := []string{`{"id":"u1","type":"user","content":"Build"}`, strings.Join(strings.Fields(command), " "), `{"id":"u2","type":"user","content":"System: Please continue."}`}
	whole := "\ufeff" + strings.TrimSuffix(header, "}") + ",\r\n\"messages\": [\r\n" + strings.Join(messages, ",\r\n") + "]}"
	path, r := filepath.Join(t.TempDir(), "session-1.json"), &agenttest.Reading{}
	for _, step := range []struct{ path, text, want string }{
		{path, strings.Split(whole, "no rule")[0], "prompt Build"},
		{path, whole, "prompt Build, call make, result no rule\nExit Code: 2"},
		{path + "l", strings.Join(slices.Concat([]string{header}, messages, []string{user("u3", "Mend it")}), "\n"), "prompt Build, call make, result no rule\nExit Code: 2, prompt Mend it"},
	} {
		probe, _ := host.Probe(agenttest.Write(t, step.path, step.text))
		if err := host.Read(t.Context(), step.path, nil, r.Add); err != nil || !probe.Recognised || said(r.Events()) != step.want || len(r.Sessions) != 1 {
			t.Fatalf("%v, %+v: got %q, want %q", err, probe, said(r.Events()), step.want)
		}
	}
	if outcome := r.Events()[2].Tool.Outcome; outcome != session.Failed {
		t.Errorf("the command %s", outcome)
	}
}

func TestSessionsAreFoundWithTheirFolders(t *testing.T) {
	home := t.TempDir()
	env := config.Env{Getenv: func(name string) string { return map[string]string{"GEMINI_CLI_HOME": home}[name] }}
	tmp, hash := filepath.Join(home, ".gemini", "tmp"), fmt.Sprintf("%x", sha256.Sum256([]byte("/w/old kiln")))
	chat := func(path, prompt string) string {
		return agenttest.Write(t, filepath.Join(tmp, path), strings.Replace(header, "}", `,"kind":"subagent"}`, strings.Count(path, "/")-2)+"\n"+user("u1", prompt))
	}
	agenttest.Write(t, home+"/.gemini/projects.json", `{"projects":{"/w/kiln":"kiln-1"}}`)
	agenttest.Write(t, tmp+"/marked/.project_root", "/w/marked\n")
	agenttest.Write(t, tmp+"/marked/logs.json", "[]")
	main, subagent := chat("kiln-1/chats/session-1-abcd1234.jsonl", "Hi"), chat("kiln-1/chats/abcd1234-0000/sub.jsonl", "Hi")
	old := chat(hash+"/chats/session-2.jsonl", "Read /w/old kiln/a.go now")
	dirs := map[string]string{
		main: "/w/kiln", subagent: "/w/kiln", old: "/w/old kiln",
		chat("marked/chats/session-3.jsonl", "Hi"): "/w/marked", chat("lost/chats/session-4.jsonl", "Hi"): filepath.Join(tmp, "lost"),
	}
	found := host.Transcripts(env)
	for _, path := range found {
		if got := agenttest.Read(t, host, path).Events()[0].Dir; got != dirs[path] || len(found) != len(dirs) {
			t.Errorf("of %d, %s ran in %q, want %q", len(found), path, got, dirs[path])
		}
	}
	near := slices.Concat(host.Near(env, "/w/kiln", time.Now()), host.Near(env, "/w/old kiln", time.Now()), host.Subagents(main), host.Subagents(old))
	if !slices.Equal(near, []string{main, old, subagent}) {
		t.Errorf("Near and Subagents gave %q", near)
	}
	if part := agenttest.Read(t, host, subagent).Sessions[0]; part.Session.Parent != "abcd1234-0000" || part.Events[0].Origin != session.FromAssistant {
		t.Errorf("the subagent is %+v", part)
	}
}

func TestHooks(t *testing.T) {
	for members, want := range map[string]agent.Hook{
		`"SessionStart","source":"clear"`:                                  {Moment: session.Started, Transcript: "/t"},
		`"SessionStart","source":"resume"`:                                 {Moment: session.Resumed},
		`"BeforeAgent","prompt":"<hook_context>x</hook_context>\n\nGo on"`: {Moment: session.Prompted, Transcript: "/t", Prompt: "Go on"},
		`"AfterTool","tool_name":"run_shell_command","tool_input":{"command":"make"},"tool_response":{"llmContent":"Output: no rule\nExit Code: 2"}`: {
			Moment: session.CommandRan, Transcript: "/t", Command: "make", Output: "no rule\nExit Code: 2", Failed: true,
		},
		`"AfterTool","tool_name":"read_file"`: {Transcript: "/t"},
		`"PreCompress"`:                       {Transcript: "/t"},
	} {
		got, ours := host.ParseHook([]byte(`{"session_id":"s","cwd":"/w","transcript_path":"/t","hook_event_name":` + members + `}`))
		if want.Event, want.Session, want.Dir, want.OpensAtPrompt = got.Event, "s", "/w", true; got != want || ours != (want.Moment != "") {
			t.Errorf("%s: got %+v, %v", members, got, ours)
		}
	}
}
