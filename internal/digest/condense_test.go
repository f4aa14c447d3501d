package digest_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/baton/baton/internal/digest"
	"github.com/baton/baton/session"
)

// longEnough is a number of turns after which those before them have been condensed, and more than once.
const longEnough = 70

// chores adds turns that each edit a page.
func (s *script) chores(n int) *script {
	for i := range n {
		s.ask(fmt.Sprintf("Reword the heading of page%d", i)).edit("pages.html").reply(fmt.Sprintf("Updated heading%d.", i))
	}
	return s
}

// talk adds turns that change nothing.
func (s *script) talk(n int) *script {
	for range n {
		s.ask("continue").reply("Nothing new.")
	}
	return s
}

func (s *script) fold() *digest.Digest {
	d := &digest.Digest{}
	for _, e := range s.events {
		d.Add(e)
	}
	return d
}

const inCents = "Added discount codes. Decision: we keep money in integer cents, because floats drift."

func TestALongSessionKeepsWhatMattersOfItsStart(t *testing.T) {
	promises{
		"its goal and a decision": {changed(inCents).chores(3 * longEnough), under{happened: {cartTask}, decided: {"integer cents"}}},
		"its outcome":             {changed(inCents).talk(longEnough), under{happened: {"Added discount codes."}, progress: {"not committed: cart.py"}}},
		"its commits": {
			changed(inCents).commit("Add codes").run("git push", "").talk(longEnough),
			under{happened: {"1a2b3c4 “Add codes” on main; pushed"}, progress: nil},
		},
		"a commit after the push": {
			changed(inCents).commit("Add codes").run("git push", "").edit("tax.py").commit("Add tax").reply("Done.").talk(longEnough),
			under{happened: {"the last was not pushed"}},
		},
		"an edit that a commit left out": {
			changed(inCents).edit("tax.py").run("git add cart.py && git commit -m Codes", "[main 1a2b3c4] Codes").reply("Done.").talk(longEnough),
			under{progress: {"not committed: tax.py."}},
		},
		"not an edit that was undone since": {
			changed(inCents).edit("tax.py").run("git add cart.py && git commit -m Codes", "[main 1a2b3c4] Codes").reply("Done.").talk(20).
				run("git restore tax.py", "").reply("Done.").talk(longEnough),
			under{progress: nil},
		},
		"not a commit that was reset away": {
			changed(inCents).commit("Add codes").reply("Done.").talk(longEnough).ask("Drop that commit").run("git reset --hard HEAD~1", "").reply("Done."),
			under{happened: {"Undid 1a2b3c4"}, decided: {"!integer cents"}},
		},
		"not a value that was replaced": {
			changed("I pinned moneylib to v2.3.0 because it is the oldest with the fix.").talk(longEnough).ask("use moneylib v2.5.0").edit("go.mod").reply("Done."),
			under{anywhere: {"!2.3.0", "2.5.0"}},
		},
	}.check(t)
}

func TestAChoiceKeepsItsQuestionWhereverTheTurnsAreCut(t *testing.T) {
	for before := range 20 {
		s := ask(cartTask).reply("Fine.").talk(before).ask("Where do the codes go?").reply("Options:\n\n1. A table in Postgres, with an index on the code\n2. A YAML file that is read at each start\n\nWhich?").
			ask("2").edit("codes.yaml").reply("Done.")
		for _, more := range []int{30, 10, 30} {
			if text := textOf(s.talk(more).outline().Whole.Items, decided); !strings.Contains(text, "The user chose: A YAML file") {
				t.Errorf("after %d turns: %s", before, text)
			}
		}
	}
}

func TestAnOldRuleStandsUntilItIsLifted(t *testing.T) {
	s := ask(cartTask + " Don't push. Never add dependencies.").reply("Fine.").talk(longEnough).ask("Now reword the footer and its links").reply("Fine.").talk(longEnough)
	if text := textOf(s.outline().Standing, anywhere); !strings.Contains(text, "“Don't push.”") || !strings.Contains(text, "latest request: Now reword the footer") {
		t.Errorf("before: %s", text)
	}
	s.on("other").ask("You can push now.").reply("Fine.")
	for range 3 {
		out := s.outline()
		if text := textOf(slices.Concat(out.Standing, out.Whole.Items), anywhere); strings.Contains(text, "Don't push") || !strings.Contains(text, "“Never add dependencies.”") {
			t.Errorf("after: %s", text)
		}
		s.talk(longEnough)
	}
}

func TestABranchThatALongSessionLeftStaysAsItStood(t *testing.T) {
	s := (&script{branch: "codes"}).ask(cartTask).edit("cart.py").commit("Add codes").reply("We keep money in integer cents, because floats drift.").
		ask("What about stacking them?").reply("They do not stack. Open question: should two codes add up or multiply?").on("pages")
	before := s.chores(1).outline().Branches[0]
	after := s.chores(2 * longEnough).outline().Branches[0]
	if textOf(after.Items, anywhere) != textOf(before.Items, anywhere) || !after.Began.Equal(before.Began) || !after.Ended.Equal(before.Ended) || !slices.Equal(after.Commits, before.Commits) {
		t.Errorf("it was\n%s\nand is\n%s\n%+v", textOf(before.Items, anywhere), textOf(after.Items, anywhere), after)
	}
}

