package eval

import (
	"context"
	"fmt"
	"hash/fnv"
	"math/rand/v2"
	"slices"
	"strings"

	"github.com/baton/baton/internal/ingest"
	"github.com/baton/baton/internal/store"
)

// cutsFor returns how often each of so many sessions is cut. Each cut has the session written up twice.
func cutsFor(sessions int) int {
	const inAll, mostEach = 150, 10
	return min(max(1, inAll/max(1, sessions)), mostEach)
}

// past returns the handoff of a session that stopped at an event: killed, or else closed.
type past func(seq int, killed bool) (string, error)

func pastOf(ctx context.Context, r store.Reader, s store.Record) past {
	then := ingest.PastOf(r, s)
	return func(seq int, killed bool) (string, error) {
		out, err := then.At(ctx, seq)
		if err != nil || len(out.Branches) == 0 {
			return "", err
		}
		out.Whole.Open = killed
		return snapshotText(out.Whole), nil
	}
}

// degradation cuts a session in the middle of turns. A crash leaves the events up to the cut, and
// a clean close lets the turn end first. Of the facts from before the cut that the close keeps, it counts those that the crash does.
func (h *history) degradation(s *study, handoffAt past) error {
	cuts := s.cutPoints(h.options.Seed, h.cuts)
	for _, t := range s.spans {
		// A past is quickest to read forwards.
		var crashes []*passage
		for len(crashes) < len(cuts) && cuts[len(crashes)] < t.to {
			text, err := handoffAt(cuts[len(crashes)], true)
			if err != nil {
				return err
			}
			crashes = append(crashes, passageOf(text))
		}
		if len(crashes) == 0 {
			continue
		}
		text, err := handoffAt(t.to, false)
		if err != nil {
			return err
		}
		for i, crash := range crashes {
			h.compareCut(s, cuts[i], crash, passageOf(text), t)
		}
		cuts = cuts[len(crashes):]
	}
	return nil
}

func (h *history) compareCut(s *study, cut int, crash, closed *passage, t turn) {
	facts := slices.DeleteFunc(s.factsAt(cut), func(f fact) bool { return !closed.has(f) })
	if len(facts) == 0 {
		return
	}
	var lost []string
	for _, f := range facts {
		if !crash.has(f) {
			lost = append(lost, f.String())
		}
	}
	kept := len(facts) - len(lost)
	text, verdict := fmt.Sprintf("%d of %d kept", kept, len(facts)), "whole"
	if len(lost) > 0 {
		text, verdict = text+"; lost "+strings.Join(lost, "; "), "poorer"
	}
	c := s.caseAt(cut, s.Ended, text)
	c.Value, c.Verdict, c.Other = float64(kept)/float64(len(facts)), verdict, s.refAt(t.to)
	h.tally.add(Degradation, c)
}

// cutPoints picks, in order, some events after which a turn that ended well still had more to come.
// They depend only on the seed and the session.
func (s *study) cutPoints(seed uint64, n int) (cuts []int) {
	for _, t := range s.spans {
		for seq := t.from; seq < t.reply; seq++ {
			cuts = append(cuts, seq)
		}
	}
	name := fnv.New64a()
	name.Write([]byte(s.Ref()))
	rand.New(rand.NewPCG(seed, name.Sum64())).Shuffle(len(cuts), func(i, j int) { cuts[i], cuts[j] = cuts[j], cuts[i] })
	return slices.Sorted(slices.Values(cuts[:min(n, len(cuts))]))
}
