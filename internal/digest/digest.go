// Package digest works out, with no model, what a session did and where it stopped.
//
// A [Digest] is a fold: [Digest.Add] takes each event once and keeps the little
// that matters. It condenses old turns, so a turn costs much the same however long
// the transcript is. [Digest.Outline] then writes snapshots from it. Every sentence
// in them is either quoted from the transcript or states a fact of its tool calls.
package digest

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/baton/baton/internal/prose"
	"github.com/baton/baton/internal/prose/literal"
	"github.com/baton/baton/session"
)

const (
	// Version names the rules. A stored digest of another version is folded anew from the archive before it is added to.
	Version = session.Rules + "2"
	// FormerVersion is that of a digest that can still be outlined, after [Digest.Adopt].
	FormerVersion = session.Rules + "1"
)

// Limits on what is kept of a turn, in bytes, and on how many of its replies and of the calls under way.
const (
	promptKept  = 4000
	replyKept   = 12000
	thinnedKept = 500
	mostReplies = 3
	mostPending = 32
)

// Digest is the state of the fold. It is stored as JSON.
type Digest struct {
	// Place is where the session is now.
	Place   session.Place  `json:"place"`
	Head    string         `json:"head,omitempty"`
	Turns   []*turn        `json:"turns,omitempty"`
	Pending []pending      `json:"pending,omitempty"`
	Todos   []session.Todo `json:"todos,omitempty"`
	// TodosFrom is the event that last changed the todos.
	TodosFrom string `json:"todos_from,omitempty"`
	// Troubles are the errors that have been met, mended or not.
	Troubles []*trouble `json:"troubles,omitempty"`
	// Orders are those that tool output has given.
	Orders []literal.Order `json:"orders,omitempty"`
	// Leaves are the sentences of old turns that lifted a rule.
	Leaves []spoken `json:"leaves,omitempty"`

	// keepsAll is set if no turn is ever to be condensed or thinned.
	keepsAll bool
}

// Adopt makes a digest of the [FormerVersion] fit to be read and added to in memory.
func (d *Digest) Adopt() {
	for i, t := range d.Turns {
		t.N = i
	}
}

// Add folds in the next event.
func (d *Digest) Add(e session.Event) {
	d.Place = e.Place
	switch e.Kind {
	case session.Observed:
		d.observe(e)
	case session.Rewind:
		d.rewind()
	case session.Reset:
		if t := d.last(); t != nil {
			t.Cleared = true
		}
	case session.Prompt:
		d.begin(e)
	default:
		d.continueTurn(d.screen(e))
	}
}

func (d *Digest) begin(e session.Event) {
	if t := d.last(); t != nil && t.Plan.Text != "" && !t.Approved {
		t.Approved = approves(e.Text)
	}
	t := &turn{Place: e.Place, Head: d.Head, Began: e.Time, Ended: e.Time, Prompt: saidIn(e, promptKept), Author: e.Author}
	if plan, ok := strings.CutPrefix(e.Text, "Implement the following plan:"); ok {
		t.Plan, t.Approved = said{Event: e.ID, Origin: e.Origin, Text: abridge(strings.TrimSpace(plan), promptKept)}, true
	}
	if e.InChat() {
		_, t.Signs = mostLasting(t.Prompt.Text)
	}
	switch {
	case d.keepsAll:
	case !slices.ContainsFunc(d.Turns, func(t *turn) bool { return t.Place.InChat() }):
		d.condense()
	case len(d.Turns) > wholeChatTurns:
		// Any turn of a chat may have what is to be remembered, so each stays apart.
		d.Turns[len(d.Turns)-wholeChatTurns].thin()
	}
	d.push(t)
}

func (d *Digest) push(t *turn) {
	if last := d.last(); last != nil {
		t.N = last.N + 1
	}
	d.Turns = append(d.Turns, t)
}

func (d *Digest) continueTurn(e session.Event) {
	// In a chat, a turn never takes in what is said to another audience.
	if t := d.last(); t == nil || e.InChat() && e.Audience != t.Place.Audience {
		d.push(&turn{Place: e.Place, Began: e.Time, Ended: e.Time})
	}
	t := d.last()
	switch e.Kind {
	case session.Reply:
		t.reply(e)
	case session.Call:
		d.call(t, e)
	case session.Result:
		d.result(t, e)
	case session.Plan:
		t.Plan, t.Approved, t.Answered, t.Failure = saidIn(e, promptKept), false, true, said{}
		d.call(t, e)
	case session.Answer:
		t.Choices = append(t.Choices, choice{Question: cmp.Or(arg(e.Tool, "question"), t.Asked), Answer: saidIn(e, thinnedKept)})
	case session.Noted:
		t.note(e)
	case session.Interrupt:
		t.Interrupted = !t.Answered
	case session.Failure:
		t.Failure = saidIn(e, thinnedKept)
	case session.Summary:
		t.Summary, t.Cleared = saidIn(e, replyKept), true
		return
	case session.Recap:
		t.Recap = saidIn(e, promptKept)
		return
	}
	// What trickles in after the reply does not move the turn to another branch or day.
	if e.Origin == session.FromAssistant || !t.Answered {
		t.Place = e.Place
		if e.Time.After(t.Ended) {
			t.Ended = e.Time
		}
	}
}

// observe takes what a hook saw. Only the hook that ends a turn speaks of that turn.
func (d *Digest) observe(e session.Event) {
	d.Head = e.Delta.Head
	t := d.last()
	if t == nil || e.Delta.Moment != session.TurnEnded || e.InChat() || e.Time.Before(t.Began) {
		return
	}
	if c := t.lastStep(committed); c != nil && c.Hash == "" && t.Head != "" && d.Head != t.Head {
		c.Hash = prose.Head(d.Head, shortHash)
	}
	t.Place, t.Head = e.Place, d.Head
}

const shortHash = 7

// Knows reports whether an event is a hook's that saw nothing new, so that adding it would change nothing.
func (d *Digest) Knows(e session.Event) bool {
	t := d.last()
	return e.Kind == session.Observed && e.Place == d.Place && e.Delta.Head == d.Head && t != nil && t.Place == d.Place && t.Head == d.Head
}

// rewind forgets what was said in the last turn. What was done stays done.
func (d *Digest) rewind() {
	for _, t := range slices.Backward(d.Turns) {
		if t.Prompt.Text != "" && !t.Old {
			*t = turn{N: t.N, Place: t.Place, Head: t.Head, Began: t.Began, Ended: t.Ended, Steps: t.Steps, Answered: true}
			d.Pending = nil
			return
		}
	}
}

// Span returns when the first turn began and the last ended, or false before the first.
func (d *Digest) Span() (began, ended time.Time, ok bool) {
	if len(d.Turns) == 0 {
		return began, ended, false
	}
	return d.Turns[0].Began, d.last().Ended, true
}

// Delta returns the open todos, and the files that the current turn has touched.
func (d *Digest) Delta() (todos []session.Todo, files []string) {
	if t := d.last(); t != nil {
		files = replay([]*turn{t}).touched()
	}
	return d.openTodos(), files
}

func (d *Digest) openTodos() []session.Todo {
	return slices.DeleteFunc(slices.Clone(d.Todos), func(t session.Todo) bool { return !t.Open() || t.Text == "" })
}

func (d *Digest) last() *turn {
	if len(d.Turns) == 0 {
		return nil
	}
	return d.Turns[len(d.Turns)-1]
}

func arg(tool *session.Tool, name string) string {
	if tool != nil {
		for _, a := range tool.Args {
			if a.Name == name {
				return a.Value
			}
		}
	}
	return ""
}
