package search

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/baton/baton/internal/handoff"
	"github.com/baton/baton/internal/ingest"
	"github.com/baton/baton/internal/memory"
	"github.com/baton/baton/internal/store"
	"github.com/baton/baton/session"
)

// Shown is a session or some of its events, with the ways on from there.
type Shown struct {
	session.Session
	Ref  string `json:"ref"`
	Text string `json:"text"`
	// Episode is set for a whole session.
	Episode *session.Episode `json:"episode,omitempty"`
	// Items are those of the episode that rest on a range of events.
	Items []session.Item `json:"items"`
	// Memories are those that rest on the events. Memory is set, and little else, if the REF names one.
	Memories []session.Memory `json:"memories"`
	Memory   *memory.Case     `json:"memory,omitempty"`
	// Missing says why some of the events are not there, if they are not.
	Missing string `json:"missing,omitempty"`
	// Previous and Next are the REFs of the chunks on either side of a range.
	Previous  string          `json:"previous,omitempty"`
	Next      string          `json:"next,omitempty"`
	Chunks    int             `json:"chunks"`
	Subagents []string        `json:"subagents"`
	Events    []session.Event `json:"events"`
}

var errEnough = errors.New("enough has been read")

// Show returns what a REF names. It stops reading events once the text is longer than enough.
func (s Searcher) Show(ctx context.Context, ref string, enough int) (Shown, error) {
	scope := s.Here
	if s.Reach != OwnProject {
		scope = store.Scope{AllProjects: true, Audience: s.Here.Audience}
	}
	if m, err := s.Reader.Memory(ctx, scope, ref); err == nil {
		return s.showMemory(ctx, scope, m)
	}
	if doc, ok := s.showDoc(ctx, scope, ref); ok {
		return doc, nil
	}
	target, err := Resolve(ctx, s.Reader, scope, ref)
	if err != nil {
		return Shown{}, err
	}
	record := target.Session
	if !scope.Hears(record.Audience) {
		record.Title, record.Name = "", "" // they may come from another audience's turns
	}
	if target.Chunk > 0 {
		target.From, target.To = s.Chunks.Range(target.Chunk)
	}
	if target.From > 0 && record.IsReported() {
		return Shown{}, fmt.Errorf("the transcript of session %s is on %s; baton show %[1]s gives what is here", record.Ref(), record.Device)
	} else if target.From > record.LastSeq {
		return Shown{}, fmt.Errorf("session %s ends at event %d, in chunk c%d", record.Ref(), record.LastSeq, s.Chunks.Count(record.LastSeq))
	}
	out := Shown{
		Session: record.Session, Ref: record.Ref(), Chunks: s.Chunks.Count(record.LastSeq),
		Items: []session.Item{}, Subagents: []string{}, Events: []session.Event{},
	}
	var conversation strings.Builder
	whole := target.From == 0
	if whole {
		target.From, target.To = 1, record.LastSeq
	}
	err = s.Reader.Events(ctx, scope, record, target.From, target.To, func(e session.Event) error {
		out.Events = append(out.Events, e)
		// A whole session is shown as its conversation; a range has the tool calls too.
		if conversation.Len() <= enough && (!whole || e.Kind == session.Prompt || e.Kind == session.Noted || e.Kind == session.Reply && !e.Interim) {
			writeEvent(&conversation, e)
		}
		if conversation.Len() > enough && !whole {
			return errEnough
		}
		return nil
	})
	if errors.Is(err, errEnough) {
		err = nil
	}
	if err := out.noteGaps(ctx, s.Reader, target, whole, err); err != nil {
		return out, err
	}
	episode, files, err := s.EpisodeOf(ctx, scope, record)
	if err != nil {
		return out, err
	}
	if err := out.linkMemories(ctx, s.Reader, scope); err != nil {
		return out, err
	}
	if whole {
		err = out.describeWhole(ctx, s.Reader, scope, record, episode, files)
	} else {
		out.describeRange(s.Chunks, target, episode)
	}
	out.Text = heading(record) + out.Text + conversation.String()
	return out, err
}

// EpisodeOf returns a session's episode as it stands, and its files, from the work that is in scope.
func (s Searcher) EpisodeOf(ctx context.Context, scope store.Scope, record store.Record) (session.Episode, []string, error) {
	outline, _, err := ingest.Stored(s.Reader, scope).Outline(ctx, record.Key)
	if slices.ContainsFunc(outline.Branches, func(w session.Work) bool { return !scope.Covers(w.Place) }) {
		return session.Episode{Items: []session.Item{}}, nil, err
	}
	return ingest.EpisodeOf(record, outline), outline.Whole.TouchedFiles, err
}

func heading(s store.Record) string {
	text := fmt.Sprintf("Session %s (%s), %s to %s\n", s.ID, s.Agent, s.Began.Local().Format(time.DateTime), s.Ended.Local().Format(time.DateTime))
	for _, link := range [][2]string{{"Title", s.Title}, {"Conversation", s.Conversation}, {"With", s.Name}, {"Subagent of", s.Parent}, {"Fork of", s.ForkOf}, {"Recorded", s.Mark()}} {
		if link[1] != "" {
			text += link[0] + ": " + link[1] + "\n"
		}
	}
	return text
}

func (out *Shown) describeWhole(ctx context.Context, r store.Reader, scope store.Scope, s store.Record, episode session.Episode, files []string) error {
	out.Episode = &episode
	subagents, err := r.Subagents(ctx, s.Key)
	for _, sub := range subagents {
		if !scope.Hears(sub.Audience) || scope.Confined && !scope.Covers(session.Place{Project: sub.Project}) {
			continue
		}
		out.Subagents = append(out.Subagents, sub.Ref())
		out.Text += "Subagent: " + sub.Ref() + "\n"
	}
	if s.IsReported() {
		out.Text += "Its transcript is not on this device.\n"
	} else if len(out.Events) > 0 {
		out.Text += fmt.Sprintf("Numbers in brackets are events. With tool calls and output: %s:1-%d, or in chunks, %[1]s:c1 to c%[3]d.\n", out.Ref, s.LastSeq, out.Chunks)
	}
	var items []session.Item
	for _, item := range episode.Items {
		if i := slices.IndexFunc(out.Events, restsOn(item)); i >= 0 {
			item.Text += fmt.Sprintf(" [%d]", out.Events[i].Seq)
		}
		if item.Section != session.Story && item.Section != session.Said {
			items = append(items, item)
		}
	}
	out.Text += handoff.Render(items, files)
	return err
}

func restsOn(item session.Item) func(session.Event) bool {
	return func(e session.Event) bool { return slices.Contains(item.Events, e.ID) }
}

func (out *Shown) describeRange(chunks Chunking, t Target, episode session.Episode) {
	// The links step over the overlap, so that following them repeats little.
	if t.From > 1 {
		before, _ := chunks.around(t.From - 1)
		out.Previous = fmt.Sprintf("%s:c%d", out.Ref, before)
		out.Text += "Before: " + out.Previous + ". "
	}
	if t.To < t.Session.LastSeq {
		_, after := chunks.around(t.To + 1)
		out.Next = fmt.Sprintf("%s:c%d", out.Ref, min(after, out.Chunks))
		out.Text += "After: " + out.Next + ". "
	}
	out.Text += "The whole session: " + out.Ref + ".\n"
	for _, item := range episode.Items {
		if item.Section != session.Story && item.Section != session.Said && item.Section != session.Happened && slices.ContainsFunc(out.Events, restsOn(item)) {
			out.Items = append(out.Items, item)
			out.Text += fmt.Sprintf("Kept under %s: %s\n", item.Section, item.Text)
		}
	}
}
