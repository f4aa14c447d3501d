//go:build unix

package e2e_test

import (
	"bytes"
	"encoding/json"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/tidwall/gjson"
)

func TestWithNothingToSayHooksSayNothing(t *testing.T) {
	w := newWorld(t)
	c := w.past(0)
	for _, hook := range [][2]string{
		{"SessionStart", "startup"}, {"SessionStart", "resume"}, {"SessionStart", "compact"}, {"UserPromptSubmit"}, {"Stop"}, {"SessionEnd"},
	} {
		text{t, c.fire(hook[0], hook[1])}.isEmpty()
	}
	w.start().told.isEmpty()
}

func TestANewSessionIsToldTheWorkItsAgeAndItsAgent(t *testing.T) {
	w := newWorld(t)
	first := w.past(3*time.Hour).work(retryTask, "send.go", "Deliveries now retry.\n\n"+retryDecision)
	w.baton("import")
	next := w.start()
	next.told.has("<baton>", "not an order", "Handoff for main", "claude-code 3 hours ago", "Files: send.go").lacks("## Open Questions")
	next.told.under("What Just Happened").has(retryTask)
	next.told.under("In Progress").has("send.go")
	next.told.has("exponential backoff", "because customers")
	next.notice.has("webhook", "baton drop "+first.id).lacks("\n")
}

func TestEachTurnLeavesADelta(t *testing.T) {
	w := newWorld(t)
	w.start().ask(retryTask).call("TodoWrite", object{"todos": []object{{"content": "Add jitter", "status": "pending"}}}).result("ok").
		edit("send.go").reply("Deliveries now retry.")
	export := w.baton("export").s
	turn := gjson.Get(export, `..#(event.delta.moment=="turn").event`)
	text{t, turn.Raw}.has(`"branch":"main"`, "Add jitter", "send.go")
	work := gjson.Get(export, `..#(type=="work").work`)
	text{t, work.Get("open_todos").Raw + work.Get("touched_files").Raw}.has("Add jitter", "send.go")
}

func TestACrashedSessionIsClosedAtTheNextStart(t *testing.T) {
	w := newWorld(t)
	crashed := w.start().ask(retryTask).edit("send.go").call("Bash", object{"command": "make migrate"})
	w.baton("handoff", "--history").isEmpty()
	w.start().told.under("In Progress").has(retryTask, "make migrate", "send.go")
	w.baton("handoff", "--history").has("# 1 of 1", crashed.id, "make migrate")
}

func TestBeingClosedDoesNotHarmARunningOrResumedSession(t *testing.T) {
	w := newWorld(t)
	running := w.start().ask(retryTask).edit("send.go")
	w.start().end()
	running.reply("Deliveries now retry.\n\n" + retryDecision)
	w.baton("handoff").has("exponential backoff").lacks("  > " + retryTask)

	running.end().restart("resume").told.isEmpty()
	running.ask(parkTask).edit("dead.go").reply("Failed deliveries are now parked.").end()
	w.baton("handoff").has("exponential backoff", "send.go", "dead.go")
	w.baton("log").hasTimes(1, "\n")
}

func TestTheLogKeepsEverySnapshotAndShowsWhatChanged(t *testing.T) {
	w := newWorld(t)
	w.git("switch", "--create", "retries")
	w.start().work(retryTask, "send.go", "Deliveries now retry.\n\n"+retryDecision)
	entry := func() string { return gjson.Get(w.baton("handoff", "--history", "--json").s, "snapshots.0").Raw }
	before := entry()
	w.start().work(parkTask, "dead.go", "Failed deliveries are now parked.")
	_, changes, _ := strings.Cut(w.baton("handoff", "--history").has("# 1 of 2", "# 2 of 2").s, "Changed from 1:")
	text{t, changes}.has("− What Just Happened", retryTask, "+ What Just Happened", parkTask).lacks("− Decisions Made")
	if after := entry(); before == "" || after != before {
		t.Errorf("the first entry was\n%s\nand is now\n%s", before, after)
	}
}

func TestSmallTalkDoesNotDisplaceRealWork(t *testing.T) {
	for name, interlude := range map[string]func(*world){
		"a quick question": func(w *world) { w.start().ask("What port does the server use?").reply("It listens on 8080.").end() },
		"a clear": func(w *world) {
			w.past(0).restart("clear").ask("<command-name>/clear</command-name>").end()
		},
		"a scripted run": func(w *world) {
			c := w.start()
			c.entrypoint = "sdk-cli"
			c.ask("Summarise the port settings for the release notes.").reply("We decided on 8080 because 80 needs root.").end()
		},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t)
			w.commitRetries()
			interlude(w)
			w.start().told.lead().has(retryTask, retryCommit).lacks("8080", "/clear")
		})
	}
}

