package digest

import (
	"cmp"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/baton/baton/internal/agent/all"
	"github.com/baton/baton/internal/config"
	"github.com/baton/baton/internal/prose"
	"github.com/baton/baton/internal/shell"
	"github.com/baton/baton/session"
)

// pending is a call that awaits its result. It counts only once that has come.
type pending struct {
	ID     string         `json:"id"`
	Event  string         `json:"event"`
	Origin session.Origin `json:"origin"`
	Action session.Action `json:"action,omitempty"`
	IsPlan bool           `json:"is_plan,omitempty"`
	// Turn is the number of the turn that made the call.
	Turn    int            `json:"turn"`
	Command string         `json:"command,omitempty"`
	Place   session.Place  `json:"place"`
	Files   []string       `json:"files,omitempty"`
	Todos   []session.Todo `json:"todos,omitempty"`
	// Change shows an edit, if it is small.
	Change string `json:"change,omitempty"`
	// Background is set when the agent went on without waiting for it.
	Background bool `json:"background,omitempty"`
}

// step is something that a call did to the repository, or found out about it.
type step struct {
	Kind  stepKind  `json:"kind"`
	Event string    `json:"event"`
	Time  time.Time `json:"time,omitzero"`
	// Files are relative to the worktree, or absolute outside it. For staged and
	// reverted they may be folders, and "." is everything.
	Files []string `json:"files,omitempty"`
	// Times counts the edits of each file in merged turns. Settled says that they have been committed or undone.
	Times   []int `json:"times,omitempty"`
	Settled bool  `json:"settled,omitempty"`
	// Text is a commit's subject, a pull request's address, or a command.
	Text string `json:"text,omitempty"`
	// Detail is the body of a commit or a pull request, or a line of an error.
	Detail string `json:"detail,omitempty"`
	Hash   string `json:"hash,omitempty"`
	Branch string `json:"branch,omitempty"`
	// Undoes is the subjectKey of the commit that a commit reverts, or the revision that a reset goes to.
	Undoes string `json:"undoes,omitempty"`
	Amends bool   `json:"amends,omitempty"`
	Failed bool   `json:"failed,omitempty"`
}

type stepKind string

const (
	edited    stepKind = "edit"
	reverted  stepKind = "revert"
	staged    stepKind = "stage"
	committed stepKind = "commit"
	clean     stepKind = "clean" // git said that nothing is uncommitted
	branched  stepKind = "branch"
	rewound   stepKind = "rewind" // the branch was reset to another commit
	forked    stepKind = "fork"   // the commits so far are on another branch too, or were left for one
	pushed    stepKind = "push"
	proposed  stepKind = "pull-request"
	merged    stepKind = "merge"
	checked   stepKind = "check" // tests, a linter or a build ran
	errored   stepKind = "error"
	stopped   stepKind = "stop" // a command was denied or interrupted
)

const (
	commandKept = 16000
	mostSteps   = 80
)

func (d *Digest) call(t *turn, e session.Event) {
	if e.Tool == nil {
		return
	}
	if e.Origin == session.FromAssistant {
		// Older transcripts do not say which replies end a turn. A call right
		// after a short one shows that it did not.
		if reply := t.lastReply(); t.Answered && e.Kind == session.Call && len(reply.Text) < 2*thinnedKept && reply.Text != "" {
			t.Remark, t.Replies = reply, t.Replies[:len(t.Replies)-1]
		}
		t.Calls++
		t.Asked = cmp.Or(strings.Clone(prose.Head(arg(e.Tool, "question"), thinnedKept)), t.Asked)
		t.Answered, t.Interrupted, t.Failure, t.Recap = false, false, said{}, said{}
	}
	if e.Kind != session.Plan && (e.Tool.Action == "" || e.Tool.Action == session.Read) {
		return
	}
	call := pending{
		ID: e.Tool.CallID, Event: e.ID, Origin: e.Origin, Action: e.Tool.Action, IsPlan: e.Kind == session.Plan,
		Turn: t.N, Place: e.Place, Files: e.Tool.Files, Todos: e.Tool.Todos, Change: smallChange(e.Tool),
	}
	if call.Action == session.Run || call.Action == session.Script {
		call.Command = strings.Clone(prose.Head(e.Text, commandKept))
		call.Place.Dir = cmp.Or(arg(e.Tool, "workdir"), call.Place.Dir)
	}
	d.Pending = append(d.Pending[max(0, len(d.Pending)-mostPending):], call)
}

