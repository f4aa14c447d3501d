package digest

import (
	"path"
	"slices"
	"strings"

	"github.com/baton/baton/internal/prose"
	"github.com/baton/baton/internal/shell"
	"github.com/baton/baton/session"
)

// testRunners is how many of the checkers run tests; they come first.
const testRunners = 8

var (
	checkers = []string{
		"pytest", "jest", "vitest", "mocha", "rspec", "phpunit", "ctest", "tox", "tsc", "eslint", "ruff", "mypy", "pyright",
		"golangci-lint", "staticcheck", "shellcheck", "rubocop",
	}
	taskRunners = []string{
		"go", "cargo", "npm", "pnpm", "yarn", "bun", "deno", "make", "just", "mise", "task", "mvn", "mvnw", "gradle", "gradlew",
		"dotnet", "swift", "mix", "uv", "poetry", "bundle", "rake", "python", "python3", "node", "sh", "bash", "zig", "flutter",
	}
	checkTasks = []string{"test", "tests", "lint", "vet", "clippy", "check", "typecheck", "build", "unittest", "verify"}
	// failureLines are how test runners, compilers and task runners begin to say that they failed.
	failureLines = []string{"FAIL", "--- FAIL", "panic: ", "Traceback (", "error[", "npm error ", "npm ERR! ", "ELIFECYCLE", "make: *** "}
)

// isCheck reports whether a command runs tests, a linter or a build.
func isCheck(c shell.Command) bool {
	if c.Has("--version", "--help") || slices.Contains(c.Args, "version") {
		return false
	}
	if slices.Contains(checkers, c.Name) || isTestScript(c.Name) {
		return true
	}
	if !slices.Contains(taskRunners, c.Name) {
		return false
	}
	operands := c.Operands()
	if len(operands) > 1 && (operands[0] == "run" || operands[0] == "exec") {
		operands = operands[1:]
	}
	if len(operands) == 0 {
		return c.Has("--test")
	}
	task, _, _ := strings.Cut(operands[0], ":")
	return slices.Contains(checkTasks, task) || slices.Contains(checkers, task) || isTestScript(path.Base(task))
}

func isTestScript(name string) bool {
	stem := strings.TrimSuffix(name, path.Ext(name))
	return stem != name && !strings.Contains(name, " ") &&
		(stem == "test" || stem == "check" || strings.HasPrefix(stem, "test_") || strings.HasSuffix(stem, "test") || strings.HasSuffix(stem, "tests"))
}

// verdict says whether a script's checks passed. It says nothing where a pipe or
// a later command hid the exit status and the output does not tell.
func (r *run) verdict(checks []shell.Command, last shell.Command) []step {
	var names []string
	hidden := false
	for _, c := range checks {
		names = append(names, c.String())
		hidden = hidden || c.Piped
	}
	endsInCheck := isCheck(last) && !last.Piped
	switch {
	case r.outcome == session.Succeeded && endsInCheck && len(checks) == 1:
	case r.outcome == session.Failed && endsInCheck, reportsFailure(r.output):
		// Which of several checks failed is not known.
		return []step{{Kind: checked, Text: prose.Clip(strings.Join(names, " && "), commandShown), Failed: true, Detail: errorLine(r.output)}}
	case r.outcome == session.Succeeded && !hidden:
	case !r.says("ok  ", "PASS", " passed", "0 issues", "test result: ok"):
		return nil
	}
	var passed []step
	for _, name := range names {
		passed = append(passed, step{Kind: checked, Text: prose.Clip(name, commandShown)})
	}
	return passed
}

func reportsFailure(output string) bool {
	for line := range strings.Lines(output) {
		line = strings.TrimSpace(line)
		opens := func(start string) bool { return strings.HasPrefix(line, start) }
		if slices.ContainsFunc(failureLines, opens) || strings.HasSuffix(line, "task failed") || strings.Contains(line, " error TS") {
			return true
		}
		if before, _, found := strings.Cut(line, " failed"); found {
			count := before[strings.LastIndex(before, " ")+1:]
			if count != "" && count != "0" && strings.Trim(count, "0123456789") == "" {
				return true
			}
		}
	}
	return false
}

// errorLine returns the line of output that best says what went wrong, or "".
func errorLine(output string) string {
	const shown = 140
	for _, cues := range [][]string{
		{"--- FAIL", "FAILED", "Error:", "Exception:", "error:", "error[", " error TS", "panic:", "fatal:"},
		{"Error", "error", "undefined", "cannot ", "not found", "No such", "denied", "FAIL", "failed"},
	} {
		for line := range strings.Lines(output) {
			if slices.ContainsFunc(cues, func(cue string) bool { return strings.Contains(line, cue) }) {
				return strings.Clone(prose.ClipMiddle(line, shown))
			}
		}
	}
	return ""
}
