package eval

import (
	"fmt"
	"math"
	"time"

	"github.com/baton/baton/internal/handoff"
	"github.com/baton/baton/session"
)

// snapshotText is a snapshot as a handoff would give it.
func snapshotText(w session.Work) string { return handoff.Own(w, time.Time{}, handoff.Cap).Text }

// compression holds a session's stored snapshots against its transcript: their size, and the facts that they keep.
func (h *history) compression(s *study) {
	if s.turns == 0 {
		return
	}
	text := ""
	for _, w := range s.works {
		text += snapshotText(w)
	}
	snapshot, kept, facts := passageOf(text), 0, s.factsAt(math.MaxInt)
	for _, f := range facts {
		c := s.caseAt(f.seq, s.Ended, f.String())
		if c.Verdict = "lost"; snapshot.has(f) {
			c.Value, c.Verdict, kept = 1, "kept", kept+1
		}
		h.tally.add(Kept, c)
	}
	if text == "" {
		return
	}
	c := s.caseAt(0, s.Ended, fmt.Sprintf("%d bytes to %d, with %d of %s", s.bytes, len(text), kept, handoff.Count(len(facts), "fact")))
	if c.Value, c.Verdict = float64(s.bytes)/float64(len(text)), "shorter"; c.Value <= 1 {
		c.Verdict = "no shorter"
	}
	h.tally.add(Compression, c)
}
