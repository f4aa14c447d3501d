package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/baton/baton/internal/agent/all"
	"github.com/baton/baton/internal/handoff"
	"github.com/baton/baton/internal/search"
	"github.com/baton/baton/internal/store"
	"github.com/baton/baton/internal/worker"
	"github.com/baton/baton/session"
)

type handoffFlags struct {
	branches                     []string
	session, conversation, agent string
	history, full, lastReply     bool
}

func (f handoffFlags) check() error {
	switch {
	case f.session != "" && len(f.branches) > 0:
		return wrongCall("--branch and --session cannot be combined")
	case f.conversation != "" && (f.session != "" || len(f.branches) > 0 || f.history || f.lastReply):
		return wrongCall("--conversation can be combined only with --full")
	case f.lastReply && (f.session != "" || f.history):
		return wrongCall("--last-reply cannot be combined with --session or --history")
	case f.agent != "" && !f.lastReply:
		return wrongCall("--agent goes with --last-reply")
	}
	return nil
}

func (f handoffFlags) room() handoff.Size {
	if f.full {
		return handoff.Unlimited
	}
	return handoff.Cap
}

func (a *app) handoffCommand() *cobra.Command {
	var f handoffFlags
	cmd := &cobra.Command{
		Use:        "handoff",
		SuggestFor: []string{"status", "context"},
		Short:      "Show where the work on this branch stands",
		Example:    "  baton handoff\n  baton handoff --branch fix-login --history\n  baton handoff --branch api --branch web\n  baton handoff --last-reply --agent codex",
		Args:       takes(0, 0),
		RunE: a.run(func(ctx context.Context, _ []string) error {
			if err := f.check(); err != nil {
				return err
			}
			if f.conversation != "" {
				return a.conversationHandoff(ctx, f)
			}
			if f.session != "" {
				return a.readIn(ctx, a.reachesAll(), func(r store.Reader, scope store.Scope) error { return a.sessionHandoff(ctx, r, scope, f) })
			}
			return a.atDesk(ctx, func(desk *handoff.Desk) error { return a.branchHandoff(ctx, desk, f) })
		}),
	}
	cmd.Flags().StringArrayVar(&f.branches, "branch", nil, "show this branch, not the one checked out; give several to combine them")
	cmd.Flags().BoolVar(&f.lastReply, "last-reply", false, "show the last reply of another session on the branch, whole")
	cmd.Flags().StringVar(&f.agent, "agent", "", "with --last-reply, take only this agent's replies")
	cmd.Flags().StringVar(&f.session, "session", "", "show one session's own snapshot, from any folder")
	cmd.Flags().StringVar(&f.conversation, "conversation", "", "show the handoff of a chat, by its key, from any folder")
	cmd.Flags().BoolVar(&f.history, "history", false, "show every snapshot, and what changed from each to the next")
	cmd.Flags().BoolVar(&f.full, "full", false, "include what the cap of 40 lines and 4,000 bytes leaves out")
	return cmd
}

// atDesk runs body with the current folder's desk, as a session starting here would find it.
func (a *app) atDesk(ctx context.Context, body func(*handoff.Desk) error) error {
	dir, err := os.Getwd()
	if err != nil {
		return err
	}
	return worker.AtDesk(ctx, a.env, dir, a.warnBehind, body)
}

func (a *app) branchHandoff(ctx context.Context, desk *handoff.Desk, f handoffFlags) error {
	branches, err := desk.Named(ctx, f.branches)
	switch {
	case err != nil:
		return err
	case len(branches) > 1 && (f.history || f.lastReply):
		return wrongCall("--history and --last-reply take one branch, and got %d", len(branches))
	case f.lastReply:
		return a.lastReply(ctx, desk, branches[0], f.agent)
	case f.history:
		entries, err := desk.View.Log(ctx, desk.View.Scope, desk.Names(branches[0]))
		if err != nil {
			return err
		}
		return a.printLog(entries)
	}
	h, err := desk.Branches(ctx, branches, f.room())
	if err != nil {
		return err
	}
	if named := strings.Join(branches, " or "); h.Text == "" && named == "" {
		a.sayNone("no work is recorded in this folder", "go to a project's, or see them all with baton wip --all")
	} else if h.Text == "" {
		a.sayNone("no work is recorded on "+named, "baton log lists the project's sessions")
	}
	return a.printHistory(h, h.Text)
}

func (a *app) lastReply(ctx context.Context, desk *handoff.Desk, branch, agent string) error {
	desk.Self = a.callingSession()
	reply, err := desk.LastReply(ctx, branch, all.FullName(agent))
	if err != nil {
		return err
	}
	if reply.Text == "" && !a.json {
		a.warnf("no other %s has replied on %s; baton log lists the project's sessions", strings.TrimSpace(agent+" session"), cmp.Or(branch, "this folder"))
	}
	return a.printHistory(reply, reply.Text)
}

func (a *app) sessionHandoff(ctx context.Context, r store.Reader, scope store.Scope, f handoffFlags) error {
	target, err := search.Resolve(ctx, r, scope, f.session)
	if err != nil {
		return err
	}
	if f.history {
		entries, err := r.LogOf(ctx, scope, target.Session)
		if err != nil {
			return err
		}
		return a.printLog(entries)
	}
	h, err := handoff.OfSession(ctx, r, target.Session.Key, time.Now(), f.room())
	if err != nil {
		return err
	}
	return a.printHistory(h, h.Text)
}

func (a *app) printLog(entries []session.LogEntry) error {
	changes := handoff.Changes(entries)
	text := handoff.HistoryText(changes)
	if len(changes) == 0 && !a.json {
		a.warnf("no session has closed here yet")
	}
	return a.printHistory(struct {
		Text      string           `json:"text"`
		Snapshots []handoff.Change `json:"snapshots"`
	}{text, changes}, text)
}

// conversationHandoff prints what a fresh session of a conversation would be told, to all of its audiences.
func (a *app) conversationHandoff(ctx context.Context, f handoffFlags) error {
	return a.readIn(ctx, true, func(r store.Reader, scope store.Scope) error {
		last, err := r.LastOfConversation(ctx, scope, f.conversation)
		if errors.Is(err, store.ErrNotFound) {
			return fmt.Errorf("no conversation is called %q; baton log --all --json has each session's", f.conversation)
		} else if err != nil {
			return err
		}
		desk, err := worker.ChatDesk(ctx, r, a.env, last, scope.Audience)
		if err != nil {
			return err
		}
		h, err := desk.Branch(ctx, "", f.room())
		if err != nil {
			return err
		}
		return a.printHistory(h, h.Text)
	})
}
