package mcp

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"strings"
	"time"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/tidwall/gjson"

	"github.com/baton/baton/internal/memory"
	"github.com/baton/baton/internal/project"
	"github.com/baton/baton/internal/search"
	"github.com/baton/baton/internal/store"
	"github.com/baton/baton/internal/team"
	"github.com/baton/baton/session"
)

// ErrLongQuery is what a reading tool fails with when its arguments are past the hub's limit.
var ErrLongQuery = errors.New("the query is too long")

// hubArguments stand in for the folder and the process that a client on stdio has.
func hubArguments(tool *sdk.Tool) arguments {
	more := arguments{"project": "its git remote, if you have several"}
	if !tool.Annotations.ReadOnlyHint {
		more["idempotency_key"] = ""
	}
	if tool.Name == "checkpoint" {
		more["branch"], more["session"] = "", "your own id, if others share your token"
	}
	return more
}

// call is one call of a hub's tool.
type call struct {
	caller    team.Caller
	request   *http.Request
	arguments []byte
	// project and scope are set once the caller's right there has been checked.
	project project.Project
	scope   store.Scope
}

// Setting returns what a request says of something: in the URL, or else in a header such as Baton-Project.
func Setting(r *http.Request, name string) string {
	return strings.TrimSpace(cmp.Or(r.URL.Query().Get(name), r.Header.Get("Baton-"+name)))
}

// setting is like [Setting], but an argument goes first.
func (c *call) setting(name string) string {
	return cmp.Or(strings.TrimSpace(gjson.GetBytes(c.arguments, name).Str), Setting(c.request, name))
}

func (c *call) enter(ctx context.Context, r store.Reader, right session.Right) (err error) {
	if c.project, err = c.caller.Project(ctx, r, right, c.setting("project")); err == nil {
		c.scope, err = c.caller.ScopeIn(ctx, r, right, c.project.Key)
	}
	return err
}

func (c *call) attempt(request ...string) team.Attempt {
	key := cmp.Or(gjson.GetBytes(c.arguments, "idempotency_key").Str, c.request.Header.Get("Idempotency-Key"))
	return team.Attempt{Key: key, Request: append(request, c.project.Key), Now: time.Now()}
}

func (c *call) checkpoint() team.Checkpoint {
	named := c.setting("session")
	return team.Checkpoint{Project: c.project, Branch: c.setting("branch"), Client: cmp.Or(named, c.request.Header.Get(clientHeader)), Named: named != ""}
}

// serve runs a tool in its request's context, which has the caller and ends when they have gone.
// transact runs body, and what fails beside that is the store's doing.
func serve[T any](ctx context.Context, req *sdk.CallToolRequest, transact func(context.Context, func(T) error) error, body func(context.Context, *call, T) (string, error)) (text string, err error) {
	reply := ctx.Value(replyKey{}).(*Reply)
	ctx, reply.Tool = reply.request.Context(), req.Params.Name
	failure := transact(ctx, func(tx T) error {
		text, err = body(ctx, &call{caller: team.From(ctx), request: reply.request, arguments: req.Params.Arguments}, tx)
		return err
	})
	if err == nil || store.IsAway(failure) || errors.Is(err, ErrLongQuery) {
		reply.Failure = failure
	}
	return text, failure
}

func (h *Hub) read(ctx context.Context, req *sdk.CallToolRequest, body func(context.Context, *call, store.Reader) (string, error)) (string, error) {
	return serve(ctx, req, h.team.Store.View, func(ctx context.Context, c *call, r store.Reader) (string, error) {
		if len(c.arguments) > h.mostQuery && req.Params.Name != "checkpoint" {
			return "", fmt.Errorf("%w: keep it under %d bytes", ErrLongQuery, h.mostQuery)
		}
		if err := c.enter(ctx, r, session.MayRead); err != nil {
			return "", err
		}
		return body(ctx, c, r)
	})
}

// write answers only once the change is committed.
func (h *Hub) write(ctx context.Context, req *sdk.CallToolRequest, body func(context.Context, *call, *store.Tx) (string, error)) (string, error) {
	return serve(ctx, req, h.team.Write, func(ctx context.Context, c *call, tx *store.Tx) (string, error) {
		if err := c.enter(ctx, tx.Reader, session.MayWrite); err != nil {
			return "", err
		}
		return body(ctx, c, tx)
	})
}

