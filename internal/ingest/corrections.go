package ingest

import (
	"context"
	"slices"

	"github.com/baton/baton/internal/digest"
	"github.com/baton/baton/internal/prose"
	"github.com/baton/baton/internal/store"
	"github.com/baton/baton/session"
)

// correct gives a person the last word on an outline: it takes out or rewords the lines that
// were struck, and marks the works that have been reviewed as they now stand.
func correct(ctx context.Context, r store.Reader, s store.Record, out *digest.Outline) error {
	strikes, err := r.Strikes(ctx, store.Everywhere())
	if err != nil {
		return err
	}
	review, err := r.ReviewOf(ctx, s)
	works := []*session.Work{&out.Whole}
	for i := range out.Branches {
		works = append(works, &out.Branches[i])
	}
	for i := range out.Lost {
		works = append(works, &out.Lost[i])
	}
	for _, w := range works {
		for _, strike := range strikes {
			apply(strike, w, w != &out.Whole && slices.ContainsFunc(out.Branches, func(b session.Work) bool { return b.Branch == strike.Branch }))
		}
		if review.Covers(*w) {
			w.Reviewer = review.Reviewer
		}
	}
	return err
}

// StruckBy returns a test for the items of a work that a strike covers: its line,
// however that session's is later worded, and the same line in other sessions.
func StruckBy(s session.Strike, w session.Work) func(session.Item) bool {
	if s.Line.From == nil || s.Project != w.Project || s.Audience != w.Audience {
		return func(session.Item) bool { return false }
	}
	stance, terms := prose.StanceOf(s.Line.Text+" "+s.Line.Quote), prose.TermsOf(s.Line.Text)
	return func(item session.Item) bool {
		cited := slices.ContainsFunc(item.Events, func(id string) bool { return slices.Contains(s.Line.Events, id) })
		if w.Key == *s.Line.From && (item.ID == s.Line.ID || cited && rewords(item, s.Line, terms)) {
			return true
		}
		return lasts(item.Section, w, s) && stance.Same(prose.StanceOf(item.Text+" "+item.Quote))
	}
}

// rewords reports whether an item says what a line with some terms does, given that both rest on one event.
// A model's wording is held to less: it strays further, and the rules' lines stand in for one that goes.
func rewords(item, line session.Item, terms prose.Terms) bool {
	own := prose.TermsOf(item.Text)
	less, more := min(own.Within(terms), terms.Within(own)), max(own.Within(terms), terms.Within(own))
	alike := item.Section == line.Section
	switch {
	case less >= 0.6:
		return true
	case own.Shared(terms) < 2:
		return false
	case item.Generated:
		return more >= 0.6 || alike && more >= 0.4
	}
	return line.Generated && alike && item.Role != session.Goal && more >= 0.6
}

// takeOut removes items from a work, and from the lists and the index line that repeat them.
func takeOut(w *session.Work, struck func(session.Item) bool) {
	var kept []session.Item
	for _, item := range w.Items {
		if !struck(item) {
			kept = append(kept, item)
			continue
		}
		terms := prose.TermsOf(item.Text)
		repeats := func(text string) bool {
			own := prose.TermsOf(text)
			return max(own.Within(terms), terms.Within(own)) >= 0.8
		}
		w.Decisions = slices.DeleteFunc(slices.Clone(w.Decisions), func(text string) bool { return text == item.Text })
		if w.OpenTodos = slices.DeleteFunc(slices.Clone(w.OpenTodos), repeats); repeats(w.Outcome) {
			w.Outcome = ""
		}
	}
	w.Items = append([]session.Item{}, kept...)
}
