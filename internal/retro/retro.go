// Package retro turns past sessions into solution docs.
//
// [Examine] lists sessions and finds what each has to teach, and [Writer.File]
// puts that in a library. [Hindsight.Retain] and [Adviser.Suggest] then pass the library on.
package retro

import (
	"cmp"
	"context"
	"errors"
	"slices"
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
		return s.Parent != "" || s.IsReported() || s.Type == session.SubagentChat || s.Agent == session.ConsultAgent || q.Agent != "" && s.Agent != q.Agent || s.Ended.Before(q.Since)
	})
	slices.Reverse(listed)
	slices.SortStableFunc(listed, func(a, b store.Record) int { return b.Ended.Compare(a.Ended) })
	findings := []*Finding{}
	for _, s := range listed {
		if len(findings) == q.Limit {
			break
		}
		found, err := x.examine(ctx, s)
		// A doc of what is left might miss the fix, or its undoing.
		damaged := errors.Is(err, store.ErrDamaged)
		if damaged {
			found = describe(s, nil)
			found.Reason = err.Error()
		} else if err != nil {
			return nil, err
		}
		if damaged || found.Messages+found.ToolCalls > 0 {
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
		found.Reason = "nothing was asked or done"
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
	found.Title = cmp.Or(found.Title, prose.Clip(whole.request(), titleShown))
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
	const shortSession, doubt = 3, 2
	candidates := []*facts{factsOf(tasks[0], title)}
	for _, task := range tasks[1:] {
		candidates = append(candidates, factsOf(task, ""))
	}
	for i, f := range candidates {
		own := f.classify()
		if own.kind == solution.BugFix && i+1 < len(candidates) && f.isUndoneBy(candidates[i+1]) {
			own = skipped("no resolution: the user said that it still did not work")
		}
		// Among many tasks, some will show a few signs by chance.
		if len(tasks) > shortSession && own.weight > 0 && (own.weight < convincing+doubt || own.kind == solution.BugFix && !f.named && f.proof == nil) {
			own = skipped("many small tasks, none with enough to keep")
		}
		if best == nil || own.weight > v.weight || v.weight == 0 && len(f.Deeds) > len(best.Deeds) {
			best, v = f, own
		}
	}
	if i := slices.Index(candidates, best); i > 0 && v.kind == solution.BugFix && best.goesOnWith(candidates[i-1]) {
		best.From, best.Asks = candidates[i-1].From, slices.Concat(candidates[i-1].Asks[:1], best.Asks)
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

// struck returns a test for the sentences of a session that a person has struck from its handoff.
func (x *examiner) struck(s store.Record) func(event, text string) bool {
	work := session.Work{Key: s.Key, Place: session.Place{Project: s.Project, Audience: s.Audience}, Ended: s.Ended}
	return func(event, text string) bool {
		return slices.ContainsFunc(x.strikes, func(strike session.Strike) bool {
			return strike.Status != session.Restored && ingest.StruckBy(strike, work)(session.Item{Text: text, Events: []string{event}})
		})
	}
}
