//go:build unix

package e2e_test

import (
	"fmt"
	"os"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/tidwall/gjson"
)

const (
	sendFirst    = "package shop\n\nfunc send(delivery Delivery) {\n\twait := backoff(delivery.attempts)\n}\n"
	sendLimit    = "\tif delivery.attempts > mostAttempts {\n\t\treturn\n\t}\n"
	limitTask    = "Stop retrying a delivery after a while."
	limitReason  = "Deliveries stop after five attempts rather than ten, because the queue filled up."
	limitSubject = "Give up after five attempts"
)

func (c *chat) create(file, content string) *chat {
	c.t.Helper()
	c.write(file, content)
	return c.call("Write", object{"file_path": c.abs(file), "content": content}).result("File created successfully.")
}

func (c *chat) replace(file, old, updated string) *chat {
	c.t.Helper()
	content, err := os.ReadFile(c.abs(file))
	c.check(err)
	c.write(file, strings.Replace(string(content), old, updated, 1))
	return c.call("Edit", object{"file_path": c.abs(file), "old_string": old, "new_string": updated}).result("The file has been updated.")
}

// twoChanges returns a world in which one session wrote hooks/send.go on main, and a second added to it on "limit".
func twoChanges(t *testing.T) *world {
	w := newWorld(t)
	w.past(2*time.Hour).ask(retryTask).create("hooks/send.go", sendFirst).commit(retryCommit).reply("Deliveries now retry.\n\n" + retryDecision)
	w.git("switch", "--create", "limit")
	w.past(time.Hour).ask(limitTask).replace("hooks/send.go", "\twait :=", sendLimit+"\twait :=").commit(limitSubject).reply(limitReason)
	w.baton("import")
	return w
}

func TestWhyTellsAFilesSessionsInOrderWithRefsThatOpen(t *testing.T) {
	w := twoChanges(t)
	w.past(time.Minute).ask(parkTask).edit("park.go").reply("Added the table instead of a log file, because support queries it.")
	w.baton("import")
	out := w.baton("why", "hooks/send.go").has(retryTask, retryDecision, retryCommit, limitTask, limitReason).lacks(parkTask)
	if strings.Index(out.s, retryTask) > strings.Index(out.s, limitTask) {
		t.Errorf("the older session should come first:\n%s", out.s)
	}
	for _, said := range []string{retryTask, retryDecision, limitReason, "Edited hooks/send.go"} {
		ref := regexp.MustCompile(regexp.QuoteMeta(said) + `”? \[(\S+)]`).FindStringSubmatch(out.s)
		if ref == nil {
			t.Fatalf("%q has no ref:\n%s", said, out.s)
		}
		w.baton("show", ref[1]).has(strings.TrimPrefix(said, "Edited "))
	}
	w.baton("why", "--limit=1", "hooks/send.go").has(limitTask, "Earlier sessions are left out").lacks(retryTask)
	data := w.baton("why", "--json", "hooks/send.go").lacks("null")
	if got := gjson.Get(data.s, "sessions.1.turns.0.reasons.0.text").Str; got != limitReason {
		t.Errorf("the second session's reason is %q", got)
	}
	w.baton("why", "--json", "README.md").has(`"sessions": []`, "No recorded session edited it.").lacks("null")
}

func TestWhyTakesAnySpellingOfAPath(t *testing.T) {
	w := twoChanges(t)
	w.git("worktree", "add", "--detach", w.path("second"))
	for _, path := range []string{"send.go", ".", "..", "../hooks/", w.abs("hooks/send.go"), w.path("second/hooks/send.go")} {
		w.in("hooks").baton("why", path).has(retryTask, limitTask)
	}
	w.baton("why", "hook").lacks(retryTask).has("no such file or commit")
	w.git("rm", "hooks/send.go")
	w.commit("Drop webhooks")
	w.baton("why", "hooks/send.go").has(retryTask, limitTask)
	w.baton("why", "hooks/send.go:4").has(retryTask, "line 4 cannot be looked up")
}

func TestWhyFollowsRenames(t *testing.T) {
	w := twoChanges(t)
	w.git("mv", "hooks/send.go", "hooks/deliver.go")
	w.baton("why", "hooks/deliver.go").has(retryTask, "formerly hooks/send.go")
	w.commit("Rename the sender")
	w.git("mv", "hooks", "wéb hooks")
	w.commit("Rename the folder")
	for _, subject := range []string{"wéb hooks/deliver.go", "wéb hooks"} {
		w.baton("why", subject).has(retryTask, limitTask)
	}
	w.baton("why", "wéb hooks/deliver.go:4").has(limitTask).lacks(retryTask)

	w.past(-time.Minute).ask(parkTask).edit("hooks/send.go").reply("Parked.")
	w.baton("import")
	w.baton("why", "wéb hooks/deliver.go").has(retryTask).lacks(parkTask)
}

