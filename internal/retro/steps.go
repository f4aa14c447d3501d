package retro

import (
	"slices"
	"strings"

	"github.com/baton/baton/internal/digest"
	"github.com/baton/baton/internal/solution"
)

// step is an edit or a command of the solution.
type step struct {
	says string
	// listing is shown below it, in a language.
	listing, language string
}

const (
	mostSteps, mostListings = 25, 4
	longestListing          = 30
)

// takeSteps takes the edits and the commands that worked, in their order.
func (l *lesson) takeSteps(f *facts) {
	deeds := f.lastingDeeds(l.front.Type == solution.Workflow)
	var tests []string
	listings := 0
	for _, d := range deeds[max(0, len(deeds)-mostSteps):] {
		for _, file := range d.Files {
			if file = l.censor.scrub(file); isTest(file) {
				tests = append(tests, file)
			}
			if len(l.front.Files) < 2*mostLines && !slices.Contains(l.front.Files, file) {
				l.front.Files = append(l.front.Files, file)
			}
		}
		if d.Command != "" {
			l.takeCommand(d)
			continue
		}
		s := step{says: "Edit " + l.paths(d.Files), language: "diff"}
		// Of a file that was edited over and over, no one edit shows how it ended.
		edits := len(slices.DeleteFunc(slices.Clone(deeds), func(e digest.Deed) bool { return !slices.Contains(e.Files, d.Files[0]) }))
		if listings < mostListings && edits <= 3 && !isTest(d.Files[0]) {
			if s.listing = l.diff(d); s.listing != "" {
				listings++
			}
		}
		last := len(l.steps) - 1
		if last >= 0 && l.steps[last].says == s.says {
			l.steps[last].listing = strings.TrimSuffix(strings.TrimPrefix(l.steps[last].listing+"\n@@\n"+s.listing, "\n@@\n"), "\n@@\n")
		} else if s.listing != "" || !slices.ContainsFunc(l.steps, func(other step) bool { return other.says == s.says }) {
			l.steps = append(l.steps, s)
		}
	}
	if len(deeds) > mostSteps {
		l.steps = slices.Insert(l.steps, 0, step{says: "The first steps are left out here, and are in the session"})
	}
	for _, d := range f.Deeds {
		if subject := l.censor.speech(d.Commit); subject != "" && !slices.ContainsFunc(l.steps, func(s step) bool { return strings.Contains(s.listing, subject) }) && len(l.steps) < mostSteps {
			l.steps = append(l.steps, step{says: "Commit, which was done as " + code(subject)})
		}
	}
	if len(tests) > 0 && l.front.Type == solution.BugFix {
		add(&l.guards, "Tests were added or changed in "+l.paths(tests)+".")
	}
}

func (l *lesson) takeCommand(d digest.Deed) {
	const shortResult = 100
	s := step{says: "Run", listing: l.censor.command(d.Command), language: "sh"}
	if s.listing == "" || strings.Count(s.listing, "\n") > longestListing {
		if d.Edits() {
			l.steps = append(l.steps, step{says: "Edit " + l.paths(d.Files)})
		}
		return
	}
	// A figure shows what success looks like. Other output is not worth the risk of what it may hold.
	if result := l.censor.output(d.Result); result != "" && len(result) <= shortResult && strings.ContainsAny(result, "0123456789") && !strings.Contains(result, "@") {
		s.says = "Run this, which ended with " + code(result)
	}
	l.steps = append(l.steps, s)
}

// lastingDeeds returns the calls that the result rests on. In a procedure, even those that only commit or repeat count.
func (f *facts) lastingDeeds(procedure bool) (kept []digest.Deed) {
	for i, d := range f.Deeds {
		later := f.Deeds[i+1:]
		inVain := d.Edits() && slices.ContainsFunc(f.attempts, func(a attempt) bool {
			return slices.ContainsFunc(a.edits, func(e digest.Deed) bool { return e.Seq == d.Seq })
		}) && slices.ContainsFunc(later, func(e digest.Deed) bool { return slices.Contains(e.Files, d.Files[0]) })
		repeated := d.Command != "" && slices.ContainsFunc(later, func(e digest.Deed) bool {
			return !e.Failed && (e.Command == d.Command || d.Checks && !f.isBrief() && sameWork(d, e))
		})
		scratch := f.Edited() && !d.Edits() && !d.Checks && strings.Contains(d.Command, "> /tmp/")
		switch {
		case d.Failed, d.Looks, inVain, scratch, d.Command == "" && !d.Edits():
		case procedure, !repeated && !f.isExploring(d, later) && (!isHousekeeping(d) || !f.Edited()):
			kept = append(kept, d)
		}
	}
	return kept
}

// isExploring spots, in a long piece of work, a command that was a way to look: it changed nothing, and was not the last check.
func (f *facts) isExploring(d digest.Deed, later []digest.Deed) bool {
	if f.isBrief() || !f.Edited() || d.Edits() || d.Alters && !strings.Contains(d.Command, "| grep") {
		return false
	}
	passes := func(e digest.Deed) bool { return e.Checks && !e.Failed }
	return !d.Checks || slices.ContainsFunc(later, digest.Deed.Edits) && slices.ContainsFunc(later, passes)
}

// diff returns the lines of an edit, if they are few and fit to show.
func (l *lesson) diff(d digest.Deed) string {
	text := strings.Join(d.Diff, "\n")
	if len(d.Diff) > longestListing || len(text) > 100*longestListing || secretFileCues.inText(d.Files[0]) {
		return ""
	}
	return l.censor.command(text)
}
