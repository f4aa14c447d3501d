package digest

import (
	"cmp"
	"slices"
	"time"

	"github.com/baton/baton/session"
)

// Trail is a fold for looking back. Unlike a [Digest] it keeps every turn whole
// and each edit apart, so it is built from the archive and never stored.
type Trail struct {
	key    session.Key
	digest Digest
	calls  map[string]session.Event
	marks  map[string]Mark
	edits  []*Edit
}

// Mark is where an event is, and when it happened.
type Mark struct {
	Session session.Key
	Seq     int
	Time    time.Time
}

// Edit is what one call did to one file.
type Edit struct {
	Mark
	Call session.Event
	// File is relative to the call's worktree, or absolute outside it.
	File string
	// Commit is nil unless the same session committed the edit.
	Commit *Commit
	turn   *turn
}

// Commit is a commit that the session made.
type Commit struct {
	Mark
	// Branch is empty when git was told to be quiet.
	Subject, Branch string
	// Hashes has one abbreviated hash for the commit, and one for each time that it was amended.
	Hashes []string
	turn   *turn
	event  string
}

// NewTrail returns an empty trail of a session.
func NewTrail(key session.Key) *Trail {
	return &Trail{key: key, digest: Digest{keepsAll: true}, calls: map[string]session.Event{}, marks: map[string]Mark{}}
}

// Add folds in the next event.
func (tr *Trail) Add(e session.Event) {
	d := &tr.digest
	tr.marks[e.ID] = Mark{Session: tr.key, Seq: e.Seq, Time: e.Time}
	if e.Kind != session.Result || e.Tool == nil {
		if e.Kind == session.Call && e.Tool != nil {
			tr.calls[e.Tool.CallID] = e
		}
		d.Add(e)
		return
	}
	before := len(editedIn(d.last()))
	d.Add(e)
	call := tr.calls[e.Tool.CallID]
	for _, file := range editedIn(d.last())[before:] {
		tr.edits = append(tr.edits, &Edit{Mark: tr.marks[call.ID], Call: call, File: file, turn: d.last()})
	}
	if e.Tool.Outcome != session.Running {
		delete(tr.calls, e.Tool.CallID)
	}
}

// editedIn names a file once for each time that a turn edited it.
func editedIn(t *turn) (files []string) {
	for i := 0; t != nil && i < len(t.Steps); i++ {
		if t.Steps[i].Kind == edited {
			files = append(files, t.Steps[i].Files...)
		}
	}
	return files
}

// Absorb credits a subagent's edits and commits to the turns that were running then.
func (tr *Trail) Absorb(subagent *Trail) {
	d := &tr.digest
	if len(d.Turns) == 0 {
		return
	}
	d.Absorb(&subagent.digest)
	for _, e := range subagent.edits {
		e.turn = d.Turns[0]
		for _, t := range d.Turns {
			if !t.Began.After(e.Time) {
				e.turn = t
			}
		}
	}
	tr.edits = append(tr.edits, subagent.edits...)
	slices.SortStableFunc(tr.edits, func(a, b *Edit) int { return a.Time.Compare(b.Time) })
	for id, mark := range subagent.marks {
		tr.marks[id] = cmp.Or(tr.marks[id], mark)
	}
}

// Changes returns the session's edits and commits in order, with each edit tied to the commit that took it.
func (tr *Trail) Changes() (edits []*Edit, commits []*Commit) {
	waiting := map[string][]*Edit{}
	for _, e := range tr.edits {
		waiting[e.File] = append(waiting[e.File], e)
	}
	l := replay(nil)
	var made []*Edit
	for i, t := range tr.digest.Turns {
		for _, s := range t.Steps {
			l.apply(s, i)
			var took *Commit
			switch s.Kind {
			case edited:
				for _, file := range s.Files {
					if queue := waiting[file]; len(queue) > 0 {
						made, waiting[file] = append(made, queue[0]), queue[1:]
					}
				}
				continue
			case committed:
				if !s.Amends || len(commits) == 0 {
					commits = append(commits, &Commit{})
				}
				took = commits[len(commits)-1]
				took.Mark, took.Branch, took.turn = tr.marks[s.Event], s.Branch, t
				if s.Text != "" {
					took.Subject, took.event = s.Text, s.Event
				}
				if s.Hash != "" {
					took.Hashes = append(took.Hashes, s.Hash)
				}
			}
			made = slices.DeleteFunc(made, func(e *Edit) bool {
				if _, dirty := l.dirty[e.File]; dirty {
					return false
				}
				if !isOutside(e.File) {
					e.Commit = took
				}
				return true
			})
		}
	}
	return tr.edits, commits
}
