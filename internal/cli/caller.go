package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/baton/baton/internal/agent/all"
	"github.com/baton/baton/internal/config"
	"github.com/baton/baton/internal/ingest"
	"github.com/baton/baton/internal/memory"
	"github.com/baton/baton/session"
)

// reviewer returns the person at the command line, or an error if it is an agent.
func (a *app) reviewer(ctx context.Context) (memory.Reviewer, error) {
	if a.inAgent() {
		return memory.Reviewer{}, onlyAPerson("do that")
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

// inAgent reports whether an agent, and not a person, is running the command.
func (a *app) inAgent() bool { return all.InShell(a.getenv) }

// callingSession returns the session whose shell runs this command, if any.
func (a *app) callingSession() session.Key { return all.CallingSession(a.getenv) }

// checkReach refuses all projects to an agent, unless the user has allowed them.
func (a *app) checkReach(all bool) error {
	if !all || !a.inAgent() || a.audience() != session.OwnerOnly {
		return nil
	}
	if settings, err := config.LoadSettings(a.env); err != nil || !settings.Search.OtherProjects {
		return errors.Join(err, fmt.Errorf("an agent may see other projects only if the user sets other_projects = true under [search] in %s", a.env.SettingsFile))
	}
	return nil
}

func (a *app) reachesAll() bool { return a.checkReach(true) == nil }

// audience returns who the command runs for: the owner, but in the shell of an assistant that others talk to.
func (a *app) audience() session.Audience {
	// Cleaning builds the redactor's tables, which the owner's search need not wait for.
	if audience := all.Audience(a.getenv); audience != session.OwnerOnly {
		return ingest.CleanID(audience)
	}
	return session.OwnerOnly
}

// checkAudience leaves to others than the owner only the commands that heed an audience.
func (a *app) checkAudience(cmd *cobra.Command) error {
	audience := a.audience()
	switch {
	case audience == session.OwnerOnly, slices.Contains([]string{"mcp", "version", "worker"}, cmd.Name()):
		return nil
	case audience == session.Unknown:
		return errors.New("this shell belongs to a chat, and baton cannot tell who is asking, so it shows nothing; the owner can run the command in a terminal")
	case slices.Contains([]string{"search", "show", "log"}, cmd.Name()):
		return nil
	}
	return fmt.Errorf("%s is for the owner; in this chat, search, show and log give what was said in it", cmd.CommandPath())
}

// onlyAPerson is the refusal of a deed in an agent's shell.
func onlyAPerson(deed string) error {
	return errors.New("only a person can " + deed + "; the user can run this in a terminal of their own")
}

const changeSharing = "change what is shared, and with which devices"
