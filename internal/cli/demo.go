package cli

import (
	"context"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/baton/baton/internal/config"
	"github.com/baton/baton/internal/demo"
	"github.com/baton/baton/internal/team"
	"github.com/baton/baton/internal/web"
)

func (a *app) demoCommand() *cobra.Command {
	var serve bool
	var f serveFlags
	cmd := &cobra.Command{
		Use:     "demo",
		Short:   "See baton at work on an invented example",
		Long:    "See baton at work on an invented example. It runs the real hooks in a temporary folder,\nand touches nothing of yours.",
		Example: "  baton demo\n  baton demo --serve",
		Args:    takes(0, 0),
		RunE: func(cmd *cobra.Command, _ []string) error {
			if a.started = true; serve {
				return a.serveDemo(cmd.Context(), f)
			}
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
			text.WriteString("To look around in a browser: baton demo --serve\nTo get this in your own sessions: baton init\n")
			return a.print(struct {
				Scenes []demo.Scene `json:"scenes"`
			}{scenes}, text.String())
		},
	}
	cmd.Flags().BoolVar(&serve, "serve", false, "show it in the browser, as baton serve would")
	cmd.Flags().BoolVar(&f.noOpen, "no-open", false, "with --serve, only print the link")
	return cmd
}

func (a *app) serveDemo(ctx context.Context, f serveFlags) error {
	f.address = "localhost:0"
	return demo.Visit(ctx, a.getenv, func(env config.Env, dir string) error {
		return a.serveLocal(ctx, web.Local{Env: env, Dir: dir, Caller: team.Owner(demo.Visitor)}, f)
	})
}
