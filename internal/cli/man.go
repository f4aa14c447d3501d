package cli

import (
	"cmp"
	"fmt"
	"io"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
)

// manCommand writes the page itself: cobra's generator would add a Markdown library to every hook's start.
func (a *app) manCommand() *cobra.Command {
	return &cobra.Command{
		Use:     "man",
		Short:   "Print the man page",
		Example: "  baton man | man -l -",
		Args:    takes(0, 0),
		RunE: func(cmd *cobra.Command, _ []string) error {
			a.started = true
			_, err := io.WriteString(a.stdout, manPage(cmd.Root()))
			return err
		},
	}
}

const manEnd = `.SH ENVIRONMENT
.TP
.B BATON_HOME
One folder for the history and config.toml, in place of the system's usual ones.
.TP
.B BATON_OFF
Set to 1, it stops capture and handoffs for one run of an agent.
.TP
.BR BATON_MODEL ", " BATON_EMBED
Optional models, as PROVIDER/NAME.
.TP
.B BATON_DATABASE_URL
A PostgreSQL database to use in place of the file.
.SH FILES
.TP
.I ~/.local/share/baton
The history.
.TP
.I ~/.config/baton/config.toml
The settings.
.SH EXIT STATUS
0 for success, also with no hits; 1 for a failure; 2 for a wrong call. A hook always exits with 0.
.SH SEE ALSO
The manual by topic, in /usr/share/doc/baton/docs or beside the program.
`

// roff is a man page being written.
type roff struct{ strings.Builder }

func manPage(root *cobra.Command) string {
	var page roff
	page.WriteString(".TH BATON 1 \"\" \"baton\" \"User Commands\"\n.nh\n.ad l\n.SH NAME\n")
	fmt.Fprintf(&page.Builder, "baton \\- %s\n.SH SYNOPSIS\n.B baton\n.I COMMAND\n[flags]\n.SH DESCRIPTION\n", escapeRoff(root.Short))
	page.prose(root.Long)
	page.flags(root.PersistentFlags())
	for _, group := range root.Groups() {
		fmt.Fprintf(&page.Builder, ".SH %s\n", strings.ToUpper(strings.TrimSuffix(group.Title, ":")))
		for _, cmd := range root.Commands() {
			if cmd.GroupID == group.ID {
				page.command(cmd)
			}
		}
	}
	return page.String() + manEnd
}

func (r *roff) command(cmd *cobra.Command) {
	if cmd.Hidden {
		return
	}
	fmt.Fprintf(&r.Builder, ".SS %s\n", escapeRoff(cmd.Parent().CommandPath()+" "+cmd.Use))
	r.prose(cmp.Or(cmd.Long, cmd.Short+"."))
	r.flags(cmd.NonInheritedFlags())
	r.prose(cmd.Example)
	for _, sub := range cmd.Commands() {
		r.command(sub)
	}
}

// prose fills paragraphs, and keeps the lines of an indented one as they are.
func (r *roff) prose(text string) {
	for paragraph := range strings.SplitSeq(text, "\n\n") {
		switch {
		case strings.HasPrefix(paragraph, " "), strings.Contains(paragraph, "\n "):
			fmt.Fprintf(&r.Builder, ".PP\n.nf\n%s\n.fi\n", escapeRoff(paragraph))
		case paragraph != "":
			fmt.Fprintf(&r.Builder, ".PP\n%s\n", escapeRoff(paragraph))
		}
	}
}

func (r *roff) flags(flags *pflag.FlagSet) {
	flags.VisitAll(func(f *pflag.Flag) {
		if f.Hidden || f.Name == "help" {
			return
		}
		value, usage := pflag.UnquoteUsage(f)
		fmt.Fprintf(&r.Builder, ".TP\n\\fB%s\\fR \\fI%s\\fR\n%s\n", escapeRoff("--"+f.Name), escapeRoff(value), escapeRoff(usage))
	})
}

// escapeRoff keeps text from being read as requests, and its hyphens and quotes fit to be typed.
func escapeRoff(text string) string {
	return `\&` + strings.NewReplacer(`\`, `\e`, "-", `\-`, "'", `\(aq`, `"`, `\(dq`, "`", `\(ga`, "\n", "\n\\&").Replace(text)
}
