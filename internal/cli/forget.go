package cli

import (
	"context"
	"errors"
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"github.com/baton/baton/internal/forget"
	"github.com/baton/baton/internal/replica"
	"github.com/baton/baton/internal/store"
	"github.com/baton/baton/internal/worker"
)

// fromStdin stands for a secret that is not on the command line.
const fromStdin = "-"

func (a *app) forgetCommand() *cobra.Command {
	var yes, dryRun bool
	var secret, project, contact string
	cmd := &cobra.Command{
		Use:        "forget REF | --secret [TEXT] | --project [FOLDER] | --contact WHO",
		SuggestFor: []string{"delete", "rm", "erase"},
		Short:      "Erase a memory, message, session, project, contact or secret for good",
		Long: `Erase a memory, message, session, project, contact or pasted secret from the history
and from all that was made of it. No import brings it back. It shows what will go, and asks.

With no TEXT, --secret reads it from a hidden prompt or from stdin, which keeps it out of
your shell's history. It exits with 0 only once no file of baton's holds the text.`,
		Example: "  baton forget 3f2a91c0-77de        # a session, with its subagents\n  baton forget 3f2a91c0-77de:12-14  # some of its messages\n" +
			"  baton forget --secret             # asks for it\n  baton forget --project ~/old/shop",
		Args: takes(0, 1),
		RunE: a.run(func(ctx context.Context, args []string) error {
			request, err := a.forgetRequest(args, secret, project, contact)
			if err != nil {
				return err
			}
			return a.forget(ctx, request, yes, dryRun)
		}),
	}
	flags := cmd.Flags()
	flags.BoolVarP(&yes, "yes", "y", false, "do not ask")
	flags.BoolVar(&dryRun, "dry-run", false, "show what would go, and change nothing")
	flags.StringVar(&secret, "secret", "", "forget `TEXT` wherever it stands, now and in later sessions")
	flags.StringVar(&project, "project", "", "forget the project with this `FOLDER`, remote or key")
	flags.StringVar(&contact, "contact", "", "forget all that `WHO` has written in chats: a name, an id, or the key of their direct chat")
	flags.Lookup("secret").NoOptDefVal, flags.Lookup("project").NoOptDefVal = fromStdin, "."
	return cmd
}

func (a *app) forgetRequest(args []string, secret, project, contact string) (q forget.Request, err error) {
	switch {
	case secret != "" && project != "":
		return q, wrongCall("give --secret or --project, not both")
	case contact != "" && secret+project != "":
		return q, wrongCall("give one thing to forget at a time")
	case contact != "":
		q.Kind, q.What = forget.Contact, contact
	case secret != "":
		q.Kind, q.What = forget.Secret, secret
	case project != "":
		q.Kind, q.What = forget.Project, project
	case len(args) == 0:
		return q, wrongCall("say what to forget: a REF, --secret, --project or --contact")
	}
	if len(args) == 1 {
		if q.What != "" && q.What != fromStdin && q.What != "." {
			return q, wrongCall("give one thing to forget at a time")
		}
		q.What = args[0]
	}
	// Whatever an agent reads can tell it to run this, and nothing could undo it.
	if a.inAgent() {
		return q, errors.New("only the user can erase history: ask them to run baton forget in a terminal of their own")
	}
	if q.What == fromStdin && q.Kind != forget.Project {
		q.Kind = forget.Secret
		if q.What, err = a.readHidden("The secret (it is not shown): "); err != nil {
			return q, fmt.Errorf("read the secret: %w", err)
		}
	}
	q.Dir, err = os.Getwd()
	return q, err
}

// forgetResult is a plan and what came of it.
type forgetResult struct {
	*forget.Plan
	// Erased is set once no file holds the text, and Pending if that is still to come.
	Erased  bool `json:"erased"`
	Pending bool `json:"pending"`
}

func (a *app) forget(ctx context.Context, request forget.Request, yes, dryRun bool) error {
	wasPending := forget.Pending(a.env.Home)
	plan, err := a.planToForget(ctx, request, yes, dryRun)
	switch {
	case errors.Is(err, forget.ErrNoMatch) && wasPending:
		return a.afterPendingErasure()
	case errors.Is(err, forget.ErrNoMatch):
		return fmt.Errorf("nothing was changed: %w.\nbaton log --all lists the sessions; baton forget --secret keeps a text out of later ones", err)
	case err != nil:
		return err
	case plan.Doubt != "" && yes && !dryRun:
		return errors.New("nothing was changed: " + plan.Doubt)
	}
	if a.sayf("%s", planText(plan, !yes || dryRun)); plan.Doubt != "" {
		a.warnf("%s", plan.Doubt)
	}
	if dryRun {
		return a.print(forgetResult{Plan: plan}, agentFilesText(plan)+"This was a dry run: nothing was changed.\n")
	}
	if err := a.confirm("Erase it for good?", yes); err != nil {
		return err
	}
	// Erasing reads more than planning did.
	if err = worker.Forget(ctx, a.env, plan); errors.Is(err, store.ErrDamaged) && a.repairToErase(ctx) == nil {
		err = worker.Forget(ctx, a.env, plan)
	}
	result, text := forgetResult{Plan: plan, Erased: err == nil, Pending: forget.Pending(a.env.Home)}, agentFilesText(plan)
	if result.Erased {
		if former := store.Former(a.env); former == "" {
			text = "Erased. No file of baton's holds it, and no import brings it back.\n" + text
		} else {
			plan.Unchecked = append(plan.Unchecked, former)
			text = "Erased from the database, and no import brings it back.\n" +
				"A SQLite store is not in use while BATON_DATABASE_URL is set, and may still hold it. If you no longer need it, delete " + former + "\n" + text
		}
		if a.env.DatabaseURL() != "" {
			text += "PostgreSQL's write-ahead log, its replicas' files and its backups may still have it. Other machines clear their files when they next reach the store.\n"
		}
		if replica.Joined(a.env.Home) {
			text += "If your team has had it, the hub and your teammates erase it at the next sync, as far as your rights go. To start that now: baton sync\n"
		}
		if replica.Paired(a.env.Home) {
			text += "Your other devices, and a folder that they share, still have it until the next sync. To start that now: baton sync\n"
		}
	} else if result.Pending {
		err = fmt.Errorf("%w.\n%s", err, toFinish)
	}
	return errors.Join(a.print(result, text), err)
}

// planToForget repairs first if it meets damage: what cannot be read may hold what is to go.
func (a *app) planToForget(ctx context.Context, request forget.Request, yes, dryRun bool) (*forget.Plan, error) {
	plan, err := worker.PlanToForget(ctx, a.env, request)
	damage, damaged := errors.AsType[store.Damage](err)
	if !damaged || dryRun {
		return plan, err
	}
	a.warnf("%v (%s), and must be repaired first", store.ErrDamaged, damage.What)
	if err := a.confirm("Repair it?", yes); err != nil {
		return nil, err
	}
	if err := a.repairToErase(ctx); err != nil {
		return nil, err
	}
	return worker.PlanToForget(ctx, a.env, request)
}

const toFinish = "The next baton command or hook that can will finish it; baton doctor says whether one has"

// afterPendingErasure answers a command that is run again, and whose subject has already left the tables.
func (a *app) afterPendingErasure() error {
	if forget.Pending(a.env.Home) {
		return fmt.Errorf("%w.\n%s", forget.ErrPending, toFinish)
	}
	return a.print(forgetResult{Erased: true}, "The erasure that was pending is done. Nothing else has that name or text.\n")
}
