package cli

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/baton/baton/internal/project"
	"github.com/baton/baton/internal/store"
	"github.com/baton/baton/internal/team"
	"github.com/baton/baton/session"
)

func (a *app) membersCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "members",
		Short: "List a hub's members, admit them, and set their rights",
		Long: `List a hub's members, admit them, and set their rights. Run it beside the hub, with the same
BATON_DATABASE_URL. A change counts from the next request, on every hub.

A PROJECT is a git remote, a name such as example.com/team/shop, a key, . for this folder's,
or '*' for all. It need have no history yet. Review includes write, and write includes read.`,
		Example: `  baton members add ada --review git@example.com:team/shop.git
  baton members add builder --agent --write example.com/team/shop
  baton members revoke builder`,
		Args: takes(0, 0),
		RunE: a.run(a.listMembers),
	}
	cmd.AddCommand(
		&cobra.Command{Use: "list", Short: "List the members and their rights", Example: "  baton members list", Args: takes(0, 0), RunE: a.run(a.listMembers)},
		a.addMemberCommand(), a.grantCommand(),
		&cobra.Command{
			Use:     "ungrant NAME PROJECT...",
			Short:   "Take away a member's right in some projects",
			Example: "  baton members ungrant ada example.com/team/shop",
			Args:    takes(2, many),
			RunE: a.changeMember(func(ctx context.Context, tx *store.Tx, args []string) (session.Member, error) {
				var projects []string
				for _, name := range args[1:] {
					projects = append(projects, remoteOrName(name))
				}
				return team.TakeAway(ctx, tx, args[0], projects)
			}),
		},
		&cobra.Command{
			Use:     "rotate NAME",
			Short:   "Give a member a new token in place of the old, even one who was revoked",
			Example: "  baton members rotate ada",
			Args:    takes(1, 1),
			RunE:    a.issueToken(team.Rotate),
		},
		&cobra.Command{
			Use:     "revoke NAME",
			Short:   "Shut a member out; what they wrote stays",
			Example: "  baton members revoke builder",
			Args:    takes(1, 1),
			RunE: a.changeMember(func(ctx context.Context, tx *store.Tx, args []string) (session.Member, error) {
				return team.Revoke(ctx, tx, args[0], time.Now())
			}),
		})
	return cmd
}

func (a *app) addMemberCommand() *cobra.Command {
	var rights rightFlags
	var agent bool
	cmd := &cobra.Command{
		Use:     "add NAME",
		Short:   "Admit a person or an agent, and show their token once",
		Example: "  baton members add ada --review example.com/team/shop",
		Args:    takes(1, 1),
		RunE: a.issueToken(func(ctx context.Context, tx *store.Tx, name string) (team.Issued, error) {
			grants, err := a.grants(ctx, tx.Reader, rights)
			if err != nil {
				return team.Issued{}, err
			}
			return team.Add(ctx, tx, session.Member{Name: name, Agent: agent, Grants: grants}, time.Now())
		}),
	}
	cmd.Flags().BoolVar(&agent, "agent", false, "the member is a program, and so can never review")
	rights.addTo(cmd)
	return cmd
}

func (a *app) grantCommand() *cobra.Command {
	var rights rightFlags
	cmd := &cobra.Command{
		Use:     "grant NAME",
		Short:   "Set a member's right in some projects, to more than it was or less",
		Example: "  baton members grant ada --read example.com/team/shop",
		Args:    takes(1, 1),
		RunE: a.changeMember(func(ctx context.Context, tx *store.Tx, args []string) (session.Member, error) {
			grants, err := a.grants(ctx, tx.Reader, rights)
			if err != nil {
				return session.Member{}, err
			}
			return team.Grant(ctx, tx, args[0], grants)
		}),
	}
	rights.addTo(cmd)
	cmd.MarkFlagsOneRequired("read", "write", "review")
	return cmd
}

// rightFlags are the projects in which each right is to be given.
type rightFlags struct{ read, write, review []string }

