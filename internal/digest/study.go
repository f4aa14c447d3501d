package digest

import (
	"slices"
	"strings"

	"github.com/baton/baton/internal/prose"
	"github.com/baton/baton/session"
)

// Task is a request and the turns that went on with it, with every call and sentence. See [Study].
type Task struct {
	// From and To are the numbers of its first and last event.
	From, To int
	Asks     []Ask
	Deeds    []Deed
	Sayings  []Saying
	// Answered is set if the last thing that the agent did was to reply.
	Answered bool
}

// Ask is a prompt.
type Ask struct {
	Seq    int
	Origin session.Origin
	// Gist is the start of what was typed, and Error the telling line of an error that was pasted.
	Gist, Error string
	// Agrees is set if it accepts what the agent proposed, and Corrects if it says that something did not work.
	Question, Agrees, Corrects bool
}

// Saying is a sentence of a reply or of a commit's message.
type Saying struct {
	Seq   int
	Event string
	Text  string
	// Heading is what it stood under.
	Heading string
	Sort    Sort
	// Interim is set for what was said on the way to a call, and Leans for what refers back to another sentence.
	Interim, Hedged, Leans bool
	// Committed is set in a commit's message, and Found after the likes of "I found the problem."
	Committed, Found bool
}

// Sort is what a sentence is about.
type Sort int

// The sorts.
const (
	Chatter   Sort = iota // the conversation, the commit or the tests
	Remark                // none of the others
	Change                // something was changed
	Decision              // something was changed or kept, for a reason or over an alternative
	Cause                 // why something failed
	DeadEnd               // what did not work
	StillOpen             // a question, an offer, or something left to do
)

// studied is a turn that is being read.
type studied struct {
	Task
	request request
	replies []session.Event
}

// Study divides a session's events into tasks. Like a [Trail] it is for looking back, and is never stored.
func Study(events []session.Event) []Task {
	var tasks []Task
	for _, t := range turnsOf(events) {
		if len(t.Deeds)+len(t.replies) == 0 && !t.request.isSubstantial() && len(tasks) == 0 {
			continue // a false start
		}
		n := len(tasks)
		// What the agent says of tidying up or committing is no part of the matter.
		if n == 0 || !tasks[n-1].Edited() || !t.request.isHousekeeping() && !strings.HasPrefix(t.request.Text, "/") {
			t.readReplies()
		}
		if n > 0 && t.goesOn(tasks[n-1]) {
			tasks[n-1] = tasks[n-1].Join(t.Task)
		} else {
			tasks = append(tasks, t.Task)
		}
	}
	return tasks
}

// Join returns a task that has a later one for its end.
func (t Task) Join(later Task) Task {
	// A parting word leaves the task as it was.
	if later.Answered || len(later.Deeds)+len(later.Sayings) > 0 {
		t.Answered = later.Answered
	}
	t.To, t.Asks = later.To, slices.Concat(t.Asks, later.Asks)
	t.Deeds, t.Sayings = slices.Concat(t.Deeds, later.Deeds), slices.Concat(t.Sayings, later.Sayings)
	return t
}

// Edited reports whether a file was changed.
func (t Task) Edited() bool { return slices.ContainsFunc(t.Deeds, Deed.Edits) }

func turnsOf(events []session.Event) (turns []*studied) {
	const gist = 500
	calls := map[string]session.Event{}
	for _, e := range events {
		if e.Kind == session.Observed {
			continue
		}
		if e.Kind == session.Prompt || len(turns) == 0 {
			turns = append(turns, &studied{Task: Task{From: e.Seq}})
		}
		t := turns[len(turns)-1]
		switch t.To = e.Seq; {
		case e.Kind == session.Prompt:
			r := readRequest(saidIn(e, promptKept))
			ask := Ask{Seq: e.Seq, Origin: e.Origin, Gist: r.gist(gist), Question: r.isQuestion(), Corrects: r.corrects() || r.doubts()}
			if ask.Agrees = r.agrees() && !r.signsOff() || r.picks() != "" || r.directive() != ""; r.failed {
				ask.Error = r.pasted
			}
			t.request, t.Asks = r, []Ask{ask}
		case e.Kind == session.Rewind:
			turns = turns[:len(turns)-1]
		case e.Kind == session.Reply:
			t.replies, t.Answered = append(t.replies, e), !e.Interim
		case e.Tool == nil:
		case e.Kind == session.Call:
			calls[e.Tool.CallID], t.Answered = e, false
			for i := range t.replies {
				t.replies[i].Interim = t.replies[i].Interim || len(t.replies[i].Text) < 2*thinnedKept
			}
		case e.Kind == session.Result && e.Tool.Outcome != session.Running:
			if call, ok := calls[e.Tool.CallID]; ok {
				delete(calls, e.Tool.CallID)
				t.take(call, e)
			}
		}
	}
	return turns
}

