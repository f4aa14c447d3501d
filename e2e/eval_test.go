//go:build unix

package e2e_test

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/tidwall/gjson"

	"github.com/baton/baton/internal/spool"
	"github.com/baton/baton/session"
)

// given returns the record of a session's injections, as an export has it: "OCCASION: TEXT" for each.
func (w *world) given(id string) text {
	w.t.Helper()
	var out strings.Builder
	for line := range strings.Lines(w.run(w.command("baton", "export", "--all"))) {
		if l := gjson.Parse(line); l.Get("type").Str == "injection" && l.Get("session").Str == id {
			fmt.Fprintf(&out, "%s: %s\n", l.Get("injection.occasion"), l.Get("injection.text"))
		}
	}
	return text{w.t, out.String()}
}

// captured returns an export without the record of injections, which alone may have baton's own words.
func captured(t *testing.T, export string) text {
	lines := slices.DeleteFunc(slices.Collect(strings.Lines(export)), func(line string) bool { return gjson.Get(line, "type").Str == "injection" })
	return text{t, strings.Join(lines, "")}
}

func (w *world) measures(id, path, want string) {
	w.t.Helper()
	if got := gjson.Get(w.baton("eval", id, "--json").s, "projects.0.measures.0."+path).Raw; strings.Join(strings.Fields(got), "") != want {
		w.t.Errorf("%s has %s %s, want %s", id, path, got, want)
	}
}

func TestAllThatASessionIsGivenIsOnRecordAndTravels(t *testing.T) {
	const missing = "send.go:12:2: undefined: backoffPolicy"
	w := newWorld(t)
	first := w.start().ask(retryTask).fails("go test ./...", missing).edit("send.go").passes("go test ./...").reply(retryDecision).end()
	w.given(first.id).has("start: \n").hasTimes(1, "\n")

	c := w.start()
	want := "start: " + session.Inside(c.told.has(retryTask).s) + "\n"
	want += "error: " + session.Inside(c.ask(parkTask).fails("go test ./...", missing).told.has("Seen before").s) + "\n"
	tool := w.with("CLAUDE_CODE_SESSION_ID="+c.id).mcp("--agent", "claude-code")
	want += "request: " + session.Inside(tool.use("handoff", object{}).has(retryTask).s) + "\n"
	want += "compact: " + session.Inside(c.edit("dead.go").reply("They are parked.").restart("compact").told.has(parkTask).s) + "\n"
	w.start().work("Translate the invoice footer into Dutch.", "invoice.html", "The footer is now Dutch.")
	want += "prompt: " + session.Inside(c.ask("Thanks.").told.has("Meanwhile").s) + "\n"
	c.reply("You are welcome.").end()
	w.given(c.id).has(want).lacks("<baton>")

	briefed, _ := w.continuing()
	w.given(briefed.id).has("continue: " + session.Inside(briefed.told.s))

	w.write(w.path("export.jsonl"), w.run(w.command("baton", "export", "--all")))
	moved := w.with("BATON_HOME=" + w.path("moved"))
	moved.baton("import", w.path("export.jsonl"))
	moved.given(c.id).has(want)
}

func TestForgettingTakesTheInjectionsThatTellOfIt(t *testing.T) {
	const secret, memory = "Xq7vault93Zebrafinch", "Quokkas approve every rollout."
	w := newWorld(t)
	w.git("init", w.path("other"))
	other := w.in(w.path("other"))
	other.start().work(parkTask, "dead.go", "Failed deliveries are now parked.")
	bystander := other.start()

	w.start().work("Rotate the code "+secret+" in the sender.", "send.go", "The code is rotated.")
	w.start().told.has(secret)
	w.baton("forget", "--yes", "--secret", secret)
	w.hasErased(secret)

	id := gjson.Get(w.baton("remember", "--yes", "--json", memory).s, "id").Str
	w.start().told.has(memory)
	w.baton("forget", "--yes", id)
	w.hasErased("Quokkas")

	w.start().ask(retryTask).edit("send.go").reply("It retries.").ask("Never use okapis.").reply("Understood.").restart("compact").told.has("okapis")
	w.baton("forget", "--yes", gjson.Get(w.baton("search", "--json", "okapis").s, "hits.0.ref").Str)
	w.hasErased("okapis")

	gone := w.start().work("Paint the xylophones.", "paint.go", "Marimbas too.")
	w.start().told.has("xylophones")
	late := w.start()
	w.baton("forget", "--yes", gone.id)
	// A hook that read the store before the erasure may write its entry after it.
	told := spool.Told{Occasion: session.OnPrompt, Text: late.told.s, Era: 3}
	w.check(spool.Add(w.home, spool.Entry{Time: time.Now(), Session: session.Key{Agent: "claude-code", ID: late.id}, Dir: w.dir, Told: told}))
	w.given(late.id).isEmpty()
	w.hasErased("xylophones", "Marimbas")
	w.given(bystander.id).has(parkTask)
}

