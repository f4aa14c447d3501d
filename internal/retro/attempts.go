package retro

import (
	"slices"
	"strings"

	"github.com/baton/baton/internal/digest"
	"github.com/baton/baton/internal/prose"
)

// attempt is something that was tried, and the failure that showed it not to work.
type attempt struct {
	// edits is empty if the failed command was itself the attempt.
	edits   []digest.Deed
	failure digest.Deed
}

// follow finds the symptoms, the attempts and the proof.
func (f *facts) follow() {
	var edits, failures []digest.Deed
	edited := false
	for i, d := range f.Deeds {
		again := slices.ContainsFunc(failures, func(earlier digest.Deed) bool { return sameWork(earlier, d) })
		switch {
		case d.Error != "" && !edited && !again:
			f.symptoms = append(f.symptoms, d)
		case d.Failed && again && len(edits) > 0 && len(f.symptoms) > 0 && sameWork(f.symptoms[0], d) && !beginnerErrors.inText(d.Error):
			f.attempts = append(f.attempts, attempt{edits, d})
		}
		if d.Failed && !d.Checks && d.Error != "" && f.wasVaried(i) {
			f.attempts = append(f.attempts, attempt{failure: d})
		}
		first := slices.IndexFunc(f.symptoms, func(s digest.Deed) bool { return s.Failed })
		switch {
		case d.Failed:
			failures, edits = append(failures, d), nil
			if first >= 0 && d.Command == f.symptoms[first].Command {
				f.proof = nil
			}
		case d.Edits():
			edits, edited = append(edits, d), edited || !isTest(d.Files[0])
		case first >= 0 && f.proof == nil && sameWork(f.symptoms[first], d) && f.changedBetween(f.symptoms[first], d):
			f.proof = &f.Deeds[i]
		}
	}
}

// sameWork reports whether two calls run the same program to the same kind of end.
func sameWork(a, b digest.Deed) bool {
	return a.Checks == b.Checks && !a.Looks && !b.Looks && (a.Command == "" && b.Command == "" && a.Tool == b.Tool && !b.Edits() ||
		slices.ContainsFunc(a.Programs, func(p string) bool { return slices.Contains(b.Programs, p) }))
}

// changedBetween reports whether anything was done about a failure before a later call, or by it.
func (f *facts) changedBetween(failure, later digest.Deed) bool {
	grown := len(later.Programs) > len(failure.Programs)
	if grown && later.Alters || !later.Checks && (grown || !strings.HasSuffix(later.Command, failure.Command)) {
		return true
	}
	return slices.ContainsFunc(f.Deeds, func(d digest.Deed) bool {
		return d.Seq >= failure.Seq && d.Seq < later.Seq && !d.Failed && !d.Looks && !d.Checks
	})
}

// wasVaried reports whether a failed command gave way to much the same one, spelled another way, which passed.
func (f *facts) wasVaried(i int) bool {
	const alike = 0.6
	failure := f.Deeds[i]
	for _, d := range f.Deeds[i+1:] {
		if d.Edits() {
			break
		}
		if !d.Failed && sameWork(failure, d) {
			return !strings.Contains(d.Command, failure.Command) && prose.TermsOf(failure.Command).Within(prose.TermsOf(d.Command)) >= alike
		}
	}
	return false
}
