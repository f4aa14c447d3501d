// Package hook is what an agent calls at each start, prompt, turn and end.
//
// A hook never fails and never waits long. It adds an entry to the spool and
// wakes the worker; it opens the store only when there may be something to
// tell the session, and then only to read.
package hook

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"time"

	"github.com/baton/baton/internal/agent"
	"github.com/baton/baton/internal/agent/all"
	"github.com/baton/baton/internal/config"
	"github.com/baton/baton/internal/digest"
	"github.com/baton/baton/internal/handoff"
	"github.com/baton/baton/internal/ingest"
	"github.com/baton/baton/internal/model"
	"github.com/baton/baton/internal/project"
	"github.com/baton/baton/internal/spool"
	"github.com/baton/baton/internal/terminal"
	"github.com/baton/baton/internal/worker"
	"github.com/baton/baton/session"
)

const (
	// freshness is how long a start may spend on unread transcripts and git.
	freshness = 450 * time.Millisecond
	// storePatience is when it gives up on the store and serves the plain copy. The rest of its time is for its entry.
	storePatience = 900 * time.Millisecond
	// deadline is when a hook leaves, whatever it is waiting for.
	deadline = 1400 * time.Millisecond
)

// Main runs "baton hook AGENT [--home DIR]". It returns in time and does not panic.
func Main(args []string, getenv func(string) string, stdin io.Reader, stdout, stderr io.Writer) {
	began := time.Now()
	output, err := within(deadline, func() ([]byte, error) { return run(args, getenv, stdin, began) })
	if len(output) > 0 {
		ignoreBrokenPipe()
		_, _ = stdout.Write(output) // the agent has gone
	}
	if err != nil {
		ignoreBrokenPipe()
		_, _ = fmt.Fprintln(stderr, "baton hook:", terminal.Shown(err.Error()))
	}
}

// within returns what work does, or an error if it panics or takes longer than limit.
func within[T any](limit time.Duration, work func() (T, error)) (T, error) {
	type result struct {
		value T
		err   error
	}
	done := make(chan result, 1)
	go func() {
		var r result
		defer func() {
			if crash := recover(); crash != nil {
				r.err = fmt.Errorf("internal error: %v", crash)
			}
			done <- r
		}()
		r.value, r.err = work()
	}()
	select {
	case r := <-done:
		return r.value, r.err
	case <-time.After(limit):
		var none T
		return none, fmt.Errorf("no answer in %v", limit.Round(time.Millisecond))
	}
}

func run(args []string, getenv func(string) string, stdin io.Reader, began time.Time) ([]byte, error) {
	if len(args) == 3 && args[1] == "--home" {
		getenv, args = config.WithHome(getenv, args[2]), args[:1]
	}
	if len(args) != 1 {
		return nil, fmt.Errorf("got %d arguments; the call is: baton hook AGENT [--home DIR]", len(args))
	}
	host, known := all.Host(args[0])
	if !known {
		return nil, fmt.Errorf("there are no hooks for an agent called %q", args[0])
	}
	payload, err := readPayload(stdin)
	hook, ours := host.ParseHook(payload)
	if err != nil || !ours {
		return nil, err
	}
	env, err := config.NewEnv(getenv)
	if err != nil {
		return nil, err
	}
	if identifier, ok := host.(agent.Identifier); ok {
		identifier.Identify(env, &hook)
	}
	hook.Transcript = env.Expand(hook.Transcript)
	hook.Chat.Conversation, hook.Chat.Name, hook.Audience = ingest.CleanID(hook.Chat.Conversation), ingest.Clean(hook.Chat.Name), ingest.CleanID(hook.Audience)
	if err := vet(&hook); err != nil {
		return nil, err
	}
	c := &call{Hook: hook, env: env, key: session.Key{Agent: host.Name(), Source: ingest.Clean(hook.Source), ID: hook.Session}, began: began}
	told, err := c.handle()
	if told.Context == "" && told.Notice == "" {
		return nil, err
	}
	return host.HookReply(hook, terminal.Shown(told.Context), terminal.Shown(told.Notice)), err
}

// call is one run of a hook.
type call struct {
	agent.Hook
	env     config.Env
	key     session.Key
	began   time.Time
	policy  config.Policy
	project project.Project
	// briefing is what baton continue gave the session, if it did.
	briefing handoff.Injection
	// signature is that of the error which a command has met.
	signature string
}

func (c *call) isStart() bool {
	return c.Moment == session.Started || c.Moment == session.Resumed || c.Moment == session.Compacted
}

func (c *call) handle() (told handoff.Injection, err error) {
	// Nearly every command ends here, before any file is read.
	if c.Moment == session.CommandRan {
		if c.inChat() || c.forOthers() {
			return told, nil
		}
		if c.signature = digest.SignatureOf(c.Command, ingest.Clean(digest.BothEnds(c.Output)), c.Failed); c.signature == "" || c.env.Off() {
			return told, nil
		}
	}
	paused, gapErr := c.trackGaps()
	if c.env.Off() {
		return told, gapErr
	}
	if !filepath.IsAbs(c.Dir) {
		c.Dir, _ = os.Getwd() // agents run hooks in the session's folder
	}
	c.project = project.Locate(c.Dir)
	if c.policy, err = config.LoadPolicy(c.env); err != nil {
		return c.warn(told, err), err
	}
	if !c.policy.Allows(c.Dir, project.RealPath(c.Dir), c.project.Main) {
		return told, nil
	}
	if c.Moment == session.CommandRan {
		told, err = c.recall(context.Background())
		return told, cmp.Or(err, c.recordAlone(told))
	}
	told, trouble := c.tell(context.Background())
	if paused {
		if c.isStart() {
			told.Notice = cmp.Or(told.Notice, "baton") + " (capture is paused: baton resume)"
		}
		return told, trouble
	}
	err = c.report(told)
	return c.warn(told, cmp.Or(err, trouble)), cmp.Or(err, trouble)
}

// trackGaps records when this session runs under BATON_OFF, so that no later import
// takes in what was said then. It reports whether capture is paused, which has a record of its own.
func (c *call) trackGaps() (paused bool, err error) {
	pauses, err := config.Pauses(c.env.Home)
	if err != nil {
		return false, err
	}
	gaps, err := config.SessionGaps(c.env.Home, c.key.Agent, c.key.ID)
	if err != nil {
		return pauses.Off(), err
	}
	off, since := c.env.Off(), c.began
	if off && c.Moment != session.Resumed {
		since = time.Unix(0, 0) // it has been off for all of its life
	}
	return pauses.Off(), gaps.Switch(off, since)
}

func (c *call) entry(at time.Time) spool.Entry {
	return spool.Entry{Time: at, Moment: c.Moment, Session: c.key, Transcript: c.Transcript, Dir: c.Dir, Chat: c.Chat, Audience: c.Audience}
}

// report leaves word for the worker. A prompt does not wake it: the end of the turn will.
func (c *call) report(told handoff.Injection) error {
	entry := c.entry(c.began)
	entry.Told = c.record(told)
	entry.Lags, entry.NamesModel = c.Lags, model.Choice(c.env, config.ModelSettings{}) != ""
	if !c.inChat() {
		entry.Branch, entry.Head = c.project.Branch(), c.project.Head()
	}
	if err := spool.Add(c.env.Home, entry); err != nil || c.Moment == session.Prompted {
		return err
	}
	return worker.WakeAt(c.env, c.Moment)
}
