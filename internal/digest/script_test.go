package digest_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/baton/baton/internal/digest"
	"github.com/baton/baton/session"
)

// script is an invented session, written one event at a time.
type script struct {
	events []session.Event
	branch string
}

func ask(prompt string) *script { return (&script{branch: "main"}).ask(prompt) }

func (s *script) add(kind session.Kind, origin session.Origin, text string, tool *session.Tool) *script {
	seq := len(s.events) + 1
	s.events = append(s.events, session.Event{
		ID: fmt.Sprint("e", seq), Seq: seq, Time: time.Date(2026, 3, 2, 9, seq, 0, 0, time.UTC), Kind: kind, Origin: origin, Text: text, Tool: tool,
		Place: session.Place{Project: "shop", Branch: s.branch, Audience: session.OwnerOnly, Root: "/shop", Dir: "/shop"},
	})
	return s
}

func (s *script) on(branch string) *script {
	s.branch = branch
	return s
}

func (s *script) ask(prompt string) *script {
	return s.add(session.Prompt, session.FromOwner, prompt, nil)
}

func (s *script) reply(words string) *script {
	return s.add(session.Reply, session.FromAssistant, words, nil)
}

func (s *script) call(kind session.Kind, text string, tool session.Tool) *script {
	tool.CallID = fmt.Sprint("c", len(s.events)+1)
	return s.add(kind, session.FromAssistant, text, &tool)
}

// result answers the call just before it.
func (s *script) result(outcome session.Outcome, output string) *script {
	return s.add(session.Result, session.FromTool, output, &session.Tool{CallID: fmt.Sprint("c", len(s.events)), Outcome: outcome})
}

func (s *script) start(command string) *script {
	return s.call(session.Call, command, session.Tool{Action: session.Run})
}

func (s *script) run(command, output string) *script {
	return s.start(command).result(session.Succeeded, output)
}

func (s *script) fail(command, output string) *script {
	return s.start(command).result(session.Failed, output)
}

func (s *script) edit(files ...string) *script {
	return s.call(session.Call, "", session.Tool{Action: session.Edit, Files: files}).result(session.Succeeded, "")
}

func (s *script) commit(subject string) *script {
	return s.run(fmt.Sprintf("git commit -am %q", subject), fmt.Sprintf("[%s 1a2b3c4] %s", s.branch, subject))
}

func (s *script) todos(todos ...session.Todo) *script {
	return s.call(session.Call, "", session.Tool{Action: session.SetTodos, Todos: todos}).result(session.Succeeded, "")
}

func (s *script) outline() digest.Outline {
	out, _ := s.fold().Outline(session.Session{})
	return out
}

// under gives phrases by the section that they must be in. A leading "!" says
// that one must not be there, and an empty list that the section must be empty.
type under map[session.Section][]string

// anywhere stands for all sections together.
const anywhere session.Section = ""

// promises are sessions, and what their snapshots must say.
type promises map[string]struct {
	session *script
	want    under
}

func (ps promises) check(t *testing.T) {
	for name, p := range ps {
		t.Run(name, func(t *testing.T) {
			items := p.session.outline().Whole.Items
			t.Log("\n" + textOf(items, anywhere))
			for section, phrases := range p.want {
				text := textOf(items, section)
				if len(phrases) == 0 && text != "" {
					t.Errorf("%q should be left out", section)
				}
				for _, phrase := range phrases {
					if plain, banned := strings.CutPrefix(phrase, "!"); strings.Contains(text, plain) == banned {
						t.Errorf("under %q, want %q", section, phrase)
					}
				}
			}
			for _, item := range items {
				if len(item.Events) == 0 || slices.Contains(item.Events, "") {
					t.Errorf("%q rests on no event", item.Text)
				}
			}
		})
	}
}

func textOf(items []session.Item, section session.Section) (text string) {
	for _, item := range items {
		if section == anywhere || item.Section == section {
			text += strings.TrimSpace(fmt.Sprintf("%s | %s %s", item.Section, item.Text, item.Quote)) + "\n"
		}
	}
	return text
}

const (
	happened  = session.Happened
	progress  = session.InProgress
	decided   = session.Decided
	next      = session.Next
	questions = session.Questions
)
