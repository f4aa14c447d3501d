package cli

import (
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/baton/baton/internal/demo"
)

func (a *app) demoCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "demo",
		Short: "See baton at work on an invented example",
		Long:  "See baton at work on an invented example. It runs the real hooks in a temporary folder,\nand touches nothing of yours.",
		Args:  cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			a.started = true
			scenes, err := demo.Run(cmd.Context(), a.getenv)
			if err != nil {
				return err
			}
			var text strings.Builder
			for i, scene := range scenes {
				fmt.Fprintf(&text, "%d. %s\n\n", i+1, scene.Title)
				for line := range strings.Lines(strings.TrimSpace(scene.Output) + "\n\n") {
					text.WriteString(strings.TrimRight("    "+line, " \n") + "\n")
				}
			}
			text.WriteString("To get this in your own sessions: baton init\n")
			return a.print(struct {
				Scenes []demo.Scene `json:"scenes"`
			}{scenes}, text.String())
		},
	}
}
