package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/baton/baton/internal/agent"
	"github.com/baton/baton/internal/agent/all"
	"github.com/baton/baton/internal/config"
	"github.com/baton/baton/internal/ingest"
	"github.com/baton/baton/internal/model"
	"github.com/baton/baton/internal/project"
	"github.com/baton/baton/internal/retro"
	"github.com/baton/baton/internal/schedule"
	"github.com/baton/baton/internal/search"
	"github.com/baton/baton/internal/solution"
	"github.com/baton/baton/internal/store"
	"github.com/baton/baton/internal/worker"
)

type retroFlags struct {
	agent, session, since, dir, hindsight string
	limit                                 int
	all, dryRun, review                   bool
	apply                                 []string
	schedule, unschedule, installSkill    bool
}

func (a *app) retroCommand() *cobra.Command {
	var f retroFlags
	cmd := &cobra.Command{
		Use:   "retro",
		Short: "Turn past sessions into solution docs",
		Long: `Go over the latest sessions, and write a doc for each that solved something worth
keeping. Then pass the docs to Hindsight, if it is running, and suggest what the agents
could learn from them. Nothing that is suggested is done until you accept it.`,
		Example: "  baton retro --dry-run\n  baton retro --agent hermes --since 2w\n  baton retro --apply 3f2a91",
		Args:    takes(0, 0),
		RunE:    a.run(func(ctx context.Context, _ []string) error { return a.retro(ctx, f) }),
	}
	allFlag(cmd, &f.all)
	flags := cmd.Flags()
	flags.StringVar(&f.agent, "agent", "", "only this agent's sessions; for an assistant such as hermes, from every project")
	flags.StringVar(&f.session, "session", "", "only this session")
	flags.StringVar(&f.since, "since", "", "only from this date or age on, such as 2026-01-31 or 2w")
	flags.IntVar(&f.limit, "limit", 10, "the most sessions to go over")
	flags.StringVar(&f.dir, "dir", "", "the folder of the docs (default docs/solutions, at the top of the repository)")
	flags.BoolVar(&f.dryRun, "dry-run", false, "say what would be done: write no file, and call no model or server")
	flags.StringVar(&f.hindsight, "hindsight", "", "the address of Hindsight, or off")
	flags.StringSliceVar(&f.apply, "apply", nil, "accept the suggestions with these ids")
	flags.BoolVar(&f.review, "review", false, "ask about each suggestion")
	flags.BoolVar(&f.schedule, "schedule", false, "have the system run this every week, in this folder")
	flags.BoolVar(&f.unschedule, "unschedule", false, "end that schedule")
	flags.BoolVar(&f.installSkill, "install-skill", false, `teach the agents, or --agent, to do this when asked to "analyze recent sessions"`)
	cmd.MarkFlagsMutuallyExclusive("dry-run", "apply", "review", "schedule", "unschedule", "install-skill")
	cmd.MarkFlagsMutuallyExclusive("session", "schedule")
	return cmd
}

func (a *app) retro(ctx context.Context, f retroFlags) error {
	p, dir, err := here()
	if err != nil {
		return err
	}
	settings, err := config.LoadSettings(a.env)
	if err != nil {
		return err
	}
	job := worker.Retro{Project: p, Dir: solution.Usual(p.Root), DryRun: f.dryRun}
	if f.dir != "" {
		if job.Dir = filepath.Clean(a.env.Expand(f.dir)); !filepath.IsAbs(job.Dir) {
			job.Dir = filepath.Join(dir, job.Dir)
		}
	}
	q, everywhere, err := a.retroQuery(f, p)
	if err != nil {
		return err
	}
	if job.Hindsight, err = retro.NewHindsight(a.env, settings.Retro, f.hindsight); err != nil {
		return wrongCallError{err}
	}
	switch job.Agent = q.Agent; {
	case a.inAgent() && (len(f.apply) > 0 || f.review):
		return onlyAPerson("accept a suggestion")
	case f.unschedule:
		return a.unschedule(ctx, "retro")
	case f.schedule:
		return a.schedule(ctx, f.weekly(dir, job.Dir))
	case f.installSkill:
		return a.installSkill(retro.Adviser{Env: a.env, Root: p.Root, Agent: q.Agent})
	}
	if settings.Retro.UseModel && !f.dryRun {
		if job.Model, err = model.Chosen(a.env, settings.Model); err != nil {
			a.warnf("the docs are written by rule: %v", err)
		}
	}
	env, cleanUp, err := a.readNewSessions(ctx, q.Agent, dir, f.dryRun)
	if err != nil {
		return err
	}
	defer cleanUp()
	job.Query = func(r store.Reader) (_ retro.Query, err error) {
		if q.Scope, err = a.scope(ctx, r, everywhere); err != nil || f.session == "" {
			return q, err
		}
		target, err := search.Resolve(ctx, r, q.Scope, f.session)
		if q.Only = target.Session.Key; target.Session.Archived {
			err = fmt.Errorf("session %s is archived", target.Session.Ref())
		}
		return q, err
	}
	result, err := job.Do(ctx, env)
	if err != nil {
		return err
	}
	return a.concludeRetro(ctx, result, f, dir)
}

