package ingest

import (
	"cmp"
	"context"
	"errors"
	"math"
	"slices"

	"github.com/baton/baton/internal/agent"
	"github.com/baton/baton/internal/config"
	"github.com/baton/baton/internal/digest"
	"github.com/baton/baton/internal/store"
	"github.com/baton/baton/session"
)

// folder decides what becomes of each event. An [Ingester] and a [View] share
// it, so that a hook tells exactly what the worker will later store.
type folder struct {
	env    config.Env
	policy config.Policy
	pauses config.Gaps
	places *places
	// deltas are what hooks saw, waiting for their place among a session's events.
	deltas   map[session.Key][]session.Event
	withheld int
	// graveyard is read when it is first needed.
	graveyard *store.Graveyard
}

func newFolder(env config.Env, policy config.Policy, dir string) (*folder, error) {
	pauses, err := config.Pauses(env.Home)
	return &folder{env: env, policy: policy, pauses: pauses, places: newPlaces(dir), deltas: map[session.Key][]session.Event{}}, err
}

// folded is a session with its digest.
type folded struct {
	store.Record
	digest *digest.Digest
	// sifted is set if the user has forgotten some of it.
	sifted bool
	// outdated is set if earlier rules made the digest. It will do for an outline, and is never stored again.
	outdated bool
	// saved is set while the digest is as the store has it.
	saved bool
}

// isOf reports whether f, which may be nil, is the fold of a session as it now stands.
func (f *folded) isOf(s store.Record) bool {
	return f != nil && f.Key == s.Key && f.LastSeq == s.LastSeq
}

// load returns a stored session, or a new one.
func load(ctx context.Context, r store.Reader, key session.Key) (*folded, error) {
	record, err := store.OrZero(r.Session(ctx, key))
	record.Key = key
	f := &folded{Record: record, digest: &digest.Digest{}}
	if err != nil || record.Row == 0 {
		return f, err
	}
	absent := func(version string) bool {
		f.digest = &digest.Digest{}
		err = r.Digest(ctx, record, version, f.digest)
		return errors.Is(store.OrAbsent(err), store.ErrNotFound)
	}
	switch {
	case !absent(digest.Version):
		f.saved = true
	case !absent(digest.FormerVersion):
		f.outdated = true
		f.digest.Adopt()
	default:
		f.digest, err = refold(ctx, r, record)
	}
	return f, err
}

// loadToChange is like load, for a caller that will store the digest.
func loadToChange(ctx context.Context, r store.Reader, key session.Key) (*folded, error) {
	f, err := load(ctx, r, key)
	if err == nil && f.outdated {
		f.outdated = false
		f.digest, err = refold(ctx, r, f.Record)
	}
	return f, err
}

func (f *folded) saveDigest(ctx context.Context, tx *store.Tx) error {
	if f.saved {
		return nil
	}
	return tx.SaveDigest(ctx, f.Record, digest.Version, f.digest)
}

// refold builds a session's digest from all of the archive that can be read.
func refold(ctx context.Context, r store.Reader, record store.Record) (*digest.Digest, error) {
	d := &digest.Digest{}
	return d, store.Despite(r.Events(ctx, store.Everywhere(), record, 1, math.MaxInt, func(e session.Event) error {
		d.Add(e)
		return nil
	}))
}

// fold adds a sifted part's new events to f, and returns them placed and numbered.
func (fo *folder) fold(ctx context.Context, r store.Reader, f *folded, part *agent.Part, from *unreadFile) ([]session.Event, error) {
	dateBetween(part.Events)
	events, original, err := r.Unseen(ctx, f.Key, part.Events)
	if err != nil {
		return nil, err
	}
	gaps, err := fo.gapsOf(f.Agent, cmp.Or(part.Session.Parent, f.Parent, f.ID))
	if err != nil {
		return nil, err
	}
	last := f.digest.Place
	if part.Folderless && f.Conversation == "" {
		fo.findFolder(part, last, events)
	}
	// A transcript that has been put away may no longer say which conversation it was.
	if s := &part.Session; f.Conversation != "" && (s.Conversation == "" || s.Conversation == s.ID) {
		s.Chat = f.Chat
	}
	kept := events[:0]
	for _, e := range events {
		if e.Time.IsZero() {
			e.Time = cmp.Or(from.modified.UTC(), f.Ended)
		}
		e.Dir = fo.env.Expand(e.Dir)
		place, project := fo.places.of(e, last, part.Remote)
		if part.Session.Conversation != "" {
			if place = inChat(e, last, part.Session); place.Dir == "" {
				project.Main = "" // it is only where the import runs
			}
		}
		e.Place, last = place, place
		if !fo.allows(e, project.Main) || fo.pauses.Cover(e.Time) || gaps.Cover(e.Time) {
			fo.withheld++
			continue
		}
		if fo.graveyard.Covers(e) {
			f.sifted = true
			continue
		}
		if hide(fo.graveyard, &e); project.Key == place.Project {
			fo.places.use(project)
		}
		kept = append(kept, f.add(e))
	}
	if len(kept) < len(events) || from.stored.Withheld != "" && !part.Whole {
		part.Session.Title = "" // it may sum up what was withheld
	}
	if len(kept) > 0 || len(events) == 0 {
		f.describe(part.Session, original)
		if from.Reader != nil {
			f.Archived = part.Session.Archived
		}
		f.Transcript = cmp.Or(from.Path, f.Transcript)
		fo.graveyard.Secrets.Hide(&f.Record)
	}
	return kept, nil
}

