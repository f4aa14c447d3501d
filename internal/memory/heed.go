package memory

import (
	"context"
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/baton/baton/internal/digest"
	"github.com/baton/baton/internal/prose"
	"github.com/baton/baton/internal/store"
	"github.com/baton/baton/session"
)

// Heed acts on what the owner typed in a session: it proposes the rules that are
// meant to outlast the task, and hides the lines that they call wrong. Hearing
// the same words again changes nothing.
func Heed(ctx context.Context, tx *store.Tx, s store.Record, prompts []digest.Typed, now time.Time) error {
	if s.Parent != "" {
		return nil
	}
	for _, p := range prompts {
		for i, sentence := range p.Sentences {
			var err error
			switch words := prose.Words(sentence); {
			case prose.IsQuestion(sentence):
			case words.HasAny(wrongCues...):
				err = hideDisputed(ctx, tx, s, p, i, now)
			case !s.Scripted && IsLasting(sentence):
				now = now.Add(time.Millisecond) // so that review has them in the order they were said
				err = Offer(ctx, tx, session.Memory{
					Text: prose.Stop(prose.Capital(withoutOpener(sentence))), Project: p.Project, Audience: p.Audience,
					Author: "the user", Sources: []session.Source{{Key: s.Key, Events: []string{p.Event}}},
				}, now)
			}
			if err != nil {
				return err
			}
		}
	}
	return nil
}

// Offer is [Propose] for a source that has nobody to tell why it was not taken.
func Offer(ctx context.Context, tx *store.Tx, m session.Memory, now time.Time) error {
	if _, err := Propose(ctx, tx, m, now); !errors.Is(err, ErrDeclined) && !errors.Is(err, ErrUnfit) {
		return err
	}
	return nil
}

// The cues are English, as are those of a lasting rule.
var (
	wrongCues = []string{
		"is wrong", "was wrong", "are wrong", "that's wrong", "it's wrong", "got it wrong", "is incorrect", "is false", "not true", "isn't true",
		"no longer true", "is outdated", "out of date", "is stale", "is mistaken", "already settled", "is settled",
	}
	recordCues = []string{"handoff", "hand off", "baton", "baton's", "your memory", "that memory", "the memory about", "your notes", "the note about", "the line about", "last session's"}
)

// hideDisputed hides the line that sentence i of a prompt calls wrong, if it is plain which that is.
func hideDisputed(ctx context.Context, tx *store.Tx, s store.Record, p digest.Typed, i int, now time.Time) error {
	id := strikePrefix + session.Hash(s.Agent, s.Source, s.ID, p.Event, p.Sentences[i])[:8]
	scope, err := tx.ScopeOf(ctx, "", []string{p.Project})
	if err != nil {
		return err
	}
	scope.Audience = p.Audience
	strikes, err := tx.Strikes(ctx, scope)
	if err != nil || slices.ContainsFunc(strikes, func(known session.Strike) bool { return known.ID == id }) {
		return err
	}
	candidates, err := lines(ctx, tx.Reader, scope, p.Time)
	if err != nil {
		return err
	}
	// Unless baton is named, code may be what is wrong, and the line must be quoted nearly whole.
	around := strings.Join(p.Sentences[max(0, i-1):i+1], " ")
	named, said := prose.Words(around).HasAny(recordCues...), prose.TermsOf(around)
	candidates = slices.DeleteFunc(candidates, func(c session.Strike) bool {
		own := prose.TermsOf(c.Line.Text)
		return c.Line.From != nil && *c.Line.From == s.Key || c.Line.Role == session.Goal || !named && (len(own) < 3 || own.Within(said) < 0.8)
	})
	for _, words := range []string{p.Sentences[i], around, strings.Join(p.Sentences[i:min(i+2, len(p.Sentences))], " ")} {
		if best := bestLines(candidates, withoutCues(words)); len(best) == 1 {
			strike := best[0]
			strike.ID, strike.Status, strike.By, strike.Time = id, session.Hidden, s.Agent, now.UTC()
			return saveStrike(ctx, tx, strike)
		}
	}
	return nil
}

func withoutCues(text string) string {
	words := string(prose.Words(strings.ReplaceAll(text, "`", "")))
	for _, cue := range slices.Concat(wrongCues, recordCues, []string{"says", "line", "note"}) {
		words = strings.ReplaceAll(words, " "+cue+" ", " ")
	}
	return words
}
