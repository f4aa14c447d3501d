package cli

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/baton/baton/internal/consult"
	"github.com/baton/baton/internal/safefile"
	"github.com/baton/baton/internal/worker"
	"github.com/baton/baton/session"
)

func (a *app) consultCommand() *cobra.Command {
	var q consult.Question
	var showPrompt bool
	cmd := &cobra.Command{
		Use:   "consult ROLE [QUESTION]",
		Short: "Ask an adviser that knows the project",
		Long:  "Ask an adviser that knows the project. Without a question, each line of input is one.\nbaton consult roles lists the advisers.",
		Example: `  baton consult cto "Should the queue move to Postgres?"
  baton consult test_lead "What would you test first?" --session cto_1767225600_4711
  git diff | baton consult senior_developer "Is this safe to merge?" --context -`,
		Args: func(_ *cobra.Command, args []string) error {
			if len(args) == 0 {
				return errors.New("name a role; baton consult roles lists them")
			}
			return nil
		},
		RunE: a.atPanel(func(ctx context.Context, panel consult.Panel, args []string) error {
			q.Role, q.Text = args[0], strings.Join(args[1:], " ")
			if q.Context == "-" {
				if len(args) == 1 {
					return wrongCall("--context - needs a question, as the input cannot be both")
				}
				input, err := safefile.ReadAll(a.stdin, "the input")
				if q.Context = string(input); err != nil {
					return err
				}
			}
			switch {
			case showPrompt:
				return a.showPrompt(ctx, panel, q)
			case len(args) == 1:
				return a.converse(ctx, panel, q)
			}
			answer, err := a.ask(ctx, panel, q)
			if err == nil {
				a.sayHowToGoOn(answer)
			}
			return err
		}),
	}
	cmd.Flags().StringVar(&q.Session, "session", "", "continue this session, with the same role or another")
	cmd.Flags().StringVar(&q.Context, "context", "", "more for the adviser to see with the question; - reads it from stdin")
	cmd.Flags().BoolVar(&showPrompt, "show-prompt", false, "print the exact prompt and its tokens per tier, and ask nothing")
	cmd.AddCommand(a.rolesCommand(), a.consultListCommand(), a.consultShowCommand(), a.consultEndCommand(), a.decideCommand(), a.sendCommand())
	return cmd
}

// atPanel adapts the body of a command that needs the current folder's advisers.
func (a *app) atPanel(body func(context.Context, consult.Panel, []string) error) func(*cobra.Command, []string) error {
	return a.run(func(ctx context.Context, args []string) error {
		_, dir, err := here()
		if err != nil {
			return err
		}
		panel := worker.Panel(a.env, dir)
		if a.inAgent() {
			panel.Asker = session.FromAssistant
		}
		worker.Sweep(ctx, a.env)
		err = body(ctx, panel, args)
		if _, mistaken := errors.AsType[consult.InvalidError](err); mistaken {
			return wrongCallError{err}
		}
		return err
	})
}

// ask prints an answer as it comes, or with --json when it is whole.
func (a *app) ask(ctx context.Context, panel consult.Panel, q consult.Question) (consult.Answer, error) {
	inLine := false
	if !a.json {
		q.Stream = func(text string) {
			if text != "" {
				a.sayf("%s", text)
				inLine = !strings.HasSuffix(text, "\n")
			}
		}
	}
	answer, err := panel.Ask(ctx, q)
	if inLine {
		a.sayf("\n")
	}
	if err != nil {
		return answer, err
	}
	for _, warning := range answer.Warnings {
		a.warnf("%s", warning)
	}
	return answer, a.print(answer, "")
}

func (a *app) sayHowToGoOn(last consult.Answer) {
	if !a.json && last.SessionID != "" {
		a.warnf("to go on: baton consult %s --session %s", last.Role, last.SessionID)
	}
}

// converse takes a question a line, until the input ends.
func (a *app) converse(ctx context.Context, panel consult.Panel, q consult.Question) error {
	// A disabled role or a session that is gone shows before anything is typed.
	if _, err := panel.Prompt(ctx, q); err != nil {
		return err
	}
	defer worker.KeepSweeping(ctx, a.env)()
	var last consult.Answer
	defer func() { a.sayHowToGoOn(last) }()
	interactive := a.atTerminal()
	if interactive {
		a.warnf("/role NAME asks another adviser, /end ends the session, and /quit or Ctrl-D leaves it open")
	}
	lines := a.inputLines()
	for {
		if interactive {
			_, _ = fmt.Fprintf(a.stderr, "%s> ", q.Role)
		}
		var line string
		var more bool
		select {
		case line, more = <-lines:
		case <-ctx.Done():
		}
		var err error
		switch command, argument, _ := strings.Cut(line, " "); {
		case !more, line == "/quit", line == "/exit", line == "/end" && q.Session == "":
			return nil
		case line == "":
		case line == "/end":
			last = consult.Answer{}
			_, err = panel.End(ctx, q.Session)
			return err
		case command == "/role":
			if _, err = panel.Role(argument); err == nil {
				q.Role = argument
			}
		default:
			var answer consult.Answer
			q.Text = line
			if answer, err = a.ask(ctx, panel, q); err == nil {
				last, q.Session, q.Context = answer, answer.SessionID, ""
			} else if errors.Is(err, consult.ErrNoSession) {
				last, q.Session = consult.Answer{}, ""
			}
		}
		if err != nil && !interactive {
			return err
		} else if err != nil {
			a.warnf("%v", err)
		}
	}
}

func (a *app) showPrompt(ctx context.Context, panel consult.Panel, q consult.Question) error {
	prompt, err := panel.Prompt(ctx, q)
	if err != nil {
		return err
	}
	var text strings.Builder
	fmt.Fprintf(&text, "--- system\n%s\n", prompt.System)
	for _, m := range prompt.Messages {
		fmt.Fprintf(&text, "--- %s\n%s\n", m.Role, m.Content)
	}
	fmt.Fprintf(&text, "--- estimated tokens, for %s\n", prompt.Model)
	var table strings.Builder
	for _, tier := range prompt.Tiers {
		if fmt.Fprintf(&table, "%s\t%d", tier.Name, tier.Tokens); tier.Budget > 0 {
			fmt.Fprintf(&table, " of %d", tier.Budget)
		}
		fmt.Fprintln(&table)
	}
	fmt.Fprintf(&table, "total\t%d\n", prompt.Tokens)
	text.WriteString(aligned(table.String()))
	return a.printHistory(prompt, text.String())
}