func TestForgettingLeavesTheInjectionsThatDoNotTellOfIt(t *testing.T) {
	w := newWorld(t)
	w.git("branch", "footer")
	w.git("checkout", "-b", "paint")
	gone := w.start().work("Paint the xylophones.", "paint.go", "Painted. I chose marimba varnish rather than oil, because it dries sooner.")
	// These push it out of the index, and on its own branch leave only a line that does not name it.
	for i := range 7 {
		if i == 2 {
			w.git("checkout", "footer")
		}
		w.start().ask(fmt.Sprintf("Translate footer %d into Dutch.", i)).edit(fmt.Sprintf("footer%d.html", i)).commit("Translate a footer").reply("The footer is now Dutch.").end()
	}
	bystander := w.start()
	w.git("checkout", "paint")
	heir := w.start()
	heir.told.has("marimba").lacks(gone.id[:8])
	w.baton("forget", "--yes", gone.id)
	w.hasErased("xylophones", "marimba")
	w.given(heir.id).isEmpty()
	w.given(bystander.id).has("start: " + session.Inside(bystander.told.has("Dutch").s))
}

func TestDecisionSurvivalFallsWhenTheNextSessionIsNotTold(t *testing.T) {
	w := newWorld(t)
	first := w.start().work(retryTask, "send.go", "I chose exponential backoff rather than a fixed delay, because receivers recover slowly.")
	second := w.start().work(parkTask, "dead.go", "I chose a table rather than a queue for parked deliveries, because it can be searched.")
	w.measures("decisions", "cases.#.verdict", `["survived"]`)
	w.baton("drop", second.id)
	w.start().told.lacks("queue")
	w.baton("drop", "--undo", second.id)
	w.measures("decisions", "value", "0.5")
	w.measures("decisions_replay", "value", "1")

	w.baton("eval").has("3 sessions, 3 with a record", "too few sessions to tell", "1 lost, 1 survived")
	ref := gjson.Get(w.baton("eval", "decisions", "--json").s, "projects.0.measures.0.cases.0.ref").Str
	w.baton("show", ref).has(first.id, "exponential backoff")
	w.tries(2, "", "eval", "happiness").has("no measure called")
}

func TestAQuestionIsFollowedPastStartsAtWhichNothingWasSaid(t *testing.T) {
	w := newWorld(t)
	w.start().work(retryTask, "send.go", "Deliveries now retry.\n\nShould parked deliveries expire after thirty days?")
	for range 3 {
		w.start().end()
	}
	w.measures("questions", "cases.#.verdict", `["carried"]`)
	w.start().work("Let parked deliveries expire after ninety days.", "dead.go", "They do now.")
	w.measures("questions", "cases.#.verdict", `["resolved"]`)
}