func (d *Digest) result(t *turn, e session.Event) {
	if e.Tool == nil {
		return
	}
	d.updateTodos(e.Tool.Todos, e.ID)
	i := slices.IndexFunc(d.Pending, func(p pending) bool { return p.ID == e.Tool.CallID })
	if i < 0 {
		return
	}
	call, outcome := d.Pending[i], e.Tool.Outcome
	if outcome == session.Running {
		d.Pending[i].Background = true
		return
	}
	d.Pending = slices.Delete(d.Pending, i, i+1)
	var steps []step
	commands := shell.Parse(call.Command)
	switch {
	case outcome == session.Refused && call.Command != "":
		steps = []step{{Kind: stopped, Text: call.Command}}
	case call.Action == session.Run:
		steps = stepsOf(call, commands, e.Text, outcome)
	case outcome != session.Succeeded:
	case call.IsPlan:
		t.Approved, t.Plan.Text = true, abridge(cmp.Or(arg(e.Tool, "plan"), t.Plan.Text), promptKept)
	case call.Action == session.Edit:
		steps = editOf(call.Place, call.Files)
	case call.Action == session.UpdateTodos:
		d.updateTodos(call.Todos, call.Event)
	case call.Action == session.SetTodos, len(call.Todos) > 0:
		d.Todos, d.TodosFrom = slices.Clone(call.Todos), call.Event // an update must not reach the event
	}
	d.follow(call, commands, e, steps)
	for _, s := range steps {
		s.Event, s.Time = call.Event, e.Time
		t.record(s)
	}
}

func (d *Digest) updateTodos(changes []session.Todo, event string) {
	for _, change := range changes {
		d.TodosFrom = event
		i := slices.IndexFunc(d.Todos, func(t session.Todo) bool { return t.ID == change.ID })
		if i < 0 {
			d.Todos = append(d.Todos, change)
			continue
		}
		d.Todos[i].Text = cmp.Or(change.Text, d.Todos[i].Text)
		d.Todos[i].Status = cmp.Or(change.Status, d.Todos[i].Status)
	}
}

// editOf returns the step for editing files, or none if all are scratch files.
func editOf(place session.Place, files []string) []step {
	var kept []string
	for _, file := range files {
		if file = relative(place, file); file != "" && file != "." && !isScratch(file) {
			kept = append(kept, file)
		}
	}
	if len(kept) == 0 {
		return nil
	}
	return []step{{Kind: edited, Files: kept}}
}

// relative spells a path from the top of the worktree if it is inside, with forward slashes.
func relative(place session.Place, file string) string {
	slashed := func(p string) string { return strings.ReplaceAll(p, `\`, "/") }
	if file == "" || strings.ContainsAny(file, "$*\n") {
		return ""
	}
	if file = slashed(file); !isOutside(file) {
		file = path.Join(slashed(place.Dir), file)
	}
	if root := slashed(place.Root); config.Within(root, file) {
		return cmp.Or(strings.TrimLeft(file[len(root):], "/"), ".")
	}
	return file
}

func isOutside(file string) bool {
	return strings.HasPrefix(file, "/") || strings.HasPrefix(file, "~") || len(file) > 2 && file[1:3] == ":/"
}

// isScratch spots temporary files and the agents' own notes.
func isScratch(file string) bool {
	if !isOutside(file) {
		return false
	}
	folders := []string{"/tmp/", "/dev/", "/var/folders/", "/Temp/"}
	for _, name := range all.ShortNames() {
		folders = append(folders, "/."+name+"/")
	}
	for _, folder := range folders {
		if strings.Contains(file, folder) {
			return true
		}
	}
	return false
}
