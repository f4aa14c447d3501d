package cli

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net"
	"os/signal"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/baton/baton/internal/store"
	"github.com/baton/baton/internal/team"
	"github.com/baton/baton/internal/web"
	"github.com/baton/baton/session"
)

type serveFlags struct {
	address string
	noOpen  bool
	hub     hubFlags
}

func (a *app) serveCommand() *cobra.Command {
	var f serveFlags
	cmd := &cobra.Command{
		Use:   "serve",
		Short: "Open the history in a browser, and serve it as a JSON API",
		Long: `Open the history in a browser, and serve it as a JSON API, until Ctrl-C. It listens on this
machine alone, and answers only to the token in the link that it prints.

With BATON_DATABASE_URL or --hub it is a team's hub instead: it serves the page, the API, MCP
and sync to those whom baton members has admitted, and logs to stderr.`,
		Example: "  baton serve\n  baton serve --addr 127.0.0.1:0 --json",
		Args:    takes(0, 0),
		RunE:    a.run(func(ctx context.Context, _ []string) error { return a.serve(ctx, f) }),
	}
	cmd.Flags().StringVar(&f.address, "addr", "", "listen on `HOST:PORT` (default "+web.UsualAddress+", or a free port)")
	cmd.Flags().BoolVar(&f.noOpen, "no-open", false, "do not open a browser")
	f.hub.addTo(cmd)
	return cmd
}

func (a *app) serve(ctx context.Context, f serveFlags) error {
	if f.hub.asked || a.env.DatabaseURL() != "" {
		return a.serveHub(ctx, f)
	} else if f.hub.areUsed() {
		return wrongCall("those flags are a hub's: add --hub, or set BATON_DATABASE_URL")
	}
	caller, err := a.tokenHolder(ctx)
	if err != nil {
		return err
	}
	_, dir, err := here()
	if err != nil {
		return err
	}
	return a.serveLocal(ctx, web.Local{Env: a.env, Dir: dir, Caller: caller}, f)
}

func (a *app) serveLocal(ctx context.Context, local web.Local, f serveFlags) error {
	ctx, stop := signal.NotifyContext(ctx, syscall.SIGTERM, syscall.SIGHUP)
	defer stop()
	local.Version, local.Warn = version(), func(err error) { a.warnf("%v", err) }
	err := local.Serve(ctx, f.address, func(opened web.Opened) error { return a.announce(opened, f) })
	if _, malformed := errors.AsType[*net.AddrError](err); malformed || errors.Is(err, web.ErrNotLoopback) {
		return wrongCall("--addr: %v", err)
	}
	return err
}

// printLine prints one line, which a script can wait for.
func (a *app) printLine(opened web.Opened) error {
	if a.json {
		return json.NewEncoder(a.stdout).Encode(opened)
	}
	_, err := fmt.Fprintln(a.stdout, opened.URL)
	return err
}

func (a *app) announce(opened web.Opened, f serveFlags) error {
	err := a.printLine(opened)
	if err == nil && !a.json && a.atTerminal() {
		if a.warnf("serving until Ctrl-C; whoever has that link can read and change the history"); !f.noOpen {
			a.openBrowser(opened.Once)
		}
	}
	return err
}

// tokenHolder returns the owner, but in an agent's shell the agent: it can read the token, which must not let it do more than the commands do.
func (a *app) tokenHolder(ctx context.Context) (team.Caller, error) {
	if !a.inAgent() {
		owner, err := a.reviewer(ctx)
		return team.Owner(owner.Name), err
	}
	a.warnf("an agent has started this, so the page only reads; to review there, the user can run baton serve in a terminal of their own")
	agent := team.Caller{Member: session.Member{Name: a.callerName(), Agent: true}}
	err := a.readIn(ctx, a.reachesAll(), func(_ store.Reader, scope store.Scope) error {
		if scope.AllProjects {
			scope.Projects = []string{session.AllProjects}
		}
		for _, key := range scope.Projects {
			agent.Grants = append(agent.Grants, session.Grant{Project: key, Right: session.MayRead})
		}
		return nil
	})
	return agent, err
}
