package hook

import (
	"context"
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"time"

	"github.com/baton/baton/internal/agent"
	"github.com/baton/baton/internal/config"
	"github.com/baton/baton/internal/handoff"
	"github.com/baton/baton/internal/ingest"
	"github.com/baton/baton/internal/project"
	"github.com/baton/baton/internal/safefile"
	"github.com/baton/baton/internal/store"
	"github.com/baton/baton/internal/worker"
	"github.com/baton/baton/session"
)

// A hook touches no network, and so opens no store on PostgreSQL. At a start it has a worker
// write down what it would have read there, and serves the plain copy if that takes too long.

const (
	// questionVariable carries the question, so that it is in no file and no list of processes.
	questionVariable = "BATON_QUESTION"
	// doubtfulPatience is how long a start waits for the answer while the last worker's failure stands.
	doubtfulPatience = 250 * time.Millisecond
)

type question struct {
	Hook  agent.Hook
	Key   session.Key
	Began time.Time
	// Until is when the hook stops waiting.
	Until    time.Time
	Briefing handoff.Injection
	// Told and Known are from the journal.
	Told  time.Time
	Known bool
}

type reply struct {
	handoff.Injection
	Trouble, Failure string
}

func (c *call) storeIsRemote() bool { return c.env.DatabaseURL() != "" }

// patience is how long the store may take from now. A hook that is late still gives it half of what is left.
func (c *call) patience() time.Duration {
	spent := time.Since(c.began)
	return max(storePatience-spent, (deadline-spent)/2)
}

// inquire returns what the store has to tell, or gives up in time.
func (c *call) inquire(ctx context.Context, heard hearing) (answer, error) {
	if !c.storeIsRemote() {
		return within(c.patience(), func() (answer, error) { return c.ask(ctx, heard) })
	}
	q := question{Hook: c.Hook, Key: c.key, Began: c.began, Briefing: handoff.Injection{Told: c.briefing.Told}, Told: heard.told, Known: heard.known}
	late := answer{trouble: c.lastFailure()}
	if q.Hook.Prompt, q.Until = "", c.began.Add(storePatience); late.trouble != nil {
		q.Until = c.began.Add(doubtfulPatience)
	}
	text, err := json.Marshal(q)
	if err == nil {
		err = worker.Start(c.env, questionVariable+"="+string(text))
	}
	for ; err == nil && time.Now().Before(q.Until); time.Sleep(2 * time.Millisecond) {
		if data, missing := os.ReadFile(c.replyPath()); missing == nil {
			var r reply
			err = errors.Join(json.Unmarshal(data, &r), os.Remove(c.replyPath()), errorOf(r.Failure))
			return answer{r.Injection, errorOf(r.Trouble)}, err
		}
	}
	if c.mayOpen(heard) && !c.inChat() && c.briefing.Told.IsZero() {
		late.Injection = handoff.FromCopy(c.env.Home, c.project, c.began)
	}
	return late, err
}

func (c *call) replyPath() string {
	return filepath.Join(c.env.Home.Activity(), "replies", session.Hash(c.key.Agent, c.key.ID, c.began.UTC().Format(time.RFC3339Nano)))
}

// Answer does what a worker that a start has asked is there for, and reports false for any other worker.
func Answer(ctx context.Context, env config.Env) (asked bool, err error) {
	var q question
	if text := env.Getenv(questionVariable); text == "" {
		return false, nil
	} else if err := json.Unmarshal([]byte(text), &q); err != nil {
		return true, err
	}
	c := &call{Hook: q.Hook, env: env, key: q.Key, began: q.Began, briefing: q.Briefing, project: project.Locate(q.Hook.Dir)}
	var a answer
	if c.policy, err = config.LoadPolicy(env); err == nil {
		a, err = c.ask(ctx, hearing{told: q.Told, known: q.Known})
	}
	if time.Now().Before(q.Until) {
		data, _ := json.Marshal(reply{a.Injection, textOf(a.trouble), textOf(err)}) // our own types always encode
		err = errors.Join(err, safefile.Write(c.replyPath(), data))
	}
	if err != nil || c.inChat() {
		return true, err
	}
	// Other machines' work, and memories, reach the plain copy only here.
	place := session.Place{Project: c.project.Key, Root: c.project.Root, Branch: c.project.Branch()}
	s, err := store.OpenReadOnly(ctx, env)
	if err != nil {
		return true, err
	}
	return true, errors.Join(s.View(ctx, func(r store.Reader) error {
		return handoff.SaveCopies(ctx, r, env.Home, []session.Place{place}, false)
	}), s.Close())
}

func textOf(err error) string {
	if err == nil {
		return ""
	}
	return ingest.Clean(err.Error())
}

func errorOf(text string) error {
	if text == "" {
		return nil
	}
	return errors.New(text)
}
