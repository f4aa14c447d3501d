package eval

import (
	"context"
	"slices"
	"time"

	"github.com/baton/baton/internal/handoff"
)

// followedFor is how many later sessions an open question is followed through, apart from those in which nothing was said.
const followedFor = 3

// hearer is a later session, and what it was or would have been given. In a replay there may be no session yet.
type hearer struct {
	session *study
	given   *passage
}

func (h hearer) ref() string {
	if h.session == nil {
		return ""
	}
	return h.session.Ref()
}

// continuity follows each decision and open question into the sessions after it.
func (h *history) continuity(ctx context.Context) error {
	for _, s := range h.sessions {
		for _, f := range s.facts {
			if s.Dropped || f.kind != decision && f.kind != question {
				continue
			}
			follow, recorded, replayed := survival, Decisions, DecisionsReplay
			if f.kind == question {
				follow, recorded, replayed = fate, Questions, QuestionsReplay
			}
			c := s.caseAt(f.seq, f.time, f.text)
			if hearers := h.recordedHearers(s, f); len(hearers) > 0 {
				h.tally.add(recorded, follow(c, f, hearers))
			}
			hearers, err := h.replayedHearers(ctx, s, f)
			if err != nil {
				return err
			}
			h.tally.add(replayed, follow(c, f, hearers))
		}
	}
	return nil
}

func survival(c Case, f fact, hearers []hearer) Case {
	if c.Other, c.Verdict = hearers[0].ref(), "lost"; hearers[0].given.has(f) {
		c.Value, c.Verdict = 1, "survived"
	}
	return c
}

// fate follows a question until a session answers it, or is not told of it.
func fate(c Case, q fact, hearers []hearer) Case {
	for _, h := range hearers {
		if c.Other = h.ref(); h.session != nil {
			if i := slices.IndexFunc(h.session.said, func(said fact) bool { return answers(said, q) }); i >= 0 {
				c.Value, c.Verdict, c.Other = 1, "resolved", h.session.refAt(h.session.said[i].seq)
				return c
			}
		}
		if !h.given.has(q) {
			c.Verdict = "dropped"
			return c
		}
	}
	c.Value, c.Verdict = 1, "carried"
	return c
}

// successors returns the first sessions that began on a branch after a time. A fork has the history anyway.
func (h *history) successors(of *study, branch string, after time.Time) (next []*study) {
	spoken := 0
	for _, s := range h.sessions {
		if s != of && s.branch == branch && !s.start.Before(after) && s.ForkOf == "" && (s.recorded || s.turns > 0 && !s.Scripted) {
			if next, spoken = append(next, s), spoken+min(1, s.turns); spoken == followedFor {
				break
			}
		}
	}
	return next
}

// recordedHearers ends at the first session of which there is no record.
func (h *history) recordedHearers(s *study, f fact) (hearers []hearer) {
	for _, next := range h.successors(s, f.branch, f.time) {
		if !next.recorded {
			break
		}
		hearers = append(hearers, hearer{next, next.given})
	}
	return hearers
}

// replayedHearers starts after the session's end, since only its last snapshot is stored.
// If no session has begun on the branch since, one that began right then stands in.
func (h *history) replayedHearers(ctx context.Context, s *study, f fact) (hearers []hearer, err error) {
	for _, next := range h.successors(s, f.branch, s.Ended) {
		given, err := h.replay(ctx, moment{f.branch, next.start})
		if err != nil {
			return nil, err
		}
		hearers = append(hearers, hearer{next, given})
	}
	if len(hearers) > 0 {
		return hearers, nil
	}
	given, err := h.replay(ctx, moment{f.branch, s.Ended})
	return []hearer{{given: given}}, err
}

// moment is a branch at a time.
type moment struct {
	branch string
	time   time.Time
}

func (h *history) replay(ctx context.Context, at moment) (*passage, error) {
	if h.replays[at] == nil {
		text, err := handoff.Replay(ctx, h.Reader, h.scope, at.branch, at.time)
		if err != nil {
			return nil, err
		}
		h.replays[at] = passageOf(text)
	}
	return h.replays[at], nil
}
