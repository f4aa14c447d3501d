package ingest

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"maps"
	"path/filepath"
	"slices"
	"time"

	"github.com/baton/baton/internal/agent"
	"github.com/baton/baton/internal/agent/livedb"
	"github.com/baton/baton/internal/config"
	"github.com/baton/baton/internal/digest"
	"github.com/baton/baton/internal/spool"
	"github.com/baton/baton/internal/store"
	"github.com/baton/baton/session"
)

// View is a project's history as of now: what is stored, and what is still to be.
type View struct {
	store.Reader
	Scope store.Scope
	// Unread is the number of transcripts that there was no time or no way to read.
	Unread int

	sessions map[session.Key]*folded
	// fresh holds the sessions whose stored snapshots are out of date.
	fresh    map[session.Key]bool
	outlines map[session.Key]digest.Outline
	// peeked gives the session of each event that the peek has met, as the store will.
	peeked map[identity]string
	// unstored holds the events that the peek has added to each session.
	unstored map[session.Key][]session.Event
	// retracted holds the events, stored or not, that the peek found withdrawn.
	retracted map[numbered]bool
}

type identity struct {
	agent, source, event string
}

// Stored returns a view of just what is stored.
func Stored(r store.Reader, scope store.Scope) *View {
	return &View{
		Reader: r, Scope: scope,
		sessions: map[session.Key]*folded{}, fresh: map[session.Key]bool{}, outlines: map[session.Key]digest.Outline{},
		peeked: map[identity]string{}, unstored: map[session.Key][]session.Event{}, retracted: map[numbered]bool{},
	}
}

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
}

// Peek folds the unread tails of the project's transcripts into the view. It writes nothing.
func (v *View) Peek(ctx context.Context, p Peek) error {
	fo, err := newFolder(p.Env, p.Policy, p.Dir)
	if err != nil {
		return err
	}
	entries := slices.DeleteFunc(slices.Clone(p.Entries), func(e spool.Entry) bool { return !v.covers(fo.places.keyOf(e)) })
	open, err := v.OpenSessions(ctx, v.Scope)
	if err != nil {
		return err
	}
	files, err := v.suspects(ctx, fo, open, p)
	if err != nil {
		return err
	}
	unread, err := fo.unread(ctx, v.Reader, append(files, fo.expect(entries)...))
	if err != nil {
		return err
	}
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
	// The worker may have stored events, and not yet got to their snapshots.
	due, err := v.SessionsAt(ctx, store.Archived)
	for _, s := range due {
		if v.covers(s.Project) && time.Now().Before(p.Until) {
			v.markFresh(s)
		}
	}
	return err
}

// suspects returns the transcripts near a peek that may have an unread tail.
func (v *View) suspects(ctx context.Context, fo *folder, open []store.Record, p Peek) (files []File, err error) {
	const fewFiles = 8 // for these, another query would cost more than it saves
	now := time.Now()
	type seen struct {
		File
		info fs.FileInfo
	}
	byFolder := map[string][]seen{}
	for _, f := range fo.near(open, p.Dir, p.Chats, now) {
		info, err := livedb.Stat(f.Path)
		if err == nil && (now.Sub(info.ModTime()) <= agent.Recently || slices.ContainsFunc(open, func(s store.Record) bool { return s.Transcript == f.Path })) {
			folder, _ := filepath.Split(f.Path)
			byFolder[folder] = append(byFolder[folder], seen{f, info})
		}
	}
	for _, folder := range slices.Sorted(maps.Keys(byFolder)) {
		all := byFolder[folder]
		if len(all) > fewFiles {
			stored := fo.places.realPath(filepath.Clean(folder)) + string(filepath.Separator)
			isRead, err := v.ReadWhole(ctx, stored, now.Add(-agent.Recently))
			if err != nil {
				return nil, err
			}
			all = slices.DeleteFunc(all, func(f seen) bool { return isRead(stored+f.info.Name(), f.info) })
		}
		for _, f := range all {
			files = append(files, f.File)
		}
	}
	return files, nil
}

func (v *View) covers(project string) bool { return slices.Contains(v.Scope.Projects, project) }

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

func (v *View) load(ctx context.Context, key session.Key) (f *folded, err error) {
	if f = v.sessions[key]; f == nil {
		if f, err = load(ctx, v.Reader, key); err == nil {
			v.sessions[key] = f
		}
	}
	return f, err
}

// TranscriptOf returns the path of a session's transcript, or "" if none is known.
func (v *View) TranscriptOf(ctx context.Context, key session.Key) (string, error) {
	if f := v.sessions[key]; f != nil {
		return f.Transcript, nil
	}
	s, err := store.OrZero(v.Session(ctx, key))
	return s.Transcript, err
}

