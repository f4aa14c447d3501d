package forget

import (
	"context"
	"errors"
	"maps"
	"slices"

	"github.com/baton/baton/internal/config"
	"github.com/baton/baton/internal/handoff"
	"github.com/baton/baton/internal/ingest"
	"github.com/baton/baton/internal/monitor"
	"github.com/baton/baton/internal/notes"
	"github.com/baton/baton/internal/store"
	"github.com/baton/baton/session"
)

// erase takes what some tombstones name out of the tables, and leaves word of the files that are to follow.
func erase(ctx context.Context, tx *store.Tx, home config.Home, tombstones []store.Tombstone, by asker) error {
	sv, err := surveyOf(ctx, tx.Reader, tombstones, by)
	if err != nil {
		return err
	}
	er, err := tx.Eraser(ctx)
	if err != nil {
		return err
	}
	retelling, err := sv.retelling(ctx)
	if err != nil {
		return err
	}
	// Their words get tombstones, since an agent's file or an older export may offer them again.
	bury := func(words string) error {
		if by.isTeammate() {
			return nil
		}
		return er.Bury(ctx, er.Graveyard.Memory(words))
	}
	for _, m := range sv.memories {
		err = errors.Join(err, er.RemoveMemory(ctx, m.ID))
		for _, wording := range append(m.Offered, m.Text) {
			err = errors.Join(err, bury(wording))
		}
	}
	for _, strike := range sv.strikes {
		err = errors.Join(err, er.RemoveStrike(ctx, strike.ID), bury(strike.Words()))
	}
	if err = errors.Join(err, sv.consults.takeOut(ctx, er), sv.eraseRecords(ctx, er), sv.eraseInjections(ctx, er)); err != nil {
		return err
	}
	todo := chores{Projects: slices.Concat(retelling.Scope.Projects, sv.projects)}
	// A teammate's secrets have no tombstones. They are hidden only in the sessions that are rewritten here.
	buried := er.Graveyard.Secrets
	if by.isTeammate() {
		er.Graveyard.Secrets, todo.Projects = sv.secrets, append(todo.Projects, by.project)
	}
	for _, l := range sv.inOrder() {
		if err := l.takeOut(ctx, er); err != nil {
			return err
		}
		if l.whole {
			todo.Gone = append(todo.Gone, l.Key)
		} else {
			todo.Changed = append(todo.Changed, l.Key)
		}
	}
	// A session is outlined with its subagents, so all are rewritten first.
	for _, l := range sv.inOrder() {
		if l.whole {
			continue
		}
		if err := ingest.Reoutline(ctx, er, l.Key, l.from); err != nil {
			return err
		}
	}
	er.Graveyard.Secrets = buried
	if err := retelling.Do(ctx, tx); err != nil {
		return err
	}
	if err := errors.Join(er.LeaveChores(ctx, todo), er.Finish(ctx)); err != nil {
		return err
	}
	if by.isTeammate() {
		return todo.addTo(home)
	}
	// After the commit, nothing could tell which of a person's own lines quote what is gone.
	return errors.Join(notes.Erase(ctx, home, notes.Erasure{Holds: sv.isQuotedIn}), monitor.Scrub(ctx, home, sv.isQuotedIn), todo.addTo(home))
}

func (l *loss) takeOut(ctx context.Context, er *store.Eraser) error {
	s := l.Record
	if l.untitled {
		s.Title = ""
		if err := er.Bury(ctx, store.SessionTombstone(store.OfTitle, s.Key)); err != nil {
			return err
		}
	}
	if l.barred {
		if err := er.Bury(ctx, store.SessionTombstone(store.OfSession, s.Key)); err != nil {
			return err
		}
	}
	if l.whole {
		return er.RemoveSession(ctx, s)
	}
	return ingest.Rewrite(ctx, er, s, l.erased)
}

// retelling says where other sessions may have taken on the words of those that lose something.
func (sv *survey) retelling(ctx context.Context) (handoff.Retelling, error) {
	rt := handoff.Retelling{Sessions: map[session.Key]bool{}, Scope: store.Scope{Audience: session.OwnerOnly}}
	projects := map[string]bool{}
	for i, l := range sv.inOrder() {
		if rt.Sessions[l.Key] = true; i == 0 || l.Began.Before(rt.Since) {
			rt.Since = l.Began
		}
		own, err := sv.ProjectsOf(ctx, l.Record)
		if err != nil {
			return rt, err
		}
		for _, project := range own {
			projects[project] = true
		}
	}
	for _, project := range slices.Sorted(maps.Keys(projects)) {
		scope, err := sv.ScopeOf(ctx, "", []string{project})
		if err != nil {
			return rt, err
		}
		rt.Scope.Projects = append(rt.Scope.Projects, scope.Projects...)
	}
	slices.Sort(rt.Scope.Projects)
	rt.Scope.Projects = slices.Compact(rt.Scope.Projects)
	return rt, nil
}
