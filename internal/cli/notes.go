package cli

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/spf13/cobra"

	"github.com/baton/baton/internal/handoff"
	"github.com/baton/baton/internal/notes"
	"github.com/baton/baton/internal/search"
	"github.com/baton/baton/internal/store"
	"github.com/baton/baton/internal/worker"
	"github.com/baton/baton/session"
)

type notesFlags struct {
	session   string
	now, wait bool
	timeout   time.Duration
}

type notesResult struct {
	Success bool   `json:"success"`
	Error   string `json:"error,omitempty"`
	session.Key
	notes.Notes
}

func (a *app) notesCommand() *cobra.Command {
	var f notesFlags
	cmd := &cobra.Command{
		Use:     "notes",
		Short:   "Show a running session's live notes",
		Long:    "Show the live notes of a session: the one that runs this command, or else the project's\nlatest. They are a Markdown file, and your edits to it are kept.",
		Example: "  baton notes\n  baton notes --session 3f2a91c0 --now\n  baton notes --wait --timeout 1m",
		Args:    takes(0, 0),
		RunE: a.run(func(ctx context.Context, _ []string) error {
			if f.timeout <= 0 {
				return wrongCall("--timeout must be more than 0")
			}
			result, err := a.notes(ctx, f)
			if result.Success = err == nil; err != nil {
				result.Error = err.Error()
			}
			if result.Warning != "" {
				a.warnf("%s", result.Warning)
			}
			switch {
			case a.json, err != nil:
			case result.Path == "":
				a.warnf("session %s has no notes yet; baton notes --now writes them", result.Ref())
			default:
				a.warnf("these notes are in %s", result.Path)
			}
			return errors.Join(err, a.printHistory(result, result.Text))
		}),
	}
	cmd.Flags().StringVar(&f.session, "session", "", "show this session's notes, from any folder")
	cmd.Flags().BoolVar(&f.now, "now", false, "update them first, whatever the thresholds say")
	cmd.Flags().BoolVar(&f.wait, "wait", false, "wait for an update that is running or due")
	cmd.Flags().DurationVar(&f.timeout, "timeout", 15*time.Second, "how long to wait for another update")
	return cmd
}

func (a *app) notes(ctx context.Context, f notesFlags) (notesResult, error) {
	s, err := a.sessionMeant(ctx, f.session)
	switch {
	case err != nil:
		return notesResult{Notes: notes.Notes{Items: []session.Item{}}}, err
	case f.now:
		if err = worker.ImportSession(ctx, a.env, s); err == nil {
			err = notes.Keeper{Env: a.env, Patience: f.timeout}.Update(ctx, s.Key, notes.Now)
		}
	case f.wait:
		err = worker.AwaitNotes(ctx, a.env, s.Key, f.timeout)
	}
	if errors.Is(err, notes.ErrBusy) {
		err = fmt.Errorf("timed out after %v: %w; --timeout waits longer", f.timeout, err)
	}
	current, readErr := notes.Read(a.env.Home, s.Key)
	if err == nil {
		err = readErr
	}
	return notesResult{Key: s.Key, Notes: current}, err
}

// sessionMeant returns the session named, or else the calling one, or else the project's latest.
func (a *app) sessionMeant(ctx context.Context, ref string) (s store.Record, err error) {
	err = a.readIn(ctx, ref != "" && a.reachesAll(), func(r store.Reader, scope store.Scope) error {
		if ref != "" {
			target, err := search.Resolve(ctx, r, scope, ref)
			s = target.Session
			return err
		}
		if s, err = store.OrZero(r.Session(ctx, a.callingSession())); err != nil || s.Row != 0 {
			return err
		}
		if s, err = handoff.LatestSession(ctx, r, scope, time.Now()); errors.Is(err, store.ErrNotFound) {
			return errors.New("no session is recorded in this project; baton log --all lists the others")
		}
		return err
	})
	return s, err
}
