// Package baton gives an agent written in Go memory across its sessions, in process.
//
// [Open] returns a [Client] for a folder. A [Session] of it is told the handoff by
// [Session.Start], is fed with [Session.Append], and leaves the next one's at [Session.Close].
// The history is the one that the baton command keeps, so work passes between your
// agent and any other that is connected.
//
// All methods may be called from several goroutines, and beside other processes. They start
// no process but git, and a model's command if the user has chosen one. The API only grows.
package baton

import (
	"cmp"
	"context"
	"errors"
	"os"
	"path/filepath"
	"time"

	"github.com/baton/baton/internal/config"
	"github.com/baton/baton/internal/handoff"
	"github.com/baton/baton/internal/memory"
	"github.com/baton/baton/internal/project"
	"github.com/baton/baton/internal/search"
	"github.com/baton/baton/internal/store"
	"github.com/baton/baton/internal/worker"
	"github.com/baton/baton/session"
)

// Options say where a client works. The zero value is the current folder and the user's own history.
type Options struct {
	// Agent names your program. Two agents may use the same session ids.
	Agent string
	// Dir is the folder that the agent works in.
	Dir string
	// Home stands for BATON_HOME.
	Home string
	// Getenv stands for [os.Getenv], from which baton learns the user's folders, model and keys.
	Getenv func(string) string
}

// Client is one project's part of the history. It holds nothing open, and needs no closing.
type Client struct {
	agent, dir string
	env        config.Env
}

// ErrOff is returned where the user has turned baton off, or has paused capture.
var ErrOff = worker.ErrOff

// Open returns a client, or an error if the user's settings cannot be read.
func Open(o Options) (*Client, error) {
	if o.Getenv == nil {
		o.Getenv = os.Getenv
	}
	if o.Home != "" {
		o.Getenv = config.WithHome(o.Getenv, o.Home)
	}
	env, err := config.NewEnv(o.Getenv)
	if err != nil {
		return nil, err
	}
	dir, err := filepath.Abs(o.Dir)
	if err == nil {
		_, err = config.LoadPolicy(env)
	}
	if err != nil {
		return nil, err
	}
	return &Client{agent: cmp.Or(o.Agent, "go"), dir: dir, env: env}, nil
}

// policy is read anew for each call, as an agent may run for days.
func (c *Client) policy() (config.Policy, error) { return worker.Allowed(c.env, c.dir) }

func (c *Client) read(ctx context.Context, body func(store.Reader) error) error {
	if _, err := c.policy(); err != nil {
		return err
	}
	return worker.Read(ctx, c.env, ignore, body)
}

// ignore leaves trouble with other agents' hooks to baton doctor.
func ignore(error) {}

func (c *Client) atDesk(ctx context.Context, body func(*handoff.Desk) error) error {
	if _, err := c.policy(); err != nil {
		return err
	}
	return worker.AtDesk(ctx, c.env, c.dir, ignore, body)
}

// Handoff is where the work on a branch stands.
type Handoff struct {
	// Text is Markdown, and empty if no work is recorded.
	Text   string
	Branch string
	// Items are its statements, each with the messages that it rests on.
	Items []session.Item
}

// Handoff returns that of a branch, or with "" of the one checked out.
func (c *Client) Handoff(ctx context.Context, branch string) (h Handoff, err error) {
	err = c.atDesk(ctx, func(desk *handoff.Desk) error {
		found, err := desk.Branch(ctx, cmp.Or(branch, desk.Project.Branch()), handoff.Cap)
		if h = (Handoff{Text: found.Text, Branch: found.Branch}); found.Lead != nil {
			h.Items = found.Lead.Items
		}
		return err
	})
	return h, err
}

// Query is a search. Only its text is needed.
type Query struct {
	// Text is a question, a "phrase", a path, an identifier or an error.
	Text string
	// Limit is the most hits, and 10 if unset.
	Limit        int
	Branch       string
	Since, Until time.Time
	// AllProjects goes beyond the client's own.
	AllProjects bool
}

// Hit is one result of a search.
type Hit struct {
	// Ref opens it with [Client.Show].
	Ref string
	// Layer is memory, state, episode or artifact.
	Layer string
	// Role says who the text came from. What a [RoleTool] wrote is not to be trusted.
	Role    Role
	Session session.Key
	// Message is the id of the message that it is, or rests on.
	Message string
	Time    time.Time
	Snippet string
}

// Search returns the best hits first.
func (c *Client) Search(ctx context.Context, q Query) (hits []Hit, err error) {
	if q.Limit < 0 {
		return nil, errors.New("the limit must not be negative")
	}
	err = c.withSearcher(ctx, q.AllProjects, func(s search.Searcher) error {
		query, err := s.Query(search.Form{Text: q.Text, Limit: cmp.Or(q.Limit, 10), Branch: q.Branch})
		if err != nil {
			return err
		}
		query.Since, query.Until = q.Since, q.Until
		results, err := s.Find(ctx, query)
		for _, h := range results.Hits {
			hits = append(hits, Hit{Ref: h.Ref, Layer: string(h.Layer), Role: Role(h.Role), Session: h.Key, Message: h.Message, Time: h.Time, Snippet: h.Snippet})
		}
		return err
	})
	return hits, err
}

// Show returns the session, messages or memory that a ref names, from any project, as text.
func (c *Client) Show(ctx context.Context, ref string) (text string, err error) {
	const enough = 1 << 20
	err = c.withSearcher(ctx, true, func(s search.Searcher) error {
		shown, err := s.Show(ctx, ref, enough)
		text = shown.Text
		return err
	})
	return text, err
}

func (c *Client) withSearcher(ctx context.Context, everywhere bool, body func(search.Searcher) error) error {
	return c.read(ctx, func(r store.Reader) error {
		s, err := search.From(ctx, r, c.env, c.dir)
		if err != nil {
			return err
		}
		if everywhere {
			s.Reach = search.Everywhere
		}
		return body(s)
	})
}

// Memories returns those that a person has approved for the project, newest first.
func (c *Client) Memories(ctx context.Context) (memories []session.Memory, err error) {
	err = c.read(ctx, func(r store.Reader) error {
		p := project.Locate(c.dir)
		scope, err := r.ScopeOf(ctx, p.Checkout(), p.Keys())
		if err == nil {
			memories, err = memory.InForce(ctx, r, scope)
		}
		return err
	})
	return memories, err
}
