package ingest

import (
	"context"
	"slices"
	"strconv"

	"github.com/baton/baton/internal/agent/livedb"
	"github.com/baton/baton/internal/store"
	"github.com/baton/baton/session"
)

// Stillness is a project's transcripts as they were at a time when the store had all that was in them.
type Stillness struct {
	// Open names the transcripts of open sessions, which are watched wherever they are.
	Open []OpenTranscript
	Hash string
}

// Stillness reports false if [View.Peek] might find anything, the spool aside. It reads no transcript.
func (v *View) Stillness(ctx context.Context, p Peek) (s Stillness, still bool, err error) {
	fo, err := newFolder(p.Env, p.Policy, p.Dir)
	if err != nil {
		return s, false, err
	}
	open, err := v.OpenSessions(ctx, v.Scope)
	if err != nil {
		return s, false, err
	}
	s.Open = transcriptsOf(open)
	found := p.sightings(s.Open, fo.places.project(p.Dir).Root)
	files, err := v.suspects(ctx, fo, s.Open, found)
	if err != nil {
		return s, false, err
	}
	if unread, err := fo.unread(ctx, v.Reader, files); err != nil || len(unread) > 0 {
		return s, false, err
	}
	due, err := v.SessionsAt(ctx, store.Archived)
	s.Hash = p.hashOf(found)
	return s, err == nil && !slices.ContainsFunc(due, func(r store.Record) bool { return v.covers(r.Project) }), err
}

// IsStill reports whether no transcript has come, gone or changed since s, but for that of a session which is new.
func (p Peek) IsStill(s Stillness, root, newTranscript string) bool {
	found := slices.DeleteFunc(p.sightings(s.Open, root), func(f sighting) bool { return f.Path == newTranscript && !livedb.Is(f.Path) })
	return len(p.Entries) == 0 && p.hashOf(found) == s.Hash
}

func (p Peek) hashOf(found []sighting) string {
	// Under another policy, what was withheld is read again.
	seen := []byte(p.Policy.Fingerprint())
	for _, f := range found {
		seen = append(append(seen, 0), f.Path...)
		seen = strconv.AppendInt(append(seen, 0), f.info.Size(), 10)
		seen = strconv.AppendInt(append(seen, 0), f.info.ModTime().UnixNano(), 10)
	}
	return session.Hash(string(seen))
}
