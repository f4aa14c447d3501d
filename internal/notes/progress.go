package notes

import (
	"unicode/utf8"

	"github.com/baton/baton/internal/config"
	"github.com/baton/baton/session"
)

const charsPerToken = 4

// progress is a fold of how much a session has said and done.
type progress struct {
	Seq   int `json:"seq"`
	Chars int `json:"chars"`
	Calls int `json:"calls"`
	// TurnCalls counts those of the assistant's last turn, and Prompted is set while its next is awaited.
	TurnCalls int  `json:"turn_calls"`
	Prompted  bool `json:"prompted,omitempty"`
}

func (p *progress) add(e session.Event) {
	// The calls inside a script are events too.
	if e.Tool != nil && e.Tool.Action == session.Script {
		return
	}
	p.Chars += utf8.RuneCountInString(e.Text)
	if e.Tool != nil {
		for _, arg := range e.Tool.Args {
			p.Chars += utf8.RuneCountInString(arg.Value)
		}
	}
	called := e.Kind == session.Call || e.Kind == session.Plan
	if e.Kind == session.Prompt {
		p.Prompted = true
	} else if p.Prompted && (called || e.Kind == session.Reply) {
		p.Prompted, p.TurnCalls = false, 0
	}
	if called {
		p.Calls, p.TurnCalls = p.Calls+1, p.TurnCalls+1
	}
}

// isDue reports whether notes that were written at last, or never if that is zero, are to be updated.
func (p progress) isDue(last progress, s config.NotesSettings) bool {
	tokens := (p.Chars - last.Chars) / charsPerToken
	switch {
	case p.Chars == last.Chars:
		return false
	case last.Seq == 0:
		return tokens >= s.StartTokens
	}
	return tokens >= s.UpdateTokens && (p.Calls-last.Calls >= s.ToolCalls || p.TurnCalls == 0)
}
