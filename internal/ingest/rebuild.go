package ingest

import (
	"context"
	"encoding/json"
	"errors"

	"github.com/baton/baton/internal/digest"
	"github.com/baton/baton/internal/store"
	"github.com/baton/baton/session"
)

// What is derived from an event may be clipped or reworded, so no search for
// the text would find it all. After an erasure it is made again from the archive.

// Rewrite erases some of a session's events and the forgotten secrets in the rest, and folds it anew.
func Rewrite(ctx context.Context, er *store.Eraser, s store.Record, erased map[int]bool) error {
	f := &folded{Record: s, digest: &digest.Digest{}}
	f.Audience = ""
	err := er.Rewrite(ctx, s, func(e *session.Event) bool {
		if erased[e.Seq] {
			return false
		}
		hide(er.Graveyard, e)
		// Adding also renews what hooks copied from earlier events.
		f.LastSeq = e.Seq - 1
		*e = f.add(*e)
		return true
	})
	if err != nil {
		return err
	}
	if f.LastSeq, f.Open = s.LastSeq, s.Open; f.Audience == "" {
		f.Audience = session.Unknown
	}
	er.Graveyard.Secrets.Hide(&f.Record)
	return errors.Join(er.SaveSession(ctx, &f.Record), er.SaveDigest(ctx, f.Record, digest.Version, f.digest))
}

// Reoutline replaces the snapshots of a session that has been rewritten, and its episodes that reach an event or beyond.
func Reoutline(ctx context.Context, er *store.Eraser, key session.Key, from int) error {
	s, err := er.Session(ctx, key)
	if err != nil {
		return err
	}
	view := Stored(er.Reader, store.Everywhere())
	out, _, err := view.Outline(ctx, key)
	if err != nil {
		return err
	}
	if s.Parent != "" {
		out.Branches = nil // a subagent's work counts as its parent's
	}
	if err := errors.Join(er.SaveSnapshots(ctx, s, out.Whole, out.Branches), er.SaveFixes(ctx, s, view.sessions[key].digest.Fixes())); err != nil {
		return err
	}
	numbers, err := er.EpisodeNumbers(ctx, s)
	if err != nil {
		return err
	}
	past := PastOf(er.Reader, s)
	for _, number := range numbers {
		old, err := er.Episode(ctx, number)
		if err != nil {
			return err
		}
		if old.LastSeq < from {
			continue
		}
		then := s
		then.LastSeq = old.LastSeq
		out, err := past.At(ctx, old.LastSeq)
		if err == nil {
			err = er.ReplaceEpisode(ctx, number, EpisodeOf(then, out))
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// Past writes up a stored session as it stood at earlier events. It is quickest if asked in order.
type Past struct {
	reader store.Reader
	record store.Record
	// digest is the fold of the events up to lastSeq.
	digest  digest.Digest
	lastSeq int
}

// PastOf returns the past of a session.
func PastOf(r store.Reader, s store.Record) *Past { return &Past{reader: r, record: s} }

// At returns the outline that the session had at an event. It is empty if nothing had been said.
func (p *Past) At(ctx context.Context, lastSeq int) (out digest.Outline, err error) {
	view := Stored(p.reader, store.Everywhere())
	if lastSeq < p.record.LastSeq {
		if err := p.windBack(ctx, view, lastSeq); err != nil {
			return out, err
		}
	}
	out, _, err = view.Outline(ctx, p.record.Key)
	return out, err
}

func (p *Past) windBack(ctx context.Context, view *View, lastSeq int) error {
	if lastSeq < p.lastSeq {
		p.digest, p.lastSeq = digest.Digest{}, 0
	}
	if err := p.reader.Events(ctx, store.Everywhere(), p.record, p.lastSeq+1, lastSeq, func(e session.Event) error {
		p.digest.Add(e)
		return nil
	}); err != nil {
		return err
	}
	p.lastSeq = lastSeq
	// Outlining changes a digest, so it gets a copy.
	then := &folded{Record: p.record, digest: &digest.Digest{}}
	data, err := json.Marshal(&p.digest)
	if err == nil {
		err = json.Unmarshal(data, then.digest)
	}
	if err != nil {
		return err
	}
	then.LastSeq, view.sessions[then.Key] = lastSeq, then
	_, ended, _ := p.digest.Span()
	subagents, err := p.reader.Subagents(ctx, then.Key)
	for _, s := range subagents {
		if s.Began.After(ended) {
			view.sessions[s.Key] = &folded{Record: s, digest: &digest.Digest{}}
		}
	}
	return err
}
