package cli

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"net/url"
	"os/signal"
	"strings"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/baton/baton/internal/store"
	"github.com/baton/baton/internal/team"
	"github.com/baton/baton/internal/web"
)

type hubFlags struct {
	asked, behindProxy bool
	certificate, key   string
	hosts              []string
	limits             web.Limits
}

func (f *hubFlags) addTo(cmd *cobra.Command) {
	flags, usual := cmd.Flags(), web.UsualLimits()
	flags.BoolVar(&f.asked, "hub", false, "serve a team's members; BATON_DATABASE_URL implies it")
	flags.StringVar(&f.certificate, "tls-cert", "", "hub: the `FILE` of its certificate chain, in PEM")
	flags.StringVar(&f.key, "tls-key", "", "hub: the `FILE` of that certificate's key")
	flags.BoolVar(&f.behindProxy, "behind-proxy", false, "hub: a proxy provides TLS, and only it can reach the address")
	flags.StringSliceVar(&f.hosts, "host", nil, "hub: a public `NAME` that it answers to, beside the certificate's")
	flags.Int64Var(&f.limits.Body, "max-body", usual.Body, "hub: the most `BYTES` of a body for MCP, events or sync")
	flags.IntVar(&f.limits.Query, "max-query", usual.Query, "hub: the most `BYTES` of a query")
	flags.IntVar(&f.limits.Rate, "max-rate", usual.Rate, "hub: a member's most `REQUESTS` a minute")
	flags.IntVar(&f.limits.Parallel, "max-parallel", usual.Parallel, "hub: a member's most `REQUESTS` under way")
	flags.IntVar(&f.limits.Failures, "max-failures", usual.Failures, "hub: the most `REQUESTS` a minute from one address without a good token")
}

// areUsed reports whether any flag but --hub itself was given.
func (f hubFlags) areUsed() bool {
	return f.behindProxy || f.certificate+f.key != "" || len(f.hosts) > 0 || f.limits != web.UsualLimits()
}

// hub checks the flags, and returns a hub that lacks only its store.
func (a *app) hub(f hubFlags) (*web.Hub, error) {
	hub := &web.Hub{Env: a.env, Version: version(), Log: slog.New(slog.NewJSONHandler(a.stderr, nil)), Limits: f.limits, BehindProxy: f.behindProxy}
	if l := f.limits; l.Body < 1 || min(l.Query, l.Rate, l.Parallel, l.Failures) < 1 {
		return nil, wrongCall("each --max- limit must be at least 1")
	}
	for _, host := range f.hosts {
		if !strings.Contains(host, "://") {
			host = "https://" + host
		}
		link, err := url.Parse(host)
		if err != nil || link.Hostname() == "" {
			return nil, wrongCall("--host takes a name, such as baton.example.com")
		}
		hub.Hosts = append(hub.Hosts, link.Hostname())
	}
	if (f.certificate == "") != (f.key == "") {
		return nil, wrongCall("--tls-cert and --tls-key go together")
	} else if f.certificate != "" {
		certificate, err := tls.LoadX509KeyPair(f.certificate, f.key)
		if hub.Certificate = &certificate; err != nil {
			return nil, fmt.Errorf("the certificate %s and its key %s: %w", f.certificate, f.key, err)
		}
	}
	return hub, nil
}

func (a *app) serveHub(ctx context.Context, f serveFlags) error {
	hub, err := a.hub(f.hub)
	if err != nil {
		return err
	}
	slog.SetDefault(hub.Log) // which is where net/http reports a failed handshake or a panic
	ctx, stop := signal.NotifyContext(ctx, syscall.SIGTERM)
	defer stop()
	s, err := store.OpenDurable(ctx, a.env)
	if err != nil {
		return err
	}
	defer s.Close()
	hub.Team = team.Hub{Store: s}
	if members, err := s.Admissions(ctx); err == nil && len(members) == 0 {
		hub.Log.Warn("there are no members yet; baton members add admits one")
	}
	err = hub.Serve(ctx, f.address, func(url string) error { return a.printLine(web.Opened{URL: url}) })
	if _, malformed := errors.AsType[*net.AddrError](err); malformed || errors.Is(err, web.ErrNeedsTLS) {
		return wrongCall("--addr: %v", err)
	}
	return err
}
