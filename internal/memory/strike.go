package memory

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/baton/baton/internal/ingest"
	"github.com/baton/baton/internal/prose"
	"github.com/baton/baton/internal/store"
	"github.com/baton/baton/session"
)

const (
	strikePrefix = "line-"
	// recentWorks is how many snapshots a line is looked for in, and allWorks how many are corrected.
	recentWorks, allWorks = 100, 2000
)

// IsStrikeRef reports whether a REF has the form of a strike's id.
func IsStrikeRef(ref string) bool { return strings.HasPrefix(ref, strikePrefix) }

// lines returns what a session in scope may have been told up to a time, each as a strike that is yet to be made.
func lines(ctx context.Context, r store.Reader, scope store.Scope, until time.Time) ([]session.Strike, error) {
	works, err := r.Works(ctx, scope, store.WorkQuery{Until: until, Limit: recentWorks})
	if err != nil {
		return nil, err
	}
	var found []session.Strike
	for _, w := range works {
		for _, item := range w.Items {
			found = append(found, strikeOn(w, item))
		}
	}
	memories, err := InForce(ctx, r, scope)
	for _, m := range memories {
		found = append(found, session.Strike{Project: m.Project, Audience: m.Audience, Line: session.Item{ID: m.ID, Text: m.Text, Events: []string{}}})
	}
	return found, err
}

// bestLines returns the lines that words fit best, and of those that say the same only the newest.
// Words that are quoted from a line fit it better than any that are only about it.
func bestLines(candidates []session.Strike, words string) (best []session.Strike) {
	const quoted, whole = 1000, 2000
	phrase, terms := prose.Words(strings.ReplaceAll(words, "`", "")), prose.TermsOf(words)
	top := 0
	for _, c := range candidates {
		text := strings.ReplaceAll(c.Line.Text+" "+c.Line.Quote, "`", "")
		own, ownTerms := prose.Words(text), prose.TermsOf(text)
		score := terms.Shared(ownTerms)
		switch {
		case c.Line.ID == words, len(ownTerms) >= 2 && strings.Contains(string(phrase), string(own)):
			score += whole
		case len(terms) > 0 && strings.Contains(string(own), string(phrase)):
			score = quoted
		case score < 2 || score*2 < min(len(terms), len(ownTerms)):
			continue
		}
		if score > top {
			top, best = score, nil
		}
		stance := prose.StanceOf(c.Line.Text)
		if score == top && !slices.ContainsFunc(best, func(b session.Strike) bool { return stance.Same(prose.StanceOf(b.Line.Text)) }) {
			best = append(best, c)
		}
	}
	return best
}

// lineOf returns the one line that some of its words, or its id, name.
func lineOf(ctx context.Context, r store.Reader, scope store.Scope, words string) (session.Strike, error) {
	const mostListed = 8
	candidates, err := lines(ctx, r, scope, time.Time{})
	if err != nil {
		return session.Strike{}, err
	}
	best := bestLines(candidates, strings.TrimSpace(words))
	switch len(best) {
	case 0:
		return session.Strike{}, fmt.Errorf("no line of a handoff and no memory reads like %q; quote some of its words", prose.Clip(words, 100))
	case 1:
		return best[0], nil
	}
	var list strings.Builder
	for _, b := range best[:min(mostListed, len(best))] {
		fmt.Fprintf(&list, "\n  %s  %s", b.Line.ID, prose.Clip(b.Line.Text, 160))
	}
	return session.Strike{}, fmt.Errorf("that could be any of %d lines; give more words, or an id:%s", len(best), list.String())
}

// Hide keeps a line from sessions on an agent's word that it is wrong, until a person rules on it.
func Hide(ctx context.Context, tx *store.Tx, scope store.Scope, words, agent string, now time.Time) (session.Strike, error) {
	s, err := lineOf(ctx, tx.Reader, scope, words)
	if err != nil {
		return s, err
	}
	s.ID, s.Status, s.By, s.Time = newID(strikePrefix), session.Hidden, agent, now.UTC()
	return s, saveStrike(ctx, tx, s)
}

