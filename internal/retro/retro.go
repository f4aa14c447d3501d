// Package retro turns past sessions into solution docs.
//
// [Examine] lists sessions and finds what each has to teach, and [Writer.File]
// puts that in a library. [Hindsight.Retain] and [Suggest] then pass the library on.
package retro

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"time"

	"github.com/baton/baton/internal/digest"
	"github.com/baton/baton/internal/ingest"
	"github.com/baton/baton/internal/prose"
	"github.com/baton/baton/internal/solution"
	"github.com/baton/baton/internal/store"
	"github.com/baton/baton/session"
)

// Query says which sessions to look back on.
type Query struct {
	Scope store.Scope
	Agent string
	Since time.Time
	Limit int
	// Only, if set, is the one session, which is taken for finished.
	Only session.Key
	// Caller is the session that asks, which is not finished.
	Caller session.Key
	Now    time.Time
	// UserHome is kept out of the docs.
	UserHome string
}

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

// Examine returns a finding for each of the latest sessions, newest first. A subagent's work counts as its parent's.
func Examine(ctx context.Context, r store.Reader, q Query) ([]*Finding, error) {
	x := examiner{Reader: r, Query: q, failed: map[session.Key][]string{}}
	var err error
	if x.all, err = r.Sessions(ctx, q.Scope); err != nil {
		return nil, err
	}
	if x.strikes, err = r.Strikes(ctx, q.Scope); err != nil {
		return nil, err
	}
	listed := slices.DeleteFunc(slices.Clone(x.all), func(s store.Record) bool {
		if s.Archived || q.Only.ID != "" {
			return s.Archived || s.Key != q.Only
		}
		return s.Parent != "" || s.LastSeq == 0 || s.Type == session.SubagentChat || s.Agent == session.ConsultAgent || q.Agent != "" && s.Agent != q.Agent || s.Ended.Before(q.Since)
	})
	slices.Reverse(listed)
	slices.SortStableFunc(listed, func(a, b store.Record) int { return b.Ended.Compare(a.Ended) })
	findings := []*Finding{}
	for _, s := range listed {
		if len(findings) == q.Limit {
			break
		}
		found, err := x.examine(ctx, s)
		if err != nil {
			return nil, err
		}
		if found.Messages+found.ToolCalls > 0 {
			findings = append(findings, found)
		}
	}
	return findings, nil
}

type examiner struct {
	store.Reader
	Query
	all     []store.Record
	strikes []session.Strike
	// failed holds the keys of the failures of those scheduled runs that have been read.
	failed map[session.Key][]string
}

func (x *examiner) eventsOf(ctx context.Context, s store.Record) (events []session.Event, err error) {
	err = x.Events(ctx, x.Scope, s, 1, s.LastSeq, func(e session.Event) error {
		events = append(events, e)
		return nil
	})
	return events, err
}

// withSubagents puts the calls of a session's subagents among its events, each under the number of the event before it.
func (x *examiner) withSubagents(ctx context.Context, s store.Record, events []session.Event) ([]session.Event, error) {
	subagents, err := x.Subagents(ctx, s.Key)
	for _, sub := range subagents {
		calls, err := x.eventsOf(ctx, sub)
		if err != nil {
			return nil, err
		}
		calls = slices.DeleteFunc(calls, func(e session.Event) bool {
			return e.Tool == nil || e.Tool.Action != session.Edit && e.Tool.Action != session.Run
		})
		at := slices.IndexFunc(events, func(e session.Event) bool { return e.Time.After(sub.Began) })
		if at < 1 {
			continue
		}
		for i := range calls {
			calls[i].Seq, calls[i].Tool.CallID = events[at-1].Seq, sub.ID+calls[i].Tool.CallID
		}
		events = slices.Insert(events, at, calls...)
	}
	return events, err
}

