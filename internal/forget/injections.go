package forget

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"time"

	"github.com/baton/baton/internal/prose"
	"github.com/baton/baton/internal/store"
	"github.com/baton/baton/session"
)

// What a session was given is plain text, which cites nothing and cannot be made
// again. So it goes whole wherever it may tell of something that is erased.

// afterglow is how long after a session's end its snapshots may have read otherwise than
// they do now, if a model has reworded them or another device has sent them.
const afterglow = 7 * 24 * time.Hour

// trace is how a session that loses events may show in an injection.
type trace struct {
	*loss
	projects []string
	// lines are what other sessions may have carried on without naming it. They are known only from settled on.
	lines   []string
	settled time.Time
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
		if sv.takesInjection(i.Injection) || slices.ContainsFunc(traces, func(t trace) bool { return t.showsIn(i) }) {
			if err := er.RemoveInjection(ctx, i); err != nil {
				return err
			}
		}
	}
	return nil
}

func (sv *survey) traceOf(ctx context.Context, l *loss) (t trace, err error) {
	t.loss, t.settled = l, l.Ended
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
		if w.Compressor != "" || w.Device != "" {
			t.settled = l.Ended.Add(afterglow)
		}
		t.lines = slices.Concat(t.lines, w.Uncommitted, []string{w.Objective, w.Outcome})
		for _, item := range w.Items {
			// What introduces a quotation is baton's own wording, and the same in every session.
			quote, _, _ := strings.Cut(item.Quote, "\n")
			t.lines = append(t.lines, cmp.Or(quote, item.Text))
		}
	}
	t.lines = slices.DeleteFunc(t.lines, prose.IsFiller)
	return t, err
}

func (t trace) showsIn(i store.Injected) bool {
	toChat := session.Place{Project: i.Project}.InChat()
	switch {
	case i.Text == "":
		return false
	case strings.Contains(i.Text, t.Ref()), i.Session == t.Row && i.Occasion == session.OnCompaction:
		return true
	case !toChat && !slices.Contains(t.projects, i.Project) || i.Time.Before(t.Began):
		return false
	case toChat && t.Conversation != "", i.Occasion == session.OnError:
		return true // nothing leads back from what the monitor has written, or from a solution doc
	}
	return !i.Time.After(t.settled) || holdsAny(i.Text, t.lines...)
}

// takesInjection finds the words that go.
func (sv *survey) takesInjection(i session.Injection) bool {
	return slices.Contains(sv.projects, i.Project) || sv.secrets.Holds(i.Text) || sv.hasPieceOfSecret(i.Text) ||
		slices.ContainsFunc(sv.memories, func(m session.Memory) bool { return holdsAny(i.Text, m.Text) || holdsAny(i.Text, m.Offered...) }) ||
		slices.ContainsFunc(sv.strikes, func(s session.Strike) bool { return holdsAny(i.Text, s.Line.Text, s.Instead) }) ||
		slices.ContainsFunc(strings.Split(i.Text, "\n"), func(line string) bool { return sv.said.quotedIn(line, i.Time) })
}

func holdsAny(text string, lines ...string) bool {
	return slices.ContainsFunc(lines, func(line string) bool { return line != "" && strings.Contains(text, line) })
}
