package retro

import (
	"context"
	"fmt"
	"net/url"
	"path/filepath"
	"slices"
	"strings"

	"github.com/baton/baton/internal/model"
	"github.com/baton/baton/internal/solution"
)

// Action is what a run did about a session's doc, or in a dry run would do.
type Action string

// The actions.
const (
	Skipped   Action = "skipped"
	Created   Action = "created"
	Updated   Action = "updated"
	Unchanged Action = "unchanged"
)

// Writer puts lessons in a library, in memory.
type Writer struct {
	Library *solution.Library
	// Model, if set, words the docs. After its first failure the rules go on alone.
	Model *model.Client
	// Notes say what went wrong without stopping the run.
	Notes []string
}

// File gives each finding that deserves one a doc, and sets its Doc and Action. Findings are newest first.
func (w *Writer) File(ctx context.Context, findings []*Finding) {
	for _, found := range slices.Backward(findings) {
		if found.lesson != nil {
			var doc *solution.Doc
			doc, found.Action = w.file(ctx, found.lesson)
			found.Doc = doc.Path
		}
	}
}

func (w *Writer) file(ctx context.Context, l *lesson) (*solution.Doc, Action) {
	docs, draft := w.Library.Docs, l.doc()
	if i := slices.IndexFunc(docs, func(d *solution.Doc) bool { return d.Tells(l.source.Key) }); i >= 0 {
		own := docs[i]
		if !own.Untouched() || len(own.Sources) > 1 || own.Basis == draft.Basis {
			return own, Unchanged
		}
		// The session has gone on, or lost a message.
		links := own.Section(solution.Related)
		if own.Replace(w.worded(ctx, l, draft)); links != "" {
			own.Add(solution.Related, links)
		}
		return own, Updated
	}
	outline := outlineOf(draft)
	if i := slices.IndexFunc(docs, func(d *solution.Doc) bool { return outline.isTwinOf(outlineOf(d)) }); i >= 0 {
		docs[i].Add(solution.Again, l.again())
		docs[i].Add(solution.References, l.reference())
		return docs[i], Updated
	}
	doc := w.worded(ctx, l, draft)
	w.Library.Shelve(doc)
	// Links are made once, so that one which a person takes out stays out.
	for _, other := range outline.kin(docs) {
		link(doc, other)
		link(other, doc)
	}
	return doc, Created
}

// worded returns the doc in the model's words if it can, and else the draft.
func (w *Writer) worded(ctx context.Context, l *lesson, draft *solution.Doc) *solution.Doc {
	if w.Model == nil {
		return draft
	}
	better, err := l.reworded(ctx, w.Model)
	if err != nil {
		w.Notes, w.Model = append(w.Notes, fmt.Sprintf("The model failed, so the docs are written by rule: %v", err)), nil
		return draft
	}
	better.front.Basis = draft.Basis
	return better.doc()
}

func link(from, to *solution.Doc) {
	relative, _ := filepath.Rel(filepath.Dir(from.Path), to.Path) // both are in the library
	target := strings.NewReplacer("(", "%28", ")", "%29").Replace((&url.URL{Path: filepath.ToSlash(relative)}).EscapedPath())
	if !strings.Contains(from.Text, "("+target+")") {
		from.Add(solution.Related, "- ["+strings.NewReplacer(`\`, `\\`, "[", `\[`, "]", `\]`, "\n", " ").Replace(to.Title)+"]("+target+")")
	}
}
