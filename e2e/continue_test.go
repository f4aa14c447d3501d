//go:build unix

package e2e_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"github.com/baton/baton/e2e/rig"
)

// continuing runs baton continue with a stand-in for Claude Code, which keeps its folder and
// arguments and fires its start hook. It returns that session, with its first prompt made.
func (w *world) continuing(args ...string) (c *chat, flags []string) {
	w.t.Helper()
	w.write(w.path("agents/claude"), "#!/bin/sh\ncd -P .\nprintf '%s\\0' \"$PWD\" \"$@\" >\"$HOME/arguments\"\n"+
		`printf '{"hook_event_name":"SessionStart","session_id":"%s","cwd":"%s"}' "$ID" "$PWD" | baton hook claude-code`+"\n")
	w.check(os.Chmod(w.path("agents/claude"), 0o700))
	id := w.past(0).id
	reply := w.with("PATH="+bin+":"+w.path("agents"), "ID="+id).baton(append([]string{"continue", "claude"}, args...)...)
	kept, err := os.ReadFile(w.path("home/arguments"))
	w.check(err)
	words := strings.Split(strings.TrimSuffix(string(kept), "\x00"), "\x00")
	c = w.in(words[0]).past(0)
	c.id = id
	c.hear(reply.s).told.isEmpty()
	c.ask(words[1]).told.isEmpty()
	c.told = text{w.t, words[1]}
	return c, words[2:]
}

func TestContinueHandsOverThisBranchOnceAndIsNamedForItsTask(t *testing.T) {
	const hostile = ` Keep "$(touch pwned)" and ` + "`touch pwned`" + ` as they are.`
	w := newWorld(t)
	w.start().ask(parkTask + hostile).edit("dead.go").hitLimit()
	next, flags := w.continuing("--", "--model", "opus")
	next.told.hasTimes(1, "<baton>").under("In Progress").has("> "+parkTask+hostile, "dead.go")
	if _, err := os.Stat(w.abs("pwned")); err == nil || strings.Join(flags, " ") != "--model opus" {
		t.Errorf("a shell read the prompt (%v), or the flags are %q", err == nil, flags)
	}
	next.edit("dead.go").reply("Failed deliveries are now parked.").end()
	w.baton("show", next.id+":1").lacks(parkTask + hostile)
	w.baton("log").has(next.id + " main: " + parkTask)
	w.start().told.has("now parked").lacks("finish the request")
}

func TestContinueTakesTheChosenSessionAndNotTheLatest(t *testing.T) {
	w := newWorld(t)
	chosen := w.start().ask(parkTask).edit("dead.go").hitLimit()
	w.start().ask(retryTask).edit("send.go").hitLimit()
	next, _ := w.in(w.path("elsewhere")).continuing(chosen.id)
	if next.told.has(parkTask).lacks(retryTask); next.dir != w.dir {
		t.Errorf("it started in %s", next.dir)
	}
	next.edit("dead.go").reply("Failed deliveries are now parked.").end()
	w.baton("log").has(next.id + " main: " + parkTask)
	w.baton("wip").has(retryTask)
}

func TestContinueGoesToTheWorktreeOfABranchAndChecksNothingOut(t *testing.T) {
	w := newWorld(t)
	w.git("worktree", "add", "-b", "letters", w.path("letters"))
	w.in(w.path("letters")).start().ask(parkTask).edit("dead.go").commit("Park failed deliveries").reply("They are parked.").end()
	if next, _ := w.continuing("letters"); next.dir != w.path("letters") {
		t.Errorf("it started in %s", next.dir)
	}
	w.git("worktree", "remove", w.path("letters"))
	plan := gjson.Parse(w.baton("continue", "codex", "letters", "--dry-run", "--json").s)
	text{t, plan.Get("command.1").Str}.has(parkTask, "done on letters, but main is checked out")
	if plan.Get("dir").Str != w.dir || plan.Get("started").Bool() || w.git("branch", "--show-current") != "main" {
		t.Errorf("got %s", plan.Raw)
	}
}

func TestContinueSaysWhyItCannotAndLeavesTheNextStartAlone(t *testing.T) {
	w := newWorld(t)
	fails := func(code int, why string, args ...string) {
		t.Helper()
		cmd := w.command("baton", append([]string{"continue"}, args...)...)
		out, _ := cmd.CombinedOutput()
		if (text{t, string(out)}).has(why); cmd.ProcessState.ExitCode() != code {
			t.Errorf("%q exited with %d", args, cmd.ProcessState.ExitCode())
		}
	}
	fails(1, "no work is recorded on main", "codex")
	w.start().work(parkTask, "dead.go", "Failed deliveries are now parked.")
	fails(2, "gemini-cli", "emacs")
	fails(2, "takes an agent")
	fails(1, "nonesuch", "codex", "nonesuch")
	fails(1, "claude is not on the PATH", "claude-code")
	w.baton("continue", "claude-code", "--dry-run").has(w.dir, "claude PROMPT", parkTask)
	w.start().told.has(parkTask)
}

func TestContinueStartsARealClientWithOneHandoff(t *testing.T) {
	w := connected(t)
	chosen := w.Claude().Run(parkTask+" Leave @keys.txt alone.", rig.Write("dead.go", "package shop\n"), rig.UsageLimit())
	w.Claude().Run(retryTask, rig.Write("send.go", "package shop\n"), rig.Say("Deliveries now retry."))
	w.WriteFile(filepath.Join(w.Repo, "keys.txt"), "for no model's eyes")
	turn := w.Through([]string{"baton", "continue", "claude", chosen.SessionID, "--", "--print"}, rig.Say("They are parked."))
	onlyBlock(t, turn).has(parkTask, "dead.go", "keys.txt").lacks(retryTask)
	text{t, turn.FirstRequest().Text}.lacks("for no model's eyes")
	text{t, w.Run("baton", "export")}.has("Continue the work of session").lacks("record of earlier sessions")
}

func TestASessionIsTakenUpThoughTheAtInItsRefWasEscaped(t *testing.T) {
	w := newWorld(t)
	w.write(w.path("bot.jsonl"), `{"session":"42","source":"bot","role":"user","text":"`+parkTask+`"}`+"\n"+
		`{"session":"42","source":"bot","role":"tool","tool":{"name":"edit","edited":["dead.go"]}}`+"\n")
	w.baton("import", w.path("bot.jsonl"))
	next := w.start().ask(`Continue the work of session 42\@bot.`).edit("dead.go").reply("Failed deliveries are now parked.")
	next.end()
	w.baton("log").has(next.id + " main: " + parkTask)
}
