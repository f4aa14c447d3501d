package forget

import (
	"context"
	"encoding/hex"
	"errors"
	"maps"
	"slices"

	"github.com/baton/baton/internal/config"
	"github.com/baton/baton/internal/store"
	"github.com/baton/baton/session"
)

// A team is not one person. It is told only of what it has had, a project at a time, and what
// it asks for is erased only within a [Reach]. No text of that erasure is kept out of anything else.

// Thing is a session, a memory or a strike that an erasure would take or change.
type Thing struct {
	// Subject is what sync's records call it.
	Subject  string
	Projects []string
	// Session is nil for a memory or a strike.
	Session *session.Key
}

// Reach reports whether an erasure may touch something.
type Reach func(Thing) (bool, error)

// asker says who has asked for an erasure. The zero value is a paired device, or an earlier command that was stopped.
type asker struct {
	// here is set for the user at this store.
	here bool
	// project and reach are set for a teammate.
	project string
	reach   Reach
}

func (a asker) isTeammate() bool { return a.reach != nil }

// Within erases, in the caller's transaction, what some tombstones name in a project and reach allows. [Finish] clears the files.
func Within(ctx context.Context, tx *store.Tx, home config.Home, project string, tombstones []store.Tombstone, reach Reach) error {
	// The end of any erasure marks all tombstones as done.
	pending, err := tx.Condemned(ctx)
	if err == nil && len(pending) > 0 {
		err = erase(ctx, tx, home, pending, asker{})
	}
	if err != nil {
		return err
	}
	return erase(ctx, tx, home, tombstones, asker{project: project, reach: reach})
}

// confine drops from a survey all that is out of its reach.
func (sv *survey) confine(ctx context.Context) (err error) {
	if !sv.by.isTeammate() {
		return nil
	}
	beyond := func(t Thing) bool {
		may, reachErr := sv.by.reach(t)
		err = errors.Join(err, reachErr)
		return !may
	}
	maps.DeleteFunc(sv.losses, func(_ int64, l *loss) bool {
		projects, projectsErr := sv.ProjectsOf(ctx, l.Record)
		err = errors.Join(err, projectsErr)
		return beyond(Thing{store.SubjectOf(l.Key), projects, &l.Key})
	})
	sv.memories = slices.DeleteFunc(sv.memories, func(m session.Memory) bool { return beyond(Thing{Subject: m.ID, Projects: []string{m.Project}}) })
	sv.strikes = slices.DeleteFunc(sv.strikes, func(k session.Strike) bool { return beyond(Thing{Subject: k.ID, Projects: []string{k.Project}}) })
	sv.consults = consults{}
	return err
}

// retract has each team told of what it loses, and returns the tombstones of its records that go. It must run before they do.
func (sv *survey) retract(ctx context.Context, er *store.Eraser) (records []store.Tombstone, err error) {
	var traces []store.Trace
	gone, losses := map[string]bool{}, map[string]*loss{}
	for _, m := range sv.memories {
		gone[m.ID] = true
	}
	for _, k := range sv.strikes {
		gone[k.ID] = true
	}
	for _, l := range sv.losses {
		losses[store.SubjectOf(l.Key)] = l
	}
	named, first := store.NamesIn(slices.Collect(maps.Keys(sv.tombstones))), map[string]store.Side{}
	if err := sv.EachTeamRecord(ctx, func(t store.Trace) {
		if first[t.Subject] == "" {
			first[t.Subject] = t.Side
		}
		if t.Kind != store.RetractionRecord && (gone[t.Subject] || losses[t.Subject] != nil || named[t.Subject] || named[t.Sum] || sv.secrets.Holds(t.Payload)) {
			traces = append(traces, t)
		}
	}); err != nil {
		return nil, err
	}
	for _, t := range traces {
		if may, err := sv.reaches(t, gone[t.Subject] || losses[t.Subject] != nil); err != nil {
			return nil, err
		} else if !may {
			continue
		}
		records = append(records, store.Tombstone{Kind: store.OfRecord, Mark: t.Sum})
		// A hub is not told what it has said. And a teammate's work is erased for all only if the user
		// asks for that here: who forgets a whole project takes back just what they gave.
		spared := first[t.Subject] == store.FromHub && (!sv.by.here || slices.Contains(sv.projects, t.Project))
		if spared || sv.by.isTeammate() && t.Side != store.OnHub {
			continue
		}
		names, err := sv.namesFor(ctx, t, gone[t.Subject], losses[t.Subject])
		for _, name := range names {
			err = errors.Join(err, er.TellTeam(ctx, t.Project, name))
		}
		if err != nil {
			return nil, err
		}
	}
	return records, nil
}

// reaches reports whether a record may go. One whose subject stays is an earlier wording, or a report that is not applied yet.
func (sv *survey) reaches(t store.Trace, surveyed bool) (bool, error) {
	switch {
	case !sv.by.isTeammate() || surveyed:
		return true, nil
	case t.Side == store.ToHub && t.Kind != store.MemoryRecord:
		return false, nil // it is of one of the member's own sessions
	}
	return sv.by.reach(Thing{Subject: t.Subject, Projects: []string{t.Project}})
}

// namesFor returns the tombstones by which another store finds what goes of one record.
func (sv *survey) namesFor(ctx context.Context, t store.Trace, gone bool, l *loss) (names []store.Tombstone, err error) {
	// A secret's mark is a help in guessing it, so it goes only to those who have had the secret.
	if sv.secrets.Holds(t.Payload) {
		for mark := range sv.tombstones {
			if (mark.Kind == store.OfSecret || mark.Kind == store.OfWords) && mark.IsHeldBy(t.Payload) {
				names = append(names, mark)
			}
		}
	}
	switch {
	case gone:
		return append(names, store.Tombstone{Kind: store.OfSubject, Mark: t.Subject}), nil
	case l != nil && (l.barred || l.whole && len(sv.projects) > 0):
		mark, err := hex.DecodeString(t.Subject)
		return append(names, store.Tombstone{Kind: store.OfSession, Mark: string(mark)}), err
	case l != nil && t.Kind == store.TranscriptRecord && !slices.Contains(l.toldIn, t.Project):
		all, err := sv.TombstonesOf(ctx, l.Record)
		if l.toldIn = append(l.toldIn, t.Project); err != nil {
			return nil, err
		}
		for seq := range l.erased {
			if event, live := all[seq]; live {
				names = append(names, event)
			}
		}
	}
	return append(names, store.Tombstone{Kind: store.OfRecord, Mark: t.Sum}), nil
}
