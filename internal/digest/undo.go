package digest

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/baton/baton/internal/project"
	"github.com/baton/baton/internal/prose"
	"github.com/baton/baton/session"
)

// undoing is a commit that was reverted or reset away.
type undoing struct {
	commit
	// by is the step that undid it, in turn at.
	by step
	at int
}

// subjectKey identifies a subject that git echoed, without keeping tool output.
func subjectKey(subject string) string { return session.Hash(prose.Clip(subject, subjectKept)) }

// revert takes the commit that s reverts out of the ledger, and names s after it.
func (l *ledger) revert(s step, turn int) step {
	for i, c := range slices.Backward(l.commits) {
		if subjectKey(c.Text) != s.Undoes {
			continue
		}
		l.commits = slices.Delete(l.commits, i, i+1)
		if c.Undoes == "" {
			s.Text = cmp.Or(s.Text, `Revert "`+c.Text+`"`)
		}
		l.undo(c, s, turn)
		break
	}
	return s
}

// rewind takes out the commits that a hard reset drops.
func (l *ledger) rewind(s step, turn int) {
	count := stepsBack(s.Undoes)
	if i := slices.IndexFunc(l.commits, func(c commit) bool {
		return c.Hash != "" && project.IsHash(s.Undoes) && (strings.HasPrefix(s.Undoes, c.Hash) || strings.HasPrefix(c.Hash, s.Undoes))
	}); i >= 0 {
		count = len(l.commits) - 1 - i
	}
	for ; count > 0 && len(l.commits) > l.shared; count-- {
		last := len(l.commits) - 1
		l.undo(l.commits[last], s, turn)
		l.commits = l.commits[:last]
	}
}

// undo records that a commit is gone. If that was a revert, what it undid is back.
func (l *ledger) undo(c commit, by step, turn int) {
	if i := slices.IndexFunc(l.undone, func(u undoing) bool { return c.Undoes != "" && u.by.Hash == c.Hash }); i >= 0 {
		l.undone = slices.Delete(l.undone, i, i+1)
		return
	}
	l.undone = append(l.undone, undoing{c, by, turn})
}

// stepsBack returns how far behind HEAD a revision such as HEAD~2 or HEAD^ is, or 0.
func stepsBack(revision string) int {
	rest, ok := strings.CutPrefix(revision, "HEAD")
	if !ok {
		return 0
	}
	if strings.Trim(rest, "^~") == "" {
		return len(rest)
	}
	n, _ := strconv.Atoi(strings.TrimPrefix(rest, "~"))
	return n
}

// isUndone reports whether a statement is about work that a later turn undid.
func (a *account) isUndone(s statement) bool {
	return slices.ContainsFunc(a.ledger.undone, func(u undoing) bool {
		if s.from.Event == u.Event && u.Event != "" {
			return true // its own message, kept in a past
		}
		if s.turn < u.since || s.turn > u.turn || s.turn >= u.at || s.kind == deadEnd {
			return false
		}
		// Where other work of the turn stands, only the subject tells the two apart.
		about := s.terms.Shared(prose.TermsOf(u.Text))
		return !slices.ContainsFunc(a.ledger.commits, func(c commit) bool {
			return c.since <= s.turn && s.turn <= c.turn && c.Undoes == "" && s.terms.Shared(prose.TermsOf(c.Text)) >= about
		})
	})
}

// resetOutcome says which commits were reset away, if no edit or commit came after.
func (a *account) resetOutcome() session.Item {
	var names []string
	var sources []said
	for _, u := range a.ledger.undone {
		if u.by.Kind == rewound && len(a.ledger.dirty) == 0 && !slices.ContainsFunc(a.ledger.commits, func(c commit) bool { return c.turn >= u.at }) {
			names, sources = append(names, u.name()), append(sources, said{Event: u.by.Event})
		}
	}
	if len(names) == 0 {
		return session.Item{}
	}
	return fact(session.Happened, rankEssential, "Undid "+few(names, commitsShown)+" with `git reset --hard`.", sources...)
}
