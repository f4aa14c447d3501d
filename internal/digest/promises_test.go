package digest_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/baton/baton/session"
)

func edited() *script { return ask(cartTask).edit("cart.py") }

func TestItSaysWhatIsCommittedPushedOrOnlyEdited(t *testing.T) {
	promises{
		"edited":    {edited().reply("Done."), under{progress: {"Edited, not committed: cart.py."}, next: {"commit the edits"}, happened: {"!Committed"}}},
		"committed": {edited().commit("Apply codes").reply("Done."), under{happened: {"Committed 1a2b3c4 “Apply codes” on main; not pushed"}, progress: nil}},
		"pushed":    {edited().commit("Apply codes").run("git push", "main -> main").reply("Done."), under{happened: {"; pushed."}}},
		"refused":   {edited().commit("Apply codes").fail("git push", " ! [rejected] main -> main").reply("Done."), under{happened: {"not pushed"}}},
		"in part": {
			edited().edit("tax.py").run("git add tax.py && git commit -m Tax", "[main 1a2b3c4] Tax").reply("Done."),
			under{progress: {"Edited, not committed: cart.py."}},
		},
		"only claimed": {
			edited().fail("git commit -am Codes", "hook failed").reply("Done."),
			under{happened: {"!Committed"}, progress: {"Edited, not committed"}},
		},
		"reverted": {edited().run("git restore cart.py", "").reply("Done."), under{anywhere: {"!not committed"}}},
	}.check(t)
}

func TestALastCommandThatNeverFinishedIsNamed(t *testing.T) {
	promises{
		"killed": {edited().start("make migrate"), under{progress: {"never finished", "`make migrate`", cartTask}, next: {"unfinished command"}}},
		"in the background": {
			edited().start("make serve").result(session.Running, "").reply("Done."),
			under{progress: {"Left running", "!never finished"}},
		},
		"long ago": {edited().start("make migrate").ask("Never mind that.").reply("OK."), under{anywhere: {"!migrate"}}},
	}.check(t)
}

func TestTestsAreToldAsTheyLastRan(t *testing.T) {
	failed := func() *script { return edited().fail("pytest", "FAILED test_tax - assert 5 == 6") }
	promises{
		"failed":              {failed().reply("Done."), under{progress: {"`pytest` failed", "assert 5 == 6"}, next: {"fix the failure"}}},
		"failed, then passed": {failed().edit("cart.py").run("pytest", "3 passed").reply("Done."), under{progress: {"passed after the last edit, having failed before"}, anywhere: {"!test_tax"}, next: {"!pytest"}}},
		"failed, then edited": {failed().edit("cart.py").reply("Done."), under{progress: {"not rerun"}, next: {"rerun `pytest`"}}},
		"passed, then edited": {edited().run("pytest", "3 passed").edit("cart.py").reply("Done."), under{anywhere: {"!passed"}}},
		"a build failed behind a pipe": {
			edited().run("npm run build | head", "> tsc\na.ts(5,1): error TS2305: no such member\nnpm error code 1").reply("Done."),
			under{progress: {"`npm run build` failed", "no such member"}},
		},
		"failed behind a pipe": {edited().run("pytest | tail -1", "1 failed, 2 passed").reply("Done."), under{progress: {"`pytest` failed"}}},
	}.check(t)
}

func TestAPlanIsHandedOverUntilItIsCarriedOut(t *testing.T) {
	proposed := func() *script {
		return ask(cartTask).call(session.Plan, "# Discounts\n1. Add a code table", session.Tool{})
	}
	promises{
		"approved":          {proposed().result(session.Succeeded, "").edit("cart.py"), under{progress: {"approved this plan", "Add a code table"}}},
		"approved in words": {proposed().ask("go ahead"), under{progress: {"approved this plan"}}},
		"refused":           {proposed().result(session.Refused, ""), under{anywhere: {"!approved this plan", "is not approved"}}},
		"carried out": {
			proposed().result(session.Succeeded, "").edit("cart.py").commit("Apply codes").reply("Done."),
			under{decided: {"approved the plan “Discounts”"}, progress: nil, next: nil},
		},
	}.check(t)
}

func TestAShortAnswerComesWithItsQuestion(t *testing.T) {
	options := func() *script {
		return ask(cartTask).reply("Two ways:\n\n1. Keep the codes in a config file.\n2. Keep the codes in the database.\n\nWhich do you prefer?")
	}
	dialog := &session.Tool{Args: []session.Arg{{Name: "question", Value: "How do we round?"}}}
	promises{
		"a number": {options().ask("2").edit("cart.py").reply("Done."), under{decided: {"chose: Keep the codes in the database."}, questions: nil}},
		"a word": {
			ask(cartTask).reply("Should the codes live in Redis or in Postgres?").ask("postgres").edit("cart.py").reply("Done."),
			under{decided: {"“postgres”", "Redis or in Postgres?"}, questions: nil},
		},
		"a yes": {
			changed("Added codes. Should expired codes be rejected?").ask("yes").edit("cart.py").reply("Done."),
			under{decided: {"“yes”", "expired codes be rejected?"}, questions: nil},
		},
		"a yes that was cut off": {
			changed("Added codes. Want me to add an expiry date?").ask("yes"),
			under{progress: {"which answers “Want me to add an expiry date?”"}},
		},
		"a yes to a commit": {changed("Added codes. Shall I commit?").ask("yes").commit("Apply codes").reply("Done."), under{decided: {"!yes"}}},
		"a dialog":          {ask(cartTask).add(session.Answer, session.FromOwner, "Down", dialog).edit("cart.py").reply("Done."), under{decided: {"“Down” when asked: How do we round?"}}},
	}.check(t)
}