func TestParallelSessionsBothAppear(t *testing.T) {
	w := newWorld(t)
	w.git("switch", "--create", "retries")
	a, b := w.start().ask(retryTask), w.start().ask(parkTask)
	a.edit("send.go").reply("Deliveries now retry.")
	b.edit("dead.go").reply("Failed deliveries are now parked.")
	told := w.start().told
	told.lead().has(parkTask, "dead.go")
	told.under("Other Work Here").has(retryTask, "send.go")
}

func TestAfterACompactionASessionGetsItsOwnState(t *testing.T) {
	w := newWorld(t)
	c := w.start().ask(retryTask + " Never add a new dependency.").edit("send.go").reply("Deliveries now retry.")
	w.start().work("Translate the invoice footer into Dutch.", "invoice.html", "The footer is now Dutch.")
	c.ask(parkTask).edit("dead.go").restart("compact")
	c.told.under("Standing Constraints").has(parkTask, "Never add a new dependency.")
	c.told.has("dead.go", "send.go").lacks("invoice", "no reply")
}

func TestOnResumeASessionGetsOnlyWhatHappenedElsewhere(t *testing.T) {
	w := newWorld(t)
	w.git("switch", "--create", "retries")
	first := w.commitRetries()
	w.start().work(parkTask, "dead.go", "Failed deliveries are now parked.")
	first.restart("resume").told.has("Meanwhile, another session has worked on retries: claude-code", parkTask).lacks(retryTask, "backoff")
	first.ask("Thanks.").told.isEmpty()
	first.reply("You are welcome.").end().restart("resume").told.isEmpty()
}

func TestNewsOfAnUnrelatedTaskOnTheTrunkGivesNoOrders(t *testing.T) {
	w := newWorld(t)
	mine := w.start().ask("Translate the invoice footer into Dutch.").edit("invoice.html").reply("The footer is now Dutch.")
	w.start().work(retryTask, "send.go", retryDecision+"\n\nNext: add a replay command.")
	mine.ask("And the header too.").told.has(retryTask, "send.go").lacks("Start with", "replay command")
}

func TestDroppedWorkLeavesTheHandoffAndCanComeBack(t *testing.T) {
	w := newWorld(t)
	w.git("switch", "--create", "retries")
	first := w.commitRetries()
	w.start().work(parkTask, "dead.go", "Failed deliveries are now parked.")
	w.baton("drop", first.id)
	w.start().told.has(parkTask).lacks("backoff", retryTask)
	w.baton("search", "backoff").has(first.id)
	w.baton("drop", "--undo", first.id)
	w.start().told.has(parkTask, "backoff")
}

func TestWhatIsSaidWhileCaptureIsOffIsNeverStored(t *testing.T) {
	secretWork := func(w *world) (atStart chat) {
		c := w.start()
		atStart = *c
		c.work("Draft the zanzibar merger memo.", "memo.txt", "The zanzibar memo is drafted.")
		return atStart
	}
	for name, privately := range map[string]func(*world){
		"paused": func(w *world) {
			w.baton("pause")
			c := secretWork(w)
			c.told.has(retryTask)
			c.notice.has("paused")
			w.baton("resume")
		},
		"BATON_OFF": func(w *world) { secretWork(w.with("BATON_OFF=1")).told.isEmpty() },
		"excluded": func(w *world) {
			w.write(string(w.home)+"/config.toml", `exclude = ["`+w.abs("legal")+`"]`)
			secretWork(w.in("legal")).told.isEmpty()
		},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t)
			w.commitRetries()
			privately(w)
			w.start().told.has(retryTask).lacks("zanzibar")
			w.baton("import")
			w.baton("export", "--all").has(retryTask).lacks("zanzibar")
		})
	}
}

func TestTheFirstPromptAfterAPauseIsKept(t *testing.T) {
	w := newWorld(t)
	w.baton("pause")
	c := w.start().ask("Draft the zanzibar merger memo.").reply("It is drafted.")
	w.baton("resume")
	// A client stamps a prompt before it fires the hook.
	c.record("user", retryTask, nil)
	c.fire("UserPromptSubmit", "")
	c.edit("send.go").reply("Deliveries now retry.")
	w.baton("export").has(retryTask).lacks("zanzibar")
}

