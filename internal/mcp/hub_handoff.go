package mcp

import (
	"context"
	"time"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/baton/baton/internal/handoff"
	"github.com/baton/baton/internal/ingest"
	"github.com/baton/baton/internal/memory"
	"github.com/baton/baton/internal/store"
	"github.com/baton/baton/session"
)

// handoff leaves out no session: the one that is open may be that of an agent
// which crashed, and whose work the caller is to take up.
func (h *Hub) handoff(ctx context.Context, req *sdk.CallToolRequest, in handoffInput) (string, error) {
	return h.tell(ctx, req, in, session.Key{})
}

// tell answers with a view, and puts a handoff on the record of the caller's session. starting is that session if it has just begun.
func (h *Hub) tell(ctx context.Context, req *sdk.CallToolRequest, in handoffInput, starting session.Key) (string, error) {
	var era store.Era
	to, given := starting, session.Injection{Time: time.Now(), Occasion: session.OnStart, Audience: session.OwnerOnly}
	text, err := h.read(ctx, req, func(ctx context.Context, c *call, r store.Reader) (_ string, err error) {
		if era, err = r.Era(ctx); err != nil {
			return "", err
		}
		if given.Project = c.project.Key; starting.ID == "" && in.isPlain() {
			given.Occasion = session.OnRequest
			if to, err = c.ownSession(ctx, r); err != nil {
				return "", err
			}
		}
		return c.view(ctx, r, in, starting)
	})
	if err != nil {
		return "", err
	}
	page, err := in.page(text)
	if err != nil || to.ID == "" {
		return page, err
	}
	if text != "" {
		given.Text = page
	}
	// The answer does not depend on the record, and does not wait long for it.
	ctx, cancel := context.WithTimeout(ctx, recordPatience)
	defer cancel()
	_ = h.team.Store.Update(ctx, func(tx *store.Tx) error { return ingest.PostTold(ctx, tx, to, era, given) })
	return page, nil
}

const recordPatience = 2 * time.Second

// ownSession returns the open session that this very client has begun, if the caller may write to it.
func (c *call) ownSession(ctx context.Context, r store.Reader) (session.Key, error) {
	if !c.caller.RightIn(c.project.Key).Includes(session.MayWrite) {
		return session.Key{}, nil
	}
	cp := c.checkpoint()
	cp.Named = true // or it would be taken for its member's last, which may have crashed
	s, err := cp.Session(ctx, r)
	return s.Key, err
}

// view adds the memories to a handoff, since no start hook has given them.
func (c *call) view(ctx context.Context, r store.Reader, in handoffInput, self session.Key) (text string, err error) {
	desk := handoff.Stored(r, c.scope, c.project.Key, c.project.Name)
	if desk.Self, in.Branch = self, c.setting("branch"); in.Branch == "" && in.isPlain() {
		if in.Branch, err = handoff.LatestBranch(ctx, r, c.scope); err != nil {
			return "", err
		}
	}
	if text, err = view(ctx, desk, in); err != nil || !in.isPlain() {
		return text, err
	}
	memories, err := memory.Brief(ctx, r, c.scope, "", text, memory.Budget)
	return text + memories, err
}
