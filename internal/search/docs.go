package search

import (
	"context"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/baton/baton/internal/ingest"
	"github.com/baton/baton/internal/solution"
	"github.com/baton/baton/internal/store"
	"github.com/baton/baton/session"
)

// docs returns the wanted solution docs that a scope has. They are the owner's files, and few, so they need no index.
func (s Searcher) docs(ctx context.Context, scope store.Scope, wanted func(text string) bool) ([]*solution.Doc, error) {
	if scope.Audience != session.OwnerOnly || s.Home == "" {
		return nil, nil
	}
	folders := solution.Folders(s.Home, s.Project.Root, func(key string) bool {
		return scope.AllProjects || slices.Contains(scope.Projects, key)
	})
	return solution.Unforgotten(ctx, s.Reader, solution.Find(folders, wanted))
}

// refOf returns a doc's path, from the top of the checkout if it is inside.
func (s Searcher) refOf(d *solution.Doc) string {
	return filepath.ToSlash(strings.TrimPrefix(d.Path, s.Project.Root+string(filepath.Separator)))
}

// addDocs adds those that have all of the query's words, first those that have them in the title.
func (f *finding) addDocs(ctx context.Context, room int) error {
	if f.query.File != "" || len(f.query.Branches) > 0 {
		return nil
	}
	docs, err := f.docs(ctx, f.scope, func(text string) bool { return f.termsIn(text) == f.needed })
	slices.SortStableFunc(docs, func(a, b *solution.Doc) int { return f.termsIn(b.Title) - f.termsIn(a.Title) })
	for _, d := range docs {
		hit := Hit{Ref: f.refOf(d), Kind: "doc", Layer: Episode, Role: Assistant}
		hit.Time, _ = time.ParseInLocation(time.DateOnly, d.Date, time.Local) // a person's doc may have no date
		if len(d.Sources) > 0 {
			hit.Key = d.Sources[0].Key
		}
		text := ingest.Clean(d.Prose())
		if len(f.Hits) < room && f.admits(hit) && f.termsIn(text) == f.needed && f.hasPhrases(text) {
			if hit.Snippet = f.snippet(text); d.IsGenerated() {
				hit.Snippet = "(generated) " + hit.Snippet
			}
			f.Hits, f.satisfied = append(f.Hits, hit), true
		}
	}
	return err
}

// showDoc returns the doc that a REF names, if it names one.
func (s Searcher) showDoc(ctx context.Context, scope store.Scope, ref string) (Shown, bool) {
	if !strings.HasSuffix(ref, ".md") {
		return Shown{}, false
	}
	docs, _ := s.docs(ctx, scope, nil) // the store's trouble shows when the REF is looked up there
	i := slices.IndexFunc(docs, func(d *solution.Doc) bool { return ref == s.refOf(d) || ref == d.Path || ref == d.Name })
	if i < 0 {
		return Shown{}, false
	}
	return Shown{
		Ref: ref, Text: ingest.Clean(docs[i].Text),
		Items: []session.Item{}, Memories: []session.Memory{}, Subagents: []string{}, Events: []session.Event{},
	}, true
}
