package ingest

import (
	"os"
	"strings"
	"testing"

	"github.com/baton/baton/internal/config"
	"github.com/baton/baton/internal/spool"
	"github.com/baton/baton/session"
)

func TestLimitsWithholdEventsUntilTheyAreLifted(t *testing.T) {
	for name, limit := range map[string]func(w *world) config.Policy{
		"exclude": func(w *world) config.Policy { return config.Policy{Exclude: []string{w.path("diary")}} },
		"only":    func(w *world) config.Policy { return config.Policy{Only: []string{w.repo}} },
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t)
			w.write("logs/s1.jsonl", w.user("Cap the kiln"))
			w.write("logs/s2.jsonl", w.user("Dear journal", object{"sessionId": "s2", "cwd": w.path("diary/2026")}))
			w.policy = limit(w)
			if report := w.load(w.path("logs")); report.Withheld != 1 || len(w.sessions()) != 1 {
				t.Errorf("got %+v and %+v", report, w.sessions())
			}
			w.expectNowhere("journal")
			w.policy = config.Policy{}
			w.load(w.path("logs"))
			w.expect("Cap the kiln", "Dear journal")
		})
	}
}

func TestAnExcludedFolderIsKnownByAnyName(t *testing.T) {
	w := newWorld(t)
	w.write("diary/page", "")
	w.check(os.Symlink(w.path("diary"), w.path("link")))
	w.policy.Exclude = []string{w.path("diary")}
	text := ""
	for _, cwd := range []string{"~/diary", "diary", w.path("link"), w.repo + "/../diary/gone", "", w.path("diary-tools")} {
		text += line(object{"session": "a", "role": "user", "text": "in " + cwd, "cwd": cwd})
		w.load(w.write("chat.jsonl", text))
	}
	w.expect("in " + w.path("diary-tools"))
}

func TestWhatWasSaidWhileCaptureWasOffIsNeverStored(t *testing.T) {
	for name, gaps := range map[string]func(config.Home) (config.Gaps, error){
		"paused":    config.Pauses,
		"BATON_OFF": func(home config.Home) (config.Gaps, error) { return config.SessionGaps(home, s1.Agent, s1.ID) },
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t)
			text := w.user("before")
			w.load(w.write("s1.jsonl", text))
			w.check(must(gaps(w.env.Home)).Switch(true, w.tick()))
			text += w.user("my salary")
			w.write("s1/subagents/agent-a7.jsonl", w.user("the salary", object{"isSidechain": true, "agentId": "a7"}))
			w.load(w.write("s1.jsonl", text))
			w.check(must(gaps(w.env.Home)).Switch(false, w.tick()))
			text += line(object{"type": "ai-title", "aiTitle": "About a salary"}) + w.user("after")
			w.load(w.write("s1.jsonl", text))
			w.policy.Exclude = []string{w.path("other")} // has it all read again
			w.load(w.path("s1.jsonl"), w.write("copy.jsonl", text))
			w.expect("before", "after")
			w.expectNowhere("salary")
		})
	}
}

func TestOneSessionsGapLeavesTheOthersAlone(t *testing.T) {
	w := newWorld(t)
	w.check(must(config.SessionGaps(w.env.Home, s1.Agent, "s2")).Switch(true, w.tick()))
	w.load(w.write("s1.jsonl", w.user("kept")))
	w.expect("kept")
}

