package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/baton/baton/internal/replica"
	"github.com/baton/baton/internal/replica/stream"
	"github.com/baton/baton/internal/replica/way"
	"github.com/baton/baton/internal/safefile"
	"github.com/baton/baton/internal/worker"
)

type joinFlags struct {
	token, ca string
	projects  []string
	choice    replica.Sharing
}

func (a *app) joinCommand() *cobra.Command {
	var f joinFlags
	cmd := &cobra.Command{
		Use:   "join URL",
		Short: "Join your team's hub, and share this project with it",
		Long: `Join a team's hub, and share the current project with it, or those that --project names.
The token comes from --token, BATON_TOKEN or stdin. Unlike the folder that your own devices
sync through, a hub can read what it is given. Joining again replaces the token.`,
		Example: "  baton join https://baton.example.com\n  baton join https://baton.example.com --project ~/src/shop --snapshots < token.txt",
		Args:    takes(1, 1),
		RunE:    a.run(func(ctx context.Context, args []string) error { return a.joinHub(ctx, args[0], f) }),
	}
	flags := cmd.Flags()
	flags.StringVar(&f.token, "token", "", "the `TOKEN`, which other users of this machine could then see; - reads it from stdin")
	flags.StringVar(&f.ca, "ca", "", "trust only the private CA whose certificate is in `FILE`")
	flags.StringArrayVar(&f.projects, "project", nil, "share a `PROJECT`, by its folder or remote")
	tolerate(cmd, "yes", "y")
	sharingFlags(cmd, &f.choice)
	return cmd
}

func (a *app) joinHub(ctx context.Context, address string, f joinFlags) (err error) {
	var m replica.Membership
	if m.URL, err = way.HubURL(address); err != nil {
		return wrongCallError{err}
	} else if a.inAgent() {
		return onlyAPerson(changeSharing)
	}
	before, _ := replica.LoadMembership(a.env.Home) // one that is damaged is replaced
	if m.CA = before.CA; before.URL != "" && before.URL != m.URL {
		return fmt.Errorf("this device has joined %s; to change hubs, first run: baton team leave", before.URL)
	}
	p, _, err := here()
	// A new token alone must not share whatever repository it is typed in.
	if len(f.projects) == 0 && p.IsRepo() && (before.URL == "" || f.choice != replica.Sharing{}) {
		f.projects = []string{p.Root}
	}
	choices, choicesErr := a.sharings(f.projects, f.choice)
	if err = cmp.Or(err, choicesErr); err != nil {
		return err
	}
	if f.ca != "" {
		pem, err := safefile.Read(a.env.Expand(f.ca))
		if m.CA = strings.TrimPrefix(string(pem), "\ufeff"); err != nil || m.CA == "" {
			return cmp.Or(err, fmt.Errorf("%s is missing or empty", f.ca))
		}
	}
	if m.Token, err = a.token(f.token); err != nil {
		return err
	}
	post, err := way.ToHub(m)
	if err != nil {
		return err
	}
	// This names no project, so a mistyped URL learns of none.
	greeting, err := post(ctx, stream.Request{Version: stream.Version})
	if err != nil {
		return fmt.Errorf("nothing was changed: %w", err)
	}
	a.warnf("unlike sync between your own devices, a hub can read what it is given, and so can whoever runs it")
	if err := worker.WithAnyReplica(ctx, a.env, func(r *replica.Replica) error {
		if err := r.JoinTeam(ctx, m, greeting.Member); err != nil {
			return err
		}
		return r.Share(ctx, choices...)
	}); err != nil {
		return err
	}
	return a.syncTeam(ctx)
}

func (a *app) token(given string) (token string, err error) {
	if token = cmp.Or(given, a.getenv("BATON_TOKEN")); token == "" || token == "-" {
		token, err = a.readHidden("Token: ")
	}
	switch token = strings.TrimSpace(strings.TrimPrefix(token, "\ufeff")); {
	case err != nil:
		return "", err
	case token == "":
		return "", wrongCall("give the token in BATON_TOKEN or on stdin; whoever runs the hub makes one with: baton members add")
	case strings.ContainsFunc(token, func(r rune) bool { return r <= ' ' || r > '~' }):
		return "", errors.New("that is no token: give just the one word that baton members printed")
	}
	return token, nil
}
