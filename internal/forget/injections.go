package forget

import (
	"context"
	"slices"
	"strings"
	"time"

	"github.com/baton/baton/internal/store"
	"github.com/baton/baton/session"
)

// What a session was given is plain text, which cites nothing and cannot be made
// again. So it goes whole wherever it may tell of something that is erased.

// afterglow is how long after a session's end any injection of its project is taken to tell of it. Until then
// its snapshots may have read otherwise than they do now. An older one is told of by name, or by lines that are known.
const afterglow = 7 * 24 * time.Hour

// trace is how a session that loses events may show in an injection.
type trace struct {
	*loss
	projects []string
	// lines are what other sessions may have carried on without naming it.
	lines []string
}

// eraseInjections must run before the sessions lose anything.
func (sv *survey) eraseInjections(ctx context.Context, er *store.Eraser) error {
	injections, err := sv.Injections(ctx, store.Everywhere())
	if err != nil || len(injections) == 0 {
		return err
	}
	var traces []trace
	for _, l := range sv.losses {
		if !l.whole && l.from > 0 && len(l.erased) == 0 {
			continue // it loses only a secret, which is found by its spelling
		}
		t, err := sv.traceOf(ctx, l)
		if err != nil {
			return err
		}
		traces = append(traces, t)
	}
	for _, i := range injections {
		if sv.by.isTeammate() && i.Project != sv.by.project {
			continue
		}
		if sv.takesInjection(i.Injection) || slices.ContainsFunc(traces, func(t trace) bool { return t.showsIn(i.Injection) }) {
			if err := er.RemoveInjection(ctx, i); err != nil {
				return err
			}
		}
	}
	return nil
}

func (sv *survey) traceOf(ctx context.Context, l *loss) (t trace, err error) {
	t.loss = l
	own, err := sv.ProjectsOf(ctx, l.Record)
	if err != nil {
		return t, err
	}
	for _, project := range own {
		scope, err := sv.ScopeOf(ctx, "", []string{project})
		if err != nil {
			return t, err
		}
		t.projects = append(t.projects, scope.Projects...)
	}
	works, err := sv.WorksOf(ctx, store.Everywhere(), l.Record)
	for _, w := range works {
		t.lines = slices.Concat(t.lines, w.Uncommitted, []string{w.Objective, w.Outcome})
		for _, item := range w.Items {
			t.lines = append(t.lines, item.Text)
		}
	}
	return t, err
}

func (t trace) showsIn(i session.Injection) bool {
	switch {
	case i.Text == "":
		return false
	case strings.Contains(i.Text, t.Ref()):
		return true
	case !slices.Contains(t.projects, i.Project) || i.Time.Before(t.Began):
		return false
	}
	return i.Time.Sub(t.Ended) < afterglow || slices.ContainsFunc(t.lines, func(line string) bool { return line != "" && strings.Contains(i.Text, line) })
}

// takesInjection finds the words that go. A chat is also given what the monitor has written, which nothing leads back from.
func (sv *survey) takesInjection(i session.Injection) bool {
	if (session.Place{Project: i.Project}).InChat() || slices.Contains(sv.projects, i.Project) || sv.secrets.Holds(i.Text) || sv.hasPieceOfSecret(i.Text) {
		return true
	}
	for _, m := range sv.memories {
		if slices.ContainsFunc(append([]string{m.Text}, m.Offered...), func(wording string) bool { return strings.Contains(i.Text, wording) }) {
			return true
		}
	}
	return slices.ContainsFunc(strings.Split(i.Text, "\n"), func(line string) bool { return sv.said.quotedIn(line, i.Time) })
}
