package cli

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/baton/baton/internal/ingest"
	"github.com/baton/baton/internal/memory"
	"github.com/baton/baton/internal/monitor"
	"github.com/baton/baton/internal/prose"
	"github.com/baton/baton/internal/store"
	"github.com/baton/baton/internal/worker"
	"github.com/baton/baton/session"
)

func (a *app) rememberCommand() *cobra.Command {
	var yes, global bool
	var m session.Memory
	cmd := &cobra.Command{
		Use:   "remember TEXT",
		Short: "Keep a fact, decision or preference for every later session",
		Long: `Keep a fact, decision or preference for every later session of this project, or of all.
Typed at a terminal, or with --yes, it holds at once. From a script without --yes, and
from an agent's shell even with it, it is a proposal that waits for baton review.`,
		Example: "  baton remember \"Deploys go through staging first\"\n  baton remember --all \"I prefer tabs\"",
		Args:    takes(1, many),
		RunE: a.run(func(ctx context.Context, args []string) error {
			p, dir, err := here()
			if err != nil {
				return err
			}
			if m.Text = strings.Join(args, " "); !global {
				m.Project = p.Key
			}
			if ingest.Clean(m.Text) != m.Text {
				a.warnf("a secret or a private passage was left out")
			}
			if a.inAgent() || !yes && !a.atTerminal() {
				err = a.propose(ctx, m, dir)
			} else {
				err = a.remember(ctx, m)
			}
			if errors.Is(err, memory.ErrUnfit) {
				return wrongCallError{err}
			}
			return err
		}),
	}
	flags := cmd.Flags()
	flags.BoolVarP(&yes, "yes", "y", false, "say that a person approves, where there is no terminal")
	flags.BoolVar(&global, "all", false, "make it hold in every project")
	flags.StringVar((*string)(&m.Kind), "kind", "", "fact, decision or preference; without it, the words decide")
	flags.StringArrayVar(&m.Supersedes, "supersedes", nil, "the id of a memory that it replaces")
	return cmd
}

func (a *app) propose(ctx context.Context, m session.Memory, dir string) error {
	if _, err := worker.Allowed(a.env, dir); err != nil {
		return err
	}
	var outcome memory.Outcome
	if err := a.amend(ctx, false, func(tx *store.Tx, scope store.Scope) (err error) {
		m.Audience, m.Author = scope.Audience, a.callerName()
		outcome, err = memory.ProposeFrom(ctx, tx, a.callingSession(), m, time.Now())
		return err
	}); err != nil {
		return err
	}
	return a.print(outcome, outcome.Verdict()+"\n")
}

func (a *app) remember(ctx context.Context, m session.Memory) error {
	reviewer, err := a.reviewer(ctx)
	if err != nil {
		return err
	}
	var outcome memory.Outcome
	var text string
	if err := a.amend(ctx, false, func(tx *store.Tx, scope store.Scope) (err error) {
		m.Audience = scope.Audience
		if outcome, err = reviewer.Remember(ctx, tx, m); err != nil {
			return err
		}
		text, err = promotedText(ctx, tx.Reader, outcome.Memory)
		return err
	}); err != nil {
		return err
	}
	return errors.Join(a.print(outcome, text), monitor.Publish(ctx, a.env))
}

// promotedText says what a new memory has replaced, and which others it may be at odds with.
func promotedText(ctx context.Context, r store.Reader, m session.Memory) (string, error) {
	c, err := memory.CaseOf(ctx, r, store.Everywhere(), m)
	if err != nil {
		return "", err
	}
	text := fmt.Sprintf("Remembered as %s: %s\n", m.ID, m.Text)
	for _, old := range c.Replaces {
		text += fmt.Sprintf("It replaces “%s”. To keep that too: baton promote --keep %s\n", prose.Clip(old.Text, 200), old.ID)
	}
	rivals, err := memory.Rivals(ctx, r, m)
	for _, other := range rivals[:min(3, len(rivals))] {
		text += fmt.Sprintf("“%s” holds too. To replace it: baton promote %s --supersedes %s\n", prose.Clip(other.Text, 200), m.ID, other.ID)
	}
	return text, err
}

func (a *app) memoriesCommand() *cobra.Command {
	var all bool
	cmd := &cobra.Command{
		Use:     "memories",
		Short:   "List the memories that hold here",
		Example: "  baton memories\n  baton memories --all",
		Args:    takes(0, 0),
		RunE: a.run(func(ctx context.Context, _ []string) error {
			return a.readIn(ctx, all, func(r store.Reader, scope store.Scope) error {
				memories, err := memory.InForce(ctx, r, scope)
				if err != nil {
					return err
				}
				var text strings.Builder
				for _, m := range memories {
					where := ""
					if m.Audience != session.OwnerOnly {
						where = "(" + string(m.Audience) + " alone) "
					} else if m.Project == "" {
						where = "(every project) "
					} else if name, _ := r.ProjectName(ctx, m.Project); all && name != "" {
						where = "(" + name + ") "
					}
					fmt.Fprintf(&text, "%s  %s%s\n", m.ID, where, m.Text)
				}
				if len(memories) == 0 && !a.json {
					a.warnf("there are no memories here; baton remember makes one")
				}
				return a.printHistory(struct {
					Memories []session.Memory `json:"memories"`
				}{memories}, text.String())
			})
		}),
	}
	allFlag(cmd, &all)
	return cmd
}
