package monitor

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"time"

	"github.com/baton/baton/internal/agent"
	"github.com/baton/baton/internal/safefile"
	"github.com/baton/baton/session"
)

// obstacle says why a critical session may not be retired now, or gives "".
func (c *check) obstacle(w *watched, now agent.Live) string {
	switch {
	case !w.isKept():
		return "only main, direct and group sessions are retired"
	case !w.rules.retires && w.rules.answered:
		return `retiring is turned off by "retire": false in ` + w.rules.path
	case !w.rules.retires:
		return "you have yet to agree to retiring; --yes does"
	case w.progress.Retired == session.Hash(now.Stamp):
		return "its reset was confirmed, and has yet to show in the agent's store"
	case now.Busy:
		return "a turn is in progress"
	case c.Quiet > 0 && time.Since(now.Active) < c.Quiet:
		return "it was written to a moment ago"
	}
	return ""
}

// retire has a saved session begun afresh. It asks for that only if the session is, at the
// last moment, idle and exactly as it was before it was last archived and saved.
func (t *tending) retire(ctx context.Context, w *watched) error {
	if w.Waiting = t.obstacle(w, w.live); w.Waiting != "" {
		return nil
	}
	hold, err := t.hold(ctx)
	if err != nil {
		return err
	}
	defer release(hold)
	const rereadings = 3
	for range rereadings {
		if w.Waiting, err = t.secure(ctx, w); err != nil || w.Waiting != "" {
			return err
		}
		now, err := t.look(ctx, w)
		switch {
		case err != nil:
			return err
		case now.ID != w.live.ID || w.rules.level(now.Type, now.Bytes) != Critical:
			w.did("found that it has begun afresh meanwhile")
			return t.saveLast(ctx, w)
		}
		if w.Waiting = t.obstacle(w, now); w.Waiting != "" {
			return nil
		}
		if now.Stamp == w.live.Stamp {
			return t.reset(ctx, w, hold)
		}
		w.live = now
		if err := t.archive(ctx, w.warden); err != nil {
			return err
		}
		if err := t.save(ctx, w, true); err != nil {
			return err
		}
		w.did("saved what arrived meanwhile")
	}
	w.Waiting = "messages keep arriving"
	return nil
}

// hold waits for any call to reset that a killed monitor has left running, which could otherwise be made twice.
func (t *tending) hold(ctx context.Context) (*os.File, error) {
	const patience = 6 * time.Minute
	file, err := safefile.Open(t.path("reset.lock"), os.O_RDWR)
	if err != nil {
		return nil, err
	}
	for deadline := time.Now().Add(patience); !tryHold(file); time.Sleep(safefile.LockPoll) {
		if ctx.Err() != nil || time.Now().After(deadline) {
			return nil, errors.Join(errors.New("an earlier call to reset a session is still running"), file.Close())
		}
	}
	return file, nil
}

// secure makes the session's archive outlast a power cut, as its memory files already do. It says why not, if it cannot.
func (t *tending) secure(ctx context.Context, w *watched) (obstacle string, err error) {
	const patience = 10 * time.Second
	if archived, err := t.isArchived(ctx, w); err != nil || !archived {
		return "the archive has none of its messages, as they are damaged or were forgotten; /reset in that chat begins it afresh", err
	}
	w.progress.Ending = true
	if err := t.saveProgress(); err != nil {
		return "", err
	}
	if flushed, err := t.keeper.store.Flush(ctx, patience); err != nil || !flushed {
		return "another program is reading baton's store, so the archive could not be flushed to disk", err
	}
	return "", nil
}

// look returns the session as it is now. Resetting a key that has gone would make it anew, so that is an error.
func (t *tending) look(ctx context.Context, w *watched) (agent.Live, error) {
	sessions, err := t.live(ctx, w.warden)
	i := slices.IndexFunc(sessions, func(s agent.Live) bool { return s.Key == w.live.Key && s.Workspace == w.live.Workspace })
	if i < 0 {
		return agent.Live{}, errors.Join(errors.New("it is no longer listed"), err)
	}
	return sessions[i], nil
}

func (t *tending) reset(ctx context.Context, w *watched, hold *os.File) error {
	how, err := w.warden.Retire(ctx, t.Env, w.live, hold)
	if err != nil {
		// It stays saved. Had the reset happened after all, the next check would find the session changed.
		w.progress.Ending = false
		return fmt.Errorf("it is saved and not retired, and the next check tries again: %w", err)
	}
	w.Retired, w.progress.Retired = true, session.Hash(w.live.Stamp)
	w.did("retired it %s", how)
	if err := t.saveProgress(); err != nil {
		return err
	}
	return t.saveLast(ctx, w)
}

// saveLast reads a retired session once more, for a turn that slipped in before the reset.
func (t *tending) saveLast(ctx context.Context, w *watched) error {
	if err := t.archive(ctx, w.warden); err != nil {
		return fmt.Errorf("its last reading is left to the next check: %w", err)
	}
	return t.save(ctx, w, false)
}
