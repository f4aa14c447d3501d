package retro

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/baton/baton/internal/prose"
	"github.com/baton/baton/internal/solution"
	"github.com/baton/baton/internal/store"
	"github.com/baton/baton/session"
)

// Finding is a session and what came of it.
type Finding struct {
	session.Key
	Ref   string `json:"ref"`
	Title string `json:"title"`
	// Channel is where the session came from: cli, cron or a chat service.
	Channel   string    `json:"channel"`
	Began     time.Time `json:"began,omitzero"`
	Ended     time.Time `json:"ended,omitzero"`
	Messages  int       `json:"messages"`
	ToolCalls int       `json:"tool_calls"`
	// Cost is 0 where the agent records none.
	Cost float64 `json:"cost_usd"`

	Task         string         `json:"task"`
	Resolution   string         `json:"resolution"`
	Tools        map[string]int `json:"tools"`
	UserMessages []string       `json:"user_messages"`

	Type   solution.Type `json:"type"`
	Reason string        `json:"reason"`
	// Doc is the path of the session's doc, and Action what the run did to it.
	Doc    string `json:"doc"`
	Action Action `json:"action"`

	// lesson is nil for a session that deserves no doc.
	lesson *lesson
	// errors are those that the session met, mended or not.
	errors []string
}

func describe(s store.Record, events []session.Event) *Finding {
	const messageShown = 1000
	found := &Finding{
		Key: s.Key, Ref: s.Ref(), Title: s.Title, Channel: cmp.Or(s.Channel, "cli"), Began: s.Began, Ended: s.Ended, Cost: s.Cost,
		Tools: map[string]int{}, UserMessages: []string{}, Type: solution.None, Action: Skipped,
	}
	for _, e := range events {
		switch {
		case e.Kind == session.Prompt:
			found.Messages++
			found.UserMessages = append(found.UserMessages, prose.Clip(e.Text, messageShown))
		case e.Kind == session.Rewind:
			found.UserMessages = found.UserMessages[:max(0, len(found.UserMessages)-1)]
		case e.Kind == session.Reply:
			found.Messages++
		case e.Kind == session.Call && e.Tool != nil && e.Tool.Action != session.Script:
			found.ToolCalls++
			found.Tools[e.Tool.Name]++
		}
	}
	return found
}

// resolution is the start of the last reply, or where there is none, what the calls came to.
func (f *facts) resolution() string {
	const shown = 400
	var parts []string
	for _, s := range f.final {
		if s.Seq == f.final[len(f.final)-1].Seq {
			parts = append(parts, s.Text)
		}
	}
	for _, d := range f.Deeds {
		if len(f.final) == 0 && d.Commit != "" {
			parts = append(parts, "Committed: "+prose.Stop(d.Commit))
		} else if len(f.final) == 0 && d.Edits() {
			parts = append(parts, "Edited "+strings.Join(d.Files, ", ")+".")
		}
	}
	return prose.Clip(strings.Join(slices.Compact(parts), " "), shown)
}
