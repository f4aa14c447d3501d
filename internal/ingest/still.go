package ingest

import (
	"context"
	"slices"
	"strconv"

	"github.com/baton/baton/internal/agent/livedb"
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
	seen, err := v.survey(ctx, fo, p, nil)
	return Stillness{Open: seen.open, Hash: p.hashOf(seen.found)}, err == nil && len(seen.unread)+len(seen.due) == 0, err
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
