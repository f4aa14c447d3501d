package monitor

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/baton/baton/internal/ground"
	"github.com/baton/baton/internal/model"
	"github.com/baton/baton/internal/prose"
	"github.com/baton/baton/internal/store"
	"github.com/baton/baton/session"
)

const (
	instructions = `You keep an AI assistant's memory of %s, for it to read when its session has begun afresh.
You get what is known already and the newest part of the chat. Return only what is new and will matter later, at most five lines a list. Name people as the transcript does.
%s` + ground.Rules
	listSchema = `{"type":"array","items":{"type":"object","properties":{"text":{"type":"string"},"events":{"type":"array","items":{"type":"integer"}}},` +
		`"required":["text","events"],"additionalProperties":false}}`
	// mostWritten is how many of a model's lines a section keeps.
	mostWritten = 10
)

// field is a list that the model is asked for.
type field struct {
	name    string
	section session.Section
	asks    string
}

func (p *profile) fields() (about string, fields []field) {
	fields = []field{
		{"summary", summary, "what happened, what was agreed, and what is still open."},
		{"details", details, "lasting facts that people gave about themselves and their plans."},
		{"preferences", preferences, "what people like, dislike and want of the assistant."},
		{"topics", topics, "what was talked about."},
	}
	switch {
	case p.isOwner():
		return "its owner", fields
	case p.isGroup():
		return "a group chat", append(fields,
			field{"dynamics", dynamics, "who leads, helps or disagrees with whom."},
			field{"styles", whoTalksHow, "how each person writes."},
			field{"culture", culture, "the group's languages, customs and running jokes."})
	}
	return "one contact", append(fields, field{"style", style, "how they write, and how they like to be answered."})
}

func (p *profile) request() model.Request {
	about, fields := p.fields()
	var asks string
	var properties, names []string
	for _, f := range fields {
		asks += f.name + ": " + f.asks + "\n"
		properties, names = append(properties, `"`+f.name+`":`+listSchema), append(names, `"`+f.name+`"`)
	}
	schema := `{"type":"object","properties":{` + strings.Join(properties, ",") + `},"required":[` + strings.Join(names, ",") + `],"additionalProperties":false}`
	return model.Request{Purpose: "monitor", System: fmt.Sprintf(instructions, about, asks), Schema: json.RawMessage(schema), Temperature: new(0.2)}
}

// enrich has a model read what it has not seen of a profile's latest sessions. What it
// has read stays read if it then fails, and the rest waits in the archive for the next time.
func (k keeper) enrich(ctx context.Context, client *model.Client, s subject) error {
	const latestSessions = 3
	// The era is read before anything that an erasure could outdate.
	era, err := k.store.Era(ctx)
	if err != nil {
		return err
	}
	p := k.profile(s)
	sessions, err := p.sessions(ctx, k.store.Reader)
	if err != nil {
		return err
	}
	for _, record := range latest(sessions, latestSessions) {
		at := p.Cursors[record.ID]
		if at == nil || at.Model >= record.LastSeq {
			continue
		}
		var events []session.Event
		if err := p.each(ctx, k.store.Reader, record, at.Model, new(false), func(e session.Event) { events = append(events, e) }); err != nil {
			return err
		}
		transcript := ground.Of(events)
		err := transcript.Fold(ctx, client, ground.Fold{
			After: at.Model, Request: p.request(), SoFar: p.soFar,
			Take: func(piece ground.Piece, reply string) error {
				if err := p.take(transcript, record.Key, reply); err != nil {
					return err
				}
				return k.keepWritten(ctx, era, p, record.ID, piece.Through)
			},
		})
		if err != nil {
			return err
		}
	}
	return nil
}

func (p *profile) soFar(room int) string {
	const heading = "Known already:\n"
	text := ""
	for _, item := range slices.Backward(p.Written) {
		if len(heading)+len(text)+len(item.Text) < room {
			text += item.Text + "\n"
		}
	}
	if text == "" {
		return ""
	}
	return heading + text
}

// take adds those of a reply's statements that the transcript bears out, each in place of any that it outdates.
func (p *profile) take(transcript *ground.Transcript, from session.Key, reply string) error {
	var lists map[string]json.RawMessage
	if json.Unmarshal([]byte(reply), &lists) != nil {
		return model.BadReply
	}
	_, fields := p.fields()
	for _, f := range fields {
		var statements []struct {
			Text   string `json:"text"`
			Events []int  `json:"events"`
		}
		if list := lists[f.name]; list != nil && json.Unmarshal(list, &statements) != nil {
			return model.BadReply
		}
		for _, said := range statements {
			claim, ok := transcript.Check(said.Text, said.Events)
			if !ok || claim.Origin == session.FromTool {
				continue
			}
			stance, others := prose.StanceOf(claim.Text), 0
			for i, old := range slices.Backward(p.Written) {
				if old.Section != f.section {
					continue
				}
				if others++; others >= mostWritten || stance.Same(prose.StanceOf(old.Text)) || stance.Denies(prose.StanceOf(old.Text)) {
					p.Written, others = slices.Delete(p.Written, i, i+1), others-1
				}
			}
			p.Written = append(p.Written, session.Item{Section: f.section, Text: claim.Text, Origin: claim.Origin, Events: claim.Events, From: &from, Generated: true})
		}
	}
	return nil
}

// keepWritten saves a model's lines into the profile as it now is, since a worker may have added to that.
func (k keeper) keepWritten(ctx context.Context, era store.Era, from *profile, id string, through int) error {
	return k.writing(ctx, func() error {
		if now, err := k.store.Era(ctx); err != nil {
			return err
		} else if now != era {
			return store.ErrErased
		}
		p := k.profile(from.subject)
		if p.Cursors[id] == nil || !slices.Equal(p.Unprofiled, from.Unprofiled) {
			return errors.New("the rules were changed meanwhile")
		}
		p.Written, p.Cursors[id].Model = from.Written, through
		return k.save(p)
	})
}
