//go:build unix

package e2e_test

import (
	"os"
	"testing"
)

// onFeature returns a world in which a session has committed on the branch "retries".
func onFeature(t *testing.T) *world {
	w := newWorld(t)
	w.git("switch", "--create", "retries")
	w.commitRetries()
	return w
}

func (w *world) advanceMain() {
	w.git("switch", "main")
	w.commitByHand("other.go", "Move main along")
}

func TestTheHandoffIsCheckedAgainstTheRepository(t *testing.T) {
	for name, test := range map[string]struct {
		change func(*world)
		want   []string
	}{
		"commits since": {func(w *world) {
			w.commitByHand("a.go", "Tidy up")
			w.commitByHand("b.go", "Tune the waits")
		}, []string{"Since then, 2 commits", "Tune the waits"}},
		"amended": {func(w *world) { w.git("commit", "--amend", "--message=Retry more") }, []string{"amended", "Retry more"}},
		"rebased": {func(w *world) {
			w.advanceMain()
			w.git("rebase", "main", "retries")
		}, []string{"has since been rebased"}},
		"reset away": {func(w *world) { w.git("reset", "--hard", "main") }, []string{"no longer on this branch", "cannot tell"}},
		"merged": {func(w *world) {
			w.advanceMain()
			w.git("merge", "--no-edit", "retries")
		}, []string{"merged into main"}},
		"squashed": {func(w *world) {
			w.advanceMain()
			w.git("merge", "--squash", "retries")
			w.commit("Webhooks, all in one")
		}, []string{"squashed", "into main", "Webhooks, all in one"}},
		"pushed": {func(w *world) { w.git("update-ref", "refs/remotes/origin/retries", "HEAD") }, []string{"has since been pushed"}},
		"gone": {func(w *world) {
			w.git("switch", "main")
			w.git("branch", "-D", "retries")
		}, []string{"no longer exists"}},
	} {
		t.Run(name, func(t *testing.T) {
			w := onFeature(t)
			w.baton("handoff").lacks(test.want[0])
			test.change(w)
			w.baton("handoff", "--branch", "retries").has(retryTask).has(test.want...)
		})
	}
}

func TestWithoutGitTheHandoffSaysThatItIsUnchecked(t *testing.T) {
	w := onFeature(t)
	w.commitByHand("a.go", "Tidy up")
	w.with("PATH="+w.path("nowhere")).start().told.has(retryTask, "Not checked", "git is not on the PATH")
}

func TestEditsThatWereSinceCommittedAreNotPending(t *testing.T) {
	w := newWorld(t)
	w.start().work(retryTask, "send.go", "Deliveries now retry.")
	w.baton("handoff").under("In Progress").has("send.go")
	w.commit("Commit by hand")
	w.baton("handoff").has("have since been committed", "Commit by hand").lacks("## In Progress", "Start with")
}

func TestEditsThatAnEarlierSessionLeftStayInSight(t *testing.T) {
	w := newWorld(t)
	w.git("switch", "--create", "retries")
	w.start().work(retryTask, "send.go", "Deliveries now retry.")
	w.start().work(parkTask, "dead.go", "Failed deliveries are now parked.")
	w.baton("handoff").has("Also uncommitted, from earlier sessions: send.go.")
	w.commit("Commit by hand")
	w.baton("handoff").lacks("Also uncommitted")
}

func TestAStartWithNothingNewRunsNoGit(t *testing.T) {
	w := onFeature(t)
	spied, ran := w.spyOnGit()
	startsWithoutGit := func(after string) {
		// The trace would also show the worker that the start wakes.
		if spied.start().told.has("Handoff for retries"); ran() {
			t.Errorf("git ran after %s", after)
		}
	}
	startsWithoutGit("a session that ended")
	w.start().ask(parkTask).edit("dead.go").reply("Failed deliveries are now parked.")
	startsWithoutGit("a turn of a session that is still open")
	w.commitByHand("a.go", "Tidy up")
	if spied.start(); !ran() {
		t.Error("git did not run after a commit")
	}
}

func TestARenamedBranchKeepsItsWork(t *testing.T) {
	w := onFeature(t)
	w.git("branch", "--move", "webhooks")
	w.start().told.lead().has("Handoff for webhooks", "renamed from retries", retryTask)
}

func TestANewBranchStartsFromTheOneItLeft(t *testing.T) {
	w := onFeature(t)
	w.git("switch", "--create", "letters")
	w.start().told.lead().has("letters is a new branch", "comes from retries", retryTask)
	w.start().work(parkTask, "dead.go", "Failed deliveries are now parked.")
	w.start().told.lead().has(parkTask, "backoff").lacks("new branch")
	w.baton("handoff", "--branch", "retries").lacks(parkTask)
}

func TestWorkDoneOnTheTrunkIsNotSaidToBeMergedIntoIt(t *testing.T) {
	w := newWorld(t)
	w.commitRetries()
	w.git("switch", "--create", "letters")
	w.baton("handoff").has("comes from main", retryTask).lacks("merged")
}

