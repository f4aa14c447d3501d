package eval

import (
	"context"

	"github.com/baton/baton/internal/memory"
	"github.com/baton/baton/internal/model"
	"github.com/baton/baton/internal/search"
	"github.com/baton/baton/internal/store"
)

// outcomes counts what a session spent up to its first edit or commit. What baton gave it is part of that.
func (h *history) outcomes(s *study) {
	if s.firstChange.seq == 0 {
		return
	}
	spent := s.untilChange
	c := s.caseAt(s.firstChange.seq, s.firstChange.time, s.firstChange.String())
	if c.Verdict = "no record"; s.recorded {
		c.Verdict = "given nothing"
	}
	for _, i := range s.injections {
		if i.Text != "" && (i.Time.Equal(s.start) || i.Time.Before(s.firstChange.time)) {
			spent.bytes, c.Verdict = spent.bytes+len(i.Text), "given something"
		}
	}
	for id, value := range map[ID]int{Turns: spent.turns, Calls: spent.calls, Tokens: spent.bytes / model.BytesPerToken} {
		c.Value = float64(value)
		h.tally.add(id, c)
	}
}

// errorsMetAgain counts each error once a session, and asks whether an earlier session had met it.
func (h *history) errorsMetAgain() {
	first := map[string]string{}
	for _, s := range h.sessions {
		for _, f := range s.failures {
			c := s.caseAt(f.seq, f.time, f.text)
			if c.Other = first[f.signature]; c.Other == "" {
				c.Verdict, first[f.signature] = "new", c.Ref
			} else {
				c.Value, c.Verdict = 1, "met again"
			}
			h.tally.add(Errors, c)
		}
	}
}

// reuse counts the searches after which the agent opened a hit from another project.
func (h *history) reuse(ctx context.Context) error {
	for _, s := range h.sessions {
		for _, l := range s.lookups {
			c := s.caseAt(l.seq, l.time, l.text)
			c.Verdict = "nothing opened"
			for _, ref := range l.opened {
				switch {
				case c.Value == 1:
				case h.knows(ctx, h.scope, ref):
					c.Other, c.Verdict = ref, "this project"
				case h.knows(ctx, h.reach, ref):
					c.Other, c.Verdict, c.Value = ref, "another project", 1
				case c.Other == "":
					c.Verdict = "not found" // it was mistyped, has been forgotten, or is out of reach
				}
			}
			h.tally.add(Reuse, c)
		}
	}
	return ctx.Err()
}

// knows reports whether a REF names a memory, a session or a message in a scope.
func (h *history) knows(ctx context.Context, scope store.Scope, ref string) bool {
	if memory.IsRef(ref) {
		_, err := h.Memory(ctx, scope, ref)
		return err == nil
	}
	_, err := search.Resolve(ctx, h.Reader, scope, ref)
	return err == nil
}
