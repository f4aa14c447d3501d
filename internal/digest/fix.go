package digest

import (
	"slices"
	"strings"

	"github.com/baton/baton/internal/prose"
	"github.com/baton/baton/internal/shell"
	"github.com/baton/baton/session"
)

const (
	mostTroubles = 60
	mostChanges  = 6
	// troubleTurns is how many turns an error may take to fix. After that, what mended it is anyone's guess.
	troubleTurns = 3
)

// trouble is an error that a command met.
type trouble struct {
	session.Fix
	// Task is the command, and Turn the last turn in which it failed or passed.
	Task string `json:"task"`
	Turn int    `json:"turn"`
	Over bool   `json:"over,omitempty"`
}

// follow notes what a finished call means for the errors met so far.
func (d *Digest) follow(call pending, commands []shell.Command, result session.Event, steps []step) {
	if call.Action == session.Script {
		return // it succeeds even where the command inside it fails
	}
	turn := d.last().N
	d.Troubles = slices.DeleteFunc(d.Troubles, func(t *trouble) bool { return !t.Over && turn-t.Turn > troubleTurns })
	failed := result.Tool.Outcome == session.Failed || slices.ContainsFunc(steps, func(s step) bool { return s.Failed })
	waiting := slices.DeleteFunc(slices.Clone(d.Troubles), func(t *trouble) bool { return t.Over })
	if !failed && len(waiting) == 0 || result.Tool.Outcome == session.Refused {
		return
	}
	task, output := taskOf(commands), BothEnds(result.Text)
	signature := ""
	if task != "" {
		signature = signatureOf(errorLines(output, failed))
	}
	known := false
	for _, t := range waiting {
		t.changed(changesBy(call, commands, steps, failed, t.Task)...)
		switch {
		case signature == t.Signature:
			t.InVain, t.Cure, t.Turn, known = append(t.InVain, t.Cure...), nil, turn, true
			t.InVain = t.InVain[max(0, len(t.InVain)-mostChanges):]
		case !failed && signature == "" && result.Tool.Outcome == session.Succeeded && repeats(task, t.Task):
			d.end(t, call, result)
		}
	}
	if failed && !known && signature != "" {
		d.Troubles = append(d.Troubles[max(0, len(d.Troubles)-mostTroubles):], &trouble{Task: task, Turn: turn, Fix: session.Fix{
			Place: call.Place, Signature: signature, Error: prose.ClipMiddle(errorLines(output, true)[0], 140), From: result.Seq,
		}})
	}
}

// repeats reports whether a task is an earlier one again, alone or with others.
func repeats(task, earlier string) bool {
	commands, before := strings.Split(task, " && "), strings.Split(earlier, " && ")
	return slices.Contains(commands, before[len(before)-1])
}

func (t *trouble) changed(changes ...string) {
	for _, change := range changes {
		if !slices.Contains(t.Cure, change) {
			t.Cure = append(t.Cure, change)
		}
	}
}

// end closes a trouble whose command has passed.
func (d *Digest) end(t *trouble, call pending, result session.Event) {
	sameTurn := t.Turn == d.last().N
	t.Over, t.Turn, t.To, t.Time = true, d.last().N, result.Seq, result.Time
	t.Cure = slices.DeleteFunc(t.Cure, func(change string) bool { return !couldCure(change, t.Error) })
	if setting := settingIn(call.Command); setting != "" && len(t.Cure) == 0 {
		t.Cure = []string{"running it with " + code(setting)}
	}
	// The user may have mended it between turns, and among many changes the cure is lost.
	if len(t.Cure) == 0 && !sameTurn || len(t.Cure) > mostChanges {
		d.Troubles = slices.DeleteFunc(d.Troubles, func(other *trouble) bool { return other == t })
	}
}

// settingIn returns the variable that a script sets first, as NAME=value.
func settingIn(script string) string {
	first, _, _ := strings.Cut(strings.TrimPrefix(script, "export "), " ")
	if name, _, sets := strings.Cut(first, "="); sets && name == strings.ToUpper(name) {
		return first
	}
	return ""
}

const editing = "editing "

// changesBy returns what a call changed, in words, leaving out the task that is in trouble.
func changesBy(call pending, commands []shell.Command, steps []step, failed bool, task string) []string {
	var changes []string
	for _, c := range commands {
		if !failed && alters(c) && !strings.Contains(task, c.String()) {
			changes = append(changes, "running "+code(c.String()))
		}
	}
	for _, s := range steps {
		for _, file := range s.Files {
			if s.Kind == edited && len(changes) == 0 || s.Kind == edited && call.Command == "" {
				changes = append(changes, editing+file+call.Change)
			}
		}
	}
	return changes
}

// alters knows the commands that change the machine or the dependencies.
func alters(c shell.Command) bool {
	if slices.Contains([]string{"chmod", "chown", "mkdir", "rm", "mv", "cp", "ln", "kill", "pkill", "killall", "ulimit", "createdb"}, c.Name) {
		return true
	}
	operands := c.Operands()
	words := prose.Words(c.Name + " " + strings.Join(operands[:min(3, len(operands))], " "))
	if words.StartsWith("npm i", "pnpm i", "bun i") {
		return true
	}
	if c.Name == "git" {
		return words.HasAny("pull", "rebase", "stash", "submodule", "config", "revert", "restore", "checkout")
	}
	return !slices.Contains(onlyLooks, c.Name) && words.HasAny("install", "uninstall", "add", "get", "tidy", "generate", "migrate", "sync",
		"update", "upgrade", "clean", "start", "restart", "up", "ci", "rebuild", "download", "login", "setup", "init", "seed", "stop", "down", "prune")
}

// smallChange shows an edit that replaces one short line, as " (`old` → `new`)".
func smallChange(tool *session.Tool) string {
	const short = 70
	before, after := strings.TrimSpace(arg(tool, "old_string")+arg(tool, "old_str")), strings.TrimSpace(arg(tool, "new_string")+arg(tool, "new_str"))
	if before == "" || after == "" || len(before) > short || len(after) > short || strings.ContainsAny(before+after, "\n`") {
		return ""
	}
	return " (`" + before + "` → `" + after + "`)"
}

// Fixes returns the errors that the session has seen the end of.
func (d *Digest) Fixes() []session.Fix {
	var fixes []session.Fix
	for _, t := range d.Troubles {
		if t.Over {
			fix := t.Fix
			fix.Account = d.accountOf(t)
			fixes = append(fixes, fix)
		}
	}
	return fixes
}

// accountOf returns the sentence of its last turn's reply that explains a fix, if one plainly does.
func (d *Digest) accountOf(fix *trouble) string {
	i := slices.IndexFunc(d.Turns, func(t *turn) bool { return t.N == fix.Turn && !t.Old })
	if i < 0 {
		return fix.Account
	}
	about := prose.TermsOf(append([]string{fix.Error}, fix.Cure...)...)
	best, most := "", 1
	for _, s := range statementsOf(d.Turns[i].lastReply(), true) {
		if shared := s.terms.Shared(about); !s.kind.isOpen() && s.kind != remark && shared > most {
			best, most = s.text, shared
		}
	}
	return best
}
