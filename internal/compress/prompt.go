package compress

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/baton/baton/internal/ground"
	"github.com/baton/baton/internal/model"
	"github.com/baton/baton/session"
)

// version names the prompt and the checks. A compression of another version is made anew on request.
const version = "model/1"

const instructions = `You write the handoff of a work session, for an agent that takes over knowing nothing. You may get the session in pieces, each with your notes so far.
- outcome: one sentence on what the whole session has achieved so far.
- decisions: each choice in this piece that still holds, with its reason and what it was chosen over.
- dead_ends: what was tried in this piece and given up, and why.
- rationale: other causes, findings and constraints in this piece that are worth knowing later.
- in_progress, next, questions: the whole lists as of the end of this piece; repeat those of your notes that are still open. next holds only steps that someone named, each starting with a verb.
- preferences: rarely, a lasting rule or correction that the user gave for all future work, in the user's words.
- reversed: the D numbers of the decisions in your notes that this piece overturns.
Leave out commits, pushes, test results and lists of files: they are added from the record.
`

// answer is a model's reply to one piece.
type answer struct {
	Outcome     ground.Statement   `json:"outcome"`
	Decisions   []ground.Statement `json:"decisions"`
	DeadEnds    []ground.Statement `json:"dead_ends"`
	Rationale   []ground.Statement `json:"rationale"`
	InProgress  []ground.Statement `json:"in_progress"`
	Next        []ground.Statement `json:"next"`
	Questions   []ground.Statement `json:"questions"`
	Preferences []ground.Statement `json:"preferences"`
	Reversed    []int              `json:"reversed"`
}

func request() model.Request {
	properties, required := `"outcome":`+ground.StatementSchema, `"outcome"`
	for _, list := range []string{"decisions", "dead_ends", "rationale", "in_progress", "next", "questions", "preferences"} {
		properties, required = properties+`,"`+list+`":`+ground.ListSchema, required+`,"`+list+`"`
	}
	schema := `{"type":"object","properties":{` + properties + `,"reversed":{"type":"array","items":{"type":"integer"}}},"required":[` + required + `,"reversed"],"additionalProperties":false}`
	return model.Request{Purpose: "close", System: instructions + ground.Rules, Schema: json.RawMessage(schema), Temperature: new(0.2)}
}

// soFar returns the notes that go with a piece: what is open, and as many of the latest decisions as fit.
func (r *reader) soFar(room int) string {
	const heading = "Your notes so far:\n"
	labels := map[session.Section]string{
		session.Happened: "outcome", session.InProgress: "in_progress", session.Next: "next", session.Questions: "question",
	}
	var open, decided []string
	for i, item := range slices.Backward(r.Items) {
		text := fmt.Sprintf("%s %v\n", item.Text, r.transcript.Numbers(item.Events))
		if label := labels[item.Section]; label != "" {
			open = slices.Insert(open, 0, label+": "+text)
		} else if item.Section == session.Decided {
			decided = append(decided, fmt.Sprintf("D%d: %s", i+1, text))
		}
	}
	var notes strings.Builder
	for _, line := range slices.Concat(open, decided) {
		if len(heading)+notes.Len()+len(line) <= room {
			notes.WriteString(line)
		}
	}
	if notes.Len() == 0 {
		return ""
	}
	return heading + notes.String()
}
