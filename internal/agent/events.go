package agent

import (
	"strconv"
	"strings"

	"github.com/baton/baton/internal/redact"
	"github.com/baton/baton/session"
)

// Namer gives ids to events that have none: a hash of the content, and a number
// for each time that the same content recurs. A reader keeps it in its cursor.
type Namer map[string]int

// Name returns the id of the next event with this content.
func (n *Namer) Name(content ...string) string {
	if *n == nil {
		*n = Namer{}
	}
	// The id is stored, and the hash of a short secret could be reversed by trial.
	hash := session.Hash(redact.Text(strings.Join(content, "\n")))
	(*n)[hash]++
	if occurrence := (*n)[hash]; occurrence > 1 {
		return hash + "-" + strconv.Itoa(occurrence)
	}
	return hash
}

// NthID returns the id of the event at index i of those that one message gives. The first has the message's own.
func NthID(id string, i int) string {
	if i == 0 {
		return id
	}
	return id + "." + strconv.Itoa(i+1)
}

// Answer returns what the owner answered when a tool put a question to them.
func Answer(question, text string) session.Event {
	return session.Event{
		Kind: session.Answer, Origin: session.FromOwner, Text: text,
		Tool: &session.Tool{Args: []session.Arg{{Name: "question", Value: question}}},
	}
}
