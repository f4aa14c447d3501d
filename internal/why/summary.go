package why

import (
	"context"
	"slices"

	"github.com/baton/baton/internal/digest"
	"github.com/baton/baton/internal/ingest"
	"github.com/baton/baton/session"
)

// summaryShown is how many of a model's statements are told of a session.
const summaryShown = 4

// told is a model's statement, with the event that it rests on and the prompt that opened that turn.
type told struct {
	text      string
	seq, turn int
}

// loadSummary reads the reasons that a model has given for a session's work, if one has.
func (q *inquiry) loadSummary(ctx context.Context, h *history) error {
	c, err := q.reader.Compression(ctx, h.record)
	if err != nil || len(c.Readings) == 0 {
		return err
	}
	view := ingest.Stored(q.reader, q.scope)
	out, _, err := view.Outline(ctx, h.record.Key)
	if err != nil {
		return err
	}
	events, err := view.EventsFrom(ctx, h.record, 1)
	for _, e := range events {
		if e.Kind == session.Prompt {
			h.prompts = append(h.prompts, e.Seq)
		}
	}
	for _, item := range slices.Concat(out.Whole.Items, out.Reasons) {
		if !item.Generated || item.Section != session.Decided && item.Section != session.Rationale {
			continue
		}
		if i := slices.IndexFunc(events, func(e session.Event) bool { return e.ID == item.Events[0] }); i >= 0 {
			h.summary = append(h.summary, told{item.Text, events[i].Seq, h.turnOf(events[i].Seq)})
		}
	}
	return err
}

func (h *history) turnOf(seq int) int {
	turn, _ := slices.BinarySearch(h.prompts, seq+1)
	return turn
}

// summaryOf returns the latest of the model's reasons that rest on the turns of some edits, or of the commits that were picked.
func (h *history) summaryOf(edits []*digest.Edit) (quotes []Quote) {
	var marks []digest.Mark
	for _, e := range edits {
		marks = append(marks, e.Mark)
	}
	for _, c := range h.made {
		marks = append(marks, c.Mark)
	}
	for _, t := range h.summary {
		if slices.ContainsFunc(marks, func(m digest.Mark) bool { return m.Session == h.record.Key && h.turnOf(m.Seq) == t.turn }) {
			quotes = append(quotes, Quote{Text: t.text, Ref: refOf(digest.Mark{Session: h.record.Key, Seq: t.seq})})
		}
	}
	return quotes[max(0, len(quotes)-summaryShown):]
}