func (x *examiner) examine(ctx context.Context, s store.Record) (*Finding, error) {
	const stillAtWork = time.Hour
	events, err := x.eventsOf(ctx, s)
	if err != nil {
		return nil, err
	}
	found := describe(s, events)
	if events, err = x.withSubagents(ctx, s, events); err != nil {
		return nil, err
	}
	tasks := digest.Study(events)
	if len(tasks) == 0 {
		found.Reason = "nothing was said"
		return found, nil
	}
	f, v := bestOf(tasks, s.Title)
	whole := factsOf(joined(tasks), "")
	switch {
	case s.Dropped:
		v = skipped("it was dropped; baton drop --undo brings it back")
	case x.Only.ID == "" && (s.Agent == x.Caller.Agent && s.ID == x.Caller.ID || s.Open && x.Now.Sub(s.Ended) < stillAtWork):
		v = skipped("it is not over yet")
	case s.Type == session.CronChat:
		known, err := x.earlierFailures(ctx, s, len(whole.failures()) > 0)
		if err != nil {
			return nil, err
		}
		f, v = whole, whole.classifyRun(func(d digest.Deed) bool { return known[failureKey(d.Error)] })
	}
	found.Type, found.Reason, found.Task, found.Resolution = v.kind, v.reason, f.request(), f.resolution()
	found.Title = cmp.Or(found.Title, prose.Clip(found.Task, titleShown))
	c := newCensor(events, f.Task, x.UserHome, x.struck(s))
	for _, d := range whole.failures() {
		if d.Signature != "" && !beginnerErrors.inText(d.Error) {
			found.errors = append(found.errors, c.output(d.Error))
		}
	}
	if v.kind != solution.None {
		found.lesson = draw(s, f, v.kind, c, f.From == tasks[0].From)
	}
	return found, nil
}

// bestOf returns the task with the strongest claim to a doc, or else the one that did most.
func bestOf(tasks []digest.Task, title string) (best *facts, v verdict) {
	const shortSession = 3
	candidates := []*facts{factsOf(tasks[0], title)}
	for _, task := range tasks[1:] {
		candidates = append(candidates, factsOf(task, ""))
	}
	for _, f := range candidates {
		if own := f.classify(); best == nil || own.weight > v.weight || v.weight == 0 && len(f.Deeds) > len(best.Deeds) {
			best, v = f, own
		}
	}
	// A short session may be one matter, of which no request had all.
	if whole := factsOf(joined(tasks), title); v.weight == 0 && len(tasks) <= shortSession && whole.isBrief() && whole.classify().weight > 0 {
		return whole, whole.classify()
	}
	return best, v
}

func joined(tasks []digest.Task) digest.Task {
	whole := tasks[0]
	for _, task := range tasks[1:] {
		whole = whole.Join(task)
	}
	return whole
}

// earlierFailures returns the keys of those that the runs before one have met, if they are needed.
func (x *examiner) earlierFailures(ctx context.Context, run store.Record, needed bool) (map[string]bool, error) {
	const mostRuns = 500
	earlier := slices.DeleteFunc(slices.Clone(x.all), func(s store.Record) bool {
		return !needed || s.Project != run.Project || !s.Began.Before(run.Began)
	})
	known := map[string]bool{}
	for _, s := range earlier[max(0, len(earlier)-mostRuns):] {
		if _, read := x.failed[s.Key]; !read {
			events, err := x.eventsOf(ctx, s)
			if err != nil {
				return nil, err
			}
			x.failed[s.Key] = nil
			for _, task := range digest.Study(events) {
				// A failure stays new until a run has understood it.
				if f := factsOf(task, ""); f.classifyRun(func(digest.Deed) bool { return false }).weight > 0 {
					for _, d := range f.failures() {
						x.failed[s.Key] = append(x.failed[s.Key], failureKey(d.Error))
					}
				}
			}
		}
		for _, key := range x.failed[s.Key] {
			known[key] = true
		}
	}
	return known, nil
}

// struck returns a test for the sentences of a session that a person has struck from its handoff.
func (x *examiner) struck(s store.Record) func(event, text string) bool {
	work := session.Work{Key: s.Key, Place: session.Place{Project: s.Project, Audience: s.Audience}, Ended: s.Ended}
	return func(event, text string) bool {
		return slices.ContainsFunc(x.strikes, func(strike session.Strike) bool {
			return strike.Status != session.Restored && ingest.StruckBy(strike, work)(session.Item{Text: text, Events: []string{event}})
		})
	}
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

func (f *facts) request() string {
	if len(f.Asks) == 0 {
		return ""
	}
	return f.Asks[0].Gist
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