func TestLongUncommittedWorkFollowsTheSessionToItsBranch(t *testing.T) {
	out := changed(inCents).chores(longEnough).on("codes").ask("Commit it on a branch").run("git switch -c codes", "").commit("Add codes").reply("Done.").outline()
	if len(out.Branches) != 1 || out.Branches[0].Branch != "codes" || !strings.Contains(textOf(out.Branches[0].Items, decided), "integer cents") {
		t.Errorf("got %+v", out.Branches)
	}
}

func TestALongSessionTellsOfEachTurnAndEdit(t *testing.T) {
	s := changed(inCents).chores(longEnough).on("other").chores(longEnough).on("main").chores(longEnough)
	s.events[0].ID = "\"odd\tid\n"
	var prompts, told, typed, lined []string
	for _, e := range s.events {
		if e.Kind == session.Prompt {
			prompts = append(prompts, e.ID)
		}
	}
	out := s.outline()
	for i, item := range out.Story {
		told, typed = append(told, item.Events[0]), append(typed, out.Typed[i].Event)
	}
	for _, line := range s.fold().Lines() {
		lined = append(lined, line.Prompts...)
	}
	if !slices.Equal(told, prompts) || !slices.Equal(typed, prompts) || len(lined) != len(prompts) {
		t.Errorf("of %d prompts, %d are told, %d typed and %d in a line", len(prompts), len(told), len(typed), len(lined))
	}
	if got := out.Story[1].Text; got != "“Reword the heading of page0” → Updated heading0." {
		t.Errorf("the second turn is %q", got)
	}
	if got := out.Whole.TouchedFiles; !slices.Equal(got, []string{"pages.html", "cart.py"}) {
		t.Errorf("the files are %q", got)
	}
}

func TestAnOldTurnLeavesLittleInTheDigest(t *testing.T) {
	size := func(turns int) int {
		s := ask(cartTask)
		for i := range turns {
			s.edit("cart.py").run("pytest", "1 passed").reply(fmt.Sprintf("Rounded case %d.\n\n%s", i, strings.Repeat("It now rounds down, because the till does.\n", 9))).ask("Round the next case")
		}
		return len(encode(t, s.fold()))
	}
	if each := (size(16*20) - size(16*10)) / 160; each > 120 {
		t.Errorf("each takes %d bytes", each)
	}
}

func TestASubagentsOldEditsCountOnce(t *testing.T) {
	s := ask(cartTask).reply("Delegated.").ask("Commit it").commit("Add codes").reply("Done.").talk(longEnough)
	sub := (&script{branch: "main"}).edit("cart.py")
	d := s.fold()
	d.Absorb(sub.fold())
	if out, _ := d.Outline(session.Session{}); !slices.Equal(out.Whole.TouchedFiles, []string{"cart.py"}) || len(out.Whole.Uncommitted) > 0 {
		t.Errorf("touched %q, uncommitted %q", out.Whole.TouchedFiles, out.Whole.Uncommitted)
	}
}

// Whatever a session does on one branch, condensing its turns must not change what its calls show.
func TestCondensingKeepsTheLedger(t *testing.T) {
	file := func(random *rand.Rand) string { return fmt.Sprint("f", random.IntN(25)) }
	for seed := range uint64(20) {
		whole, long := (&script{branch: "main"}).ask(cartTask), (&script{branch: "main"}).ask(cartTask)
		random := rand.New(rand.NewPCG(seed, 0))
		for i := range 120 {
			command := pick(random, "edit "+file(random), "edit "+file(random), "edit "+file(random), "git add "+file(random)+" && commit", "git restore "+file(random),
				pick(random, "git push", "git reset --hard HEAD~1", "git branch b", "git status", "git add "+file(random), "true", "true"))
			for _, s := range []*script{whole, long} {
				if file, isEdit := strings.CutPrefix(command, "edit "); isEdit {
					s.edit(file)
				} else if add, commits := strings.CutSuffix(command, "commit"); commits {
					s.run(fmt.Sprintf("%s git commit -m 'Step %d'", add, i), fmt.Sprintf("[main 1a2b%03d] Step", i))
				} else {
					s.run(command, "")
				}
			}
			if long.reply("Done.").ask("continue"); i%4 == 0 {
				whole.reply("Done.").ask("continue")
			}
		}
		got, want := long.outline().Whole, whole.outline().Whole
		if !slices.Equal(got.Commits, want.Commits) || !slices.Equal(got.TouchedFiles, want.TouchedFiles) || !slices.Equal(got.Uncommitted, want.Uncommitted) || got.HasSignal() != want.HasSignal() {
			t.Errorf("seed %d:\n%v %v %v\nwant\n%v %v %v", seed, got.Commits, got.TouchedFiles, got.Uncommitted, want.Commits, want.TouchedFiles, want.Uncommitted)
		}
	}
}
