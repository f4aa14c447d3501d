package ingest

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/baton/baton/internal/agent"
	"github.com/baton/baton/internal/agent/all"
	"github.com/baton/baton/internal/agent/livedb"
	"github.com/baton/baton/internal/config"
	"github.com/baton/baton/internal/project"
	"github.com/baton/baton/internal/spool"
	"github.com/baton/baton/internal/store"
	"github.com/baton/baton/session"
)

// Peek describes a look beyond what is stored.
type Peek struct {
	Env    config.Env
	Policy config.Policy
	Dir    string
	// Chats names the agent if the view is of one of its conversations, and not of Dir.
	Chats string
	// Entries is the spool. It must be listed before the store is read, or an
	// entry that the worker stores meanwhile would be in neither.
	Entries []spool.Entry
	// Until is when to stop reading transcripts.
	Until time.Time

	// These are set by [Peek.Ahead]: Dir's project, and what gives the transcripts near it.
	project project.Project
	nearby  func() []sighting
}

// Peek folds the unread tails of the project's transcripts into the view. It writes nothing.
func (v *View) Peek(ctx context.Context, p Peek) error {
	fo, err := newFolder(p.Env, p.Policy, p.Dir)
	if err != nil {
		return err
	}
	if p.project.Key != "" {
		fo.places.projects[p.Dir] = p.project
	}
	entries := slices.DeleteFunc(slices.Clone(p.Entries), func(e spool.Entry) bool { return !v.covers(fo.places.keyOf(e)) })
	seen, err := v.survey(ctx, fo, p, fo.expect(entries))
	if err != nil {
		return err
	}
	unread := seen.unread
	// The newest are read first, in case time runs out, but all are folded in the worker's order.
	slices.SortFunc(unread, func(a, b *unreadFile) int { return b.modified.Compare(a.modified) })
	tails := map[*unreadFile][]*agent.Part{}
	for _, file := range unread {
		tails[file] = v.tail(ctx, file, p.Until)
	}
	unread = slices.DeleteFunc(unread, func(file *unreadFile) bool { return len(tails[file]) == 0 })
	inImportOrder(unread)
	for _, file := range unread {
		for _, part := range tails[file] {
			fo.interleave(part)
			if err := v.add(ctx, fo, part, file); err != nil {
				return err
			}
		}
	}
	for _, e := range entries {
		part, from := fo.leftover(e)
		if err := v.add(ctx, fo, part, from); err != nil {
			return err
		}
	}
	for _, s := range seen.due {
		if time.Now().Before(p.Until) {
			v.markFresh(s)
		}
	}
	return nil
}

// tail returns all that is unread in a file, or nothing: half a tail would tell of a state that is long past.
func (v *View) tail(ctx context.Context, file *unreadFile, until time.Time) []*agent.Part {
	if livedb.Is(file.Path) {
		// It holds the sessions of every project.
		file.stored.Cursor = livedb.Since(file.stored.Cursor, time.Now().Add(-agent.Recently))
	} else if file.stored.Project != "" && !v.covers(file.stored.Project) {
		return nil
	}
	reading, stop := context.WithDeadline(ctx, until)
	defer stop()
	var parts []*agent.Part
	err := file.read(reading, func(batch agent.Batch) error {
		parts = append(parts, batch.Parts...)
		return nil
	})
	// A database that is damaged for good would mark every handoff of every project.
	if db := AsDatabase(err); err != nil && (db == nil || db.Passing) {
		v.Unread++ // the handoff says that it is incomplete, and the worker reports any cause
		return nil
	}
	return parts
}

func (v *View) add(ctx context.Context, fo *folder, part *agent.Part, from *unreadFile) error {
	if len(part.Events) == 0 && len(part.Retract) == 0 {
		return nil
	}
	f, err := v.load(ctx, part.Session.Key)
	if err == nil {
		_, err = fo.sift(ctx, v.Reader, f, part)
	}
	if err == nil {
		err = v.revise(ctx, f, part)
	}
	if v.dropPeeked(part); err != nil || len(part.Events) == 0 {
		return err
	}
	events, err := fo.fold(ctx, v.Reader, f, part, from)
	if len(events) > 0 {
		if slices.ContainsFunc(events, func(e session.Event) bool { return v.covers(e.Project) }) {
			v.markFresh(f.Record)
		}
		v.unstored[f.Key] = append(v.unstored[f.Key], events...)
	}
	return err
}

type identity struct {
	agent, source, event string
}

// dropPeeked takes out the events that an earlier part had, such as a fork's copied history.
func (v *View) dropPeeked(part *agent.Part) {
	s := &part.Session
	part.Events = slices.DeleteFunc(part.Events, func(e session.Event) bool {
		id := identity{s.Agent, s.Source, cmp.Or(e.Identity, e.ID)}
		first, met := v.peeked[id]
		if !met {
			v.peeked[id] = s.ID
		} else if first != s.ID {
			s.ForkOf = cmp.Or(s.ForkOf, first)
		}
		return met
	})
}

func (v *View) markFresh(s store.Record) {
	v.fresh[session.Key{Agent: s.Agent, Source: s.Source, ID: cmp.Or(s.Parent, s.ID)}] = true
}

// Unhooked returns the sessions that the peek found and no hook has reported.
func (v *View) Unhooked() []session.Session {
	var found []session.Session
	for key := range v.fresh {
		if f := v.sessions[key]; f != nil && f.Row == 0 && !f.Open && v.covers(f.Project) {
			found = append(found, f.Session)
		}
	}
	return found
}

// Tails returns the transcripts in which the peek has found events that the store lacks.
func (v *View) Tails() (files []File) {
	for key := range v.unstored {
		if host, known := all.Host(key.Agent); known && v.sessions[key].Transcript != "" {
			files = append(files, filesOf(host, v.sessions[key].Transcript)...)
		}
	}
	return files
}
