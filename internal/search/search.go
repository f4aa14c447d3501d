// Package search finds things in the history: by their words with [Find], and
// by their names with [Resolve].
package search

import (
	"context"
	"fmt"
	"strings"
	"time"
	"unicode"

	"github.com/baton/baton/internal/prose"
	"github.com/baton/baton/internal/store"
	"github.com/baton/baton/session"
)

// Query is a search.
type Query struct {
	Text  string
	Limit int
	// PerSession keeps only the best hit of each session.
	PerSession bool
}

// Hit is one result.
type Hit struct {
	Ref  string       `json:"ref"`
	Kind session.Kind `json:"kind"`
	session.Key
	Message string         `json:"message"`
	Origin  session.Origin `json:"origin"`
	Time    time.Time      `json:"time,omitzero"`
	Branch  string         `json:"branch"`
	Snippet string         `json:"snippet"`
}

// Find returns the events that hold all of the query's words, or if none does, any of them.
func Find(ctx context.Context, r store.Reader, scope store.Scope, q Query) ([]Hit, error) {
	hits := []Hit{}
	words := strings.FieldsFunc(strings.ToLower(q.Text), func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsNumber(r) })
	if len(words) == 0 {
		return hits, nil
	}
	found, err := r.Match(ctx, scope, `"`+strings.Join(words, `" AND "`)+`"`, q.Limit, q.PerSession)
	if err == nil && len(found) == 0 {
		found, err = r.Match(ctx, scope, `"`+strings.Join(words, `" OR "`)+`"`, q.Limit, q.PerSession)
	}
	for _, at := range found {
		if err != nil {
			break
		}
		err = r.Events(ctx, scope, at.Session, at.Seq, at.Seq, func(e session.Event) error {
			hits = append(hits, Hit{
				Ref: fmt.Sprintf("%s:%d", at.Session.Ref(), e.Seq), Kind: e.Kind, Key: at.Session.Key, Message: e.ID,
				Origin: e.Origin, Time: e.Time, Branch: e.Branch, Snippet: snippet(e.Searchable(), words),
			})
			return nil
		})
	}
	return hits, err
}

func snippet(text string, words []string) string {
	const before, length = 60, 200
	lower := strings.ToLower(text)
	for _, word := range words {
		if at := strings.Index(lower, word); at > before && at < len(text) {
			return "…" + prose.Clip(prose.Tail(text, len(text)-at+before), length)
		} else if at >= 0 {
			break
		}
	}
	return prose.Clip(text, length)
}