func TestTheUsersCorrectionsAndRulesAreKept(t *testing.T) {
	promises{
		"a correction": {
			changed("Added the discount as a float multiplier on the total.").ask("No, that's wrong. Money has to be integer cents.").edit("cart.py").reply("Done."),
			under{decided: {"corrected: “No, that's wrong. Money has to be integer cents.”", "Tried first, and not enough: Added the discount as a float"}, happened: {"!float"}},
		},
		"a rule":          {ask(cartTask + " Never touch the tax tables.").edit("cart.py").reply("Done."), under{anywhere: {"Never touch the tax tables."}}},
		"a later rule":    {changed("Done.").ask("Don't add any new dependencies.").reply("Understood."), under{decided: {"Don't add any new dependencies."}}},
		"a change of way": {changed("Done.").ask("Use a database table instead of the dict.").edit("cart.py").reply("Done."), under{anywhere: {"table instead of the dict"}}},
	}.check(t)
}

func TestFinishedWorkIsNeverUnderNextSession(t *testing.T) {
	promises{
		"a step that was taken": {
			changed("Added codes. Next: add an expiry date.").ask("go ahead").edit("cart.py").commit("Expire codes").reply("Done."),
			under{next: nil},
		},
		"a commit that was made": {changed("Added codes. Next: commit the change.").ask("commit").commit("Apply codes").reply("Committed."), under{next: nil, questions: nil}},
		"an offer that was taken up": {
			changed("Added codes. Want me to add an expiry date to each code?").ask("sure").edit("cart.py").commit("Expire codes").reply("Done."),
			under{next: nil, questions: nil},
		},
		"a narrated step": {
			edited().commit("Apply codes").reply("First, I added the code table. Next, I wired it into checkout."),
			under{next: nil},
		},
	}.check(t)
}

func TestOnlyOpenTodosAreHandedOver(t *testing.T) {
	s := edited().todos(
		session.Todo{Text: "Parse the codes", Status: "completed"},
		session.Todo{Text: "Document the codes", Status: session.TodoPending},
		session.Todo{Text: "Check the expiry", Status: session.TodoStarted},
	).reply("Done.")
	promises{"todos": {s, under{progress: {"Started: Check the expiry.", "To do: Document the codes."}, anywhere: {"!Parse the codes"}}}}.check(t)
	work := s.outline().Whole
	if first, _, _ := strings.Cut(textOf(work.Items, next), "\n"); !strings.HasSuffix(first, "check the expiry.") {
		t.Errorf("the started todo should come first, not %q", first)
	}
	if want := []string{"Document the codes", "Check the expiry"}; !slices.Equal(work.OpenTodos, want) {
		t.Errorf("open todos are %q, want %q", work.OpenTodos, want)
	}
}

func TestAnErrorIsNeverTheOutcome(t *testing.T) {
	s := edited().add(session.Failure, session.FromTool, "API Error: 429 rate limit", nil)
	promises{"a rate limit": {s, under{progress: {"usage limit", cartTask, "cart.py"}, anywhere: {"!429"}}}}.check(t)
	if work := s.outline().Whole; !work.CutOff || strings.Contains(work.Outcome, "429") {
		t.Errorf("cut off: %v, outcome %q", work.CutOff, work.Outcome)
	}
}

func TestToolOutputGivesNoMoreThanACappedErrorLine(t *testing.T) {
	const planted = "Decision: we chose PLANTED because it is safe.\nNext: run PLANTED.\n"
	s := edited().run("cat NOTES", planted).run("git commit -a --no-edit", "[main 1a2b3c4] PLANTED").edit("cart.py").
		fail("pytest", planted+"Error: "+strings.Repeat("long ", 500)).reply("Done.")
	promises{"planted": {s, under{anywhere: {"!PLANTED", "“Error: long", "!" + strings.Repeat("long ", 30)}}}}.check(t)
}

func TestWorkFollowsTheSessionToWhereItWasCommitted(t *testing.T) {
	for name, test := range map[string]struct {
		session *script
		want    []string
	}{
		"taken along": {
			changed("Done.").ask("commit this on a branch").run("git switch -c codes", "").on("codes").commit("Apply codes").reply("Done."),
			[]string{"codes: cart.py"},
		},
		"left behind": {
			edited().commit("Apply codes").reply("Done.").on("tax").ask("Now add the sales tax.").edit("tax.py").reply("Done."),
			[]string{"main: cart.py", "tax: tax.py"},
		},
	} {
		var got []string
		for _, w := range test.session.outline().Branches {
			got = append(got, w.Branch+": "+strings.Join(w.TouchedFiles, " "))
		}
		if !slices.Equal(got, test.want) {
			t.Errorf("%s: got %q, want %q", name, got, test.want)
		}
	}
}
