//go:build unix

package e2e_test

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"testing"
	"time"
)

const day = 24 * time.Hour

func TestDecisionsAndQuestionsCarryUntilSupersededOrResolved(t *testing.T) {
	w := newWorld(t)
	w.git("switch", "--create", "retries")
	w.start().work(retryTask, "send.go", "Deliveries now retry.\n\n"+retryDecision+"\n\nOpen question: should the Retry-After header override our schedule?")
	w.start().work("Document the delivery settings.", "docs.md", "Added a page on the settings.")
	told := w.start().told
	told.under("Decisions Made").has("because customers recover", "earlier session")
	told.under("Open Questions").has("Retry-After")

	w.start().work("Honour the header.", "send.go", "The Retry-After header now overrides our schedule, because the endpoint knows best.")
	w.start().told.lead().has("because customers recover").lacks("## Open Questions")

	w.start().work("Simplify the waits.", "send.go", "Retries use a linear ramp instead of exponential backoff, because waits grew too long.")
	w.start().told.lead().has("linear ramp").lacks("because customers recover")
}

// word returns a different invented word for each n, so that no two decisions are alike.
func word(n int) string {
	return fmt.Sprintf("z%co%ca%cix", 'b'+n%24, 'b'+n/24%24, 'b'+n/576)
}

func TestWhatTheCapPushesOutIsCountedAndCanBeShown(t *testing.T) {
	w := newWorld(t)
	w.git("switch", "--create", "long-haul")
	const sessions = 40
	for i := range sessions {
		decision := fmt.Sprintf("We chose %s %s rather than %s, because the %s is far cheaper to operate overnight.", word(4*i), word(4*i+1), word(4*i+2), word(4*i+3))
		w.past(time.Duration(sessions-i)*time.Hour).work("Build the part called "+word(4*i)+".", word(i)+".go", "Added the part.\n\n"+decision)
	}
	w.baton("import")
	capped := w.baton("handoff").has("baton handoff --full")
	accounted := strings.Count(capped.lead().s, "We chose")
	for _, match := range regexp.MustCompile(`(\d+) more`).FindAllStringSubmatch(capped.s, -1) {
		n, _ := strconv.Atoi(match[1])
		accounted += n
	}
	full := w.baton("handoff", "--full").lead().hasTimes(sessions, "We chose").lacks(" more")
	if others := strings.Count(full.s, "\n") - sessions; accounted < sessions || accounted > sessions+others {
		t.Errorf("%d items are shown or counted, of %d decisions and at most %d others", accounted, sessions, others)
	}
}

func TestFiveUnrelatedTasksPassNoOrdersOn(t *testing.T) {
	w := newWorld(t)
	tasks := []struct{ prompt, file, decision, next string }{
		{retryTask, "send.go", retryDecision, "add a replay command"},
		{"Translate the invoice footer into Dutch.", "invoice.html", "Amounts keep the comma because Dutch readers expect it.", "proofread the header"},
		{"Speed up the thumbnail resizer.", "thumb.go", "We chose bilinear sampling because it halves the time.", "profile the encoder"},
		{"Upgrade the lint configuration.", "lint.yml", "Shadow checks stay off because they are noisy.", "pin the formatter"},
		{"Add a dark theme to the dashboard.", "theme.css", "Colours are variables rather than classes, so that plugins can override them.", "check the contrast"},
	}
	for _, task := range tasks {
		w.start().ask(task.prompt).edit(task.file).commit("Change " + task.file).reply(task.decision + "\n\nNext: " + task.next + ".").end()
	}
	told := w.start().told
	told.lead().has(tasks[4].prompt, tasks[4].next)
	for _, task := range tasks[:4] {
		told.lacks(task.decision, task.next).under("Other Work Here").hasTimes(1, task.prompt)
	}
}

func TestOnTheTrunkCarriedItemsExpire(t *testing.T) {
	for age, carried := range map[time.Duration]bool{2 * day: true, 9 * day: false} {
		t.Run(age.String(), func(t *testing.T) {
			w := newWorld(t)
			w.past(age).work(retryTask, "send.go", "Deliveries now retry.\n\n"+retryDecision)
			w.past(time.Hour).work("Log each webhook delivery retry.", "send.go", "Each attempt is now logged.")
			w.baton("import")
			if lead := w.start().told.lead().has("Log each webhook"); strings.Contains(lead.s, "backoff") != carried {
				t.Errorf("carried should be %v in:\n%s", carried, lead.s)
			}
		})
	}
}

func TestOnTheTrunkTheWorkNearestTheSubfolderLeads(t *testing.T) {
	w := newWorld(t)
	w.past(30*day).work("Rewrite the manual's preface.", "manual/preface.md", "Rewrote the preface.")
	w.past(day).work(retryTask, "api/send.go", "Deliveries now retry.")
	for i := range 8 {
		w.past(time.Duration(9-i)*time.Hour).work("Restyle the "+word(i)+" widget.", "web/"+word(i)+".css", "Restyled it.")
	}
	w.baton("import")
	w.in("api").start().told.lead().has(retryTask).lacks("Restyle")
	w.start().told.lead().has(word(7))
	w.in("manual").start().told.lead().has(word(7))
}

func TestOnTheTrunkTheWorkOfThisCheckoutLeads(t *testing.T) {
	w := newWorld(t)
	w.git("clone", ".", w.path("clone"))
	clone := w.in(w.path("clone"))
	w.start().work(retryTask, "send.go", "Deliveries now retry.")
	clone.start().work("Add a dark theme to the dashboard.", "theme.css", "Added the theme.")
	told := w.start().told
	told.lead().has(retryTask)
	told.under("Other Work Here").has("dark theme")
	clone.start().told.lead().has("dark theme")
}
