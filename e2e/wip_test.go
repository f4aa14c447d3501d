//go:build unix

package e2e_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/tidwall/gjson"

	"github.com/baton/baton/internal/handoff"
)

// worktreeOn returns the world as seen from a new worktree on a new branch.
func (w *world) worktreeOn(branch string) *world {
	w.git("worktree", "add", "-b", branch, w.path(branch), "main")
	return w.in(w.path(branch))
}

func (x text) isWithinTheCap() text {
	x.t.Helper()
	if lines := strings.Count(x.s, "\n"); lines > handoff.Cap.Lines || len(x.s) > handoff.Cap.Bytes {
		x.t.Errorf("%d lines and %d bytes:\n%s", lines, len(x.s), x.s)
	}
	return x
}

func TestWIPListsEachLineOfWorkAndTheFilesTheyShare(t *testing.T) {
	w := newWorld(t)
	w.worktreeOn("retries").commitRetries()
	letters := w.worktreeOn("letters").start().ask(parkTask).edit("send.go").edit("dead.go").hitLimit()
	w.start().ask("Correct the spelling in the README.").edit("README.md").commit("Fix typos").reply("The spelling is fixed.").end()
	w.start().ask("What does the signer do?").reply("It signs payloads.").end()

	w.baton("wip").has("retries in "+w.path("retries"), "1 commit not in main", retryTask).
		has("claude-code moments ago (session "+letters.id, "2 files uncommitted", "Next: finish “"+parkTask).
		lacks("spelling", "signer").under("Files in Common").has("letters, retries: send.go").lacks("dead.go")
	if got := gjson.Get(w.baton("wip", "--json").s, "work.#.branch").String(); strings.Join(strings.Fields(got), "") != `["letters","retries"]` {
		t.Errorf("got branches %s", got)
	}
	elsewhere := w.in(w.path("elsewhere"))
	elsewhere.baton("wip", "--json").has(`"work": []`, `"shared": []`)
	elsewhere.baton("wip", "--all").has(retryTask, parkTask)
	w.baton("drop", letters.id)
	w.baton("wip").has(retryTask).lacks("letters", "Files in Common")
}

func TestWorkThatHasLandedLeavesWIP(t *testing.T) {
	const lines = "one\ntwo\nthree\nfour\nfive\nsix\n"
	for name, land := range map[string]func(*world){
		"merged":  func(w *world) { w.git("merge", "--no-edit", "retries") },
		"rebased": func(w *world) { w.git("cherry-pick", "main..retries") },
		"squashed": func(w *world) {
			w.git("merge", "--squash", "retries")
			w.commit("Webhooks, all in one")
			w.commitByHand("send.go", "Change it again")
		},
		"squashed into a file that had changed": func(w *world) {
			w.write("README.md", "zero\n"+lines)
			w.commit("Count from zero")
			w.git("merge", "--squash", "retries")
			w.commit("Webhooks, all in one")
		},
		"merged on the remote": func(w *world) { w.git("update-ref", "refs/remotes/origin/main", "retries") },
		"deleted":              func(w *world) { w.git("branch", "-D", "retries") },
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t)
			w.write("README.md", lines)
			w.commit("Count")
			w.git("switch", "--create", "retries")
			w.start().work(retryTask, "send.go", "Deliveries now retry.")
			w.baton("wip").has("1 file uncommitted", "commit the edits")
			w.commit("The user commits")
			w.write("README.md", lines+"seven\n")
			w.commit("And adds to it")
			w.advanceMain()
			w.baton("wip").has(retryTask, "2 commits not in main").lacks("uncommitted", "commit the edits")
			land(w)
			w.baton("wip").isEmpty()
		})
	}
}

func TestWIPKeepsWorkThatOnlyLooksLanded(t *testing.T) {
	w := onFeature(t)
	w.git("branch", "--move", "webhooks")
	w.git("switch", "main")
	w.commitByHand("send.go", "Change the same file in another way")
	w.baton("wip").has("- webhooks:", "1 commit not in main")

	w.git("switch", "--create", "letters")
	w.start().work(parkTask, "dead.go", "Failed deliveries are now parked.")
	w.git("stash", "--include-untracked")
	w.git("switch", "main")
	w.baton("wip").has("- letters:", "edits stashed")
	w.with("PATH="+w.path("nowhere")).baton("wip").has(retryTask, parkTask, "Not checked", "git is not on the PATH")
}

