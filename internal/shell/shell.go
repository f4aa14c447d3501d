// Package shell reads the command lines that agents run. It never runs them.
package shell

import (
	"path"
	"slices"
	"strings"
	"sync"

	"mvdan.cc/sh/v3/syntax"
)

// longestScript bounds the parser's time and its recursion.
const longestScript = 64 << 10

// Command is one simple command of a script.
type Command struct {
	// Name has no folder, and wrappers such as env or timeout are taken off.
	Name string
	Args []string
	// Input is the here-document that it reads.
	Input string
	// Writes lists the files that its output is sent to.
	Writes []string
	// Piped is set when a pipe hides its exit status.
	Piped bool
}

var parsers = sync.Pool{New: func() any { return syntax.NewParser() }}

// Parse returns the commands of a script in order, or none if it is not valid
// shell. What is known only at run time is spelled "$".
func Parse(script string) []Command {
	if script == "" || len(script) > longestScript {
		return nil
	}
	parser := parsers.Get().(*syntax.Parser)
	defer parsers.Put(parser)
	file, err := parser.Parse(strings.NewReader(script), "")
	if err != nil {
		return nil
	}
	var commands []Command
	piped := map[*syntax.Stmt]bool{}
	syntax.Walk(file, func(node syntax.Node) bool {
		switch node := node.(type) {
		case *syntax.CmdSubst, *syntax.FuncDecl:
			return false
		case *syntax.Stmt:
			markPiped(node, piped)
			if command, ok := simple(node); ok {
				command.Piped = piped[node]
				commands = append(commands, command)
			}
		}
		return true
	})
	return commands
}

// markPiped works out which of a statement's parts have their exit status hidden.
func markPiped(stmt *syntax.Stmt, piped map[*syntax.Stmt]bool) {
	var inner []*syntax.Stmt
	switch cmd := stmt.Cmd.(type) {
	case *syntax.BinaryCmd:
		piped[cmd.X], inner = piped[stmt] || cmd.Op != syntax.AndStmt, []*syntax.Stmt{cmd.Y}
	case *syntax.Subshell:
		inner = cmd.Stmts
	case *syntax.Block:
		inner = cmd.Stmts
	}
	for _, part := range inner {
		piped[part] = piped[stmt]
	}
}

func simple(stmt *syntax.Stmt) (Command, bool) {
	call, ok := stmt.Cmd.(*syntax.CallExpr)
	if !ok {
		return Command{}, false
	}
	var words []string
	for _, word := range call.Args {
		words = append(words, literal(word.Parts, false))
	}
	if words = unwrap(words); len(words) == 0 {
		return Command{}, false
	}
	command := Command{Name: path.Base(words[0]), Args: words[1:]}
	for _, r := range stmt.Redirs {
		if r.Hdoc != nil {
			command.Input = literal(r.Hdoc.Parts, true)
		} else if (r.Op == syntax.RdrOut || r.Op == syntax.AppOut) && r.N == nil {
			command.Writes = append(command.Writes, literal(r.Word.Parts, false))
		}
	}
	return command, true
}

func unwrap(words []string) []string {
	wrappers := []string{"env", "time", "timeout", "sudo", "command", "nice", "npx", "bunx", "uvx"}
	for len(words) > 0 && slices.Contains(wrappers, words[0]) {
		words = words[1:]
		for len(words) > 0 && (strings.IndexAny(words[0], "-0123456789") == 0 || strings.Contains(words[0], "=")) {
			words = words[1:]
		}
	}
	return words
}

func literal(parts []syntax.WordPart, verbatim bool) string {
	var text strings.Builder
	for _, part := range parts {
		switch part := part.(type) {
		case *syntax.Lit:
			text.WriteString(unescape(part.Value, verbatim))
		case *syntax.SglQuoted:
			text.WriteString(part.Value)
		case *syntax.DblQuoted:
			text.WriteString(literal(part.Parts, false))
		case *syntax.CmdSubst:
			text.WriteString(substitution(part))
		default:
			text.WriteString("$")
		}
	}
	return text.String()
}

func unescape(text string, verbatim bool) string {
	if verbatim || !strings.Contains(text, `\`) {
		return text
	}
	return strings.NewReplacer(`\"`, `"`, "\\`", "`", `\$`, "$", `\ `, " ", `\\`, `\`).Replace(text)
}

// substitution knows $(cat <<EOF …), in which agents pass commit messages.
func substitution(s *syntax.CmdSubst) string {
	if len(s.Stmts) == 1 {
		if command, ok := simple(s.Stmts[0]); ok && command.Name == "cat" && command.Input != "" {
			return strings.TrimRight(command.Input, "\n")
		}
	}
	return "$"
}

// Has reports whether the command has one of the flags. A one-letter flag is
// also found in a cluster such as -am.
func (c Command) Has(flags ...string) bool {
	return slices.ContainsFunc(c.Args, func(arg string) bool {
		return slices.ContainsFunc(flags, func(flag string) bool {
			return arg == flag || strings.HasPrefix(arg, flag+"=") || len(flag) == 2 && isCluster(arg) && strings.Contains(arg, flag[1:])
		})
	})
}

// Values returns what is given for any of the flags.
func (c Command) Values(flags ...string) []string {
	var values []string
	for i, arg := range c.Args {
		for _, flag := range flags {
			last := arg == flag || len(flag) == 2 && isCluster(arg) && strings.HasSuffix(arg, flag[1:])
			if value, ok := strings.CutPrefix(arg, flag+"="); ok {
				values = append(values, value)
			} else if last && i+1 < len(c.Args) {
				values = append(values, c.Args[i+1])
			}
		}
	}
	return values
}

// Operands returns the arguments that are not flags.
func (c Command) Operands() []string {
	return slices.DeleteFunc(slices.Clone(c.Args), func(arg string) bool { return strings.HasPrefix(arg, "-") })
}

// Sub returns the subcommand of a program like git as a command of its own.
// The flags named in valued take a value and may come before it.
func (c Command) Sub(valued ...string) Command {
	for i := 0; i < len(c.Args); i++ {
		if slices.Contains(valued, c.Args[i]) {
			i++
		} else if !strings.HasPrefix(c.Args[i], "-") {
			c.Name, c.Args = c.Args[i], c.Args[i+1:]
			return c
		}
	}
	return Command{}
}

// String returns the command, with quotes around the arguments that a shell would otherwise take apart.
func (c Command) String() string {
	words := []string{c.Name}
	for _, arg := range c.Args {
		if arg == "" || strings.ContainsAny(arg, " \n|&;<>()") {
			arg = Quote(arg)
		}
		words = append(words, arg)
	}
	return strings.Join(words, " ")
}

func isCluster(arg string) bool {
	return len(arg) > 1 && len(arg) <= 5 && arg[0] == '-' && arg[1] != '-' && !strings.Contains(arg, " ")
}
