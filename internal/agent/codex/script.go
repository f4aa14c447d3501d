package codex

import (
	"regexp"
	"strconv"
	"strings"
	"sync"

	"github.com/baton/baton/session"
)

// Current models call their tools from JavaScript. A command that never
// finished and the todo list are recorded nowhere but in that source.

var stringMember = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`\b(cmd|step|status)["']?\s*:\s*("(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*'|` + "`[^`]*`)")
})

// scriptCommand returns the shell commands that a script runs, one a line.
func scriptCommand(script string) string {
	return strings.Join(members(script, "cmd"), "\n")
}

// scriptTodos returns the plan that a script sets, if it sets one.
func scriptTodos(script string) []session.Todo {
	_, call, _ := strings.Cut(script, "tools.update_plan(")
	call, _, _ = strings.Cut(call, "tools.")
	steps, statuses := members(call, "step"), members(call, "status")
	if len(steps) != len(statuses) {
		return nil
	}
	var todos []session.Todo
	for i, step := range steps {
		todos = append(todos, session.Todo{Text: step, Status: session.TodoStatus(statuses[i])})
	}
	return todos
}

// members returns the string literals that source gives to members called name.
func members(source, name string) []string {
	if !strings.Contains(source, name) {
		return nil
	}
	var values []string
	for _, match := range stringMember().FindAllStringSubmatch(source, -1) {
		if match[1] != name {
			continue
		}
		value, err := strconv.Unquote(match[2])
		if err != nil {
			value = match[2][1 : len(match[2])-1]
		}
		values = append(values, value)
	}
	return values
}