func (h *Hub) searching(ctx context.Context, req *sdk.CallToolRequest, answer func(context.Context, search.Searcher) (string, error)) (string, error) {
	return h.read(ctx, req, func(ctx context.Context, c *call, r store.Reader) (string, error) {
		searcher, err := search.Stored(r, h.env, c.scope, c.project)
		if err != nil {
			return "", err
		}
		return answer(ctx, searcher)
	})
}

func (h *Hub) search(ctx context.Context, req *sdk.CallToolRequest, in searchInput) (string, error) {
	return h.searching(ctx, req, in.answer)
}

func (h *Hub) show(ctx context.Context, req *sdk.CallToolRequest, in showInput) (string, error) {
	return h.searching(ctx, req, in.answer)
}

func (h *Hub) checkpoint(ctx context.Context, req *sdk.CallToolRequest, in checkpointInput) (string, error) {
	if in.Action == "wrong" {
		return h.hide(ctx, req, in.Text)
	}
	notes, err := in.notes()
	if err != nil {
		return "", err
	}
	var self session.Key
	text, err := h.write(ctx, req, func(ctx context.Context, c *call, tx *store.Tx) (_ string, err error) {
		cp := c.checkpoint()
		cp.Notes, cp.Starts, cp.Closes = notes, in.Action == "start", in.Action == "close"
		// A retry may come from a new connection, so the client's label is no part of what a write is known by.
		client := c.setting("session")
		if len(notes) == 0 {
			client = cp.Client // or all starts with no goal would be one
		}
		self, err = cp.Record(ctx, tx, c.attempt(in.Action, in.Text, string(in.InProgress), string(in.Decisions), string(in.Next), string(in.Questions), cp.Branch, client))
		return "Recorded.", err
	})
	if err != nil || in.Action != "start" {
		return text, err
	}
	return h.tell(ctx, req, handoffInput{}, self)
}

func (h *Hub) hide(ctx context.Context, req *sdk.CallToolRequest, words string) (string, error) {
	return h.write(ctx, req, func(ctx context.Context, c *call, tx *store.Tx) (string, error) {
		attempt := c.attempt("wrong", words)
		if id, err := attempt.Earlier(ctx, tx); err != nil || id != "" {
			return "That was hidden already, as " + id + ".", err
		}
		scope := c.scope
		scope.Confined = true // what holds in every project is not for one project's work to hide
		strike, err := memory.Hide(ctx, tx, scope, words, c.caller.Name, attempt.Now)
		if err != nil {
			return "", err
		}
		return session.Fence(memory.StrikeText(strike)), attempt.Done(ctx, tx, strike.ID)
	})
}

func (h *Hub) remember(ctx context.Context, req *sdk.CallToolRequest, in rememberInput) (string, error) {
	return h.write(ctx, req, func(ctx context.Context, c *call, tx *store.Tx) (string, error) {
		m := session.Memory{Text: in.Text, Kind: session.MemoryKind(in.Kind), Audience: session.OwnerOnly, Author: c.caller.Name}
		if !in.Global {
			m.Project = c.project.Key
		}
		if err := c.caller.Check(session.MayWrite, m.Project); err != nil {
			return "", err
		}
		attempt := c.attempt("remember", in.Text, m.Project)
		id, err := attempt.Earlier(ctx, tx)
		if err != nil {
			return "", err
		}
		if known, err := store.OrZero(tx.Memory(ctx, c.scope, id)); err != nil || known.Status == session.Proposed || known.Status == session.Promoted {
			return memory.Outcome{Memory: known}.Verdict(), err
		}
		current, err := c.checkpoint().Session(ctx, tx.Reader)
		if err != nil {
			return "", err
		}
		outcome, err := memory.ProposeFrom(ctx, tx, current.Key, m, attempt.Now)
		if err != nil {
			return "", err
		}
		return outcome.Verdict(), attempt.Done(ctx, tx, outcome.ID)
	})
}
