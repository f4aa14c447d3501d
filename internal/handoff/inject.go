package handoff

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/baton/baton/internal/prose"
	"github.com/baton/baton/session"
)

// MostInjected is the most that an agent is given at once, in bytes, fence included.
const MostInjected = 6000

const indexLines = 4

// Injection is what a hook hands over. With nothing to say, Context and Notice are empty.
type Injection struct {
	// Context is for the model, and Notice is one line for the user.
	Context, Notice string
	// Told is the end of the newest work that the session now knows of.
	Told time.Time
}

// AtStart returns what a new session is told: its branch's handoff, and the last lines of the index.
func (d *Desk) AtStart(ctx context.Context) (Injection, error) {
	h, err := d.opening(ctx)
	if err != nil {
		return Injection{}, err
	}
	lines, err := d.index(ctx)
	if err != nil {
		return Injection{}, err
	}
	lines = slices.DeleteFunc(slices.Clone(lines), func(line session.IndexLine) bool {
		return line.Dropped || line.Key == d.Self || slices.ContainsFunc(h.Named, func(m mention) bool { return m.Key == line.Key })
	})
	text, heading := h.Text, "## Recent Sessions in This Project (`baton show REF` opens one)\n"
	if text == "" && d.View.Unread > 0 {
		text = d.unreadNote()[0] + "\n"
	}
	for _, line := range lines[:min(indexLines, len(lines))] {
		if next := text + heading + "- " + IndexText(line) + "\n"; len(next)+session.FenceSize <= MostInjected {
			text, heading = next, ""
		}
	}
	switch {
	case text == "":
		return Injection{}, nil
	case len(h.Named) == 0:
		return Injection{Context: session.Fence(text), Notice: "baton: no earlier work on this branch; listed the project's recent sessions"}, nil
	}
	return Injection{Context: session.Fence(text), Notice: d.notice("handed over", h.Objective, h.Named[0]), Told: h.Latest}, nil
}

func (d *Desk) notice(verb, objective string, w mention) string {
	return fmt.Sprintf("baton: %s “%s” (%s, %s). Not wanted? baton drop %s", verb, prose.Clip(objective, 60), w.Agent, Age(w.Ended, d.Now), short(w.Ref()))
}

// AfterCompaction returns the session's own state, with what the user asked in their own words.
func (d *Desk) AfterCompaction(ctx context.Context) (Injection, error) {
	out, spoken, err := d.View.Outline(ctx, d.Self)
	if err != nil || !spoken {
		return Injection{}, err
	}
	// The session is in the middle of its turn: it is neither cut off nor to be told where to start.
	items := slices.DeleteFunc(slices.Clone(out.Whole.Items), func(item session.Item) bool {
		return item.Role == session.Unanswered || item.Section == session.Next && out.Whole.CutOff
	})
	head := "This session's own state, from before its context was compacted.\n"
	room := Size{Lines: 60, Bytes: MostInjected - session.FenceSize - len(head)}
	text := head + fit(slices.Concat(out.Standing, items), out.Whole.TouchedFiles, room, "baton show "+short(d.Self.Ref()))
	return Injection{Context: session.Fence(text), Notice: "baton: restored this session's state after the compaction"}, nil
}

// News returns what other sessions have done on the branch since this one was
// last told. If known is false it never was, and its own last turn stands in.
func (d *Desk) News(ctx context.Context, told time.Time, known bool) (Injection, error) {
	branch := d.Project.Branch()
	works, err := d.works(ctx, branch, time.Time{}, trunkWorks)
	if works = d.withoutSelf(relay(works)); err != nil || len(works) == 0 || known && !works[0].Ended.After(told) {
		return Injection{Told: told}, err
	}
	out, spoken, err := d.View.Outline(ctx, d.Self)
	if err != nil {
		return Injection{}, err
	}
	own, latest := out.Whole, works[0].Ended
	if !known {
		told = cmp.Or(own.Ended, latest)
	}
	// A session that has only talked since it was last mentioned is no news.
	works = slices.DeleteFunc(works, func(w session.Work) bool {
		return !w.Ended.After(told) || !w.Changed.After(told) && !w.Began.After(told) && !w.CutOff && !own.CutOff
	})
	if len(works) == 0 {
		return Injection{Told: latest}, nil
	}
	s := state{branch: branch, lead: works[0], beside: works[1:]}
	d.check(ctx, &s)
	sameTask := !spoken || own.CutOff || s.lead.Continues || !d.Project.IsTrunk(branch) || related(own, s.lead)
	s.lead.Items = slices.DeleteFunc(s.lead.Items, func(item session.Item) bool {
		return !sameTask && item.Section != session.Happened && (item.Role != session.IfUncommitted || item.Section != session.InProgress)
	})
	text := d.write(s, newsTitle, Cap).Text
	return Injection{Context: session.Fence(text), Notice: d.notice("passed on", s.lead.Objective, mention{s.lead.Key, s.lead.Ended}), Told: latest}, nil
}
