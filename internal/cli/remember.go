package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"github.com/baton/baton/internal/agent/all"
	"github.com/baton/baton/internal/ingest"
	"github.com/baton/baton/internal/memory"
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
		Args:    cobra.MinimumNArgs(1),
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
	return a.print(outcome, text)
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
		Args:    cobra.NoArgs,
		RunE: a.run(func(ctx context.Context, _ []string) error {
			return a.readIn(ctx, all, func(r store.Reader, scope store.Scope) error {
				memories, err := memory.InForce(ctx, r, scope)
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
				return errors.Join(err, a.printHistory(struct {
					Memories []session.Memory `json:"memories"`
				}{memories}, text.String()))
			})
		}),
	}
	allFlag(cmd, &all)
	return cmd
}

// amend runs body in a transaction, in the current project or with all in every one. Handoffs then show the change.
func (a *app) amend(ctx context.Context, all bool, body func(*store.Tx, store.Scope) error) error {
	p, _, err := here()
	if err != nil {
		return err
	}
	return worker.Amend(ctx, a.env, a.callingSession(), func(tx *store.Tx) error {
		scope, err := a.scope(ctx, tx.Reader, all)
		if err != nil {
			return err
		}
		if err := body(tx, scope); err != nil {
			return err
		}
		// A memory may be all that is known of a project, and must follow it when its remote changes.
		if memories, err := tx.Memories(ctx, store.Scope{Projects: []string{p.Key}, Audience: session.OwnerOnly}, ""); err != nil ||
			!slices.ContainsFunc(memories, func(m session.Memory) bool { return m.Project == p.Key }) {
			return err
		}
		return tx.SaveCheckout(ctx, p.Checkout(), p.Key, ingest.Clean(p.Name))
	})
}

// reviewer returns the person at the command line, or an error if it is an agent.
func (a *app) reviewer(ctx context.Context) (memory.Reviewer, error) {
	if a.inAgent() {
		return memory.Reviewer{}, errors.New("only a person can do that; the user can run it in a terminal of their own")
	}
	p, _, err := here()
	name, _ := p.Git(ctx, "config", "user.name") // there may be no git, or no name
	unnamed := "the user"
	if a.env.DatabaseURL() != "" {
		unnamed = "the hub's administrator" // as in a container; each teammate's agent would take "the user" for its own
	}
	name = cmp.Or(strings.TrimSpace(name), a.getenv("USER"), a.getenv("USERNAME"), unnamed)
	return memory.Reviewer{Name: ingest.Clean(name), Now: time.Now()}, err
}

// callerName names whoever runs a command without being known for a person.
func (a *app) callerName() string {
	return cmp.Or(all.ShellOf(a.getenv), "a script")
}

func (a *app) atTerminal() bool {
	file, ok := a.stdin.(*os.File)
	return ok && term.IsTerminal(int(file.Fd()))
}
