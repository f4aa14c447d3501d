package eval

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/baton/baton/internal/prose"
	"github.com/baton/baton/session"
)

// fact is something in a transcript that a later session would want to know.
type fact struct {
	kind   factKind
	text   string
	terms  prose.Terms
	seq    int
	time   time.Time
	branch string
}

type factKind string

const (
	request  factKind = "request"
	decision factKind = "decision"
	question factKind = "question"
	edit     factKind = "file"
	commit   factKind = "commit"
)

func factOf(kind factKind, text string, e session.Event) fact {
	return fact{kind: kind, text: text, terms: prose.TermsOf(text), seq: e.Seq, time: e.Time, branch: e.Branch}
}

func (f fact) String() string { return string(f.kind) + ": " + f.text }

// effort is what a session has spent.
type effort struct{ turns, calls, bytes int }

// turn is the range of events from a prompt to the next.
type turn struct {
	from, to int
	// reply is the number of the reply that ended it, or 0 if none did.
	reply int
}

// reading is a fold over one session's events. Feed it with add, then call finish.
type reading struct {
	// start and branch say when and where the session began.
	start  time.Time
	branch string
	effort
	deeds
	spans []turn
	// facts are in the order of their events. Their questions are those that the session left open.
	facts []fact
	// said holds each sentence that may answer a question.
	said []fact
	// reply is the agent's last, until what follows shows whether it ended its turn.
	reply session.Event
}

func newReading() *reading { return &reading{deeds: deeds{pending: map[string]session.Event{}}} }

func (r *reading) add(e session.Event) {
	if r.start.IsZero() {
		r.start, r.branch = e.Time, e.Branch
	}
	r.bytes += len(e.Text)
	switch e.Kind {
	case session.Prompt:
		r.endTurn()
		r.turns, r.spans = r.turns+1, append(r.spans, turn{from: e.Seq, to: e.Seq})
		r.prompt(e)
	case session.Reply, session.Plan:
		r.endReply(!r.reply.Interim)
		r.reply = e
	case session.Call:
		if e.Origin == session.FromAssistant {
			r.endReply(r.reply.Kind == session.Plan)
		}
		r.call(e)
	case session.Result:
		r.result(e)
	case session.Answer:
		r.decide(factOf(decision, e.Text, e))
	case session.Noted:
		if e.Note != nil && e.Note.Section == session.Decided {
			r.decide(factOf(decision, e.Text, e))
		} else if e.Note != nil && e.Note.Section == session.Questions {
			r.note(factOf(question, e.Text, e))
		}
	case session.Rewind:
		r.rewind()
	}
	if n := len(r.spans); n > 0 {
		r.spans[n-1].to = e.Seq
	}
}

// note adds a fact, unless it has too few words to be looked for, or has been said already.
func (r *reading) note(f fact) {
	repeats := func(earlier fact) bool {
		if f.kind == edit {
			return earlier.kind == edit && earlier.text == f.text
		}
		return earlier.kind == f.kind && f.kind != request && f.terms.Within(earlier.terms) >= 0.8
	}
	if (f.kind == edit || len(f.terms) >= 2) && !slices.ContainsFunc(r.facts, repeats) {
		r.facts = append(r.facts, f)
	}
}

func (r *reading) prompt(e session.Event) {
	const opening = 160
	typed := typedPart(e.Text)
	r.facts = slices.DeleteFunc(r.facts, func(q fact) bool {
		if justAsked := len(r.spans) == 1 || q.seq >= r.spans[len(r.spans)-2].from; q.kind != question || !justAsked || putsOff(prose.Words(typed)) {
			return false
		}
		answered := takesUp(typed, q)
		if answered {
			// A "yes" has none of the words by which an earlier session's question is known.
			r.said = append(r.said, factOf(decision, q.text, e))
		}
		return answered || isOffer(q)
	})
	r.note(factOf(request, prose.Clip(e.Text, opening), e))
	r.read(prose.Read(typed), e, isOrder)
}

func (r *reading) endTurn() {
	if n := len(r.spans); n > 0 && !r.reply.Interim {
		r.spans[n-1].reply = r.reply.Seq
	}
	r.endReply(!r.reply.Interim)
}

// endReply reads the agent's last words. On its way to a tool call it may decide, but asks only itself.
func (r *reading) endReply(toUser bool) {
	sentences := prose.Read(r.reply.Text)
	if !toUser {
		sentences = slices.DeleteFunc(sentences, func(s prose.Sentence) bool { return !isChoice(s) })
	}
	r.read(sentences, r.reply, isChoice)
	r.reply = session.Event{}
}

// read notes the decisions and questions among the sentences of an event, and what may answer earlier questions.
func (r *reading) read(sentences []prose.Sentence, e session.Event, decides func(prose.Sentence) bool) {
	for i, s := range sentences {
		switch f := factOf(decision, s.Text, e); {
		case leavesOpen(s), isQuestionLeft(sentences, i, e.Kind == session.Prompt):
			f.kind = question
			r.note(f)
		case decides(s):
			r.decide(f)
		case !prose.IsQuestion(s.Text) && !putsOff(prose.Words(s.Text)):
			r.state(f)
		}
	}
}

func (r *reading) decide(f fact) {
	r.state(f)
	r.note(f)
}

// state takes in a statement, which closes the earlier questions that it answers.
func (r *reading) state(said fact) {
	r.said = append(r.said, said)
	r.facts = slices.DeleteFunc(r.facts, func(q fact) bool { return q.kind == question && q.seq < said.seq && answers(said, q) })
}

// rewind forgets what was said in a turn that the user took back.
func (r *reading) rewind() {
	if r.reply = (session.Event{}); len(r.spans) > 0 {
		from := r.spans[len(r.spans)-1].from
		r.facts = slices.DeleteFunc(r.facts, func(f fact) bool { return f.seq >= from && f.kind != edit && f.kind != commit })
	}
}

// finish ends the last turn, and files what was said before a commit under that commit's branch.
func (r *reading) finish() {
	r.endTurn()
	slices.SortStableFunc(r.facts, func(a, b fact) int { return a.seq - b.seq })
	committedOn := ""
	for i, f := range slices.Backward(r.facts) {
		if f.kind == commit {
			committedOn = f.branch
		}
		r.facts[i].branch = cmp.Or(committedOn, f.branch)
	}
	r.pending = nil
}

// factsAt returns the facts up to an event. Of the requests, only the first and the latest count.
func (r *reading) factsAt(seq int) (facts []fact) {
	var requests []fact
	for _, f := range r.facts {
		if f.seq > seq {
			break
		}
		if f.kind == request {
			requests = append(requests[:min(1, len(requests))], f)
		} else {
			facts = append(facts, f)
		}
	}
	return append(requests, facts...)
}

// typedPart returns the start of a long prompt, since the rest is most likely pasted.
func typedPart(prompt string) string {
	const long, manyLines = 1200, 8
	if len(prompt) > long || strings.Count(prompt, "\n") > manyLines {
		prompt, _, _ = strings.Cut(prose.Head(prompt, long), "\n\n")
	}
	return prompt
}
