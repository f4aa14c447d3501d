package digest

import (
	"path"
	"slices"
	"strings"

	"github.com/baton/baton/internal/prose"
	"github.com/baton/baton/internal/shell"
	"github.com/baton/baton/session"
)

// run is a script that has ended.
type run struct {
	place   session.Place
	output  string
	outcome session.Outcome
	// commits are those that the output reports and no command has claimed yet.
	commits []step
	alone   bool
}

// stepsOf returns what a finished script did, as far as it and its output show.
func stepsOf(call pending, commands []shell.Command, output string, outcome session.Outcome) []step {
	output = BothEnds(output)
	r := run{place: call.Place, output: output, outcome: outcome, alone: len(commands) == 1}
	var steps []step
	var checks []shell.Command
	for _, c := range commands {
		switch {
		case c.Name == "cd" && len(c.Args) > 0:
			r.place.Dir = r.folder(c.Args[0])
		case r.isElsewhere(r.place.Dir):
		case c.Name == "git":
			steps = append(steps, r.git(c)...)
		case c.Name == "gh", c.Name == "glab":
			steps = append(steps, r.pullRequest(c.Sub())...)
		case isCheck(c):
			checks = append(checks, c)
		case outcome != session.Failed:
			steps = append(steps, r.fileChanges(c)...)
		}
	}
	if outcome == session.Succeeded {
		steps = append(steps, editOf(call.Place, call.Files)...)
	}
	if len(checks) > 0 {
		// Checks come before a commit in the same script, and after its edits.
		firstCommit := slices.IndexFunc(steps, func(s step) bool { return s.Kind != edited })
		if firstCommit < 0 {
			firstCommit = len(steps)
		}
		return slices.Insert(steps, firstCommit, r.verdict(checks, commands[len(commands)-1])...)
	}
	if outcome != session.Failed {
		return steps
	}
	if line := errorLine(output); line != "" {
		steps = append(steps, step{Kind: errored, Text: prose.Clip(call.Command, commandShown), Detail: line})
	}
	return steps
}

const commandShown = 80

func (r *run) folder(target string) string {
	if target = strings.ReplaceAll(target, `\`, "/"); isOutside(target) || strings.HasPrefix(target, "$") {
		return target
	}
	return path.Join(r.place.Dir, target)
}

// isElsewhere reports whether dir is known to be outside the session's worktree.
func (r *run) isElsewhere(dir string) bool {
	return r.place.Root != "" && isOutside(relative(r.place, dir))
}

func (r *run) says(texts ...string) bool {
	return slices.ContainsFunc(texts, func(text string) bool { return strings.Contains(r.output, text) })
}

func (r *run) isSilent() bool {
	output := strings.TrimSpace(r.output)
	return output == "" || strings.HasSuffix(output, "completed with no output)")
}
