package cli

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"time"

	"github.com/spf13/cobra"

	"github.com/baton/baton/internal/compress"
	"github.com/baton/baton/internal/config"
	"github.com/baton/baton/internal/handoff"
	"github.com/baton/baton/internal/model"
	"github.com/baton/baton/internal/project"
	"github.com/baton/baton/internal/store"
	"github.com/baton/baton/internal/worker"
	"github.com/baton/baton/session"
)

// closed is the JSON of close.
type closed struct {
	session.Key
	Ref   string `json:"ref"`
	Model string `json:"model,omitempty"`
	compress.Result
	Error string `json:"error,omitempty"`
	// Text is the session's snapshot.
	Text     string               `json:"text"`
	Episodes []session.EpisodeRef `json:"episodes"`
}

func (a *app) closeCommand() *cobra.Command {
	var f editFlags
	var all, anew bool
	cmd := &cobra.Command{
		Use:   "close [SESSION]",
		Short: "Write up a session now, with the chosen model if there is one",
		Long: "Write up a session now: the calling one, or else the latest here. If a model is chosen it reads what\n" +
			"it has not read before. A session that ends is closed by itself, and one that goes on loses nothing.",
		Example: "  baton close\n  baton close 3f2a91c0 --anew\n  baton close --all --dry-run",
		Args:    takes(0, 1),
		RunE: a.run(func(ctx context.Context, args []string) error {
			switch {
			case all && (anew || len(args) > 0):
				return wrongCall("--all takes no session, and cannot be combined with --anew")
			case all:
				result, err := a.compressHistory(ctx, f, nil)
				if result == nil {
					return err
				}
				return errors.Join(err, a.print(result, ""))
			case f.dryRun:
				return wrongCall("--dry-run goes with --all")
			}
			return a.closeSession(ctx, append(args, "")[0], anew)
		}),
	}
	f.register(cmd)
	cmd.Flags().BoolVar(&all, "all", false, "have the model read every project's past sessions, after an estimate")
	cmd.Flags().BoolVar(&anew, "anew", false, "have the model read all of the session again")
	return cmd
}

func (a *app) closeSession(ctx context.Context, ref string, anew bool) error {
	closer, err := worker.NewCloser(a.env)
	if err != nil {
		return err
	}
	s, err := a.sessionMeant(ctx, ref)
	if err != nil {
		return err
	}
	effort := compress.OnRequest
	if anew {
		effort = compress.Anew
	}
	out := closed{Key: s.Key, Ref: s.Ref()}
	var failure error
	out.Result, failure = closer.Close(ctx, s.Key, effort)
	if _, ofModel := errors.AsType[*model.Error](failure); failure != nil && !ofModel {
		return failure
	}
	if failure == nil {
		a.passOn(ctx, closer)
	}
	if err := a.read(ctx, func(r store.Reader) error {
		h, err := handoff.OfSession(ctx, r, s.Key, time.Now(), handoff.Cap)
		out.Text, out.Episodes = h.Text, h.Episodes
		return err
	}); err != nil {
		return err
	}
	if closer.Model != nil {
		out.Model = closer.Model.ID
	}
	switch {
	case closer.Model == nil:
		a.warnf("closed %s without a model; baton init --model chooses one", out.Ref)
	case failure != nil:
		out.Error = failure.Error()
		failure = fmt.Errorf("%w\nThe session is closed, and its snapshot stands as it was. The model will be tried again", failure)
	case out.Calls == 0:
		a.warnf("closed %s; %s had nothing new to read, and --anew has it read all again", out.Ref, out.Model)
	default:
		a.warnf("closed %s; of what %s wrote, the transcript bears out %s and not %d", out.Ref, out.Model, handoff.Count(out.Kept, "statement"), out.Dropped)
	}
	return errors.Join(failure, a.printHistory(out, out.Text))
}

func (a *app) passOn(ctx context.Context, closer *worker.Closer) {
	if err := closer.PassOn(ctx); err != nil {
		a.warnf("other sessions wait for the model until the next hook: %v", err)
	}
}

// compressed is the JSON of compressing the history. The calls and tokens are estimates.
type compressed struct {
	Model      string `json:"model"`
	Sessions   int    `json:"sessions"`
	Calls      int    `json:"calls"`
	Tokens     int    `json:"tokens"`
	Compressed int    `json:"compressed"`
}

// compressHistory has the model read past sessions, once the user has seen what that takes: those
// whose transcripts are at or below paths, or with none all. The result is nil if no estimate was made.
func (a *app) compressHistory(ctx context.Context, f editFlags, paths []string) (*compressed, error) {
	closer, err := worker.NewCloser(a.env)
	if err != nil {
		return nil, err
	}
	if closer.Model == nil {
		return nil, errors.New("no model is chosen; baton init --model chooses one, and BATON_MODEL does for one run")
	}
	if err := a.checkReach(len(paths) == 0); err != nil {
		return nil, err
	}
	backlog, err := closer.Backlog(ctx, func(s store.Record) bool {
		return len(paths) == 0 || slices.ContainsFunc(paths, func(path string) bool {
			path, _ = filepath.Abs(path) // it has just been imported
			return config.Within(project.RealPath(path), project.RealPath(s.Transcript))
		})
	})
	if err != nil {
		return nil, err
	}
	result := &compressed{Model: closer.Model.ID, Sessions: len(backlog.Sessions), Calls: backlog.Calls, Tokens: backlog.Tokens}
	if result.Sessions == 0 {
		a.sayf("%s has nothing to read. Trivial, scripted and subagent sessions are left out.\n", result.Model)
		return result, nil
	}
	a.sayf("Estimate: %s would read %s, in %s and about %d tokens.\n",
		result.Model, handoff.Count(result.Sessions, "session"), handoff.Count(result.Calls, "call"), result.Tokens)
	if f.dryRun {
		return result, nil
	}
	if err := a.confirm("Send them to the model?", f.yes); err != nil {
		return result, err
	}
	draw, finish := a.progressBar("Compressing")
	result.Compressed, err = closer.WorkOff(ctx, backlog, draw)
	finish()
	if a.sayf("Compressed %s.\n", handoff.Count(result.Compressed, "session")); err != nil {
		err = fmt.Errorf("%w\nThe others stand as they were, and will be tried again in the background", err)
	} else {
		a.passOn(ctx, closer)
	}
	return result, err
}