func TestWIPOnATrunkIsTaskByTask(t *testing.T) {
	w := newWorld(t)
	w.start().work(retryTask, "send.go", "Deliveries now retry.")
	first := w.start().ask(parkTask).edit("dead.go").hitLimit()
	w.baton("wip").has(retryTask, first.id).hasTimes(2, "- main in")
	second := w.start().work("continue", "dead.go", "Failed deliveries are now parked.")
	w.baton("wip").has(second.id, "Park deliveries").hasTimes(2, "- main in").lacks(first.id, "continue")
	w.baton("handoff", "--session", second.id).has("took up “"+parkTask, first.id)
	w.commit("Commit by hand")
	w.baton("wip").isEmpty()
}

func TestManyBranchesStayShortAndCostNoMoreCallsOfGit(t *testing.T) {
	w := newWorld(t)
	var branches []string
	for i := range 30 {
		branches = append(branches, fmt.Sprint("topic-", i))
		w.git("switch", "--create", branches[i], "main")
		w.past(time.Hour).ask(retryTask).edit("send.go").commit(retryCommit).reply("Deliveries now retry.\n\n" + retryDecision)
	}
	w.baton("import")
	spied, _ := w.spyOnGit()
	spied.baton("wip").isWithinTheCap().has("topic-29", "more: `baton wip --json`", "and 26 more: send.go")
	trace, err := os.ReadFile(w.path("git-trace"))
	if w.check(err); strings.Count(string(trace), "built-in: git") > 4 {
		t.Errorf("git ran too often:\n%s", trace)
	}
	w.baton("wip", "--json").hasTimes(30, `"objective"`)
	for _, n := range []int{3, 5, 12, 30} {
		w.baton("handoff", "--branch", strings.Join(branches[:n], ",")).isWithinTheCap().has("topic-2")
	}
}

func TestBranchesCombineIntoOneHandoff(t *testing.T) {
	w := newWorld(t)
	w.worktreeOn("retries").commitRetries()
	w.worktreeOn("dead,letters").start().ask(parkTask).edit("send.go").edit("dead.go").hitLimit()
	w.baton("handoff", "--branch", "retries", "--branch", "dead,letters").isWithinTheCap().
		has("# Work on retries", "backoff", "# Work on dead,letters", "> "+parkTask, "- retries, dead,letters: send.go\n")
	w.baton("handoff", "--branch", "dead,letters").has("Handoff for dead,letters")
	w.baton("handoff", "--branch", "retries,nothing").has(retryTask, "No work is recorded on nothing.")
	w.baton("handoff", "--branch", "retries,retries").has(w.baton("handoff", "--branch", "retries").s)
}

// codexReview leaves the transcript of a Codex review subagent, for which no hook fires.
func (w *world) codexReview(id, review string) {
	var lines strings.Builder
	for _, record := range []object{
		{"type": "session_meta", "payload": object{
			"id": id, "cwd": w.dir, "source": object{"subagent": "review"}, "parent_thread_id": "its-parent", "git": object{"branch": "retries"},
		}},
		{"type": "event_msg", "payload": object{"type": "agent_message", "message": review}},
	} {
		record["timestamp"] = time.Now().UTC()
		w.check(json.NewEncoder(&lines).Encode(record))
	}
	w.write(w.path("home/.codex/sessions/"+time.Now().Format("2006/01/02")+"/rollout-2026-01-01T00-00-00-"+id+".jsonl"), lines.String())
}

func TestTheLastReplyComesWhole(t *testing.T) {
	w := onFeature(t)
	review := strings.Repeat("The backoff has no upper bound.\n", 1000) + "That is all."
	reviewer := w.past(0)
	reviewer.entrypoint = "sdk-cli"
	// No hook has reported this reply, and the next turn is under way.
	reviewer.restart("startup").ask("Review the branch.").record("assistant", []object{{"type": "text", "text": review}}, nil)
	reviewer.record("user", "Look again.", nil)
	reviewer.record("assistant", []object{{"type": "text", "text": "I will read the tests."}}, nil)
	reviewer.call("Read", object{"file_path": w.abs("send.go")})
	w.baton("handoff", "--last-reply").has("on retries, from claude-code moments ago ("+reviewer.id+":", review).lacks("read the tests")

	author := w.start().ask("Anything new?").reply("Not from me.")
	inside := w.with("CLAUDE_CODE_SESSION_ID=" + author.id)
	w.baton("handoff", "--last-reply").has("Not from me.")
	w.baton("show", gjson.Get(inside.baton("handoff", "--last-reply", "--json").s, "ref").Str).has("That is all.")
	w.baton("handoff", "--last-reply", "--agent", "codex").isEmpty()
	w.baton("handoff", "--last-reply", "--branch", "main").isEmpty()

	const findings = `{"findings":[{"title":"[P1] Cap the wait"}],"overall_explanation":"One fault."}`
	w.codexReview("019d7739-95cb-79e3-9de4-3cbe15400001", findings)
	w.codexReview("019d7739-95cc-79e3-9de4-3cbe15400002", `{"outcome":"allow"}`)
	inside.baton("handoff", "--last-reply").has("from codex", findings)
	w.with("CODEX_THREAD_ID=its-parent").baton("handoff", "--last-reply").has("Not from me.")
}