// findFolder files a session that has recorded no folder under the one that its hooks have seen, if any.
func (fo *folder) findFolder(part *agent.Part, last session.Place, events []session.Event) {
	dir := last.Dir
	for _, e := range slices.Concat(events, fo.deltas[part.Session.Key]) {
		dir = cmp.Or(dir, e.Dir)
	}
	if dir != "" {
		part.Session.Conversation, part.Session.Type = "", ""
		if len(events) > 0 {
			events[0].Dir = dir
		}
	}
}

// dateBetween gives an event that has no time that of the one before, if a later one
// has a time. The rest are the end of the file, and are as old as that.
func dateBetween(events []session.Event) {
	dated := -1
	for i, e := range events {
		if e.Time.IsZero() {
			continue
		}
		for j := dated + 1; dated >= 0 && j < i; j++ {
			events[j].Time = events[dated].Time
		}
		dated = i
	}
}

func (fo *folder) allows(e session.Event, mainCheckout string) bool {
	return config.TrialOf(e.Dir) == "" && fo.policy.Allows(e.Dir, fo.places.realPath(e.Dir), e.Root, mainCheckout)
}

func (f *folded) add(e session.Event) session.Event {
	f.LastSeq++
	e.Seq = f.LastSeq
	if !e.IsStub() {
		f.saved = f.saved && f.digest.Knows(e)
		f.digest.Add(e)
	}
	f.Project = e.Project
	if e.Kind != session.Observed || !e.InChat() {
		if f.Audience = cmp.Or(f.Audience, e.Audience); f.Audience != e.Audience {
			f.Audience = session.Unknown
		}
	}
	if e.Kind == session.Observed {
		f.Open = e.Delta.Moment != session.Ended
		if e.Delta.Moment == session.TurnEnded {
			e.Delta.Todos, e.Delta.Files = f.digest.Delta()
		}
	}
	if began, ended, ok := f.digest.Span(); ok {
		f.Began, f.Ended = began, ended
	} else if !e.IsStub() || f.Began.IsZero() {
		f.Began, f.Ended = e.Time, e.Time
	}
	return e
}

func (f *folded) describe(s session.Session, original string) {
	f.Parent, f.Title = cmp.Or(s.Parent, f.Parent), cmp.Or(s.Title, f.Title)
	f.ForkOf, f.Scripted = cmp.Or(f.ForkOf, s.ForkOf, original), f.Scripted || s.Scripted
	f.Conversation, f.Type = cmp.Or(s.Conversation, f.Conversation), cmp.Or(s.Type, f.Type)
	f.Channel, f.Name, f.Cost = cmp.Or(s.Channel, f.Channel), cmp.Or(s.Name, f.Name), cmp.Or(s.Cost, f.Cost)
}

// interleave puts the waiting deltas of a part's session among its events, by time.
func (fo *folder) interleave(part *agent.Part) {
	deltas := fo.deltas[part.Session.Key]
	for i := 0; i < len(part.Events) && len(deltas) > 0; i++ {
		if deltas[0].Time.Before(part.Events[i].Time) {
			part.Events, deltas = slices.Insert(part.Events, i, deltas[0]), deltas[1:]
		}
	}
	if fo.deltas[part.Session.Key] = deltas; len(deltas) == 0 {
		delete(fo.deltas, part.Session.Key)
	}
}

// outline writes up a session, with what its subagents changed.
func (f *folded) outline(subagents []*folded) digest.Outline {
	for _, sub := range subagents {
		f.digest.Absorb(sub.digest)
	}
	out, _ := f.digest.Outline(f.Session)
	out.Whole.Open = f.Open
	for i := range out.Branches {
		out.Branches[i].Open = f.Open
	}
	return out
}