func TestWhyFindsACommitHoweverItWasRewritten(t *testing.T) {
	squash := func(message string) func(*world) {
		return func(w *world) {
			w.advanceMain()
			w.git("merge", "--squash", "limit")
			w.commit(message)
			w.git("branch", "-D", "limit")
		}
	}
	for name, test := range map[string]struct {
		rewrite func(*world)
		match   string
	}{
		"untouched":                  {func(*world) {}, "hash"},
		"merged":                     {func(w *world) { w.advanceMain(); w.git("merge", "--no-edit", "limit") }, "hash"},
		"rebased":                    {func(w *world) { w.advanceMain(); w.git("rebase", "main", "limit") }, "subject"},
		"squashed, listing subjects": {squash("Webhook limits (#12)\n\n* " + limitSubject), "subject"},
		"squashed, with a number":    {squash(limitSubject + " (#12)"), "subject"},
		"squashed, with new words":   {squash("Ship it"), "content"},
		"amended":                    {func(w *world) { w.git("commit", "--amend", "--message=Cap the retries") }, "content"},
	} {
		t.Run(name, func(t *testing.T) {
			w := twoChanges(t)
			original := w.git("rev-parse", "--short", "HEAD")
			test.rewrite(w)
			w.baton("why", "--json", "HEAD").has(limitReason, `"match": "`+test.match+`"`).lacks(retryTask)
			w.baton("why", "hooks/send.go:4").has(limitReason).lacks(retryTask)
			w.git("reflog", "expire", "--expire=now", "--all")
			w.git("gc", "--quiet", "--prune=now")
			w.baton("why", original).has(limitReason).lacks(retryTask)
		})
	}
}

func TestWhyCreditsNoSessionWithSomeoneElsesWork(t *testing.T) {
	w := twoChanges(t)
	w.write("hooks/send.go", "package shop\n\n// Nothing is sent on a Sunday.\n"+sendLimit+sendLimit+sendFirst)
	w.commit(limitSubject)
	w.baton("why", "HEAD").has("No recorded session made this commit").lacks(limitTask)
	w.baton("why", "hooks/send.go:3").has("cannot tell who wrote this line", "Sunday").lacks(limitTask, retryTask)
}

func TestWhyGivesTheSessionThatWroteALine(t *testing.T) {
	w := twoChanges(t)
	w.baton("why", "hooks/send.go:3").has(retryTask, retryCommit).lacks(limitTask)
	w.baton("why", "hooks/send.go:4:17").has(limitTask).lacks(retryTask)
	w.baton("why", "hooks/send.go:6").has(limitTask, "together with line 4").lacks(retryTask)

	content, err := os.ReadFile(w.abs("hooks/send.go"))
	w.check(err)
	w.past(time.Minute).ask(parkTask).create("hooks/send.go", string(content)+"var deadLetters = openTable()\n").reply("Parked.").
		ask("Add jitter to each wait.").replace("hooks/send.go", "backoff(delivery.attempts)", "jitteredBackoff(delivery.attempts)").reply("Added.")
	w.baton("import")
	w.baton("why", "hooks/send.go:9").has(parkTask, "not committed yet").lacks("jitter", limitTask)
	w.baton("why", "hooks/send.go:7").has("Add jitter").lacks(parkTask, retryTask)
	w.baton("why", "hooks/send.go:4").has(limitTask).lacks(parkTask)
	w.commit("Commit what was lying about")
	w.baton("why", "HEAD").has(parkTask, "Add jitter").lacks(limitTask)

	out, err := w.command("baton", "why", "hooks/send.go:99").CombinedOutput()
	if (text{t, string(out)}).has("has no line 99"); err == nil {
		t.Error("a line past the end should be an error")
	}
}

