package notes

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/baton/baton/internal/ground"
	"github.com/baton/baton/internal/model"
	"github.com/baton/baton/internal/prose/literal"
	"github.com/baton/baton/internal/store"
	"github.com/baton/baton/session"
)

const instructions = `You keep the running notes of a work session between a user and an AI agent, for the agent to read when it has lost its context.
You get the notes so far and the newest part of the transcript. Return the whole notes anew, in at most %d bytes of text: copy the lines that still hold word for word, change or drop those that no longer do, and add what is new.
key_points: what was found out or achieved, and the user's requirements.
decisions_made: what was chosen or ruled out, and why.
open_items: what is still to be done or answered.
context: what else is needed to go on. Files, commits and test results are listed for you.
` + ground.Rules

const schema = `{"type":"object","properties":{"key_points":` + ground.ListSchema + `,"decisions_made":` + ground.ListSchema +
	`,"open_items":` + ground.ListSchema + `,"context":` + ground.ListSchema +
	`},"required":["key_points","decisions_made","open_items","context"],"additionalProperties":false}`

// fieldOf returns a section's name in the schema.
func fieldOf(section session.Section) string {
	return strings.ReplaceAll(strings.ToLower(string(section)), " ", "_")
}

// scribe has a model rewrite its own earlier lines from the events that it has not seen.
type scribe struct {
	client *model.Client
	items  []session.Item
	// read is the last event that items take into account.
	read       int
	persons    []session.Item
	transcript *ground.Transcript
}

// gather loads the new events, and the few old ones that the model's lines rest on.
func (s *scribe) gather(ctx context.Context, r store.Reader, record store.Record, orders []literal.Order) error {
	var events []session.Event
	collect := func(e session.Event) error {
		events = append(events, e)
		return nil
	}
	if err := store.Despite(r.Events(ctx, store.Everywhere(), record, s.read+1, record.LastSeq, collect)); err != nil {
		return err
	}
	// The lines may tell of a turn that has since been taken back.
	if s.read > 0 && slices.ContainsFunc(events, func(e session.Event) bool { return e.Kind == session.Rewind }) {
		s.items, s.read = nil, 0
		return s.gather(ctx, r, record, orders)
	}
	var cited []int
	for _, item := range s.items {
		for _, id := range item.Events {
			found, err := r.EventsNamed(ctx, store.Everywhere(), record, id)
			if err != nil {
				return err
			}
			for _, at := range found {
				if at.Seq <= s.read && !slices.Contains(cited, at.Seq) {
					cited = append(cited, at.Seq)
				}
			}
		}
	}
	for _, seq := range cited {
		if err := store.Despite(r.Events(ctx, store.Everywhere(), record, seq, seq, collect)); err != nil {
			return err
		}
	}
	slices.SortFunc(events, func(a, b session.Event) int { return a.Seq - b.Seq })
	s.transcript = ground.Of(events, orders...)
	return nil
}

// write asks the model. After an error, items and read are as the last good reply left them.
func (s *scribe) write(ctx context.Context, size int) error {
	return s.transcript.Fold(ctx, s.client, ground.Fold{
		After:   s.read,
		Request: model.Request{Purpose: "notes", System: fmt.Sprintf(instructions, size/2), Schema: json.RawMessage(schema), Temperature: new(0.2)},
		SoFar:   s.soFar,
		Take:    s.take,
	})
}

func (s *scribe) soFar(room int) string {
	text := ""
	add := func(heading, line string) {
		if strings.Contains(text, heading) {
			heading = ""
		}
		if len(text)+len(heading)+len(line) <= room {
			text += heading + line
		}
	}
	for _, item := range s.items {
		add("The notes so far:\n", fmt.Sprintf("%s: %s (events %v)\n", fieldOf(item.Section), item.Text, s.transcript.Numbers(item.Events)))
	}
	for _, item := range s.persons {
		add("The user's own notes, which you must neither repeat nor contradict:\n", item.Text+"\n")
	}
	return text
}

func (s *scribe) take(piece ground.Piece, reply string) error {
	var lists map[string]json.RawMessage
	if json.Unmarshal([]byte(reply), &lists) != nil {
		return model.BadReply
	}
	var items []session.Item
	for _, section := range sections {
		var statements []ground.Statement
		if list := lists[fieldOf(section)]; list != nil && json.Unmarshal(list, &statements) != nil {
			return model.BadReply
		}
		for _, said := range statements {
			if item, ok := s.check(section, said); ok {
				items = append(items, item)
			}
		}
	}
	// An answer of which nothing holds must not wipe the notes.
	if len(items) == 0 {
		return model.BadReply
	}
	s.items, s.read = items, piece.Through
	return nil
}

// check returns a statement as an item, unless it is invented or rests on tool output.
func (s *scribe) check(section session.Section, said ground.Statement) (session.Item, bool) {
	item := session.Item{Section: section, Status: statusIn(section), Rank: rankModel, Generated: true}
	if i := slices.IndexFunc(s.items, func(old session.Item) bool { return old.Text == said.Text }); i >= 0 {
		item.Text, item.Origin, item.Events = said.Text, s.items[i].Origin, s.items[i].Events
		return item, true
	}
	claim, ok := s.transcript.Check(said.Text, said.Events)
	item.Text, item.Origin, item.Events = claim.Text, claim.Origin, claim.Events
	return item, ok && claim.Origin != session.FromTool
}

// complete adds the model's lines to a draft by the rules. Of those it leaves the
// facts of the tool calls, or all of them if the model has failed.
func (s *scribe) complete(d *draft, failure error) {
	d.ModelRead, d.byModel = s.read, s.items
	if failure == nil {
		d.Writer = s.client.ID
	} else {
		// Only the kind of fault is stored, since a server's own words may quote the session.
		fault := model.Broken
		_ = errors.As(failure, &fault)
		d.Warning = fmt.Sprintf("%s %s, so the rules wrote the last update; %s", s.client.ID, fault, s.client.Remedy(fault))
	}
	d.byRules = slices.DeleteFunc(d.byRules, func(item session.Item) bool {
		isFact := item.Rank >= rankModel || item.Section == session.Background
		return !isFact && failure == nil || item.Section != session.Background && repeats(item, s.items)
	})
}