// Outline writes up a session. It reports false if nothing has been said in it.
func (v *View) Outline(ctx context.Context, key session.Key) (digest.Outline, bool, error) {
	if out, ok := v.outlines[key]; ok {
		return out, len(out.Branches) > 0, nil
	}
	f, err := v.load(ctx, key)
	if err != nil {
		return digest.Outline{}, false, err
	}
	stored, err := v.Subagents(ctx, key)
	for _, s := range stored {
		if err == nil {
			_, err = v.load(ctx, s.Key)
		}
	}
	if err != nil {
		return digest.Outline{}, false, err
	}
	var subagents []*folded
	for _, s := range v.sessions {
		if s.Parent == key.ID && s.Agent == key.Agent && s != f {
			subagents = append(subagents, s)
		}
	}
	out, _ := f.outline(subagents)
	if err := errors.Join(f.addCompression(ctx, v.Reader, &out), f.addRemnant(ctx, v.Reader, &out)); err != nil {
		return digest.Outline{}, false, err
	}
	spoken := len(out.Branches) > 0
	if reported, found, err := f.reported(ctx, v.Reader, out); err != nil {
		return digest.Outline{}, false, err
	} else if found {
		out, spoken = reported, true
	}
	if err := correct(ctx, v.Reader, f.Record, &out); err != nil {
		return digest.Outline{}, false, err
	}
	v.outlines[key] = out
	return out, spoken, nil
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

// eachFresh calls visit for each session that has more to say than its stored snapshots do.
func (v *View) eachFresh(ctx context.Context, visit func(*folded, digest.Outline)) error {
	for key := range v.fresh {
		out, spoken, err := v.Outline(ctx, key)
		if err != nil {
			return err
		}
		if spoken {
			visit(v.sessions[key], out)
		}
	}
	return nil
}

// IsAhead reports whether the view has, or may lack, anything that the stored snapshots do not show.
func (v *View) IsAhead(ctx context.Context) (bool, error) {
	ahead := v.Unread > 0
	err := v.eachFresh(ctx, func(*folded, digest.Outline) { ahead = true })
	return ahead, err
}

// Works is like [store.Reader.Works] in the view's scope.
func (v *View) Works(ctx context.Context, q store.WorkQuery) ([]session.Work, error) {
	limit := q.Limit
	q.Limit += len(v.fresh)
	works, err := v.Reader.Works(ctx, v.Scope, q)
	if err != nil {
		return nil, err
	}
	works = slices.DeleteFunc(works, func(w session.Work) bool { return v.fresh[w.Key] })
	err = v.eachFresh(ctx, func(f *folded, out digest.Outline) {
		for _, w := range out.Branches {
			if !f.Dropped && v.Scope.Covers(w.Place) && q.Matches(w) {
				works = slices.Insert(works, 0, w)
			}
		}
	})
	slices.SortStableFunc(works, func(a, b session.Work) int { return b.Ended.Compare(a.Ended) })
	return works[:min(limit, len(works))], err
}

// Index is like [store.Reader.Recent] in the view's scope.
func (v *View) Index(ctx context.Context, limit int) ([]session.IndexLine, error) {
	lines, err := v.Recent(ctx, v.Scope, limit)
	if err != nil {
		return nil, err
	}
	lines = slices.DeleteFunc(lines, func(line session.IndexLine) bool { return v.fresh[line.Key] })
	err = v.eachFresh(ctx, func(f *folded, out digest.Outline) {
		if w := out.Whole; v.Scope.Covers(w.Place) {
			lines = append(lines, session.IndexLine{
				Session: f.Session, Ref: f.Ref(), Project: w.Project, Branch: w.Branch,
				Objective: w.Objective, Outcome: w.Outcome, Files: w.TouchedFiles, Dropped: f.Dropped,
			})
		}
	})
	slices.SortStableFunc(lines, func(a, b session.IndexLine) int { return b.Ended.Compare(a.Ended) })
	return lines[:min(limit, len(lines))], err
}

// Places is like [store.Reader.Places] in the view's scope, but may name a branch twice.
func (v *View) Places(ctx context.Context) ([]session.Place, error) {
	places, err := v.Reader.Places(ctx, v.Scope)
	if err != nil {
		return nil, err
	}
	err = v.eachFresh(ctx, func(_ *folded, out digest.Outline) {
		for _, w := range out.Branches {
			if v.Scope.Covers(w.Place) {
				places = slices.Insert(places, 0, w.Place)
			}
		}
	})
	return places, err
}

// Latest returns all sessions in the view's scope, subagents too, newest first.
func (v *View) Latest(ctx context.Context) ([]store.Record, error) {
	records, err := v.Sessions(ctx, v.Scope)
	stored := map[session.Key]bool{}
	records = slices.DeleteFunc(records, func(s store.Record) bool {
		stored[s.Key] = true
		return v.unstored[s.Key] != nil
	})
	for key, events := range v.unstored {
		if stored[key] || slices.ContainsFunc(events, func(e session.Event) bool { return v.Scope.Covers(e.Place) }) {
			records = append(records, v.sessions[key].Record)
		}
	}
	slices.SortStableFunc(records, func(a, b store.Record) int { return b.Ended.Compare(a.Ended) })
	return records, err
}

// WasOn is like [store.Reader.WasOn] in the view's scope.
func (v *View) WasOn(ctx context.Context, s store.Record, branches []string) (bool, error) {
	on := func(e session.Event) bool {
		return v.Scope.Covers(e.Place) && (len(branches) == 0 || slices.Contains(branches, e.Branch))
	}
	if slices.ContainsFunc(v.unstored[s.Key], on) {
		return true, nil
	}
	return v.Reader.WasOn(ctx, v.Scope, s, branches)
}

// EventsFrom returns the events of a session that [View.Latest] gave, from a number to its last.
func (v *View) EventsFrom(ctx context.Context, s store.Record, from int) (events []session.Event, err error) {
	unstored := v.unstored[s.Key]
	err = v.Events(ctx, v.Scope, s, from, s.LastSeq-len(unstored), func(e session.Event) error {
		events = append(events, e)
		return nil
	})
	for _, e := range unstored {
		if e.Seq >= from && v.Scope.Covers(e.Place) {
			events = append(events, e)
		}
	}
	return v.standing(s.Key, events), err
}
