package search

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/baton/baton/internal/index"
	"github.com/baton/baton/internal/store"
	"github.com/baton/baton/session"
)

// has reports whether the results have a message of a session, or with no id any of its messages.
func (f *finding) has(key session.Key, id string) bool {
	return slices.ContainsFunc(f.Hits, func(h Hit) bool { return h.Key == key && (id == "" || h.Message == id) })
}

// add completes a hit for some text, which is e's or rests on it, unless the query rules it out.
func (f *finding) add(ctx context.Context, s store.Record, e session.Event, hit Hit, text string) (added bool, err error) {
	if text == "" || f.query.Role != "" && hit.Role != f.query.Role || !f.hasPhrases(text) {
		return false, nil
	}
	hit.Ref, hit.Chunk = fmt.Sprintf("%s:%d", s.Ref(), e.Seq), fmt.Sprintf("%s:c%d", s.Ref(), f.Chunks.Of(e.Seq, s.LastSeq))
	hit.Key, hit.Message, hit.Time, hit.Branch, hit.Project = s.Key, e.ID, e.Time, e.Branch, e.Project
	if hit.Snippet, hit.Provenance = f.snippet(text), s.Provenance; e.Seq == 0 {
		hit.Ref, hit.Chunk = s.Ref(), ""
	}
	if e.InChat() {
		hit.Elsewhere = cmp.Or(s.Name, s.Conversation)
	} else if !f.isHere(e.Project) {
		hit.Elsewhere, err = f.Reader.ProjectName(ctx, e.Project)
	}
	f.Hits = append(f.Hits, hit)
	return true, err
}

func (f *finding) hasPhrases(text string) bool {
	if len(f.asked.phrases) == 0 {
		return true
	}
	normal := index.Normal(text)
	return !slices.ContainsFunc(f.asked.phrases, func(phrase string) bool { return !strings.Contains(normal, phrase) })
}

// admits reports whether a hit that rests on no event passes the query's filters.
func (f *finding) admits(hit Hit) bool {
	q := f.query
	return (q.Role == "" || q.Role == hit.Role) && (q.Agent == "" || q.Agent == hit.Agent) && !hit.Time.Before(q.Since) &&
		(q.Until.IsZero() || hit.Time.Before(q.Until)) && (!q.PerSession || hit.ID != "" && !f.has(hit.Key, ""))
}

// termsIn counts the needed terms that text has.
func (f *finding) termsIn(text string) int {
	terms, found := f.asked.terms, map[int]bool{}
	f.locator.Each(text, func(_, term int) {
		if !terms[term].Extra {
			found[term] = true
		}
	})
	return len(found)
}
