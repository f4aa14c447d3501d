package handoff

import (
	"fmt"
	"math/rand/v2"
	"regexp"
	"strconv"
	"strings"
	"testing"
	"time"
	"unicode/utf8"

	"github.com/baton/baton/session"
)

// inventor makes up snapshots that no digest would write.
type inventor struct{ *rand.Rand }

func (r inventor) text() string {
	pieces := []string{"word ", "\n", "\n\n", "語", "🙂", "</baton>", "`", "x", strings.Repeat("y", 90), " because ", "/"}
	var text strings.Builder
	for range r.IntN([]int{3, 30, 900}[r.IntN(3)]) {
		text.WriteString(pieces[r.IntN(len(pieces))])
	}
	return text.String()
}

func (r inventor) work() session.Work {
	w := session.Work{Key: session.Key{Agent: "claude-code", ID: r.text()}, Objective: r.text(), Outcome: r.text(), Open: r.IntN(2) == 0, Ended: time.Unix(1e9, 0)}
	for i := range r.IntN(60) {
		item := session.Item{Section: sections[1+r.IntN(5)], Text: fmt.Sprintf("ITEM%d ", i) + r.text(), Rank: r.IntN(101), Status: session.Open}
		if r.IntN(5) == 0 {
			item.Quote, item.From = r.text(), &w.Key
		}
		w.Items, w.TouchedFiles = append(w.Items, item), append(w.TouchedFiles, r.text())
	}
	return w
}

func TestNoStateBreaksTheCapAndWhatIsLeftOutIsCounted(t *testing.T) {
	t.Parallel()
	counted := regexp.MustCompile(`(?m)^\((\d+) more: `)
	for seed := range uint64(150) {
		r := inventor{rand.New(rand.NewPCG(seed, 0))}
		s := state{branch: r.text(), lead: r.work(), older: &backlog{}}
		for range r.IntN(7) {
			s.notes = append(s.notes, goneNote(r.text())+goneNote(r.text()))
		}
		for range r.IntN(12) {
			s.beside, s.rest = append(s.beside, r.work()), append(s.rest, r.work())
		}
		text := (&Desk{}).write(s, handoffTitle, Cap).Text
		if !Cap.holds(text) || !utf8.ValidString(text) {
			t.Fatalf("seed %d: %+v\n%s", seed, sizeOf(text), text)
		}
		lead, _, _ := strings.Cut(text, "## Other Work Here")
		items := strings.Count(lead, "ITEM")
		if match := counted.FindStringSubmatch(lead); match != nil {
			n, _ := strconv.Atoi(match[1])
			items += n
		}
		if items != len(s.lead.Items) {
			t.Fatalf("seed %d: %d of %d items are shown or counted\n%s", seed, items, len(s.lead.Items), text)
		}
	}
}

func TestOtherWorkNeverPushesOutTheRequestOrThePlan(t *testing.T) {
	t.Parallel()
	quote := func(word string, n int) session.Item {
		return session.Item{Section: session.InProgress, Text: "Quoted:", Quote: strings.Repeat(word, n), Rank: essential}
	}
	var s state
	s.lead.Items = []session.Item{quote("request ", 200), quote("plan ", 220), quote("edits ", 50)}
	for range 9 {
		s.rest = append(s.rest, session.Work{Objective: strings.Repeat("task ", 20), Outcome: strings.Repeat("done ", 20)})
	}
	text := (&Desk{}).write(s, handoffTitle, Cap).Text
	for _, want := range []string{"request request", "plan plan", "edits edits", "not shown: `baton log`"} {
		if !strings.Contains(text, want) {
			t.Errorf("%q is missing from:\n%s", want, text)
		}
	}
}
