package worker

import (
	"context"
	"errors"
	"time"

	"github.com/baton/baton/internal/config"
	"github.com/baton/baton/internal/model"
	"github.com/baton/baton/internal/project"
	"github.com/baton/baton/internal/retro"
	"github.com/baton/baton/internal/solution"
	"github.com/baton/baton/internal/store"
)

// Retro is one retrospective, over sessions that are in the store.
type Retro struct {
	// Query is called with the store, to say which sessions.
	Query   func(store.Reader) (retro.Query, error)
	Project project.Project
	// Dir is the library, and Agent the one that was asked for, if any.
	Dir, Agent string
	// DryRun writes nothing, and calls no model and no server.
	DryRun bool
	// Model and Hindsight may be nil.
	Model     *model.Client
	Hindsight *retro.Hindsight
}

// Retrospect is what came of a retrospective.
type Retrospect struct {
	Sessions    []*retro.Finding    `json:"sessions"`
	Dir         string              `json:"dir"`
	DryRun      bool                `json:"dry_run"`
	Hindsight   retro.Retained      `json:"hindsight"`
	Suggestions []*retro.Suggestion `json:"suggestions"`
	Notes       []string            `json:"notes"`
}

// Do examines the sessions, writes their docs, passes the library to Hindsight and makes suggestions.
func (job Retro) Do(ctx context.Context, env config.Env) (out Retrospect, err error) {
	out = Retrospect{Dir: job.Dir, DryRun: job.DryRun, Hindsight: retro.Retained{Status: "off"}, Notes: []string{}}
	writer := retro.Writer{}
	if !job.DryRun {
		unlock, err := retro.Lock(ctx, env.Home.RetroLock())
		if err != nil {
			return out, err
		}
		defer unlock()
		writer.Model = job.Model
	}
	if writer.Library, err = solution.Load(job.Dir, nil); err != nil {
		return out, err
	}
	var era store.Era
	behind := func(err error) { out.Notes = append(out.Notes, "The latest turns could not be stored: "+err.Error()) }
	if err := Read(ctx, env, behind, func(r store.Reader) error {
		q, err := job.Query(r)
		if err == nil {
			era, err = r.Era(ctx)
		}
		if err == nil {
			out.Sessions, err = retro.Examine(ctx, r, q)
		}
		return err
	}); err != nil {
		return out, err
	}
	// A model may take minutes, for which no erasure should have to wait.
	writer.File(ctx, out.Sessions)
	record := solution.RecordOf(env.Home, job.Dir)
	record.Project, record.Written = job.Project.Key, time.Now()
	keeps := !job.DryRun && len(writer.Library.Docs) > 0
	var docs []*solution.Doc
	if err := Read(ctx, env, func(error) {}, func(r store.Reader) error {
		now, err := r.Era(ctx)
		if err == nil && now != era {
			err = errors.New("something was forgotten meanwhile, so no doc was written; run it again")
		}
		if err == nil {
			docs, err = solution.Unforgotten(ctx, r, writer.Library.Docs)
		}
		if err == nil && keeps {
			err = errors.Join(record.Save(env.Home), writer.Library.Save())
		}
		return err
	}); err != nil {
		return out, err
	}
	if job.Hindsight != nil {
		if out.Hindsight.Status = "unchecked"; keeps {
			out.Hindsight = job.Hindsight.Retain(ctx, docs, &record)
			err = record.Save(env.Home)
		}
	}
	suggestions, notes := retro.Adviser{Env: env, Root: job.Project.Root, Agent: job.Agent, Declined: record.Declined}.Suggest(docs, out.Sessions)
	out.Suggestions, out.Notes = suggestions, append(append(out.Notes, writer.Notes...), notes...)
	return out, err
}