func TestALongRunIsMentionedUntilAPushByHand(t *testing.T) {
	const line = "No push, merge or pull request was seen in the last 5 sessions on this branch."
	w := newWorld(t)
	w.git("init", "--bare", w.path("remote.git"))
	w.git("remote", "add", "origin", w.path("remote.git"))
	for i := range 5 {
		c := w.start()
		c.told.lacks("No push")
		c.work(fmt.Sprintf("Add retries to sender %d.", i), fmt.Sprintf("send%d.go", i), "It retries.")
	}
	w.start().told.has(line)
	w.measures("drift", "value", "5")
	// Somebody else's commit, which an editor has fetched.
	w.git("update-ref", "-m", "fetch: fast-forward", "refs/remotes/origin/main", w.git("commit-tree", "HEAD^{tree}", "-p", "HEAD", "-m", "Theirs"))
	w.start().told.has(line)
	w.measures("drift", "value", "5")
	w.git("push", "origin", "main")
	w.start().told.lacks("No push")
	w.measures("drift", "value", "0")
}

// pairedAgent is a stand-in that fires a start hook and then runs a script. The world's temporary folder is returned too.
func (w *world) pairedAgent(script string) (_ *world, temporary string) {
	w.t.Helper()
	w.write(w.path("agent"), "#!/bin/sh\n"+`printf '{"hook_event_name":"SessionStart","session_id":"run-%s","cwd":"%s"}' $$ "$PWD" | baton hook claude-code >/dev/null`+"\n"+script+"\n")
	w.check(os.Chmod(w.path("agent"), 0o700))
	w.start().work(retryTask, "send.go", retryDecision)
	temporary = w.in(w.path("tmp")).dir
	return w.with("TMPDIR=" + temporary), temporary
}

func (w *world) isEmptyFolder(folder string) {
	w.t.Helper()
	if left, err := os.ReadDir(folder); err != nil || len(left) > 0 {
		w.t.Errorf("%s has %v (%v)", folder, left, err)
	}
}

func TestPairedRunsSpendNothingUnaskedAndStopWhenThereIsNothingToCompare(t *testing.T) {
	w, temporary := newWorld(t).pairedAgent(`echo ran >>"$HOME/runs"`)
	w.tries(1, "y\n", "eval", "paired", "--", w.path("agent")).has("10 times", "--yes")
	w.tries(1, "", "eval", "paired", "--yes", "--", "no-such-agent").has("not on the PATH")
	w.tries(2, "", "eval", "paired", "--yes")
	w.git("init", w.path("new"))
	fresh := w.in(w.path("new"))
	fresh.commitByHand("README.md", "Start afresh")
	fresh.tries(1, "", "eval", "paired", "--yes", "--", w.path("agent")).has("nothing was run", "nothing to tell")
	w.tries(1, "", "eval", "paired", "--yes", "--", "/bin/sh", "-c", `echo ran >>"$HOME/runs"`).has("gave the agent nothing")
	if runs, err := os.ReadFile(w.path("home/runs")); string(runs) != "ran\n" {
		t.Errorf("the agent's runs are %q (%v)", runs, err)
	}
	w.isEmptyFolder(temporary)
}

func TestARunThatLeavesGitLockedDoesNotEndTheOthers(t *testing.T) {
	w, temporary := newWorld(t).pairedAgent(`: >"$(git rev-parse --git-dir)/index.lock"`)
	history := w.baton("export", "--all").s
	w.baton("eval", "paired", "--yes", "--pairs", "1", "--", w.path("agent")).has("2 runs", "seconds", "too few pairs").lacks("files changed")
	if w.isEmptyFolder(temporary); w.baton("export", "--all").s != history {
		t.Error("the runs have changed the history")
	}
}

func TestCtrlCEndsAPairedRunAndClearsItAway(t *testing.T) {
	w, temporary := newWorld(t).pairedAgent("git commit -q --allow-empty -m Stray; git push -q origin HEAD:stray; /bin/sleep 600 &\nkill -INT $PPID; wait")
	refs := w.git("for-each-ref")
	w.tries(1, "", "eval", "paired", "--yes", "--", w.path("agent")).has("stopped after 0 of 10 runs")
	if w.isEmptyFolder(temporary); w.git("for-each-ref") != refs || strings.Contains(w.git("worktree", "list"), "\n") {
		t.Errorf("the repository has changed:\n%s\n%s", w.git("for-each-ref"), w.git("worktree", "list"))
	}
}