func (f *rightFlags) addTo(cmd *cobra.Command) {
	cmd.Flags().StringArrayVar(&f.read, "read", nil, "may get the handoffs of a `PROJECT`, search it and sync from it")
	cmd.Flags().StringArrayVar(&f.write, "write", nil, "may also add sessions, checkpoints and proposals to a `PROJECT`")
	cmd.Flags().StringArrayVar(&f.review, "review", nil, "may also promote, reject, correct and approve in a `PROJECT`")
}

// grants has the greater rights last, so that they count where a project is named twice.
func (a *app) grants(ctx context.Context, r store.Reader, f rightFlags) (grants []session.Grant, err error) {
	rights := []session.Right{session.MayRead, session.MayWrite, session.MayReview}
	for i, names := range [][]string{f.read, f.write, f.review} {
		for _, name := range names {
			grant, err := team.GrantOf(ctx, r, rights[i], remoteOrName(name))
			if err != nil {
				return nil, err
			}
			if grant.Name != grant.Project && !strings.ContainsAny(grant.Name, `/\`) {
				a.warnf("%s is no git remote, so no laptop's repository will match it; if one should, give its remote instead", grant.Name)
			}
			grants = append(grants, grant)
		}
	}
	return grants, nil
}

// remoteOrName turns a path into the name of the project that is there, and leaves any other name as it is.
func remoteOrName(name string) string {
	if first, _, _ := strings.Cut(filepath.ToSlash(name), "/"); first == "." || first == ".." || filepath.IsAbs(name) {
		if dir, err := filepath.Abs(name); err == nil {
			return project.Locate(dir).Name
		}
	}
	return name
}

func (a *app) listMembers(ctx context.Context, _ []string) error {
	return a.read(ctx, func(r store.Reader) error {
		admissions, err := r.Admissions(ctx)
		if err != nil {
			return err
		}
		members, text := []session.Member{}, ""
		for _, admission := range admissions {
			members, text = append(members, admission.Member), text+memberText(admission.Member)
		}
		if text == "" {
			text = "There are no members. baton members add admits one.\n"
		}
		return a.print(struct {
			Members []session.Member `json:"members"`
		}{members}, text)
	})
}

// administer runs a change of the members, which waits until it would survive a power cut.
func (a *app) administer(ctx context.Context, change func(*store.Tx) error) error {
	if a.inAgent() {
		return onlyAPerson("change a hub's members")
	}
	s, err := store.OpenDurable(ctx, a.env)
	if err != nil {
		return err
	}
	return errors.Join(s.Update(ctx, change), s.Close())
}

func (a *app) changeMember(change func(context.Context, *store.Tx, []string) (session.Member, error)) func(*cobra.Command, []string) error {
	return a.run(func(ctx context.Context, args []string) error {
		var m session.Member
		if err := a.administer(ctx, func(tx *store.Tx) (err error) {
			m, err = change(ctx, tx, args)
			return err
		}); err != nil {
			return err
		}
		return a.print(m, memberText(m))
	})
}

func (a *app) issueToken(issue func(context.Context, *store.Tx, string) (team.Issued, error)) func(*cobra.Command, []string) error {
	return a.run(func(ctx context.Context, args []string) error {
		var issued team.Issued
		if err := a.administer(ctx, func(tx *store.Tx) (err error) {
			issued, err = issue(ctx, tx, args[0])
			return err
		}); err != nil {
			return err
		}
		return a.print(issued, memberText(issued.Member)+"Their token, which is shown only now:\n"+issued.Token+"\n")
	})
}

func memberText(m session.Member) string {
	text := m.Name + ", a person"
	if m.Agent {
		text = m.Name + ", an agent"
	}
	if !m.Revoked.IsZero() {
		text += ", revoked on " + m.Revoked.Local().Format(time.DateOnly)
	}
	for _, g := range m.Grants {
		if g.Project == session.AllProjects {
			g.Name = "every project"
		}
		text += fmt.Sprintf("\n  %-6s  %s", g.Right, g.Name)
	}
	if len(m.Grants) == 0 {
		text += "\n  no rights; baton members grant gives some"
	}
	return text + "\n"
}
