//go:build unix

package rig

import (
	"fmt"
	"os"
	"path/filepath"
	"time"
)

// SlowJob is a program on the World's PATH that runs until
// [Session.KillDuringSlowJob] has killed the client. It ignores its arguments.
const SlowJob = "slow-job"

// A Session is a client that stays running between turns. One still open when
// the test ends is killed.
type Session struct {
	w        *World
	process  *process
	protocol protocol
}

// A protocol is how one client is spoken to while it runs.
type protocol interface {
	sessionID() string
	startTurn(prompt string)
	awaitTurn() Turn
}

// A compactor is a protocol whose compactions are turns of the model.
type compactor interface {
	startCompaction()
	summaryStep(summary string) Step
}

// ID is the session's identifier, as in its transcript and hook payloads.
func (s *Session) ID() string { return s.protocol.sessionID() }

// Prompt plays one turn. The session stays open even if the turn fails. Claude
// Code reports a failure before its StopFailure hook has run, so use
// [World.Await] for that hook's effects.
func (s *Session) Prompt(prompt string, steps ...Step) Turn {
	s.w.t.Helper()
	return s.w.play(steps, func() Turn {
		s.protocol.startTurn(prompt)
		return s.protocol.awaitTurn()
	})
}

// Compact has the client replace its history with summary, as /compact does.
func (s *Session) Compact(summary string) {
	s.w.t.Helper()
	c := s.protocol.(compactor)
	s.w.play([]Step{c.summaryStep(summary)}, func() Turn {
		c.startCompaction()
		return s.protocol.awaitTurn()
	})
}

// Close lets the client exit in good order, and waits for it.
func (s *Session) Close() {
	s.w.t.Helper()
	s.process.close()
}

// Kill sends SIGKILL to the client's process group, so no hook fires.
func (s *Session) Kill() { s.process.kill() }

// KillDuringSlowJob starts a turn whose last step is a [Shell] command that
// runs [SlowJob], and kills the client while it waits for that command.
func (s *Session) KillDuringSlowJob(prompt string, steps ...Step) Turn {
	s.w.t.Helper()
	return s.w.play(steps, func() Turn {
		s.protocol.startTurn(prompt)
		s.w.Await(SlowJob+" to start", func() bool {
			_, err := os.Stat(s.w.slowJobFlag())
			return err == nil
		})
		// Clients write transcripts in the background. Let them catch up, as
		// they would during a really long command.
		time.Sleep(time.Second)
		s.Kill()
		s.w.check(os.Remove(s.w.slowJobFlag()))
		return Turn{SessionID: s.ID()}
	})
}

// installSlowJob ties the job's life to a file, because the clients run
// commands outside their own process group, where Kill does not reach.
func (w *World) installSlowJob() {
	w.t.Helper()
	w.writeProgram(SlowJob, fmt.Sprintf("touch '%[1]s'\nwhile [ -e '%[1]s' ]; do sleep 0.1; done\n", w.slowJobFlag()))
}

func (w *World) slowJobFlag() string { return filepath.Join(w.root, "slow-job-running") }
