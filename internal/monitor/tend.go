package monitor

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/baton/baton/internal/agent"
	"github.com/baton/baton/internal/config"
	"github.com/baton/baton/internal/handoff"
	"github.com/baton/baton/internal/ingest"
	"github.com/baton/baton/internal/model"
	"github.com/baton/baton/internal/project"
	"github.com/baton/baton/internal/store"
	"github.com/baton/baton/session"
)

// tending is the part of a check that needs the store.
type tending struct {
	*check
	keeper keeper
	// client is nil if no model is to be used, or if it has failed in this check.
	client *model.Client
	// unread says why some transcripts could not be archived.
	unread []error
}

// tendAll archives the sessions, and then takes each through a step.
func (c *check) tendAll(ctx context.Context, due []*watched, step func(context.Context, *tending, *watched) error) error {
	t := &tending{check: c}
	var wardens []agent.Warden
	for _, w := range due {
		if !slices.Contains(wardens, w.warden) {
			wardens = append(wardens, w.warden)
		}
	}
	if err := t.archive(ctx, wardens...); err != nil {
		return fmt.Errorf("nothing was saved or retired, since the sessions could not be archived: %w", err)
	}
	s, err := store.Open(ctx, c.Env)
	if err != nil {
		return err
	}
	t.keeper = keeper{c.folder, s}
	settings, err := config.LoadSettings(c.Env)
	if err == nil {
		t.client, err = model.Chosen(c.Env, settings.Model)
	}
	if err != nil {
		c.report.Notes = append(c.report.Notes, "The rules alone wrote the files, since "+ingest.Clean(err.Error()))
	}
	for _, w := range due {
		if ctx.Err() != nil {
			break
		}
		if err := step(ctx, t, w); err != nil {
			w.Error = ingest.Clean(err.Error())
		}
	}
	return s.Close()
}

// archive stores all of the wardens' transcripts, since a reset gives a file another name.
func (t *tending) archive(ctx context.Context, wardens ...agent.Warden) error {
	var files []ingest.File
	for _, warden := range wardens {
		for _, path := range warden.Transcripts(t.Env) {
			files = append(files, ingest.File{Reader: warden, Path: path})
		}
	}
	report, err := t.Archive(ctx, files)
	t.unread = report.Failures
	return err
}

func tend(ctx context.Context, t *tending, w *watched) error {
	if w.isUnsaved() {
		if err := t.save(ctx, w, w.Level.Reaches(Warning)); err != nil {
			return err
		}
	}
	if w.Level != Critical {
		return nil
	}
	return t.retire(ctx, w)
}

// save brings a session's files up to date from the archive. The rules write them first, so a model that fails or is slow loses nothing.
func (t *tending) save(ctx context.Context, w *watched, detail bool) error {
	for _, failure := range t.unread {
		if concerns(failure, w.live.Transcript) {
			return fmt.Errorf("it could not be archived: %w", failure)
		}
	}
	profiles, err := t.keeper.learn(ctx, w.chat(), w.rules, detail || w.progress.Ending)
	if err != nil {
		return fmt.Errorf("its memory files could not be written: %w", err)
	}
	if detail && len(profiles) > 0 {
		if archived, err := t.isArchived(ctx, w); err != nil {
			return err
		} else if archived {
			w.did("archived it")
		}
		if err := t.extract(ctx, w, profiles); err != nil {
			return fmt.Errorf("its memory files could not be written: %w", err)
		}
	}
	w.progress.Saved, w.progress.Ending = w.standing(), false
	return nil
}

func (t *tending) isArchived(ctx context.Context, w *watched) (bool, error) {
	s, err := store.OrZero(t.keeper.store.Session(ctx, w.key()))
	return s.LastSeq > 0, err
}

// concerns reports whether a failure to archive is that of a transcript. All of an agent's databases have one name.
func concerns(failure error, transcript string) bool {
	if db := ingest.AsDatabase(failure); db != nil {
		return project.RealPath(db.Path) == project.RealPath(transcript)
	}
	return strings.Contains(failure.Error(), string(filepath.Separator)+filepath.Base(transcript))
}

func (t *tending) extract(ctx context.Context, w *watched, profiles []*profile) error {
	for _, p := range profiles {
		if p.isLeftOut() {
			w.did("left it unprofiled")
		} else if p.Path != "" && !p.isOwner() {
			w.wrote(p.Path)
		}
		if t.client == nil {
			continue
		}
		if err := t.keeper.enrich(ctx, t.client, p.subject); err != nil {
			var fault model.Fault
			if !errors.As(err, &fault) {
				return err // a full disk, say, is not the model's doing
			}
			// Only the kind of fault is told, since a server's own words may quote the chat.
			w.Warning = fmt.Sprintf("%s %s, so the rules alone wrote the files; %s", t.client.ID, fault, t.client.Remedy(fault))
			if fault != model.BadReply && fault != model.TooLong && fault != model.CutOff {
				t.client = nil
			}
		}
	}
	p := profiles[0]
	if p.isOwner() {
		waiting, err := t.keeper.propose(ctx, p.subject)
		if err != nil {
			return err
		} else if waiting > 0 {
			w.did("has %s for MEMORY.md waiting in baton review", handoff.Count(waiting, "proposal"))
		}
	}
	if w.Level != Critical && !p.isOwner() {
		return nil
	}
	w.explain(ctx)
	if err := t.keeper.addReview(ctx, p, w.key(), w.Bloat); errors.Is(err, store.ErrNotFound) {
		return nil
	} else if err != nil {
		return err
	}
	w.wrote(t.learning(p.Workspace).Path)
	return nil
}

func (w *watched) key() session.Key { return session.Key{Agent: w.Agent, ID: ingest.Clean(w.live.ID)} }

func (w *watched) wrote(path string) {
	if !slices.Contains(w.Files, path) {
		w.Files = append(w.Files, path)
		w.did("wrote %s", w.relative(path))
	}
}

func (w *watched) relative(path string) string {
	return strings.TrimPrefix(path, w.live.Workspace+string(filepath.Separator))
}
