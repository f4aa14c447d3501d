package session

import (
	"strings"
	"time"
)

// Event is one thing that was said or done.
type Event struct {
	// ID is the agent's own id for the message, or else a hash of its content
	// and an occurrence number.
	ID string `json:"id"`
	// Identity is what tells this event from all others of its agent and
	// source, where ID does not. An event is stored once per identity, which is
	// how a fork's copied history is recognised.
	Identity string `json:"-"`
	// Seq numbers a session's events from 1, in the order they were stored.
	Seq    int       `json:"seq"`
	Time   time.Time `json:"time,omitzero"`
	Kind   Kind      `json:"kind"`
	Origin Origin    `json:"origin"`
	Author string    `json:"author,omitempty"`
	// Sender is the author's id on the chat's channel. Names change, and two people may share one.
	Sender string `json:"sender,omitempty"`
	Text   string `json:"text,omitempty"`
	// Interim marks a reply that the agent wrote on its way to a tool call.
	Interim bool `json:"interim,omitempty"`
	Place
	Tool  *Tool  `json:"tool,omitempty"`
	Delta *Delta `json:"delta,omitempty"`
	Note  *Note  `json:"note,omitempty"`
}

// IsWhole reports whether an event from another store has all that its kind needs.
func (e Event) IsWhole() bool {
	return e.Kind != "" && e.Seq > 0 && (e.Kind != Observed || e.Delta != nil) && (e.Kind != Call || e.Tool != nil)
}

// Kind says what an event is.
type Kind string

// The kinds of event.
const (
	Prompt    Kind = "prompt"    // a request to the agent
	Reply     Kind = "reply"     // the agent's words
	Call      Kind = "call"      // a tool call; Text is the command, if it runs one
	Result    Kind = "result"    // a tool's output, or a notice from a background task
	Plan      Kind = "plan"      // a plan put to the user
	Answer    Kind = "answer"    // the user's pick in a dialog; Tool.Args holds the question
	Summary   Kind = "summary"   // what a compaction kept
	Recap     Kind = "recap"     // the agent's own note for a user who was away
	Interrupt Kind = "interrupt" // the user stopped the turn
	Failure   Kind = "failure"   // the model's service failed, as at a rate limit
	Rewind    Kind = "rewind"    // the user took back the last turn
	Reset     Kind = "reset"     // the model's context was emptied, and the session kept its id
	Noted     Kind = "note"      // what the agent put on record itself; Note says as what
	Observed  Kind = "delta"     // what a hook saw; Delta holds it
)

// Origin says who produced an event's text.
type Origin string

// The origins, from most to least trusted.
const (
	FromOwner     Origin = "owner"
	FromPerson    Origin = "person"
	FromAssistant Origin = "assistant"
	FromTool      Origin = "tool"
)

// Tool describes a call or its result.
type Tool struct {
	// CallID pairs a result with its call.
	CallID string `json:"call_id,omitempty"`
	Name   string `json:"name,omitempty"`
	Action Action `json:"action,omitempty"`
	Args   []Arg  `json:"args,omitempty"`
	// Files are the paths that the call reads or changes.
	Files   []string `json:"files,omitempty"`
	Todos   []Todo   `json:"todos,omitempty"`
	Outcome Outcome  `json:"outcome,omitempty"`
}

// Action is what a tool does, whatever its agent calls it.
type Action string

// The actions that baton understands. Other tools have none.
const (
	Run         Action = "run"
	Script      Action = "script" // wraps calls that the transcript also reports one by one
	Read        Action = "read"
	Edit        Action = "edit"
	SetTodos    Action = "set-todos"
	UpdateTodos Action = "update-todos"
)

// Arg is one argument of a call. A value that is not a string is kept as JSON.
type Arg struct {
	Name  string `json:"name"`
	Value string `json:"value"`
}

// Outcome says how a call ended.
type Outcome string

// The outcomes of a call.
const (
	Succeeded Outcome = "ok"
	Failed    Outcome = "failed"
	Refused   Outcome = "refused" // denied, or stopped by the user
	Running   Outcome = "running" // handed back before it ended
)

// Todo is an entry of the agent's task list.
type Todo struct {
	ID     string     `json:"id,omitempty"`
	Text   string     `json:"text,omitempty"`
	Status TodoStatus `json:"status,omitempty"`
}

// TodoStatus is spelled as the agents spell it.
type TodoStatus string

// The statuses of a todo that is still open.
const (
	TodoPending TodoStatus = "pending"
	TodoStarted TodoStatus = "in_progress"
)

// Open reports whether the todo is still to be done.
func (t Todo) Open() bool { return t.Status == TodoPending || t.Status == TodoStarted }

// Delta is the state of a session at one hook. Its event's place has the branch.
type Delta struct {
	Moment Moment `json:"moment"`
	// Head is the commit that was checked out.
	Head string `json:"head,omitempty"`
	// Todos are those still open, and Files those that the turn touched.
	Todos []Todo   `json:"todos,omitempty"`
	Files []string `json:"files,omitempty"`
}

// Note says where in a snapshot an agent's own note belongs.
type Note struct {
	Section Section `json:"section"`
	Role    Role    `json:"role,omitempty"`
	// Closing marks a part of the snapshot that the agent wrote to close the session.
	Closing bool `json:"closing,omitempty"`
}

// Moment is a point in a session's life at which a hook fires.
type Moment string

// The moments.
const (
	Started   Moment = "start"
	Resumed   Moment = "resume"
	Compacted Moment = "compact"
	Prompted  Moment = "prompt"
	TurnEnded Moment = "turn"
	Ended     Moment = "end"
	// CommandRan follows a shell command. It is never stored.
	CommandRan Moment = "command"
)

// Searchable returns the text by which the event is found. The bodies of files
// that were merely read are left out, and so are scripts, whose calls are events too.
func (e Event) Searchable() string {
	if e.Tool == nil {
		return e.Text
	}
	if e.Tool.Action == Script || e.Kind == Result && e.Tool.Action == Read {
		return ""
	}
	parts := append([]string{e.Text}, e.Tool.Files...)
	if e.Tool.Action != Read && e.Tool.Action != Run && e.Kind != Result {
		for _, arg := range e.Tool.Args {
			parts = append(parts, arg.Value)
		}
	}
	return strings.TrimSpace(strings.Join(parts, "\n"))
}
