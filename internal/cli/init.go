package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/baton/baton/internal/agent"
	"github.com/baton/baton/internal/agent/all"
	"github.com/baton/baton/internal/config"
	"github.com/baton/baton/internal/handoff"
	"github.com/baton/baton/internal/ingest"
	"github.com/baton/baton/internal/model"
	"github.com/baton/baton/internal/redact"
	"github.com/baton/baton/internal/setup"
	"github.com/baton/baton/internal/store"
)

// editFlags are those of a command that edits the agents' settings.
type editFlags struct{ yes, dryRun bool }

func (f *editFlags) register(cmd *cobra.Command) {
	cmd.Flags().BoolVarP(&f.yes, "yes", "y", false, "do not ask first")
	cmd.Flags().BoolVar(&f.dryRun, "dry-run", false, "show what would be done, and do nothing")
}

// edited is the JSON of init and uninstall.
type edited struct {
	Agents   []string        `json:"agents"`
	Files    []string        `json:"files"`
	Applied  bool            `json:"applied"`
	Imported *ingest.Report  `json:"imported,omitempty"`
	Problems []agent.Problem `json:"problems"`
}

// showPlan prints a plan's edits, and returns the result as it stands before they are made.
func (a *app) showPlan(plan setup.Plan) edited {
	result := edited{Agents: append([]string{}, plan.Agents...), Files: []string{}, Problems: []agent.Problem{}}
	for _, edit := range plan.Edits {
		// One file may hold both the hooks and the server.
		if !slices.Contains(result.Files, edit.Path) {
			result.Files = append(result.Files, edit.Path)
			a.sayf("\n%s\n", edit.Path)
		}
		a.sayf("%s", redact.Text(setup.Diff(edit)))
	}
	for _, spared := range plan.Spared {
		a.warnf("%v", spared)
	}
	return result
}

func (a *app) initCommand() *cobra.Command {
	var f editFlags
	var repo, everywhere bool
	var modelID string
	cmd := &cobra.Command{
		Use:        "init",
		SuggestFor: []string{"install", "setup"},
		Short:      "Connect baton to your agents, and import their history",
		Long:       "Connect baton to the agents on this machine, and import their history. It shows its\nedits first, keeps every other setting, and is safe to repeat.",
		Example:    "  baton init\n  baton init --repo\n  baton init --model claude",
		Args:       takes(0, 0),
		RunE: a.run(func(ctx context.Context, _ []string) error {
			only, err := a.limit(repo, everywhere)
			if err != nil {
				return err
			}
			if err := setup.CheckModel(a.env, cmp.Or(modelID, "off")); err != nil {
				return wrongCallError{err}
			}
			if err := a.connect(ctx, f, only, modelID); err != nil || modelID == "" {
				return err
			}
			return a.chooseModel(modelID, f.dryRun)
		}),
	}
	f.register(cmd)
	cmd.Flags().BoolVar(&repo, "repo", false, "work only in this repository, and in others added the same way")
	cmd.Flags().BoolVar(&everywhere, "everywhere", false, "lift the limit set by --repo")
	cmd.Flags().StringVar(&modelID, "model", "", "have a model write up each session: "+modelForms+"; or off")
	cmd.MarkFlagsMutuallyExclusive("repo", "everywhere")
	return cmd
}

// limit returns the repositories that capture is to be limited to.
func (a *app) limit(repo, everywhere bool) ([]string, error) {
	policy, err := config.LoadPolicy(a.env)
	if err != nil || everywhere {
		return nil, err
	}
	p, _, err := here()
	if repo && !slices.Contains(policy.Only, p.Main) {
		policy.Only = append(policy.Only, p.Main)
	}
	return policy.Only, err
}

