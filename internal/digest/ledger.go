package digest

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/baton/baton/internal/config"
)

// ledger is the state of the repository after some turns, as their calls show it.
type ledger struct {
	// edits counts the edits to each file.
	edits map[string]int
	// dirty holds the files edited since their last commit, each with that edit's event.
	dirty   map[string]string
	staged  []string
	commits []commit
	// undone has the commits that were taken back. The first shared of the others are out of a reset's reach.
	undone []undoing
	shared int
	// request is the pull request, if one was opened.
	request step
	merged  bool
	// checks has the last run of each check, the latest last.
	checks []check
	errors []string
	// cleanAt is the index of the last turn that left nothing uncommitted, or -1.
	cleanAt int
}

type commit struct {
	step
	// Its work was done in the turns from since to turn.
	since, turn int
	pushed      bool
}

type check struct {
	step
	// failedBefore is set when an earlier run failed, and stale when files were edited since.
	failedBefore, stale bool
}

func replay(turns []*turn) *ledger {
	l := &ledger{edits: map[string]int{}, dirty: map[string]string{}, cleanAt: -1}
	for i, t := range turns {
		for _, s := range t.Steps {
			l.apply(s, i)
		}
		// Merged turns are by branch, and their commits may have come in any order.
		if t.Old && (i+1 == len(turns) || !turns[i+1].Old) {
			slices.SortStableFunc(l.commits, func(a, b commit) int { return a.Time.Compare(b.Time) })
		}
		if len(l.dirty) == 0 {
			l.cleanAt = i
		}
	}
	return l
}

func (l *ledger) apply(s step, turn int) {
	switch s.Kind {
	case edited:
		for i, file := range s.Files {
			if l.edits[file]++; i < len(s.Times) {
				l.edits[file] += s.Times[i] - 1
			}
			if !isOutside(file) && !s.Settled {
				l.dirty[file] = s.Event
			}
		}
		for i := range l.checks {
			l.checks[i].stale = true
		}
	case reverted:
		l.settle(s.Files)
	case clean:
		clear(l.dirty)
	case staged:
		l.staged = append(l.staged, s.Files...)
	case committed:
		l.commit(s, turn)
	case rewound:
		l.rewind(s, turn)
	case forked, branched:
		l.shared = len(l.commits)
	case pushed:
		for i := range l.commits {
			l.commits[i].pushed = true
		}
	case proposed:
		s.Text = cmp.Or(s.Text, l.request.Text)
		l.request = s
	case merged:
		l.merged = true
	case checked:
		l.check(s)
	}
	if s.Kind == errored || s.Kind == checked && s.Failed {
		if text := strings.TrimSuffix(s.Text+": "+s.Detail, ": "); !slices.Contains(l.errors, text) {
			l.errors = append(l.errors, text)
		}
	}
}

func (l *ledger) commit(s step, turn int) {
	if len(l.staged) == 0 && s.Undoes == "" {
		l.staged = []string{"."} // it was staged in a way that we did not see
	}
	l.settle(l.staged)
	l.staged = nil
	if n := len(l.commits); s.Amends && n > 0 {
		if s.Text == "" {
			s.Text, s.Detail = l.commits[n-1].Text, l.commits[n-1].Detail
		}
		l.commits = l.commits[:n-1]
	}
	if s.Undoes != "" {
		s = l.revert(s, turn)
	}
	l.commits = append(l.commits, commit{step: s, since: l.cleanAt + 1, turn: turn})
}

func (c commit) name() string {
	if c.Text == "" {
		return cmp.Or(c.Hash, "a change")
	}
	return strings.TrimSpace(c.Hash + " " + quoted(c.Text))
}

// settle marks the files at or below paths as having no uncommitted edits.
func (l *ledger) settle(paths []string) {
	maps.DeleteFunc(l.dirty, func(file, _ string) bool {
		return slices.ContainsFunc(paths, func(p string) bool { return p == "." || config.Within(p, file) })
	})
}

func (l *ledger) check(s step) {
	latest := check{step: s}
	l.checks = slices.DeleteFunc(l.checks, func(earlier check) bool {
		// A pass of the same tool, after edits, is taken to cover a failure with other arguments.
		covered := earlier.Text == s.Text || !s.Failed && (strings.HasSuffix(earlier.Text, " && "+s.Text) || earlier.stale && strings.Contains(earlier.Text, toolOf(s.Text)))
		latest.failedBefore = latest.failedBefore || earlier.Text == s.Text && (earlier.Failed || earlier.failedBefore)
		return covered
	})
	l.checks = append(l.checks, latest)
}

// toolOf returns a command's first two words, such as "go test", or the first alone for a test runner that runs everything.
func toolOf(command string) string {
	words := strings.Fields(command)
	if len(words) > 1 && slices.Contains(checkers[:testRunners], words[0]) && !slices.ContainsFunc(words[1:], func(word string) bool { return word[0] != '-' || strings.Contains(word, "=") }) {
		return words[0]
	}
	return strings.Join(words[:min(2, len(words))], " ")
}

// touched returns the edited files, the most edited first.
func (l *ledger) touched() []string { return l.byEdits(slices.Collect(maps.Keys(l.edits))) }

func (l *ledger) uncommitted() []string { return l.byEdits(slices.Collect(maps.Keys(l.dirty))) }

func (l *ledger) byEdits(files []string) []string {
	slices.SortFunc(files, func(a, b string) int { return cmp.Or(l.edits[b]-l.edits[a], strings.Compare(a, b)) })
	return files
}
