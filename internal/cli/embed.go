package cli

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/spf13/cobra"

	"github.com/baton/baton/internal/worker"
)

func (a *app) embedCommand() *cobra.Command {
	return &cobra.Command{
		Use:     "embed",
		Short:   "Finish embedding the history, for a search by meaning",
		Long:    "Finish embedding the history, for a search by meaning. With a model chosen this happens\nin the background too. It can be stopped at any time, and resumes.",
		Example: "  BATON_EMBED=ollama/nomic-embed-text baton embed",
		Args:    takes(0, 0),
		RunE: a.run(func(ctx context.Context, _ []string) error {
			draw, finish := a.progressBar("Embedding")
			model, err := worker.Embedding{Wait: true, Progress: draw}.Do(ctx, a.env)
			if finish(); err != nil {
				return err
			} else if model == "" {
				return fmt.Errorf("no embedding model is chosen; set BATON_EMBED, or model under [embed] in %s", a.env.SettingsFile)
			}
			return a.print(struct {
				Model string `json:"model"`
			}{model}, "The whole history is embedded with "+model+".\n")
		}),
	}
}

// embedBriefly embeds what an import has added, so that a small one is at once
// searchable by meaning. What takes longer is left to the background.
func (a *app) embedBriefly(ctx context.Context) {
	const longest, longestStep = 90 * time.Second, 15 * time.Second
	ctx, cancel := context.WithTimeout(ctx, longest)
	defer cancel()
	stalled := time.AfterFunc(longestStep, cancel)
	defer stalled.Stop()
	draw, finish := a.progressBar("Embedding")
	_, err := worker.Embedding{Progress: func(done, total int64) {
		stalled.Reset(longestStep)
		draw(done, total)
	}}.Do(ctx, a.env)
	finish()
	if errors.Is(err, context.DeadlineExceeded) || errors.Is(err, context.Canceled) {
		if err = worker.Wake(a.env); err == nil {
			a.warnf("embedding goes on in the background; baton embed waits for it")
		}
	}
	if err != nil {
		a.warnf("search uses words alone until embedding works: %v", err)
	}
}
