// Package compress has a model write up a session that is over. What the events bear
// out of it becomes part of the session's snapshots and episode, through [ingest.View.Outline].
//
// [Load] gives a [Task], and [Task.Run] carries it out. No transaction is open while the model works.
package compress

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/baton/baton/internal/config"
	"github.com/baton/baton/internal/digest"
	"github.com/baton/baton/internal/ground"
	"github.com/baton/baton/internal/ingest"
	"github.com/baton/baton/internal/memory"
	"github.com/baton/baton/internal/model"
	"github.com/baton/baton/internal/store"
	"github.com/baton/baton/session"
)

// Effort says how much of a session is to be read.
type Effort int

// The efforts.
const (
	IfWorthIt Effort = iota // what is new of its real work, if a person ran it
	OnRequest               // what is new of it, however slight
	Anew                    // all of it again
)

// Task is the compression of one session, as it stood when it was loaded.
type Task struct {
	store.Record
	client  *model.Client
	era     store.Era
	readers []*reader
	// unfinished is set when the last attempt stopped short of storing its result.
	unfinished bool
	effort     Effort
}

// Unattended reports whether a session is of a kind that no model is paid to read unasked.
func Unattended(s store.Record) bool {
	return s.Parent != "" || s.Scripted || s.Dropped || s.Type == session.CronChat || s.Type == session.SubagentChat
}

func compressorOf(c *model.Client) string { return version + " " + c.ID }

// Load reads a session, and what has been made of it before.
func Load(ctx context.Context, s *store.Store, c *model.Client, policy config.Policy, key session.Key, effort Effort) (*Task, error) {
	t := &Task{client: c, effort: effort}
	return t, s.View(ctx, func(r store.Reader) (err error) {
		if t.era, err = r.Era(ctx); err != nil {
			return err
		}
		if t.Record, err = r.Session(ctx, key); err != nil || effort == IfWorthIt && Unattended(t.Record) {
			return err
		}
		view := ingest.Stored(r, store.Everywhere())
		out, spoken, err := view.Outline(ctx, key)
		if err != nil || !spoken {
			return err
		}
		events, err := view.EventsFrom(ctx, t.Record, 1)
		if err != nil {
			return err
		}
		// What was stored of a folder that has been excluded since is sent nowhere.
		policy.Only = nil
		events = slices.DeleteFunc(events, func(e session.Event) bool { return !policy.Allows(e.Dir, e.Root) })
		draft, err := r.Draft(ctx, t.Record)
		if err != nil {
			return err
		}
		if effort == Anew || draft.Compressor != compressorOf(c) {
			draft = session.Compression{}
		}
		for i, line := range view.Lines(key) {
			rd := &reader{work: out.Branches[i], line: line, transcript: ground.Of(eventsOf(line, out.Branches[i].Audience, events), out.Orders...)}
			if at := slices.IndexFunc(draft.Readings, line.Continues); at >= 0 {
				rd.Reading = draft.Readings[at]
			} else if len(line.Prompts) == 0 || effort == IfWorthIt && rd.work.Weight == session.Trivial {
				continue
			}
			t.unfinished = t.unfinished || len(rd.Chunks) > 0 && rd.Mark != line.Mark
			t.readers = append(t.readers, rd)
		}
		return nil
	})
}

// eventsOf picks a line's turns from a session's events. A model that reads one
// branch and one audience at a time cannot carry a word from one to another.
func eventsOf(line digest.Line, audience session.Audience, events []session.Event) (picked []session.Event) {
	within := false
	for _, e := range events {
		if e.Kind == session.Prompt {
			within = slices.Contains(line.Prompts, e.ID)
		}
		// The turns that were taken back are in no line.
		if within && e.Kind != session.Rewind && e.Audience == audience {
			picked = append(picked, e)
		}
	}
	return picked
}

func (r *reader) fold() ground.Fold {
	return ground.Fold{After: r.Through, Request: request(), SoFar: r.soFar}
}

// Estimate returns about how many calls and tokens the task will take.
func (t *Task) Estimate() (calls, tokens int) {
	for _, r := range t.readers {
		c, n := r.transcript.Estimate(t.client, r.fold())
		calls, tokens = calls+c, tokens+n
	}
	return calls, tokens
}

// Result says what a task came to.
type Result struct {
	// Calls is 0 if there was nothing new to read.
	Calls int `json:"calls"`
	// Kept counts the model's statements that stand, and Dropped those that the events did not bear out.
	Kept    int `json:"kept"`
	Dropped int `json:"dropped"`
}

// Run has the model read what it has not, and stores the result. The session must have been enqueued,
// and is then due to be outlined again. After an error, the next task goes on from the last piece that was read.
func (t *Task) Run(ctx context.Context, s *store.Store) (result Result, err error) {
	if t.effort == Anew {
		if err := t.startOver(ctx, s); err != nil {
			return result, err
		}
	}
	for _, r := range t.readers {
		fold := r.fold()
		fold.Take = func(piece ground.Piece, reply string) error {
			if err := r.take(piece, reply); err != nil {
				return err
			}
			// Only a finished reading has a mark.
			result.Calls, r.Turns = result.Calls+1, session.Turns{Prompts: r.line.Prompts}
			return s.UpdateSince(ctx, t.era, func(tx *store.Tx) error { return tx.SaveDraft(ctx, t.Record, t.compression()) })
		}
		if err := r.transcript.Fold(ctx, t.client, fold); err != nil {
			return result, err
		}
		result.Kept, result.Dropped = result.Kept+len(r.Items), result.Dropped+r.dropped
	}
	if result.Calls == 0 && !t.unfinished {
		return result, nil
	}
	if result.Kept == 0 {
		nothing := &model.Error{Model: t.client.ID, Fault: model.BadReply, Remedy: t.client.Remedy(model.BadReply)}
		if nothing.Detail = "it has none of the fields that were asked for"; result.Dropped > 0 {
			nothing.Detail = fmt.Sprintf("the transcript bears out none of its %d statements", result.Dropped)
		}
		return result, errors.Join(nothing, t.startOver(ctx, s))
	}
	return result, s.UpdateSince(ctx, t.era, func(tx *store.Tx) error {
		for _, r := range t.readers {
			if err := t.propose(ctx, tx, r, time.Now()); err != nil {
				return err
			}
			r.Turns, r.Wishes = r.line.Turns, nil
		}
		return tx.SaveCompression(ctx, t.Record, t.compression())
	})
}

// startOver has the next attempt read from the start. What is told of the session stays until one succeeds.
func (t *Task) startOver(ctx context.Context, s *store.Store) error {
	return s.Update(ctx, func(tx *store.Tx) error { return tx.SaveDraft(ctx, t.Record, session.Compression{}) })
}

func (t *Task) compression() session.Compression {
	c := session.Compression{Compressor: compressorOf(t.client)}
	for _, r := range t.readers {
		c.Readings = append(c.Readings, r.Reading)
	}
	return c
}

// propose offers the owner's lasting preferences for review.
func (t *Task) propose(ctx context.Context, tx *store.Tx, r *reader, now time.Time) error {
	for _, wish := range r.Wishes {
		err := memory.Offer(ctx, tx, session.Memory{
			Text: wish.Text, Kind: session.Preference, Project: r.work.Project, Audience: r.work.Audience, Author: t.client.ID,
			Sources: []session.Source{{Key: t.Key, Events: wish.Events}},
		}, now)
		if err != nil {
			return err
		}
	}
	return nil
}