func TestWhyCreditsNoAbandonedAttempt(t *testing.T) {
	const (
		shared = "package shop\n\nfunc retry(send func() error) {\n\tfor attempt := range mostAttempts {\n"
		fixed  = "I chose a fixed delay because it is simplest."
		grows  = "I chose backoff because servers need time."
	)
	attempt := func(w *world, branch string, age time.Duration, wait, reason string) {
		w.git("switch", "--create", branch, "main")
		w.past(age).ask("Add retries.").create("retry.go", shared+"\t\ttime.Sleep("+wait+")\n\t}\n}\n").commit("Wait for " + wait).reply(reason)
	}
	for name, land := range map[string]func(*world){
		"merged":   func(w *world) { w.git("merge", "kept") },
		"rebased":  func(w *world) { w.advanceMain(); w.git("rebase", "main", "kept") },
		"squashed": func(w *world) { w.git("merge", "--squash", "kept"); w.commit("Ship it") },
		"squashed and pruned": func(w *world) {
			w.git("merge", "--squash", "kept")
			w.commit("Ship it")
			w.git("branch", "-D", "kept")
			w.git("reflog", "expire", "--expire=now", "--all")
			w.git("gc", "--quiet", "--prune=now")
		},
	} {
		for when, age := range map[string]time.Duration{"before": 2 * time.Hour, "after": time.Minute} {
			t.Run(name+", abandoned "+when, func(t *testing.T) {
				w := newWorld(t)
				attempt(w, "dropped", age, "time.Second", fixed)
				attempt(w, "kept", time.Hour, "backoff(attempt)", grows)
				w.git("switch", "main")
				w.git("branch", "-D", "dropped")
				land(w)
				w.baton("import")
				for _, subject := range []string{"retry.go:4", "retry.go:1-7", "HEAD"} {
					w.baton("why", subject).has(grows).lacks(fixed)
				}
			})
		}
	}
}

func TestWhyTellsARewriteFromAFreshStart(t *testing.T) {
	rewrite := func(w *world) {
		w.past(time.Minute).ask(parkTask).create("hooks/send.go", sendFirst+sendLimit+"var deadLetters = openTable()\n").commit("Park").reply("Parked.")
		w.baton("import")
	}
	t.Run("stacked and squashed", func(t *testing.T) {
		w := twoChanges(t)
		w.git("switch", "--create", "stacked")
		rewrite(w)
		w.git("switch", "main")
		w.git("merge", "--squash", "stacked")
		w.commit("Ship it")
		w.baton("why", "hooks/send.go:6").has(limitTask).lacks(parkTask)
		w.baton("why", "HEAD").has(limitTask, parkTask)
	})
	t.Run("reset away", func(t *testing.T) {
		w := twoChanges(t)
		w.git("reset", "--hard", "HEAD~")
		rewrite(w)
		w.baton("why", "hooks/send.go:6").has(parkTask).lacks(limitTask)
		w.baton("why", "HEAD").has(parkTask).lacks(limitTask)
	})
}

func TestWhyMatchesAnEditWithoutTextByPathAndTime(t *testing.T) {
	w := newWorld(t)
	var log strings.Builder
	for task, age := range map[string]time.Duration{retryTask: 3 * time.Hour, limitTask: time.Minute, parkTask: -time.Hour} {
		fmt.Fprintf(&log, `{"session":"%[1]d","role":"user","text":%[2]q,"time":%[3]q,"cwd":%[4]q}
{"session":"%[1]d","role":"tool","tool":{"name":"edit","edited":["a.txt"]}}
`, age, task, time.Now().Add(-age).Format(time.RFC3339), w.dir)
	}
	w.write(w.path("log.jsonl"), log.String())
	w.baton("import", w.path("log.jsonl"))
	w.commitByHand("a.txt", "The first version")
	w.baton("why", "HEAD").has(retryTask).lacks(parkTask)
	w.commitByHand("a.txt", "The second version")
	for _, subject := range []string{"HEAD", "a.txt:1"} {
		w.baton("why", subject).has(limitTask, "matched only by path and time", "may not be the source").lacks(retryTask, parkTask)
	}
	w.baton("why", "--json", "HEAD").has(`"match": "time"`)
	w.commitByHand("b.txt", "Another file")
	w.baton("why", "HEAD").has("cannot tell who wrote its lines").lacks(limitTask)
}

func TestWhyTakesARangeOfLines(t *testing.T) {
	w := twoChanges(t)
	w.baton("why", "hooks/send.go:3-4").has("hooks/send.go:3-4\n", "func send(", "mostAttempts", retryTask, limitTask, "“"+limitSubject+"”.")
	w.baton("why", "hooks/send.go:4-6").has(limitTask).lacks(retryTask, "traced together")
	w.baton("why", "--json", "hooks/send.go:4-6").has(`"line": 4`, `"last_line": 6`)
	for _, one := range []string{"4-4", "4:17:", "4:", "4:2-9"} {
		w.baton("why", "--json", "hooks/send.go:"+one).has(`"line": 4`, limitTask).lacks("last_line", retryTask)
	}
	content, err := os.ReadFile(w.abs("hooks/send.go"))
	w.check(err)
	w.write("hooks/send.go", string(content)+"// Nothing is sent on a Sunday,\n// nor on a public holiday.\n")
	w.baton("why", "hooks/send.go:7-10").has(retryTask, "Not committed yet: lines 9-10.", "cannot tell who wrote lines 9-10").lacks(limitTask)
	for lines, want := range map[string]string{"4-3": "runs backwards", "0-3": "numbered from 1", "3-0": "numbered from 1", "0": "numbered from 1", "3-99": "has no line 99"} {
		out, err := w.command("baton", "why", "hooks/send.go:"+lines).CombinedOutput()
		if (text{t, string(out)}).has(want); err == nil {
			t.Errorf("lines %s should be an error", lines)
		}
	}
}

