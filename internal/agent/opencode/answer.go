package opencode

import (
	"slices"
	"strings"

	"github.com/baton/baton/session"
)

// answer is one message of the model's, which grows in place while it streams and its tools run.
type answer struct {
	blocks []block
	// completed is zero until it is over. abandoned is set if later messages follow all the same, as after a crash.
	completed int64
	abandoned bool
	// goesOn is set if the model stopped only for its tools.
	goesOn bool
	// ending is the interruption or the failure that cut it short, if one did.
	ending []session.Event
}

// block is a text or a call.
type block struct {
	text string
	call *call
}

// events returns what is settled: a text once something follows it, a call once
// it has been made, and a result once it is in. So they are seldom revised.
func (a answer) events() []session.Event {
	var events, results []session.Event
	for i, b := range a.blocks {
		if b.call != nil {
			made, result := b.call.events()
			events, results = append(events, made...), append(results, result...)
			continue
		}
		leadsToCall := slices.ContainsFunc(a.blocks[i:], func(b block) bool { return b.call != nil })
		if strings.TrimSpace(b.text) == "" || !leadsToCall && a.completed == 0 && !a.abandoned {
			continue
		}
		reply := session.Event{Kind: session.Reply, Origin: session.FromAssistant, Text: b.text}
		if reply.Interim = leadsToCall || a.goesOn || a.completed == 0 || a.ending != nil; !leadsToCall {
			reply.Time = at(a.completed)
		}
		events, results = append(append(events, results...), reply), nil
	}
	return slices.Concat(events, results, a.ending)
}

func interruption(when int64) []session.Event {
	return []session.Event{{Kind: session.Interrupt, Origin: session.FromOwner, Time: at(when)}}
}

func failure(text string, when int64) []session.Event {
	return []session.Event{{Kind: session.Failure, Origin: session.FromTool, Text: text, Time: at(when)}}
}

func summary(text string) []session.Event {
	if strings.TrimSpace(text) == "" {
		return nil
	}
	return []session.Event{{Kind: session.Summary, Origin: session.FromAssistant, Text: text}}
}

func prompt(text string) []session.Event {
	if text = unquoted(strings.TrimSpace(text)); text == "" {
		return nil
	}
	return []session.Event{{Kind: session.Prompt, Origin: session.FromOwner, Text: text}}
}

// unquoted takes off the quotes that "opencode run" puts around an argument with a space in it.
func unquoted(text string) string {
	inside, opened := strings.CutPrefix(text, `"`)
	inside, closed := strings.CutSuffix(inside, `"`)
	if !opened || !closed || !strings.Contains(inside, " ") || strings.Count(inside, `"`) != strings.Count(inside, `\"`) {
		return text
	}
	return strings.ReplaceAll(inside, `\"`, `"`)
}
