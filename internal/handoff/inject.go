package handoff

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/baton/baton/internal/ingest"
	"github.com/baton/baton/internal/memory"
	"github.com/baton/baton/internal/prose"
	"github.com/baton/baton/internal/store"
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
	// Era is the store's when Context was read from it. Whoever opened the store sets it.
	Era store.Era
}

// AtStart returns what a new session is told: its branch's handoff, memories, and the last lines of the index.
func (d *Desk) AtStart(ctx context.Context) (Injection, error) {
	h, err := d.opening(ctx)
	if err != nil {
		return Injection{}, err
	}
	return d.tellAtStart(ctx, h)
}

func (d *Desk) tellAtStart(ctx context.Context, h saved) (Injection, error) {
	g, err := d.greet(ctx, h)
	return d.injection(g), err
}

// greeting is a handoff whose text has the memories and the index added.
type greeting struct {
	saved
	HasMemories bool
}

func (d *Desk) greet(ctx context.Context, h saved) (greeting, error) {
	lines, err := d.index(ctx)
	if err != nil {
		return greeting{}, err
	}
	lines = slices.DeleteFunc(slices.Clone(lines), func(line session.IndexLine) bool {
		return line.Dropped || line.Key == d.Self || slices.ContainsFunc(h.Named, func(m mention) bool { return m.Key == line.Key })
	})
	text, heading := h.Text, "## Recent Sessions in This Project (`baton show REF` opens one)\n"
	if text == "" && d.View.Unread > 0 && d.chat == nil {
		text = d.unreadNote()[0] + "\n"
	}
	memories, err := d.memories(ctx, text)
	if err != nil {
		return greeting{}, err
	}
	text += memories
	for _, line := range lines[:min(indexLines, len(lines))] {
		if next := text + heading + "- " + IndexText(line) + "\n"; len(next)+session.FenceSize <= MostInjected {
			text, heading = next, ""
		}
	}
	h.Text = text
	return greeting{h, memories != ""}, nil
}

func (d *Desk) injection(g greeting) Injection {
	switch {
	case g.Text == "":
		return Injection{}
	case len(g.Named) > 0:
		return Injection{Context: session.Fence(g.Text), Notice: d.notice("handed over", g.Objective, g.Named[0]), Told: g.Latest}
	case g.HasMemories:
		return Injection{Context: session.Fence(g.Text), Notice: "baton: no earlier work on this branch; passed on the memories that you approved"}
	}
	return Injection{Context: session.Fence(g.Text), Notice: "baton: no earlier work on this branch; listed the project's recent sessions"}
}

// memories returns those that bear most on a text, in the room that it leaves.
func (d *Desk) memories(ctx context.Context, text string) (string, error) {
	about := text + " " + d.Project.Branch() + " " + d.subfolder()
	return memory.Brief(ctx, d.View.Reader, d.View.Scope, d.Self.Agent, about, MostInjected-session.FenceSize-len(text))
}

func (d *Desk) notice(verb, objective string, w mention) string {
	return fmt.Sprintf("baton: %s “%s” (%s, %s). Not wanted? baton drop %s", verb, prose.Clip(objective, 60), w.Agent, Age(w.Ended, d.Now), short(w.Ref()))
}

// AfterCompaction returns the session's own state, with what the user asked in their own words.
// amend has the last word on its items, before they are fitted to the room.
func (d *Desk) AfterCompaction(ctx context.Context, amend func([]session.Item) []session.Item) (Injection, error) {
	out, spoken, err := d.View.Outline(ctx, d.Self)
	if err != nil || !spoken {
		return Injection{}, err
	}
	s := state{branch: out.Whole.Branch, lead: out.Whole}
	taker, taken, err := d.takerOf(ctx, out.Whole)
	if err != nil {
		return Injection{}, err
	}
	if taken {
		s.notes = []string{"Another session has since taken this work up: " + strings.TrimSpace(strings.TrimPrefix(d.gist(taker), "- "))}
	}
	d.check(ctx, &s)
	// In the middle of its turn, the session is neither cut off nor to be told where to start.
	// Nor is it once another has moved the work on.
	items := slices.DeleteFunc(slices.Clone(s.lead.Items), func(item session.Item) bool {
		return item.Role == session.Unanswered || item.Section == session.Next && (out.Whole.CutOff || taken)
	})
	head := strings.Join(slices.Insert(s.notes, 0, "This session's own state, from before its context was compacted."), "\n") + "\n"
	memories, err := d.memories(ctx, out.Whole.Objective)
	if err != nil {
		return Injection{}, err
	}
	if items, err = ingest.Unstruck(ctx, d.View.Reader, out.Whole, amend(slices.Concat(out.Standing, items))); err != nil {
		return Injection{}, err
	}
	room := Size{Lines: 60, Bytes: MostInjected - session.FenceSize - len(head) - len(memories)}
	text := head + fit(items, out.Whole.TouchedFiles, room, "baton show "+short(d.Self.Ref())) + memories
	return Injection{Context: session.Fence(text), Notice: "baton: restored this session's state after the compaction"}, nil
}

// takerOf returns the newest session that took up own, unless own has changed something since.
func (d *Desk) takerOf(ctx context.Context, own session.Work) (taker session.Work, taken bool, err error) {
	works, err := d.works(ctx, own.Branch, time.Time{}, trunkWorks)
	for i, w := range relay(works) {
		if j := predecessor(works, works[i]); j >= 0 && works[j].Key == own.Key && w.Ended.After(own.Changed) {
			return w, true, err
		}
	}
	return taker, false, err
}
