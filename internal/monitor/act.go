package monitor

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/baton/baton/internal/config"
	"github.com/baton/baton/session"
)

// standing changes whenever a session's files may have to.
func (w *watched) standing() string {
	return session.Hash(w.live.Stamp, w.live.Name, w.live.Workspace, string(w.Level), fmt.Sprint(w.rules.unprofiled, w.rules.fileBytes))
}

func (w *watched) isUnsaved() bool { return w.progress.Saved != w.standing() || w.progress.Ending }

// isKept reports whether a session has someone at the other end, whose files are written and whose session may be retired.
func (w *watched) isKept() bool {
	_, kept := w.chat().subject()
	return kept
}

// act takes the steps that each session's level calls for.
func (c *check) act(ctx context.Context) {
	c.setUp()
	c.warnUnconnected()
	var due []*watched
	for _, w := range c.watched {
		// The agent's daily reset, a person's /reset, or a call that was never confirmed may have ended it since the last check.
		if w.progress.Level.Reaches(Warning) && !w.Level.Reaches(Warning) {
			w.progress.Ending = true
		}
		if c.mayCapture(w) && (w.isUnsaved() || w.Level == Critical && c.obstacle(w, w.live) == "") {
			due = append(due, w)
		} else if w.Level == Critical && w.Waiting == "" {
			w.Waiting = c.obstacle(w, w.live)
		}
	}
	log := c.logSizes(ctx)
	if len(due) > 0 {
		c.report.fail(c.tendAll(ctx, due, tend))
	}
	for _, w := range due {
		if w.Retired || w.Error != "" {
			log += logLine(w.Session, strings.Join(append(slices.Clone(w.Steps), w.Error), "; "))
		}
	}
	if log != "" {
		c.report.fail(c.note(log))
	}
	if c.sizes != nil {
		c.report.fail(writeJSON(c.folder.sizes(), c.sizes))
	}
	c.report.fail(errors.Join(c.saveProgress(), Publish(ctx, c.Env)))
}

// setUp writes each workspace's first config, and asks for leave to retire.
func (c *check) setUp() {
	for _, workspace := range slices.Sorted(maps.Keys(c.rules)) {
		r := c.rules[workspace]
		if r == nil {
			continue
		}
		err := r.writeIfMissing()
		if err == nil && !r.answered && c.Agree != nil {
			if yes, answered := c.Agree(r.path); answered {
				err = r.answer(yes)
			}
		}
		if c.report.fail(err); err == nil && !r.answered {
			c.report.Notes = append(c.report.Notes, "No session is retired until you agree: run baton monitor --once --yes, or set \"retire\": true in "+r.path)
		}
	}
}

// warnUnconnected says so if a session that may be retired would begin with no summary.
func (c *check) warnUnconnected() {
	for _, warden := range wardens() {
		atRisk := func(w *watched) bool { return w.warden == warden && w.Level == Critical && w.isKept() }
		if slices.ContainsFunc(c.watched, atRisk) && !warden.Connected(c.Env) {
			c.report.Notes = append(c.report.Notes, "A fresh session gets no summary or lessons until you run baton init, which connects "+warden.Name()+".")
		}
	}
}

// mayCapture reports whether the user lets baton keep what is said in a session.
func (c *check) mayCapture(w *watched) bool {
	may, known := c.captured[w.live.Workspace]
	if !known {
		policy, err := config.LoadPolicy(c.Env)
		pauses, pauseErr := config.Pauses(c.Env.Home)
		c.report.fail(errors.Join(err, pauseErr))
		may = err == nil && pauseErr == nil && !c.Env.Off() && !pauses.Off() && policy.Allows(w.live.Workspace)
		c.captured[w.live.Workspace] = may
	}
	if !may && w.Level.Reaches(Warning) {
		w.Waiting = uncaptured
	}
	return may
}

const uncaptured = "capture is paused, off or excluded there, so nothing of it can be saved"

// logSizes returns a line for each large session that has changed. It says what takes up one of another agent's when its level rises.
func (c *check) logSizes(ctx context.Context) (log string) {
	for _, s := range c.report.Sessions {
		p := c.progressOf(s.Agent, s.id)
		if s.Level.Reaches(Notice) && (p.Bytes != s.Bytes || p.Level != s.Level) {
			s.did("logged its size")
			if s.Level.Reaches(Warning) && !p.Level.Reaches(s.Level) {
				s.explain(ctx)
			}
			log += logLine(s, "")
		}
		p.Bytes, p.Level = s.Bytes, s.Level
	}
	for _, w := range c.watched {
		w.progress.Stamp = session.Hash(w.live.Stamp)
	}
	return log
}

func logLine(s *Session, more string) string {
	line := fmt.Sprintf("%s %s %s %s %d bytes %s", time.Now().UTC().Format(time.RFC3339), s.Level, s.Agent, s.Key, s.Bytes, more)
	return strings.TrimRight(strings.Join(strings.Fields(line), " "), ";") + "\n"
}

func (c *check) saveProgress() error {
	now := map[string]progress{}
	// A session that could not be listed this time may be in the middle of its retirement.
	if len(c.report.Errors) > 0 {
		maps.Copy(now, c.before)
	}
	for id, p := range c.after {
		now[id] = *p
	}
	if maps.Equal(now, c.before) {
		return nil
	}
	if err := writeJSON(c.progress(), now); err != nil {
		return err
	}
	c.before = now
	return nil
}