func (a *app) connect(ctx context.Context, f editFlags, only []string, modelID string) error {
	plan, err := setup.Connect(a.env)
	if err != nil {
		return err
	}
	if len(plan.Agents) == 0 {
		if len(plan.Failures) == 0 {
			a.warnf("no agent was found; install one, start it once, and run baton init again. baton knows: %s", strings.Join(all.Names(), ", "))
		}
		return errors.Join(append(plan.Failures, a.print(a.showPlan(plan), ""))...)
	}
	a.sayf("Found %s.\n", listed(plan.Agents))
	if len(plan.Edits) == 0 {
		a.sayf("There is nothing to edit.\n")
	}
	result := a.showPlan(plan)
	if plan.Binary.CopyOf != "" {
		a.sayf("\nThis program was built by go run, so the agents use a copy of it: %s\n", plan.Binary.Path)
	}
	if len(only) > 0 {
		a.sayf("\nbaton works only in: %s\n", strings.Join(only, ", "))
	}
	a.sayf("\nThe history is kept in %s\n", a.env.Home)
	if f.dryRun {
		return errors.Join(append(plan.Failures, a.print(result, "This was a dry run: nothing was changed.\n"))...)
	}
	if err := a.confirm("Make these edits, and import the existing history?", f.yes || len(plan.Edits) == 0); err != nil {
		return err
	}
	// The limit goes first: a hook may fire as soon as it is written.
	if err := errors.Join(config.SaveOnly(a.env.Home, only), plan.Apply(time.Now())); err != nil {
		return err
	}
	report, err := a.importPaths(ctx, nil)
	if err != nil {
		return err
	}
	for _, failure := range report.Failures {
		a.warnf("%v", failure)
	}
	a.sayf("%s", reportText(report))
	result.Applied, result.Imported = true, &report
	text, err := a.firstHandoff(ctx)
	text = "\n" + text + a.whatNext(plan.Binary.Path, modelID)
	// What the user must still do comes last, where it is seen.
	for _, name := range plan.Agents {
		for _, problem := range setup.Diagnose(a.env, name) {
			result.Problems = append(result.Problems, problem)
			text += fmt.Sprintf("\nOne more step for %s: %s.\n%s.\n", name, problem.Fix, problem.What)
		}
	}
	return errors.Join(append(plan.Failures, err, a.print(result, text))...)
}

func (a *app) whatNext(binary, modelID string) string {
	text := "\nHandoffs need nothing more from you. To find what was said or done: baton search WORDS\n"
	if settings, err := config.LoadSettings(a.env); err == nil && cmp.Or(modelID, model.Choice(a.env, settings.Model)) == "" {
		text += "No model is needed. To have one also write up each session: baton init --model MODEL (such as claude or ollama/NAME)\n"
	}
	if _, err := exec.LookPath("baton"); err != nil {
		text += "baton is not on your PATH. The agents find it all the same; to run it by name, add " + filepath.Dir(binary) + "\n"
	}
	return text
}

// firstHandoff shows what init has made possible: this folder's handoff, or else the latest session's.
func (a *app) firstHandoff(ctx context.Context) (text string, err error) {
	text = "There is no history yet. Each session from now on leaves a handoff for the next.\n"
	err = a.atDesk(ctx, func(desk *handoff.Desk) error {
		h, err := desk.Branch(ctx, desk.Project.Branch(), handoff.Cap)
		if err != nil || h.Text != "" {
			text = "The next session here will start with this:\n\n" + a.fenced(h.Text)
			return err
		} else if !a.reachesAll() {
			text = "There is no work in this folder yet. Each session from now on leaves a handoff for the next.\n"
			return nil
		}
		everywhere := ingest.Stored(desk.View.Reader, store.Everywhere())
		latest, err := everywhere.Works(ctx, store.WorkQuery{Limit: 1})
		for _, w := range latest {
			text = "There is no work in this folder yet. Your latest, in " + w.Root + ", left this:\n\n" + a.fenced(handoff.Own(w, desk.Now, handoff.Cap).Text)
		}
		return err
	})
	return text, err
}
