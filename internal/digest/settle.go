package digest

import (
	"slices"
	"strings"
	"sync"

	"github.com/baton/baton/internal/prose"
)

// settled reports whether something that was left open has been dealt with since, or has gone stale.
func (a *account) settled(open statement, all []statement) bool {
	later := a.turns[open.turn+1:]
	if len(later) == 0 {
		return false
	}
	changes, next := changesIn(later), later[0].request
	switch open.kind {
	case nextStep:
		return isAboutCommitting(open) || len(later) > 3 && changes > 0 || slices.ContainsFunc(later, func(t *reading) bool { return !t.passesOver(open) })
	case question, offer:
		// Long after, only a side matter can still be open: the main task has moved on.
		aside := len(later) <= 3 && changes <= 1 || prose.Words(open.text).HasAny("also", "separate")
		passedOver := next.isHousekeeping() || open.kind == offer && aside && next.isSubstantial() && !next.agrees() && !next.corrects()
		takesUp := func(t *reading) bool {
			// Later on, two words of a long request may be no more than the project's name.
			shared := open.terms.Shared(t.request.terms)
			return shared >= 2 && (t == later[0] || 3*shared >= min(len(open.terms), len(t.request.terms))) || t == later[0] && t.changed() && t.request.agrees()
		}
		if !passedOver || len(open.terms) < 4 || isAboutCommitting(open) || slices.ContainsFunc(later, takesUp) {
			return true
		}
	case unverified:
		confirmed := slices.ContainsFunc(later, func(t *reading) bool { return t.request.confirms() || t.request.pasted != "" })
		return confirmed || changes > 2
	default:
		const mostChangesAgo = 4
		if changes > mostChangesAgo || len(later) > 3*mostChangesAgo || later[0].changed() && (next.agrees() || next.words.HasAny(fixAllCues...)) {
			return true
		}
	}
	return slices.ContainsFunc(all, func(s statement) bool {
		return s.turn > open.turn && (a.turns[s.turn].changed() || s.kind == open.kind || s.kind == done) && resolves(s, open)
	})
}

// passesOver reports whether a turn plainly had nothing to do with a step that was named before it.
func (t *reading) passesOver(step statement) bool {
	r := t.request
	if r.isHousekeeping() || r.isQuestion() && !t.changed() {
		return true
	}
	namedAnother := slices.ContainsFunc(t.statements, func(s statement) bool { return s.kind == nextStep })
	unrelated := step.terms.Shared(prose.TermsOf(t.Prompt.Text, t.lastReply().Text)) == 0
	return unrelated && !namedAnother && r.isSubstantial() && !r.agrees() && !r.words.HasAny(fixAllCues...)
}

func changesIn(turns []*reading) (n int) {
	for _, t := range turns {
		if t.lastStep(edited) != nil {
			n++
		}
	}
	return n
}

func resolves(later, open statement) bool {
	if open.terms.Alike(later.terms) {
		return true
	}
	// A short one is mostly the words that say it is open. All its others must be in a change.
	if matter := matterOf(open); later.kind == done && len(matter) >= 2 && matter.Within(later.terms) == 1 {
		return true
	}
	// Or it names the same identifier, in a change.
	return !later.kind.isOpen() && later.kind != remark && slices.ContainsFunc(identifiers(open.text), func(name string) bool {
		return strings.Contains(later.text, name)
	})
}

// matterOf returns an open statement's terms, but for those that only say it is open.
func matterOf(open statement) prose.Terms {
	return slices.DeleteFunc(slices.Clone(open.terms), func(term string) bool { return slices.Contains(framingTerms(), term) })
}

var framingTerms = sync.OnceValue(func() prose.Terms { return prose.TermsOf(framingWords...) })

// identifiers returns the names in backticks that are neither paths nor plain words.
func identifiers(text string) []string {
	var names []string
	for i, part := range strings.Split(text, "`") {
		part = strings.TrimSuffix(part, "()")
		if i%2 == 1 && len(part) > 7 && !strings.ContainsAny(part, " /:") && strings.ToLower(part) != part {
			names = append(names, part)
		}
	}
	return names
}

func isAboutCommitting(s statement) bool { return prose.Words(s.text).HasAny("commit") }
