package eval

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"github.com/baton/baton/internal/prose"
	"github.com/baton/baton/internal/store"
	"github.com/baton/baton/session"
)

// study is what the measures need of one session.
type study struct {
	store.Record
	*reading
	// works are its snapshots, which are under test.
	works []session.Work
	// recorded is set if its start is on record. given is then all that it was told of other sessions.
	recorded bool
	given    *passage
	// injections are all that are on record.
	injections []store.Injected
}

func (h *history) study(ctx context.Context, record store.Record) (s *study, err error) {
	s = &study{Record: record, reading: newReading()}
	if err := h.Events(ctx, h.scope, record, 1, record.LastSeq, func(e session.Event) error {
		s.add(e)
		return ctx.Err()
	}); store.Despite(err) != nil {
		return nil, err
	}
	s.finish()
	if s.works, err = h.WorksOf(ctx, h.scope, record); err != nil {
		return nil, err
	}
	if s.injections, err = h.InjectionsOf(ctx, h.scope, record); err != nil {
		return nil, err
	}
	var texts []string
	for _, i := range s.injections {
		if opens := i.Occasion == session.OnStart || i.Occasion == session.OnContinue; opens && !s.recorded {
			s.recorded, s.start = true, i.Time
		}
		if i.Occasion != session.OnCompaction {
			texts = append(texts, i.Text)
		}
	}
	s.given = passageOf(strings.Join(texts, "\n"))
	return s, nil
}

// caseAt returns a case that points at an event, or with 0 at the whole session.
func (s *study) caseAt(seq int, at time.Time, text string) Case {
	const shown = 200
	return Case{Ref: s.refAt(seq), Time: at, Text: prose.Clip(text, shown), session: s.Row}
}

func (s *study) refAt(seq int) string {
	if seq == 0 {
		return s.Ref()
	}
	return fmt.Sprintf("%s:%d", s.Ref(), seq)
}

// passage is a text in which facts are looked for.
type passage struct {
	text  string
	lines []prose.Terms
}

func passageOf(text string) *passage {
	p := &passage{text: text}
	// A quotation belongs to the line that introduces it.
	for line := range strings.Lines(strings.ReplaceAll(text, "\n  > ", " ")) {
		p.lines = append(p.lines, prose.TermsOf(line))
	}
	return p
}

// mostOf is the share of a fact's words that a line must have to tell of it.
const mostOf = 0.6

// has reports whether one line has most of a fact's words, or the text has a file's name.
func (p *passage) has(f fact) bool {
	if f.kind == edit {
		return p.names(f.text[strings.LastIndexAny(f.text, `/\`)+1:])
	}
	return slices.ContainsFunc(p.lines, func(line prose.Terms) bool { return f.terms.Within(line) >= mostOf })
}

// names reports whether the text has a file's whole name: data.go does not tell of a.go.
func (p *passage) names(file string) bool {
	inName := func(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) || r == '_' || r == '-' }
	for rest := p.text; file != ""; {
		before, after, found := strings.Cut(rest, file)
		previous, _ := utf8.DecodeLastRuneInString(before)
		next, _ := utf8.DecodeRuneInString(strings.TrimPrefix(after, "."))
		if !found || !inName(previous) && previous != '.' && !inName(next) {
			return found
		}
		rest = after
	}
	return false
}
