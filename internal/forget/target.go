package forget

import (
	"context"
	"fmt"
	"strings"

	"github.com/baton/baton/internal/config"
	"github.com/baton/baton/internal/search"
	"github.com/baton/baton/internal/store"
	"github.com/baton/baton/session"
)

// nameTarget sets the plan's tombstones to those of a session, or of some of its events.
func (p *Plan) nameTarget(ctx context.Context, r store.Reader, env config.Env, t search.Target, ref string) error {
	s := t.Session
	if !namesInFull(ref, s.ID) {
		p.Doubt = fmt.Sprintf("that has only the start of the id of the session %s; give it all", s.Ref())
	}
	if t.From == 0 && t.Chunk == 0 {
		p.Kind, p.Name, p.tombstones = Session, s.Ref(), []store.Tombstone{store.SessionTombstone(store.OfSession, s.Key)}
		return nil
	}
	if t.Chunk > 0 {
		settings, err := config.LoadSettings(env)
		if err != nil {
			return err
		}
		t.From, t.To = search.Chunking{Window: settings.Search.Window, Overlap: settings.Search.Overlap}.Range(t.Chunk)
	}
	if e, err := store.OrZero(r.Event(ctx, store.Everywhere(), s, t.From)); err != nil {
		return err
	} else if e.Seq != 0 && (ref == e.ID || strings.HasSuffix(ref, "#"+e.ID)) {
		// The message's own id vouches for the session's.
		p.Doubt = ""
		if t.From, t.To, err = extentOf(ctx, r, s, e); err != nil {
			return err
		}
	}
	all, err := r.TombstonesOf(ctx, s)
	t.To = min(t.To, s.LastSeq)
	for seq := t.From; seq <= t.To; seq++ {
		if tombstone, ok := all[seq]; ok {
			p.tombstones = append(p.tombstones, tombstone)
		}
	}
	if p.Kind, p.Name = Messages, fmt.Sprintf("%s:%d", s.Ref(), t.From); t.To > t.From {
		p.Name += fmt.Sprint("-", t.To)
	}
	if err == nil && len(p.tombstones) == 0 {
		err = fmt.Errorf("session %s has no message there; its last event is %d", s.Ref(), s.LastSeq)
	}
	return err
}

// namesInFull reports whether a REF cannot be a slip for another session, as "s1" could be when only "s10" is left.
func namesInFull(ref, id string) bool {
	const randomID, enough = 24, 8
	return strings.HasPrefix(ref, id) || len(id) >= randomID && strings.HasPrefix(ref, id[:enough])
}

// extentOf returns all the events of one message. Readers name its further parts ID.2, ID.call and the like.
func extentOf(ctx context.Context, r store.Reader, s store.Record, e session.Event) (from, to int, err error) {
	isPart := func(seq int) bool {
		var other session.Event
		if err == nil {
			other, err = store.OrZero(r.Event(ctx, store.Everywhere(), s, seq))
		}
		return strings.HasPrefix(other.ID, e.ID+".") && other.Time.Equal(e.Time)
	}
	for from = e.Seq; from > 1 && isPart(from-1); {
		from--
	}
	for to = e.Seq; isPart(to + 1); {
		to++
	}
	return from, to, err
}
