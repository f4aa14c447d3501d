package monitor

import (
	"context"
	"slices"
)

// plan gives each session the steps that a check would take.
func (c *check) plan(ctx context.Context) {
	for _, r := range c.rules {
		if r == nil {
			continue
		}
		if r.saved == nil {
			c.report.Notes = append(c.report.Notes, "The first check would write "+r.path)
		}
		// The steps are shown as they would be once the owner has agreed.
		if !r.answered {
			c.report.Notes, r.retires = append(c.report.Notes, "No session is retired until you agree, as --yes does."), true
		}
	}
	slices.Sort(c.report.Notes)
	c.report.Notes = slices.Compact(c.report.Notes)
	c.warnUnconnected()
	for _, s := range c.report.Sessions {
		if s.Level.Reaches(Notice) {
			s.did("would log its size")
		}
		if s.Level.Reaches(Warning) {
			s.explain(ctx)
		}
	}
	claims := map[string]subject{}
	for _, w := range c.watched {
		if w.Level.Reaches(Warning) && c.mayCapture(w) {
			c.planFor(w, claims)
		}
	}
}

// planFor takes claims as the files that earlier sessions would have been given.
func (c *check) planFor(w *watched, claims map[string]subject) {
	if s, kept := w.chat().subject(); kept {
		p := c.profile(s)
		p.Unprofiled, p.Conversations = w.rules.unprofiled, append(p.Conversations, w.Key)
		p.rename(w.Name)
		w.did("would archive it")
		switch {
		case p.isLeftOut():
			w.did("would leave it unprofiled")
		case p.isOwner():
			w.did("would propose for MEMORY.md what the owner has said that is meant to last")
		default:
			path := c.choose(p, claims)
			claims[path], w.Files = s, append(w.Files, path)
		}
		if w.Level == Critical || p.isOwner() {
			w.Files = append(w.Files, c.learning(p.Workspace).Path)
		}
	}
	for _, path := range w.Files {
		w.did("would write %s", w.relative(path))
	}
	if w.Level != Critical {
		return
	}
	if w.Waiting = c.obstacle(w, w.live); w.Waiting == "" {
		w.did("would read it again, and make sure that it is idle")
		w.did("would retire it, and read it once more")
		w.did("would hand the fresh session its summary")
	}
}