// Strike takes out for good the line that words name, or confirms the strike that has them as its id.
func (p Reviewer) Strike(ctx context.Context, tx *store.Tx, scope store.Scope, words string) (s session.Strike, err error) {
	if IsStrikeRef(words) && !strings.Contains(words, " ") {
		s, err = findStrike(ctx, tx.Reader, scope, words)
	} else if s, err = lineOf(ctx, tx.Reader, scope, words); err == nil {
		s.ID, s.Time = newID(strikePrefix), p.Now.UTC()
	}
	if err != nil {
		return s, err
	}
	s.Status, s.By = session.Struck, p.Name
	return s, saveStrike(ctx, tx, s)
}

// Restore brings back a line that was hidden or struck, given the strike's id or some of the line's words.
func Restore(ctx context.Context, tx *store.Tx, scope store.Scope, words string, onlyHidden bool) (session.Strike, error) {
	s, err := findStrike(ctx, tx.Reader, scope, words)
	if err == nil && onlyHidden && s.Status == session.Struck {
		err = fmt.Errorf("%s struck that line, so only a person can bring it back", s.By)
	}
	if err != nil {
		return s, err
	}
	s.Status = session.Restored
	return s, saveStrike(ctx, tx, s)
}

// Strikes returns those of a scope that have one of the statuses, oldest first.
func Strikes(ctx context.Context, r store.Reader, scope store.Scope, statuses ...session.StrikeStatus) ([]session.Strike, error) {
	strikes, err := r.Strikes(ctx, scope)
	return slices.DeleteFunc(append([]session.Strike{}, strikes...), func(s session.Strike) bool { return !slices.Contains(statuses, s.Status) }), err
}

func findStrike(ctx context.Context, r store.Reader, scope store.Scope, words string) (session.Strike, error) {
	strikes, err := Strikes(ctx, r, scope, session.Hidden, session.Struck)
	if err != nil {
		return session.Strike{}, err
	}
	if i := slices.IndexFunc(strikes, func(s session.Strike) bool { return s.ID == words }); i >= 0 {
		return strikes[i], nil
	} else if best := bestLines(strikes, words); len(best) == 1 {
		return best[0], nil
	}
	return session.Strike{}, fmt.Errorf("%q names no one line that is out; baton strike --list shows them", prose.Clip(words, 100))
}

// restoreLine lifts the strikes on a memory, on which a person has just ruled.
func restoreLine(ctx context.Context, tx *store.Tx, id string) error {
	strikes, err := Strikes(ctx, tx.Reader, store.Everywhere(), session.Hidden, session.Struck)
	for _, s := range strikes {
		if s.Status = session.Restored; err == nil && s.Line.ID == id {
			err = tx.SaveStrike(ctx, s)
		}
	}
	return err
}

// Enforce stores a strike from another device, and takes its line out of the snapshots that are here.
func Enforce(ctx context.Context, tx *store.Tx, s session.Strike) error {
	return saveStrike(ctx, tx, s)
}

// saveStrike first finds the sessions that a strike bears on.
func saveStrike(ctx context.Context, tx *store.Tx, s session.Strike) error {
	if s.Line.From == nil {
		return tx.SaveStrike(ctx, s)
	}
	works, err := tx.Works(ctx, store.Scope{Projects: []string{s.Project}, Audience: s.Audience}, store.WorkQuery{Limit: allWorks})
	if err != nil {
		return err
	}
	for _, w := range works {
		gains := s.Instead != "" && w.Key == *s.Line.From
		if (gains || slices.ContainsFunc(w.Items, ingest.StruckBy(s, w))) && !slices.Contains(s.Sessions, w.Key) {
			s.Sessions = append(s.Sessions, w.Key)
		}
	}
	return tx.SaveStrike(ctx, s)
}

// StrikeText says what has become of a line.
func StrikeText(s session.Strike) string {
	switch {
	case s.Status == session.Restored && s.Line.Text == "":
		return "Taken back: " + s.Instead + "\n"
	case s.Status == session.Restored:
		return "Back in: " + s.Line.Text + "\n"
	case s.Status == session.Hidden:
		return fmt.Sprintf("Hidden from later sessions: %s\nTo bring it back: baton strike --undo %s\n", s.Line.Text, s.ID)
	}
	return fmt.Sprintf("Struck out: %s\nTo bring it back: baton strike --undo %s\n", s.Line.Text, s.ID)
}