func TestSecretsAndPrivatePassagesAreHiddenInEveryField(t *testing.T) {
	const core = "a1b2c3d4e5f6g7h8i9j0k1l2m3n4o5p6q7r8"
	for name, secret := range map[string]string{"token": "ghp_" + core, "private": "<private>" + core + "</private>"} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t)
			s := "x " + secret
			dir := w.path(s)
			w.feed(nil, session.Event{
				ID: s, Kind: session.Call, Origin: session.FromAssistant, Author: s, Text: s, Place: session.Place{Dir: dir, Branch: s},
				Tool: &session.Tool{
					CallID: s, Name: s, Files: []string{s}, Args: []session.Arg{{Name: s, Value: s}, {Name: "password", Value: core}},
					Todos: []session.Todo{{ID: s, Text: s, Status: session.TodoStatus(s)}},
				},
			})
			codex := func(kind string, payload object) string { return line(object{"type": kind, "payload": payload}) }
			call := func(id, name, arguments, output string) string {
				return codex("response_item", object{"type": "function_call", "call_id": id, "name": name, "arguments": arguments}) +
					codex("response_item", object{"type": "function_call_output", "call_id": id, "output": "Wall time: 1\n" + output})
			}
			w.write("logs/claude.jsonl", w.user(s, object{"gitBranch": s, "cwd": dir})+line(object{"type": "custom-title", "customTitle": s}))
			w.write("logs/generic.jsonl", line(object{"session": s, "source": s, "role": "user", "text": s, "cwd": dir}))
			// The secret lies where a cut of the long output would part it from its opening.
			w.write("logs/codex.jsonl", codex("session_meta", object{"id": "c1", "cwd": dir, "git": object{"branch": s, "repository_url": "https://example.com/" + s}})+
				call("1", "exec_command", `{"cmd":"soak"}`, "Process running with session ID 4\nOutput:\n")+
				call("2", "write_stdin", `{"session_id":4}`, "Process exited with code 0\nOutput:\n"+s+strings.Repeat("\n", 2000-len(secret)+4)))
			w.load(w.path("logs"))
			entry := w.hook(session.TurnEnded, "s1", "", s)
			entry.Dir, entry.Head = dir, s
			w.ingest([]spool.Entry{entry})
			if w.expectNowhere(core); len(w.sessions()) != 4 {
				t.Errorf("got %d sessions", len(w.sessions()))
			}
		})
	}
}

func TestEventsWhoseIdsLookLikeSecretsAreAllKept(t *testing.T) {
	w := newWorld(t)
	id := "ghp_" + strings.Repeat("a1B2", 9)
	w.load(w.write("s1.jsonl", w.user("one", object{"uuid": id + "1"})+w.user("two", object{"uuid": id + "2"})))
	w.expect("one", "two")
}

func TestOurOwnOutputIsNeverCaptured(t *testing.T) {
	w := newWorld(t)
	told := session.Fence("Start with the tenmoku.")
	w.load(w.write("s1.jsonl", w.user(told)+w.user(told+"Go on")+w.tool("Write", object{"content": told}, "Wrote "+told)))
	w.expect("Go on", "", "Wrote ")
	w.expectNowhere("tenmoku")
}

func TestNothingStoredCanDriveATerminal(t *testing.T) {
	token := "ghp_" + strings.Repeat("a1B2", 9)
	for text, want := range map[string]string{
		"\x1b[1;31mFAIL\x1b(B\x1b[m":                     "FAIL",
		"\x1b]0;title\aa\x1b]8;;http://x\x1b\\b":         "ab",
		"\x1b7\x1b[2Ja\x1b8\x1bPq#0\x1b\\":               "a",
		"10%\r99%\r\ndone\x00\a\b\x7f\u009b":             "10%\n99%\ndone",
		"cut \x1b":                                       "cut ",
		"£5\tcafé \xff":                                  "£5\tcafé \ufffd",
		token[:9] + "\x1b[0m" + token[9:] + " is hidden": Clean(token) + " is hidden",
	} {
		if got := Clean(text); got != want || strings.Contains(got, "a1B2") {
			t.Errorf("Clean(%q) = %q, want %q", text, got, want)
		}
	}
}

func TestABranchThatIsReadFromTheRepositoryIsCleanedToo(t *testing.T) {
	w := newWorld(t)
	w.write("kiln/.git/HEAD", "ref: refs/heads/fix/DB_PASS=hunter"+"2\n")
	w.load(w.write("s1.jsonl", w.user("Hello", object{"gitBranch": ""})))
	w.expectSame("the branch", w.events()[0].Branch, "fix/DB_PASS=[redacted:password]")
}