func TestTheDefaultBranchHearsOfABranchThatWasMergedAndDeleted(t *testing.T) {
	for name, test := range map[string]struct {
		land func(*world)
		want string
	}{
		"merged": {func(w *world) { w.git("merge", "retries") }, "merged into main"},
		"squashed": {func(w *world) {
			w.git("merge", "--squash", "retries")
			w.commit("Webhooks, all in one")
		}, "squashed"},
		"abandoned": {land: func(*world) {}},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t)
			w.start().ask("Add a dark theme to the dashboard.").edit("theme.css").commit("Add a dark theme").reply("Added it.").end()
			w.git("switch", "--create", "retries")
			w.commitRetries()
			w.git("switch", "main")
			test.land(w)
			w.git("branch", "-D", "retries")
			h := w.baton("handoff").has("Handoff for main")
			if test.want == "" {
				h.has("dark theme").lacks(retryTask)
				return
			}
			h.lead().has(retryTask, "backoff", "branch retries", test.want)
			h.under("Other Work Here").has("dark theme")
			spied, ran := w.spyOnGit()
			if spied.start().told.has(test.want).hasTimes(1, retryTask); ran() {
				t.Error("git was asked again")
			}
		})
	}
}

func TestADetachedHeadCountsAsTheLastNamedBranch(t *testing.T) {
	w := onFeature(t)
	w.git("switch", "--detach", "main")
	c := w.start()
	c.told.has("Handoff for retries", retryTask)
	c.work(parkTask, "dead.go", "Failed deliveries are now parked.")
	w.baton("log").has(c.id + " retries")
}

func TestWorktreesAndClonesShareKnowledge(t *testing.T) {
	w := newWorld(t)
	w.git("remote", "add", "origin", "git@example.com:team/shop.git")
	w.git("worktree", "add", "-b", "retries", w.path("tree"))
	w.in(w.path("tree")).commitRetries()
	w.baton("handoff", "--branch", "retries").has(retryTask)

	w.git("clone", "--branch=retries", ".", w.path("clone"))
	clone := w.in(w.path("clone"))
	clone.git("remote", "set-url", "origin", "https://example.com/Team/shop")
	clone.start().told.lead().has(retryTask)

	stranger := w.in(w.path("stranger"))
	stranger.git("init", "--initial-branch=retries")
	stranger.start().told.isEmpty()
}

func TestARemoteThatIsAddedOrRenamedKeepsTheHistory(t *testing.T) {
	w := newWorld(t)
	w.commitRetries()
	w.git("remote", "add", "origin", "git@example.com:team/shop.git")
	w.start().work(parkTask, "dead.go", "Failed deliveries are now parked.")
	w.git("remote", "set-url", "origin", "git@example.com:team/store.git")
	w.start().told.has(parkTask, retryTask)
}

func TestAliasBringsTheHistoryOfAMovedCheckout(t *testing.T) {
	w := newWorld(t)
	w.commitRetries()
	w.check(os.Rename(w.dir, w.path("moved")))
	moved := w.in(w.path("moved"))
	moved.baton("handoff").isEmpty()
	moved.baton("alias", w.dir)
	moved.baton("handoff").has(retryTask)
	moved.baton("alias", "--undo", w.dir)
	moved.baton("handoff").isEmpty()
}

func TestAFolderWithoutGitHasAHandoffToo(t *testing.T) {
	w := newWorld(t)
	plain := w.in(w.path("plain"))
	plain.start().work(retryTask, "send.go", "Deliveries now retry.")
	plain.start().told.has("Handoff, from claude-code", retryTask)
}

func TestWorkThatWasRevertedOnTheTrunkIsSaidToBe(t *testing.T) {
	for name, landAndRevert := range map[string]func(*world){
		"squashed": func(w *world) {
			w.git("merge", "--squash", "retries")
			w.commit("Webhooks, all in one")
			w.git("revert", "--no-edit", "HEAD")
		},
		"merged": func(w *world) {
			w.git("merge", "--no-ff", "--no-edit", "retries")
			w.git("revert", "--no-edit", "--mainline", "1", "HEAD")
		},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t)
			w.git("switch", "--create", "retries")
			w.commitRetries()
			w.git("switch", "main")
			landAndRevert(w)
			w.git("branch", "-D", "retries")
			w.start().told.has(retryTask, "It was then reverted by")
			w.git("revert", "--no-edit", "HEAD")
			w.start().told.has(retryTask).lacks("then reverted")
		})
	}
}

func TestABranchWithControlCharactersInItsNameHasItsHandoff(t *testing.T) {
	const branch = "\u202bתיקון\u202c-\u008512"
	w := newWorld(t)
	w.git("switch", "--create", branch)
	w.commitRetries()
	w.start().told.has(retryTask).lacks("renamed", "no longer exists", "\u0085", "\u202b")
	w.git("switch", "main")
	w.baton("handoff", "--branch", branch).has(retryTask).lacks("renamed", "no longer exists")
	w.baton("wip").has("1 commit not in main")
}