func (t *studied) readReplies() {
	for _, e := range t.replies {
		t.Sayings = append(t.Sayings, sayingsOf(e, abridge(e.Text, replyKept), t.Edited())...)
	}
	slices.SortStableFunc(t.Sayings, func(a, b Saying) int { return a.Seq - b.Seq })
}

func sayingsOf(e session.Event, text string, changed bool) (sayings []Saying) {
	const closingSentences, longest = 4, 600
	sentences, found := prose.Read(text), 0
	for i, s := range sentences {
		// What is too long for a line of a handoff may still be a whole sentence.
		s.Broken = s.Broken && (len(s.Text) < longest/2 || len(s.Text) > longest)
		st := classify(s, setting{changed: changed, closing: len(sentences)-i <= closingSentences})
		saying := Saying{Seq: e.Seq, Event: e.ID, Text: s.Text, Heading: st.heading, Interim: e.Interim, Hedged: st.hedged, Leans: s.Leans}
		switch {
		case st.score == 0:
		case st.kind.isOpen(), st.skipped:
			saying.Sort = StillOpen
		case st.kind == done:
			saying.Sort = Change
		case st.kind == decision:
			saying.Sort = Decision
		case st.kind == cause:
			saying.Sort = Cause
		case st.kind == deadEnd:
			saying.Sort = DeadEnd
		default:
			saying.Sort = Remark
		}
		if words := prose.Words(s.Text); words.Len() <= 8 && announcesCause(words) {
			found = min(2, max(1, len(sentences)-i-2)) // the last sentence is the remedy
		} else if !s.Broken {
			saying.Found, found = found > 0 || announcesCause(words), found-1
			sayings = append(sayings, saying)
		}
	}
	return sayings
}

func announcesCause(words prose.Phrase) bool {
	words = words.Skip("ah", "aha", "ok", "okay", "now", "i", "i've", "have")
	return words.StartsWith("found it", "got it now") ||
		words.StartsWith("found the", "see the", "understand the", "identified the", "that's the", "here's the", "there's the") &&
			words.Skip("found", "see", "understand", "identified", "that's", "here's", "there's", "the", "real", "actual", "root").StartsWith("issue", "problem", "bug", "cause", "culprit")
}

// goesOn reports whether a turn belongs to the task before it.
func (t *studied) goesOn(before Task) bool {
	const ownWords, aside, sameMatter = 3, 0.25, 0.6
	r := t.request
	terms := prose.TermsOf(r.gist(goalShown))
	if !before.Answered && !before.Edited() || !r.isSubstantial() || len(terms) < ownWords && r.pasted == "" ||
		r.agrees() || r.corrects() || r.doubts() || r.confirms() || r.signsOff() || r.isHousekeeping() || r.words.HasAny(fixAllCues...) {
		return true
	}
	var matter []string
	for _, ask := range before.Asks[:min(1, len(before.Asks))] {
		matter = append(matter, ask.Gist)
	}
	if before.Edited() {
		return terms.Within(prose.TermsOf(matter...)) >= sameMatter
	}
	for _, s := range before.Sayings {
		matter = append(matter, s.Text)
	}
	if r.failed && len(before.Asks) > 0 && before.Asks[0].Error == "" {
		return false // the talk is over, and something has gone wrong
	}
	return r.directive() != "" || terms.Within(prose.TermsOf(strings.Join(matter, " "))) >= aside
}