func TestWhyReadsCodexPatches(t *testing.T) {
	w := newWorld(t)
	patch := "*** Begin Patch\n*** Add File: tax.go\n+const taxRoundsHalfUp = true\n*** Add File: fee.go\n+const feeIsPerParcel = true\n*** End Patch"
	var rollout strings.Builder
	for _, record := range [][2]string{
		{"session_meta", fmt.Sprintf(`{"id":"codex-1","cwd":%q}`, w.dir)},
		{"event_msg", `{"type":"user_message","message":"Add the tax and fee rules."}`},
		{"response_item", fmt.Sprintf(`{"type":"custom_tool_call","call_id":"c1","name":"apply_patch","input":%q}`, patch)},
		{"response_item", `{"type":"custom_tool_call_output","call_id":"c1","output":"Success. Updated the following files:\nA tax.go"}`},
		{"event_msg", `{"type":"agent_message","message":"In tax.go I chose half up rather than half even, to match invoices.\n\nIn fee.go I chose parcels rather than orders, because carriers do."}`},
	} {
		fmt.Fprintf(&rollout, `{"timestamp":"2026-01-05T10:00:00Z","type":%q,"payload":%s}`+"\n", record[0], record[1])
	}
	w.write(w.path("rollout.jsonl"), rollout.String())
	w.write("tax.go", "const taxRoundsHalfUp = true\nconst feeIsPerParcel = true\n")
	w.commit("Rules")
	w.baton("import", w.path("rollout.jsonl"))
	w.baton("why", "tax.go:1").has("codex", "Add the tax and fee rules.", "half even").lacks("carriers")
	w.baton("why", "tax.go:2").has("cannot tell")
}

func TestWhyGoesBackToTheRequestBehindAGoAhead(t *testing.T) {
	w := newWorld(t)
	c := w.past(time.Hour).ask(retryTask).reply("We use a queue rather than a loop, because workers restart. Shall I write it?").
		ask("go ahead").edit("send.go").reply("Done.")
	for i := range 45 {
		c.ask(fmt.Sprintf("Translate page %d of the manual.", i)).edit("manual.md").reply("Translated the page.")
	}
	w.baton("import")
	w.baton("why", "send.go").has(retryTask, "because workers restart", "“go ahead”, in answer to", "Shall I write it?").lacks("Translate")
	w.baton("why", "manual.md").has("page 0 ", "42 more turns", "page 44 ")
}

func TestWhyWorksOutsideGit(t *testing.T) {
	w := newWorld(t)
	notes := w.in(w.path("notes"))
	notes.past(time.Hour).ask(retryTask).create("drafts/send.go", sendFirst).edit("send.go").reply(retryDecision).
		ask(parkTask).edit("other/drafts/send.go").reply("Parked.")
	notes.baton("import")
	notes.baton("why", "drafts/send.go").has(retryTask, retryDecision).lacks(parkTask)
	notes.in("drafts").baton("why", "send.go:4").has(retryTask).lacks(parkTask)
	w.baton("why", notes.abs("drafts/send.go")).lacks(retryTask)
}

func TestWhyNeverHandsGitAnOption(t *testing.T) {
	w := twoChanges(t)
	planted := w.path("planted")
	for _, subject := range []string{"--output=" + planted, "--output=" + planted + ":1", "--all", ":(glob)**", "*"} {
		w.baton("why", "--", subject).has("No recorded session").lacks(retryTask)
	}
	if _, err := os.Stat(planted); err == nil {
		t.Error("git wrote the file that was named")
	}
	w.past(time.Minute).ask(parkTask).create("-L1", "var deadLetters = openTable()\n").commit("Park").reply("Parked.")
	w.baton("import")
	w.baton("why", "--", "-L1:1").has(parkTask, "Last changed in commit")
	w.with("PATH="+w.path("nowhere")).baton("why", "hooks/send.go:4").has(limitTask, "git cannot tell")
}