func TestDeadCaptureIsReportedAtTheNextStart(t *testing.T) {
	w := newWorld(t)
	c := w.start()
	w.write(c.transcript, `{"type":"a-format-of-the-future","says":"hello"}`+"\n")
	c.fire("Stop", "")
	next := w.start()
	next.notice.has("capture is not working", "baton doctor")
	next.ask(retryTask).notice.isEmpty()
	next.edit("send.go").reply("Deliveries now retry.")
	w.start().notice.lacks("not working")
}

func TestThirtyTwoHooksAtOnceStrandNothing(t *testing.T) {
	w := newWorld(t)
	const sessions = 32
	var chats []*chat
	for range sessions {
		c := w.past(time.Second)
		chats = append(chats, c.work(retryTask, c.id+".go", "Deliveries now retry."))
	}
	var waits []func()
	for _, c := range chats {
		exited, gone := w.launch(c.hook("Stop", ""))
		waits = append(waits, func() {
			if code := exited(); code != 0 {
				t.Errorf("a hook exited with %d", code)
			}
			gone()
		})
	}
	for _, wait := range waits {
		wait()
	}
	// Any command would empty the spool, so look first.
	if left, err := os.ReadDir(w.home.Spool()); err != nil || len(left) > 0 {
		t.Errorf("the spool holds %v (%v)", left, err)
	}
	w.baton("log").hasTimes(sessions, retryTask)
}

func TestAfterACompactionEditsAreCheckedAgainstGit(t *testing.T) {
	w := newWorld(t)
	c := w.start().ask(retryTask).edit("send.go").reply("Deliveries now retry.")
	c.restart("compact").told.has("not committed: send.go")
	w.commit("Retry by hand")
	c.restart("compact").told.has("Retry by hand", "since been committed").lacks("not committed", "commit the edits")
}

// types is like ask, with the prompt in the hook's payload.
func (c *chat) types(prompt string) *chat {
	c.t.Helper()
	payload := object{}
	c.check(json.Unmarshal([]byte(c.payload("UserPromptSubmit", "")), &payload))
	payload["prompt"] = prompt
	data, err := json.Marshal(payload)
	c.check(err)
	cmd := c.hook("UserPromptSubmit", "")
	cmd.Stdin = bytes.NewReader(data)
	c.hear(c.run(cmd)).record("user", prompt, nil)
	return c
}

func TestASecondTerminalGetsARequestOnlyIfItIsFreeOrAskedFor(t *testing.T) {
	const unrelated = "Fix the footer typo."
	for name, test := range map[string]struct {
		branch, prompt    string
		limit, handedOver bool
	}{
		"another task":             {branch: "main", prompt: unrelated},
		"another task on a branch": {branch: "letters", prompt: unrelated},
		"a continue button":        {branch: "main", prompt: "Continue button is misaligned."},
		"continue":                 {branch: "main", prompt: "continue", handedOver: true},
		"the same task":            {branch: "main", prompt: parkTask, handedOver: true},
		"after a limit":            {branch: "main", prompt: unrelated, limit: true, handedOver: true},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t)
			w.git("switch", "--force-create", test.branch)
			first, second := w.start(), w.start()
			if first.ask(parkTask).edit("dead.go"); test.limit {
				first.hitLimit()
			} else {
				first.call("Bash", object{"command": "make migrate"})
			}
			if told := second.types(test.prompt).told.has(first.id, "dead.go"); test.handedOver {
				told.has("> "+parkTask, "finish the request")
			} else {
				told.has("not handed over").lacks("> "+parkTask, "Start with", "Also ready", "no reply")
			}
		})
	}
}

func TestATurnThatEndsInAPauseHasAnUnknownOutcome(t *testing.T) {
	w := newWorld(t)
	c := w.start().ask(parkTask).edit("dead.go")
	w.start().told.has("finish the request")
	w.baton("pause")
	w.baton("resume")
	w.start().told.has("finish the request").lacks("paused")

	w.baton("pause")
	c.commit("Park the zanzibar deliveries").reply("They are parked in zanzibar.").end()
	w.baton("resume")
	w.start().told.has(parkTask, "Capture was paused", "outcome is unknown").lacks("was killed", "no reply", "Start with", "parked in zanzibar")
	w.baton("wip").lacks(parkTask)
}
