package cli

import (
	"errors"
	"fmt"
	"math"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
)

// wrongCallError is a mistake in the arguments.
type wrongCallError struct{ error }

func wrongCall(format string, args ...any) error { return wrongCallError{fmt.Errorf(format, args...)} }

const many = math.MaxInt

// takes checks the number of a command's arguments, and names them as its help does.
func takes(least, most int) cobra.PositionalArgs {
	return func(cmd *cobra.Command, args []string) error {
		name := strings.TrimPrefix(cmd.CommandPath(), "baton ")
		_, wanted, _ := strings.Cut(cmd.Use, " ")
		switch {
		case len(args) < least:
			example, _, _ := strings.Cut(cmd.Example, "\n")
			return fmt.Errorf("%s needs %s, as in: %s", name, wanted, strings.TrimSpace(example))
		case len(args) <= most:
			return nil
		case most > 0:
			return fmt.Errorf("%s takes %s, and got %d arguments; put quotes around one that has spaces", name, wanted, len(args))
		case cmd.HasSubCommands():
			return fmt.Errorf("%s has no command %q; there are: %s", name, args[0], namesUnder(cmd))
		}
		return fmt.Errorf("%s takes only flags, and got %q", name, args[0])
	}
}

func namesUnder(cmd *cobra.Command) string {
	var names []string
	for _, sub := range cmd.Commands() {
		names = append(names, sub.Name())
	}
	return strings.Join(names, ", ")
}

// explainFlag says what a flag takes, where pflag would quote Go's parser.
func explainFlag(_ *cobra.Command, err error) error {
	invalid, ok := errors.AsType[*pflag.InvalidValueError](err)
	if !ok {
		return err
	}
	flag, wanted := invalid.GetFlag(), ""
	switch flag.Value.Type() {
	case "int", "int64", "uint64":
		wanted = "a whole number"
	case "duration":
		wanted = "a length of time, such as 30s, 15m or 24h"
	case "bool":
		wanted = "true, false or no value"
	default:
		return err
	}
	return fmt.Errorf("--%s takes %s, and got %q", flag.Name, wanted, invalid.GetValue())
}

// tolerate accepts a flag that scripts pass out of habit, though it changes nothing for cmd.
func tolerate(cmd *cobra.Command, name, shorthand string) {
	cmd.Flags().BoolP(name, shorthand, false, "has no effect")
	cmd.Flag(name).Hidden = true
}

func allFlag(cmd *cobra.Command, all *bool) {
	cmd.Flags().BoolVar(all, "all", false, "cover every project, not just this folder's")
}

// helpCommand fails for a name that is no command's, which cobra's own does not.
func helpCommand() *cobra.Command {
	return &cobra.Command{
		Use:     "help [COMMAND]",
		Short:   "Show a command's flags and examples",
		Example: "  baton help search",
		ValidArgsFunction: func(cmd *cobra.Command, args []string, start string) (names []string, _ cobra.ShellCompDirective) {
			parent, _, _ := cmd.Root().Find(args) // after a wrong name, it is the root
			for _, sub := range parent.Commands() {
				if !sub.Hidden && strings.HasPrefix(sub.Name(), start) {
					names = append(names, sub.Name())
				}
			}
			return names, cobra.ShellCompDirectiveNoFileComp
		},
		RunE: func(cmd *cobra.Command, args []string) error {
			topic, _, err := cmd.Root().Find(args)
			if err != nil {
				return err
			}
			topic.InitDefaultHelpFlag()
			return topic.Help()
		},
	}
}

// completionCommand is cobra's, but fails for an unknown shell: its help would be saved as the script.
func completionCommand(root *cobra.Command) *cobra.Command {
	root.InitDefaultCompletionCmd()
	cmd, _, _ := root.Find([]string{"completion"}) // it has just been added
	root.RemoveCommand(cmd)
	cmd.Short, cmd.Example, cmd.Args = "Print the completion script for a shell", "  source <(baton completion bash)", takes(0, 0)
	cmd.RunE = func(*cobra.Command, []string) error { return wrongCall("name a shell: %s", namesUnder(cmd)) }
	return cmd
}
