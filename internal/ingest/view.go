package ingest

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"github.com/baton/baton/internal/digest"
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

// Stored returns a view of just what is stored.
func Stored(r store.Reader, scope store.Scope) *View {
	return &View{
		Reader: r, Scope: scope,
		sessions: map[session.Key]*folded{}, fresh: map[session.Key]bool{}, outlines: map[session.Key]digest.Outline{},
		peeked: map[identity]string{}, unstored: map[session.Key][]session.Event{}, retracted: map[numbered]bool{},
	}
}

func (v *View) covers(project string) bool { return slices.Contains(v.Scope.Projects, project) }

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
	out, err := v.draft(ctx, key)
	if err != nil {
		return digest.Outline{}, false, err
	}
	return v.finish(ctx, v.sessions[key], out)
}

// draft writes up a session by the rules alone. It reads nothing but digests and their sessions.
func (v *View) draft(ctx context.Context, key session.Key) (digest.Outline, error) {
	f, err := v.load(ctx, key)
	if err != nil {
		return digest.Outline{}, err
	}
	stored, err := v.Subagents(ctx, key)
	for _, s := range stored {
		if err == nil {
			_, err = v.load(ctx, s.Key)
		}
	}
	if err != nil {
		return digest.Outline{}, err
	}
	var subagents []*folded
	for _, s := range v.sessions {
		if s.Parent == key.ID && s.Agent == key.Agent && s.Source == key.Source && s != f {
			subagents = append(subagents, s)
		}
	}
	// Of two edits at one instant, the same one must always come first.
	slices.SortFunc(subagents, func(a, b *folded) int { return cmp.Or(a.Began.Compare(b.Began), cmp.Compare(a.ID, b.ID)) })
	return f.outline(subagents), nil
}

// finish adds to a draft what a model, other devices and people have said, and remembers the result.
func (v *View) finish(ctx context.Context, f *folded, out digest.Outline) (digest.Outline, bool, error) {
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
	v.outlines[f.Key] = out
	return out, spoken, nil
}
