package cli

import (
	"context"
	"time"

	"github.com/spf13/cobra"

	"github.com/baton/baton/internal/config"
)

func (a *app) pauseCommand() *cobra.Command {
	return a.switchCommand("pause", "Stop capturing until baton resume", true,
		"Capture is paused. What is said from now on is never stored, not even by a later import.\n")
}

func (a *app) resumeCommand() *cobra.Command {
	return a.switchCommand("resume", "Start capturing again", false, "Capture is on.\n")
}

func (a *app) switchCommand(name, short string, paused bool, text string) *cobra.Command {
	return &cobra.Command{
		Use:     name,
		Short:   short,
		Example: "  baton " + name,
		Args:    takes(0, 0),
		RunE: a.run(func(context.Context, []string) error {
			pauses, err := config.Pauses(a.env.Home)
			if err == nil {
				err = pauses.Switch(paused, time.Now())
			}
			if err != nil {
				return err
			}
			return a.print(struct {
				Paused bool `json:"paused"`
			}{paused}, text)
		}),
	}
}
