package cli

import (
	"context"
	"fmt"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/baton/baton/internal/handoff"
	"github.com/baton/baton/internal/ingest"
	"github.com/baton/baton/internal/search"
	"github.com/baton/baton/internal/store"
	"github.com/baton/baton/session"
)

// shown is the JSON of show.
type shown struct {
	session.Session
	Ref       string           `json:"ref"`
	Text      string           `json:"text"`
	Episode   *session.Episode `json:"episode,omitempty"`
	Subagents []string         `json:"subagents"`
	Events    []session.Event  `json:"events"`
}

func (a *app) showCommand() *cobra.Command {
	var all bool
	cmd := &cobra.Command{
		Use:   "show REF",
		Short: "Show a session, or some of its messages",
		Long: `Show a session, or some of its messages. A REF is one of:

  SESSION          its id, or enough of the start of it
  SESSION:N-M      its events N to M; also N alone, and N- for all from N
  SESSION#MESSAGE  one message, by the agent's own id`,
		Example: "  baton show 3f2a91c0\n  baton show 3f2a91c0:12-20",
		Args:    cobra.ExactArgs(1),
		RunE: a.run(func(ctx context.Context, args []string) error {
			return a.read(ctx, func(r store.Reader) error {
				target, err := search.Resolve(ctx, r, store.Everywhere(), args[0])
				if err != nil {
					return err
				}
				out, err := show(ctx, r, target)
				if err != nil {
					return err
				}
				return a.printHistory(out, out.Text)
			})
		}),
	}
	cmd.Flags().BoolVar(&all, "all", false, "has no effect: a REF is looked for in every project")
	return cmd
}

func show(ctx context.Context, r store.Reader, target search.Target) (shown, error) {
	s := target.Session
	out := shown{Session: s.Session, Ref: s.Ref(), Subagents: []string{}, Events: []session.Event{}}
	if target.From > s.LastSeq {
		return out, fmt.Errorf("session %s ends at event %d", s.Ref(), s.LastSeq)
	}
	var text strings.Builder
	fmt.Fprintf(&text, "Session %s (%s), %s to %s\n", s.ID, s.Agent, s.Began.Local().Format(time.DateTime), s.Ended.Local().Format(time.DateTime))
	for _, link := range [][2]string{{"Title", s.Title}, {"Subagent of", s.Parent}, {"Fork of", s.ForkOf}} {
		if link[1] != "" {
			fmt.Fprintf(&text, "%s: %s\n", link[0], link[1])
		}
	}
	from, to := target.From, target.To
	if from == 0 {
		from, to = 1, s.LastSeq
		if err := out.addEpisode(ctx, r, s, &text); err != nil {
			return out, err
		}
	}
	err := r.Events(ctx, store.Everywhere(), s, from, to, func(e session.Event) error {
		out.Events = append(out.Events, e)
		// A whole session is shown as its conversation; a range has the tool calls too.
		if target.From > 0 || e.Kind == session.Prompt || e.Kind == session.Reply && !e.Interim {
			writeEvent(&text, e)
		}
		return nil
	})
	if target.From == 0 {
		fmt.Fprintf(&text, "\nWith tool calls and their output: baton show %s:1-%d\n", s.Ref(), s.LastSeq)
	}
	out.Text = text.String()
	return out, err
}

func (out *shown) addEpisode(ctx context.Context, r store.Reader, s store.Record, text *strings.Builder) error {
	subagents, err := r.Subagents(ctx, s.Key)
	if err != nil {
		return err
	}
	for _, sub := range subagents {
		out.Subagents = append(out.Subagents, sub.Ref())
		fmt.Fprintf(text, "Subagent: %s\n", sub.Ref())
	}
	outline, spoken, err := ingest.Stored(r, store.Everywhere()).Outline(ctx, s.Key)
	if spoken {
		episode := ingest.EpisodeOf(s, outline)
		out.Episode = &episode
		text.WriteString(handoff.Render(outline.Whole.Items, outline.Whole.TouchedFiles))
	}
	return err
}

func writeEvent(text *strings.Builder, e session.Event) {
	fmt.Fprintf(text, "\n[%d] %s", e.Seq, label(e.Kind, e.Origin))
	body := e.Text
	if e.Author != "" {
		fmt.Fprintf(text, " (%s)", e.Author)
	}
	if tool := e.Tool; tool != nil {
		text.WriteString(strings.TrimRight(" "+tool.Name+string(tool.Outcome), " "))
		for _, arg := range tool.Args {
			body += "\n" + arg.Name + ": " + arg.Value
		}
	}
	if d := e.Delta; d != nil {
		body = fmt.Sprintf("%s on %s at %.7s", d.Moment, e.Branch, d.Head)
		for _, todo := range d.Todos {
			body += "\ntodo: " + todo.Text
		}
		for _, file := range d.Files {
			body += "\ntouched: " + file
		}
	}
	text.WriteString("\n")
	for line := range strings.Lines(strings.TrimSpace(body)) {
		text.WriteString("    " + strings.TrimRight(line, "\n") + "\n")
	}
}

// label names an event by who it came from, so that tool output is never taken for the user's word.
func label(kind session.Kind, origin session.Origin) string {
	switch {
	case kind == session.Result:
		return "tool output"
	case kind == session.Prompt && origin == session.FromOwner:
		return "user"
	case kind == session.Reply:
		return "assistant"
	}
	return string(kind)
}
