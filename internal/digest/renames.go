package digest

import (
	"slices"
	"strings"

	"github.com/baton/baton/internal/prose"
	"github.com/baton/baton/session"
)

// rename is a name that gave way to another in the turn with a number.
type rename struct {
	from, to string
	n        int
}

// renameIn reads the likes of "Replaced `a` with `b`" and "We renamed the package from `a` to `b`".
func renameIn(sentence string) (r rename, ok bool) {
	const shortest = 4
	if !strings.Contains(sentence, "enamed ") && !strings.Contains(sentence, "eplaced `") {
		return r, false
	}
	parts := strings.SplitN(sentence, "`", 5)
	if len(parts) < 5 || len(parts[1]) < shortest || parts[3] == parts[1] {
		return r, false
	}
	lead := prose.Words(parts[0])
	renamed := lead.HasAny("renamed") && parts[2] == " to " && (strings.HasSuffix(parts[0], "enamed ") || strings.HasSuffix(parts[0], " from "))
	// A name that is replaced in one place may live on in others.
	replaced := strings.HasSuffix(parts[0], "eplaced ") && parts[2] == " with " && !prose.Words(parts[4]).StartsWith("in", "for", "at", "on", "inside")
	return rename{from: parts[1], to: parts[3]}, (renamed || replaced) && !lead.HasAny("not", "never", "be", "if", "haven't", "would", "could")
}

// renames returns those that the agent reported, or the user told it to follow.
func (a *account) renames() (found []rename) {
	note := func(sentence string, n int) {
		if r, ok := renameIn(sentence); ok {
			found = append(found, rename{r.from, r.to, n})
		}
	}
	for _, s := range a.statements {
		if !s.kind.isOpen() && !s.skipped && s.from.Origin != session.FromOwner && len(a.ledger.edits) > 0 {
			note(s.text, s.n)
		}
	}
	for _, t := range a.turns {
		if t.Past == nil && t.changed() {
			for _, sentence := range t.request.typed {
				note(sentence, t.N)
			}
		}
	}
	slices.SortStableFunc(found, func(x, y rename) int { return x.n - y.n })
	return found
}

// markRenames adds to each statement what has become of a name in it. The rest of what it says may well hold.
func (a *account) markRenames(statements []statement) {
	for _, r := range a.renames() {
		for i, s := range statements {
			if s.n < r.n && mentionsName(s.text, r.from) && !mentionsName(s.text, r.to) {
				statements[i].text += " (`" + r.from + "` is now `" + r.to + "`.)"
			}
		}
	}
}

// mentionsName reports whether a text has a name: in backticks, or bare if no word could be taken for it.
func mentionsName(text, name string) bool {
	return strings.Contains(text, "`"+name+"`") || strings.ContainsAny(name, "/_.") && strings.Contains(text, " "+name+" ")
}
