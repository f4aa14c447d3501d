package forget

import (
	"context"
	"errors"
	"slices"
	"strings"
	"time"
	"unicode"

	"github.com/baton/baton/internal/store"
	"github.com/baton/baton/session"
)

// Memories, strikes and a person's own notes cannot be made again from the
// archive. Each goes whole if it rests on something that is erased, or quotes it.

// A passage is a run of passageWords words, or a whole message that has fewer, but no fewer than fewestWords.
const passageWords, fewestWords = 6, 4

// passages gives, by its hash, when each passage was first said.
type passages map[string]time.Time

func wordsOf(text string) []string {
	return strings.FieldsFunc(strings.ToLower(text), func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsNumber(r) })
}

func (p passages) add(text string, at time.Time) {
	words := wordsOf(text)
	size := min(passageWords, len(words))
	for i := 0; size >= fewestWords && i+size <= len(words); i++ {
		hash := session.Hash(words[i : i+size]...)
		if first, known := p[hash]; !known || at.Before(first) {
			p[hash] = at
		}
	}
}

// quotedIn reports whether half of a text, or a sentence's worth of it, was said no later than a time.
func (p passages) quotedIn(text string, written time.Time) bool {
	const sentence = 12
	if len(p) == 0 {
		return false
	}
	words := wordsOf(text)
	quoted, upTo := 0, 0
	for i := range words {
		for end := i + fewestWords; end <= min(i+passageWords, len(words)); end++ {
			if at, ok := p[session.Hash(words[i:end]...)]; ok && end > upTo && !at.After(written) {
				quoted, upTo = quoted+end-max(i, upTo), end
			}
		}
	}
	return quoted > 0 && (quoted >= sentence || 2*quoted >= len(words))
}

func (sv *survey) isQuotedIn(line string) bool {
	return sv.secrets.Holds(line) || sv.said.quotedIn(line, time.Now())
}

func (sv *survey) findMemories(ctx context.Context) error {
	g, err := sv.Graveyard(ctx)
	if err != nil {
		return err
	}
	byKey := map[session.Key]*loss{}
	for _, l := range sv.losses {
		byKey[l.Key] = l
	}
	if sv.memories, err = sv.Memories(ctx, store.Everywhere(), ""); err != nil {
		return err
	}
	sv.memories = slices.DeleteFunc(sv.memories, func(m session.Memory) bool {
		rests := slices.ContainsFunc(m.Sources, func(s session.Source) bool { return sv.undermines(byKey[s.Key], s.Events, m.Text) })
		// An agent that was told a memory often says it back, which does not make it a quotation.
		return !rests && !sv.tombstones[g.Memory(m.Text)] && !sv.names(m.ID) && !sv.takesEdit(m) && !slices.Contains(sv.projects, m.Project) &&
			!sv.said.quotedIn(m.Text, m.Proposed) && !sv.holds(&m)
	})
	sv.strikes, err = sv.Strikes(ctx, store.Everywhere())
	sv.strikes = slices.DeleteFunc(sv.strikes, func(s session.Strike) bool {
		rests := s.Line.From != nil && sv.undermines(byKey[*s.Line.From], s.Line.Events, s.Line.Text+"\n"+s.Line.Quote)
		ofMemory := slices.ContainsFunc(sv.memories, func(m session.Memory) bool { return m.ID == s.Line.ID })
		return !rests && !ofMemory && !sv.names(s.ID) && !slices.Contains(sv.projects, s.Project) && !sv.said.quotedIn(s.Instead, s.Time) && !sv.holds(&s)
	})
	return errors.Join(err, sv.findWordings(ctx))
}

// findWordings has the sessions written up again into whose snapshots a strike that goes has put a person's own line.
func (sv *survey) findWordings(ctx context.Context) error {
	for _, strike := range sv.strikes {
		if strike.Instead == "" || strike.Line.From == nil {
			continue
		}
		s, err := store.OrZero(sv.Session(ctx, *strike.Line.From))
		if err != nil {
			return err
		} else if s.Row != 0 {
			sv.lossOf(s).from = 0
		}
	}
	return nil
}

func (sv *survey) names(id string) bool {
	return sv.tombstones[store.Tombstone{Kind: store.OfSubject, Mark: id}]
}

// holds reports whether any text in a value has a secret in it. It hides those, so give it a copy.
func (sv *survey) holds(copied any) bool { return len(sv.secrets.Hide(copied)) > 0 }

// undermines reports whether a text that rests on some of a session's events must go with them.
func (sv *survey) undermines(l *loss, events []string, text string) bool {
	return l != nil && (l.whole || slices.ContainsFunc(events, func(id string) bool {
		erased, touched := l.ids[id]
		return erased || touched && sv.hasPieceOfSecret(text)
	}))
}

// hasPieceOfSecret finds a secret that was clipped on its way into a text.
func (sv *survey) hasPieceOfSecret(text string) bool {
	const piece = 8
	text = strings.ToLower(text)
	for spelling := range sv.spelled {
		spelling = strings.ToLower(spelling)
		for i := 0; i+piece <= len(spelling); i++ {
			if strings.Contains(text, spelling[i:i+piece]) {
				return true
			}
		}
	}
	return false
}
