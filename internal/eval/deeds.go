package eval

import (
	"cmp"
	"slices"
	"strings"

	"github.com/baton/baton/internal/config"
	"github.com/baton/baton/internal/digest"
	"github.com/baton/baton/internal/shell"
	"github.com/baton/baton/session"
)

// deeds is what a session's tool calls show.
type deeds struct {
	pending map[string]session.Event
	// firstChange is the first edit or commit that succeeded, and untilChange what was spent up to it.
	firstChange fact
	untilChange effort
	// failures holds the first command that met each error.
	failures []failure
	lookups  []lookup
	// merged is set if a branch was merged by git itself, which no snapshot tells of.
	merged bool
}

type failure struct {
	fact
	signature string
}

// lookup is a search of baton's history, with the REFs that were opened before the next.
type lookup struct {
	fact
	opened []string
}

func (r *reading) call(e session.Event) {
	if e.Tool == nil || e.Tool.Action == session.Script {
		return
	}
	for _, arg := range e.Tool.Args {
		if arg.Value != e.Text {
			r.bytes += len(arg.Value)
		}
	}
	r.calls++
	r.pending[e.Tool.CallID] = e
}

func (r *reading) result(e session.Event) {
	if e.Tool == nil || e.Tool.Outcome == session.Running {
		return
	}
	call, known := r.pending[e.Tool.CallID]
	if !known {
		return
	}
	delete(r.pending, e.Tool.CallID)
	if call.Tool.Action == session.Run {
		// A pipe into tail hides the exit code, but not the error.
		signature := digest.SignatureOf(call.Text, digest.BothEnds(e.Text), e.Tool.Outcome == session.Failed)
		if signature != "" && !slices.ContainsFunc(r.failures, func(f failure) bool { return f.signature == signature }) {
			r.failures = append(r.failures, failure{fact{text: call.Text, seq: e.Seq, time: e.Time}, signature})
		}
	}
	if e.Tool.Outcome != session.Succeeded {
		return
	}
	switch name := call.Tool.Name; {
	case call.Tool.Action == session.Edit:
		r.edited(call.Tool.Files, e)
	case call.Tool.Action == session.Run:
		r.ran(call.Text, e)
	case strings.Contains(name, "baton") && strings.HasSuffix(name, "search"):
		r.lookedUp("search", argument(call, "query"), e)
	case strings.Contains(name, "baton") && strings.HasSuffix(name, "show"):
		r.lookedUp("show", argument(call, "ref"), e)
	}
}

func argument(call session.Event, name string) string {
	if i := slices.IndexFunc(call.Tool.Args, func(a session.Arg) bool { return a.Name == name }); i >= 0 {
		return call.Tool.Args[i].Value
	}
	return ""
}

func (r *reading) ran(script string, e session.Event) {
	// Most commands only look, and parsing them all would take longer than the rest of a report.
	if !slices.ContainsFunc([]string{"commit", "merge", ">", "sed ", "baton"}, func(sign string) bool { return strings.Contains(script, sign) }) {
		return
	}
	for _, c := range shell.Parse(script) {
		r.edited(c.Writes, e)
		switch sub, operands := c.Sub("-C", "-c"), c.Operands(); {
		case c.Name == "git" && sub.Name == "commit" && !sub.Has("--dry-run"):
			subject, _, _ := strings.Cut(strings.TrimSpace(cmp.Or(strings.Join(sub.Values("-m", "--message"), "\n"), sub.Input)), "\n")
			r.changed(factOf(commit, subject, e))
		case c.Name == "git" && sub.Name == "merge" && len(sub.Operands()) > 0:
			reported := strings.Contains(e.Text, "Fast-forward") || strings.Contains(e.Text, "Merge made by")
			r.merged = r.merged || reported || !c.Piped && !strings.Contains(e.Text, "Already up to date")
		case c.Name == "sed" && c.Has("-i") && len(operands) > 1:
			r.edited(operands[len(operands)-1:], e)
		case c.Name == "baton":
			r.lookedUp(sub.Name, strings.Join(sub.Operands(), " "), e)
		}
	}
}

// edited notes the files that are in the session's worktree.
func (r *reading) edited(files []string, e session.Event) {
	for _, file := range files {
		if config.Within(e.Root, file) {
			file = strings.TrimLeft(file[len(strings.TrimRight(e.Root, `/\`)):], `/\`)
		}
		if file != "" && !strings.ContainsAny(file, "$*{:") && !strings.ContainsAny(file[:1], "/~") {
			r.changed(factOf(edit, file, e))
		}
	}
}

func (r *reading) changed(f fact) {
	if r.firstChange.seq == 0 {
		r.firstChange, r.untilChange = f, r.effort
	}
	r.note(f)
}

func (r *reading) lookedUp(command, operand string, e session.Event) {
	if n := len(r.lookups); command == "show" && n > 0 {
		r.lookups[n-1].opened = append(r.lookups[n-1].opened, operand)
	} else if command == "search" {
		r.lookups = append(r.lookups, lookup{fact: fact{text: operand, seq: e.Seq, time: e.Time}})
	}
}
