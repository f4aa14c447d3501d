//go:build unix

package e2e_test

import (
	"testing"
)

func TestAfterALimitTheNextSessionGetsTheRequestThePlanAndTheEdits(t *testing.T) {
	w := newWorld(t)
	w.start().ask(parkTask).planApproved("# Dead letters\n1. Add the table\n2. Write the mover").edit("dead.go").hitLimit()
	told := w.start().told.lacks("5-hour")
	told.under("In Progress").has("> "+parkTask, "> 2. Write the mover", "dead.go")
}

func TestASessionThatSaysContinueIsNamedForTheTaskItTookUp(t *testing.T) {
	for _, test := range []struct{ branch, prompt string }{
		{"main", "continue"}, {"letters", "go ahead"}, {"main", "Pick up where we left off."},
	} {
		t.Run(test.prompt, func(t *testing.T) {
			w := newWorld(t)
			w.git("switch", "--force-create", test.branch)
			first := w.start().ask(retryTask).edit("send.go").commit(retryCommit).reply(retryDecision).ask(parkTask).edit("dead.go").hitLimit()
			second := w.start().ask(test.prompt).edit("dead.go").commit("Park failed deliveries").reply("Done.").end()

			told := w.start().told.lacks("> "+parkTask, "Stopped before", "finish the request")
			told.under("What Just Happened").has(parkTask, first.id, "Park failed deliveries")
			told.under("Decisions Made").has("backoff")
			w.baton("log").has(second.id + " " + test.branch + ": " + parkTask).lacks("Stopped before")
			w.baton("handoff", "--history").has("took up “" + parkTask)

			first.ask("How did it go?").told.under("What Just Happened").has(parkTask, "Park failed deliveries")
			first.reply("It is committed.").ask("Good.").told.isEmpty()
		})
	}
}

func TestTheIndexKeepsAHandOverWhenTheFirstSessionEndsLater(t *testing.T) {
	w := newWorld(t)
	first := w.start().ask(parkTask).edit("dead.go").hitLimit()
	second := w.start().ask("continue").edit("dead.go").reply("Failed deliveries are now parked.")
	first.end()
	w.baton("log").has("took it up in session "+second.id).hasTimes(2, parkTask)
}

func TestARequestSurvivesTwoLimitsInARow(t *testing.T) {
	w := newWorld(t)
	w.start().ask(parkTask).planApproved("# Dead letters\n1. Add the table").edit("dead.go").hitLimit()
	w.start().ask("continue").hitLimit()
	w.start().told.lead().under("In Progress").has("> "+parkTask, "> 1. Add the table", "dead.go")
}

func TestARequestThatIsTypedAgainIsNoLongerPending(t *testing.T) {
	w := newWorld(t)
	w.start().ask(parkTask).hitLimit()
	w.start().work(parkTask, "dead.go", "Failed deliveries are now parked.")
	w.start().told.lacks("Stopped before", "> "+parkTask)
	w.baton("log").lacks("Stopped before")
}

func TestARequestThatIsAnsweredInWordsIsNoLongerPending(t *testing.T) {
	w := newWorld(t)
	w.start().ask("Explain how webhook signatures are verified.").hitLimit()
	w.start().ask("continue").reply("Each body is signed with HMAC and compared in constant time.").end()
	w.start().told.has("webhook signatures").lacks("finish the request", "Stopped before")
}

func TestAskingWhereWeWereLeavesTheRequestPending(t *testing.T) {
	w := newWorld(t)
	w.start().ask(parkTask).hitLimit()
	w.start().ask("Where were we?").reply("You had asked for a dead letter table.").end()
	w.start().told.under("In Progress").has("> " + parkTask)
}

func TestAnUnrelatedSessionDoesNotTakeARequestUp(t *testing.T) {
	w := newWorld(t)
	w.start().ask(parkTask).edit("dead.go").hitLimit()
	w.start().work("Translate the invoice footer into Dutch.", "invoice.html", "The footer is now Dutch.")
	w.start().told.under("Other Work Here").has("dead_letters").lacks("took it up")
}

func TestAQuestionInTheFirstSessionLeavesItsTakerInTheLead(t *testing.T) {
	for _, branch := range []string{"main", "letters"} {
		t.Run(branch, func(t *testing.T) {
			w := newWorld(t)
			w.git("switch", "--force-create", branch)
			first := w.start().ask(parkTask).edit("dead.go").hitLimit()
			second := w.start().ask("continue").edit("dead.go").commit("Park failed deliveries").reply("They are parked.\n\nNext: add a replay command.").end()
			first.ask("Is it done?").reply("Yes, it is committed.")
			first.restart("compact").told.has("taken this work up", second.id).lacks("not committed", "Start with")
			first.end()

			lead := w.start().told.lead().has(second.id, parkTask, "Park failed deliveries").lacks("Left to do")
			lead.under("Next Session").has("replay command")

			first.restart("resume").ask("Log each parked delivery.").edit("log.go").reply("Each one is now logged.")
			w.start().told.lead().has("log.go")
		})
	}
}