// retroQuery checks the flags that pick sessions, and says whether they reach beyond the project.
func (a *app) retroQuery(f retroFlags, p project.Project) (q retro.Query, everywhere bool, err error) {
	q = retro.Query{Agent: f.agent, Limit: f.limit, Caller: a.callingSession(), Now: time.Now(), UserHome: a.env.UserHome}
	host, isHost := all.Called(f.agent)
	switch {
	case isHost:
		q.Agent = host.Name()
	case f.agent != "" && !slices.ContainsFunc(all.Readers(), func(r agent.Reader) bool { return r.Name() == f.agent }):
		return q, false, wrongCall("there is no agent called %q; there are: %s", f.agent, strings.Join(all.Names(), ", "))
	}
	if f.limit < 1 {
		return q, false, wrongCall("--limit must be at least 1")
	}
	if q.Since, err = search.ParseTime(f.since, q.Now, false); err != nil {
		return q, false, wrongCallError{err}
	}
	// An assistant's sessions are in no one project, and it may look back on its own.
	assistant := isHost && agent.IsAssistant(host)
	if assistant && all.ShellOf(a.getenv) == q.Agent && f.session == "" {
		return q, true, nil
	}
	everywhere = f.all || assistant || !a.inAgent() && (f.session != "" || !p.IsRepo())
	return q, everywhere, a.checkReach(everywhere)
}

// readNewSessions imports what an agent, or every one, has written. Where there is
// no history yet, a dry run makes none: it gets a home of its own, which cleanUp removes.
func (a *app) readNewSessions(ctx context.Context, agentName, dir string, dryRun bool) (env config.Env, cleanUp func(), err error) {
	job := worker.Import{Dir: dir, Files: slices.DeleteFunc(ingest.Discover(a.env), func(f ingest.File) bool {
		return agentName != "" && f.Reader.Name() != agentName
	})}
	if job.Policy, err = config.LoadPolicy(a.env); err != nil {
		return env, nil, err
	}
	env, cleanUp = a.env, func() {}
	if dryRun && !store.Exists(env) {
		scratch, err := os.MkdirTemp("", "baton-retro")
		if err != nil {
			return env, nil, err
		}
		env.Home, cleanUp = config.Home(scratch), func() { _ = os.RemoveAll(scratch) } // the system empties its temporary folder in the end
	}
	var finish func()
	job.Progress, finish = a.progressBar("Reading")
	report, err := job.Do(ctx, env)
	if finish(); err != nil {
		cleanUp()
	}
	for _, warning := range report.Warnings {
		a.warnf("%s", warning)
	}
	for _, failure := range report.Failures {
		a.warnf("%v", failure)
	}
	return env, cleanUp, err
}

// weekly returns the same run as a job. It has no way to accept a suggestion.
func (f retroFlags) weekly(dir, library string) schedule.Job {
	args := []string{"retro", "--dir=" + library, "--limit=" + strconv.Itoa(f.limit), "--all=" + strconv.FormatBool(f.all)}
	for _, flag := range []string{"--agent=" + f.agent, "--since=" + f.since, "--hindsight=" + f.hindsight} {
		if !strings.HasSuffix(flag, "=") {
			args = append(args, flag)
		}
	}
	return schedule.Job{Name: "retro", Args: args, Dir: dir, Every: schedule.Week, Keep: []string{
		retro.HindsightVariable, "BATON_MODEL", "OLLAMA_ENDPOINT",
		"HERMES_HOME", "CLAUDE_CONFIG_DIR", "CODEX_HOME", "OPENCLAW_STATE_DIR", "GEMINI_CLI_HOME", "COPILOT_HOME", "PI_CODING_AGENT_DIR",
	}}
}

func (a *app) installSkill(adviser retro.Adviser) error {
	paths, err := adviser.InstallSkill()
	if err == nil && len(paths) == 0 {
		err = errors.New("no agent that takes skills was found; name one with --agent")
	}
	if err != nil {
		return err
	}
	return a.print(struct {
		Skills []string `json:"skills"`
	}{paths}, "Ask the agent to \"analyze recent sessions\". The skill is in:\n"+indented(paths, len(paths)))
}
