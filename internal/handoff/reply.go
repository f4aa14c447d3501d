package handoff

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"github.com/baton/baton/internal/agent/jsonl"
	"github.com/baton/baton/internal/store"
	"github.com/baton/baton/session"
)

// Reply is what an agent said at the end of a turn.
type Reply struct {
	// Text is Body under a line that says who wrote it and when. It is empty if there is no reply.
	Text string `json:"text"`
	Body string `json:"body"`
	session.Key
	// Ref names the reply's events.
	Ref    string    `json:"ref"`
	Branch string    `json:"branch"`
	Time   time.Time `json:"time,omitzero"`

	from, to int
}

// LastReply returns the last reply that ended a turn on a branch, whole. It leaves out
// d.Self's, and with an agent those of all others. An empty branch is the one checked out.
func (d *Desk) LastReply(ctx context.Context, branch, agent string) (Reply, error) {
	if branch == "" {
		branch = d.Project.Branch()
	}
	records, err := d.View.Latest(ctx)
	if err != nil {
		return Reply{}, err
	}
	leftOut := map[session.Key]bool{d.Self: true}
	for _, s := range records {
		leftOut[s.Key] = leftOut[s.Key] || s.Dropped
	}
	var last Reply
	var author store.Record
	names := d.Names(branch)
	for _, s := range records {
		if last.Body != "" && !s.Ended.After(last.Time) {
			break
		}
		// A subagent that is not a run of its own, as Codex's reviewer is, speaks only to its parent.
		unheard := s.Parent != "" && (!s.Scripted || leftOut[session.Key{Agent: s.Agent, Source: s.Source, ID: s.Parent}])
		if leftOut[s.Key] || unheard || agent != "" && s.Agent != agent {
			continue
		}
		r, err := d.lastReplyOf(ctx, s, names)
		if err != nil {
			return Reply{}, err
		}
		if r.Body != "" && (s.Parent == "" || !isForAProgram(r.Body)) && (last.Body == "" || r.Time.After(last.Time)) {
			last, author = r, s
		}
	}
	if last.Branch = branch; last.Body == "" {
		return last, nil
	}
	last.Key, last.Ref = author.Key, fmt.Sprintf("%s:%d", author.Ref(), last.from)
	if last.to > last.from {
		last.Ref += fmt.Sprintf("-%d", last.to)
	}
	head := "Last reply"
	if branch != "" {
		head += " on " + short(branch)
	}
	head += fmt.Sprintf(", from %s %s (%s).", last.Agent, Age(last.Time, d.Now), short(last.Ref))
	last.Text = strings.Join(slices.Concat([]string{head}, d.unreadNote(), []string{"", last.Body, ""}), "\n")
	return last, nil
}

// isForAProgram spots the JSON in which a subagent answers its agent, as when it approves a command. A review is JSON too.
func isForAProgram(reply string) bool {
	return jsonl.IsRecord(reply) && !gjson.Get(reply, "findings").Exists()
}

// lastReplyOf reads ever more of the end of a session, until it finds a reply on one of the branches.
func (d *Desk) lastReplyOf(ctx context.Context, s store.Record, branches []string) (Reply, error) {
	if on, err := d.View.WasOn(ctx, s, branches); err != nil || !on {
		return Reply{}, err
	}
	for span := 64; ; span *= 8 {
		from := max(1, s.LastSeq-span)
		events, err := d.View.EventsFrom(ctx, s, from)
		if err != nil {
			return Reply{}, err
		}
		for _, r := range slices.Backward(turnEnds(events)) {
			// One at the very start of the span may have begun before it.
			if (len(branches) == 0 || slices.Contains(branches, r.Branch)) && (r.from > from || from == 1) {
				return r, nil
			}
		}
		if from == 1 {
			return Reply{}, nil
		}
	}
}

// turnEnds returns the replies that no tool call followed at once, and that the user did not take back.
func turnEnds(events []session.Event) (replies []Reply) {
	var prompts []int // how many replies came before each prompt
	trailing := false // nothing has been said or done since the last reply
	for _, e := range events {
		switch {
		case e.Kind == session.Reply && !e.Interim:
			if !trailing {
				replies = append(replies, Reply{from: e.Seq})
			}
			r := &replies[len(replies)-1]
			r.Body, r.Branch, r.Time, r.to, trailing = strings.TrimSpace(r.Body+"\n\n"+e.Text), e.Branch, e.Time, e.Seq, true
			continue
		case e.Kind == session.Observed && e.Delta.Moment == session.TurnEnded && trailing:
			replies[len(replies)-1].Branch = e.Branch // the hook knows better than an agent that names it only at the start
		case e.Kind == session.Observed:
			continue
		case e.Kind == session.Prompt:
			prompts = append(prompts, len(replies))
		case e.Kind == session.Rewind && len(prompts) == 0:
			replies = nil
		case e.Kind == session.Rewind:
			replies, prompts = replies[:prompts[len(prompts)-1]], prompts[:len(prompts)-1]
		case trailing && (e.Kind == session.Call || e.Kind == session.Plan):
			replies = replies[:len(replies)-1]
		}
		trailing = false
	}
	return replies
}
