package cli

import (
	"context"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/baton/baton/internal/replica"
	"github.com/baton/baton/internal/search"
	"github.com/baton/baton/internal/store"
	"github.com/baton/baton/internal/worker"
)

func (a *app) shareCommand() *cobra.Command {
	var all, transcripts, off bool
	cmd := &cobra.Command{
		Use:   "share [SESSION]",
		Short: "Send every snapshot of a project or a session to your other devices",
		Long: `Send every snapshot and episode of this project, or of one session, to your other devices,
where they are marked as unreviewed. Without it, only memories and reviewed snapshots travel.`,
		Example: "  baton share\n  baton share --transcripts 3f2a91c0\n  baton share --off",
		Args:    takes(0, 1),
		RunE: a.run(func(ctx context.Context, args []string) error {
			if all && len(args) > 0 || off && transcripts {
				return wrongCall("give a session or --all, and --transcripts or --off, but not both")
			} else if a.inAgent() {
				return onlyAPerson(changeSharing)
			}
			names, what, err := a.shared(ctx, args, all)
			if err != nil {
				return err
			}
			if err := worker.WithReplica(ctx, a.env, func(r *replica.Replica) error {
				if all {
					r.Snapshots, r.Transcripts = replica.Shares{}, replica.Shares{}
				}
				for _, name := range names {
					r.Snapshots[name], r.Transcripts[name] = !off, transcripts
				}
				return r.SaveShares(ctx, a.env.Home)
			}); err != nil {
				return err
			}
			text := "every snapshot and episode, but no transcript"
			if off {
				text = "only memories and reviewed snapshots. What has been sent stays; baton forget erases it"
			} else if transcripts {
				text = "every snapshot, episode and transcript"
			}
			return a.print(struct {
				Snapshots   bool `json:"snapshots"`
				Transcripts bool `json:"transcripts"`
			}{!off, transcripts}, fmt.Sprintf("Of %s, this device sends %s.\n", what, text))
		}),
	}
	allFlag(cmd, &all)
	cmd.Flags().BoolVar(&transcripts, "transcripts", false, "send the raw transcripts too")
	cmd.Flags().BoolVar(&off, "off", false, "go back to sending only what is reviewed")
	return cmd
}

// shared returns the names under which a choice is kept, and what they stand for.
func (a *app) shared(ctx context.Context, refs []string, all bool) (names []string, what string, err error) {
	switch {
	case all:
		return []string{replica.Everything}, "every project", nil
	case len(refs) == 0:
		names, err = a.limitOf(ctx, []string{"."})
		return names, "this project", err
	}
	err = a.read(ctx, func(r store.Reader) error {
		target, err := search.Resolve(ctx, r, store.Everywhere(), refs[0])
		names, what = []string{store.SubjectOf(target.Session.Key)}, "session "+target.Session.Ref()
		return err
	})
	return names, what, err
}