// savedHandoffs edits the handoffs that are saved for the next start, so that a test can tell when one is served.
func (w *world) savedHandoffs(edit func(string) string) {
	w.check(os.RemoveAll(w.preparedStart())) // it would be served first
	paths, err := filepath.Glob(filepath.Join(w.home.Handoffs(), "*", "*.json"))
	w.check(err)
	for _, path := range paths {
		data, err := os.ReadFile(path)
		w.check(err)
		// Without the line that seals it, it is as an older baton wrote it.
		w.write(path, edit(string(data[bytes.IndexByte(data, '{'):])))
	}
}

func TestASavedHandoffIsServedOnlyWhileItHolds(t *testing.T) {
	const mark = "Saved handoff"
	for name, test := range map[string]struct {
		change func(*chat)
		want   string
	}{
		"nothing":          {func(*chat) {}, mark},
		"work elsewhere":   {func(c *chat) { c.worktreeOn("other").start().work("Sign each payload.", "sign.go", "Signed.") }, mark},
		"an unread turn":   {func(c *chat) { c.record("user", "Now add jitter to the waits.", nil) }, "jitter"},
		"an unhooked one":  {func(c *chat) { c.past(time.Nanosecond).work("Sign each payload.", "sign.go", "Signed.") }, "Sign each"},
		"an import":        {func(c *chat) { c.record("user", "Now add jitter to the waits.", nil); c.baton("import") }, "jitter"},
		"a drop":           {func(c *chat) { c.baton("drop", c.id) }, "backoff"},
		"an undone edit":   {func(c *chat) { c.check(os.Remove(c.abs("dead.go"))) }, "stashed or undone"},
		"a commit":         {func(c *chat) { c.world.commit("By hand") }, "By hand"},
		"a damaged record": {func(c *chat) { c.savedHandoffs(func(s string) string { return s[:len(s)/2] }) }, parkTask},
	} {
		t.Run(name, func(t *testing.T) {
			w := onFeature(t)
			for range 10 { // enough for their folder to be checked in one query
				w.past(time.Hour).ask("What does the signer do?").reply("It signs payloads.")
			}
			last := w.start().work(parkTask, "dead.go", "Failed deliveries are now parked.")
			w.savedHandoffs(func(s string) string { return strings.Replace(s, "Handoff for", mark+" for", 1) })
			test.change(last)
			if told := w.start().told.lead().has(test.want); test.want != mark {
				told.lacks(mark)
			}
		})
	}
}

func TestASavedHandoffGivesTodaysAges(t *testing.T) {
	w := newWorld(t)
	w.past(3*time.Hour).work(retryTask, "send.go", "Deliveries now retry.")
	w.baton("import")
	w.start().told.has("3 hours ago")
	// As it would read had it been saved two hours ago.
	w.savedHandoffs(func(s string) string {
		written := gjson.Get(s, "Written")
		return strings.NewReplacer("3 hours ago", "1 hour ago", "Handoff for", "Saved for",
			written.Str, written.Time().Add(-2*time.Hour).Format(time.RFC3339Nano)).Replace(s)
	})
	w.start().told.has("Saved for main, from claude-code 3 hours ago")
}

func TestWIPKeepsAFileOfWhichOnlyAPartWasCommitted(t *testing.T) {
	w := newWorld(t)
	w.start().work(retryTask, "send.go", "Deliveries now retry.").end()
	whole, err := os.ReadFile(w.abs("send.go"))
	w.check(err)
	w.write(w.abs("send.go"), "a part\n")
	later := time.Now().Add(time.Minute)
	w.with("GIT_COMMITTER_DATE=" + later.Format(time.RFC3339)).commit("Commit a part")
	w.write(w.abs("send.go"), string(whole))
	w.check(os.Chtimes(w.abs("send.go"), later, later))
	w.baton("wip").isEmpty() // written again since, so it is someone else's edit

	w.check(os.Chtimes(w.abs("send.go"), time.Time{}, time.Now().Add(-time.Minute)))
	w.baton("wip").has(retryTask, "1 file uncommitted")
}
