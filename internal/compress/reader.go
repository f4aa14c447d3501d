package compress

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/baton/baton/internal/digest"
	"github.com/baton/baton/internal/ground"
	"github.com/baton/baton/internal/model"
	"github.com/baton/baton/internal/prose"
	"github.com/baton/baton/session"
)

// reader takes a model's answers about one branch into a reading.
type reader struct {
	session.Reading
	work       session.Work
	line       digest.Line
	transcript *ground.Transcript
	// dropped counts the statements that the events did not bear out.
	dropped int
}

const (
	mostOpen, mostWishes = 6, 3
	// ownWords is the least share of a preference's words that the owner must have used.
	ownWords = 0.7
)

func isLasting(item session.Item) bool {
	return item.Section == session.Decided || item.Section == session.Rationale
}

// take adds the answer to a piece. What is open is replaced, and the rest accumulates.
func (r *reader) take(piece ground.Piece, reply string) error {
	var a answer
	// One member of the wrong type spoils only itself.
	if err := json.Unmarshal([]byte(reply), &a); err != nil {
		if _, partly := errors.AsType[*json.UnmarshalTypeError](err); !partly {
			return fmt.Errorf("%w: %w", model.BadReply, err)
		}
	}
	for _, n := range a.Reversed {
		if n >= 1 && n <= len(r.Items) && r.Items[n-1].Section == session.Decided {
			r.Items[n-1].Section, r.Items[n-1].Text = session.Rationale, "Later reversed: "+r.Items[n-1].Text
		}
	}
	r.Items = slices.DeleteFunc(r.Items, func(item session.Item) bool { return !isLasting(item) })
	r.add(session.Decided, "", a.Decisions)
	r.add(session.Decided, "Dead end: ", a.DeadEnds)
	r.add(session.Rationale, "", a.Rationale)
	r.add(session.Happened, "", []ground.Statement{a.Outcome})
	r.add(session.InProgress, "", a.InProgress[:min(mostOpen, len(a.InProgress))])
	r.add(session.Next, "", a.Next[:min(mostOpen, len(a.Next))])
	r.add(session.Questions, "", a.Questions[:min(mostOpen, len(a.Questions))])
	for _, s := range a.Preferences {
		claim, ok := r.transcript.Check(s.Text, s.Events)
		if ok && claim.Origin == session.FromOwner && claim.Support >= ownWords && len(r.Wishes) < mostWishes {
			r.Wishes = append(r.Wishes, session.Item{Text: prose.Stop(claim.Text), Origin: claim.Origin, Events: claim.Events})
		}
	}
	r.Chunks, r.Through = append(r.Chunks, session.Chunk{From: piece.From, To: piece.To}), piece.Through
	return nil
}

func (r *reader) add(section session.Section, label string, statements []ground.Statement) {
	for _, s := range statements {
		if strings.TrimSpace(s.Text) == "" {
			continue
		}
		// Tool output is found by search as what it is. Retold, it would pass for the session's own word.
		claim, ok := r.transcript.Check(r.withoutBoasts(s.Text), s.Events)
		if !ok || claim.Origin == session.FromTool {
			r.dropped++
			continue
		}
		text := prose.Stop(prose.Unlisted(strings.TrimPrefix(claim.Text, label)))
		item := session.Item{Section: section, Text: label + text, Origin: claim.Origin, Events: claim.Events, Status: session.Done}
		if section != session.Happened && !isLasting(item) {
			item.Status = session.Open
		}
		terms := prose.TermsOf(item.Text)
		if !slices.ContainsFunc(r.Items, func(other session.Item) bool {
			return other.Section == section && terms.Within(prose.TermsOf(other.Text)) == 1
		}) {
			r.Items = append(r.Items, item)
		}
	}
}

// withoutBoasts drops the sentences that report a commit, a push or passing tests which the events do not show.
func (r *reader) withoutBoasts(text string) string {
	pushed := slices.ContainsFunc(r.work.Commits, func(c session.Commit) bool { return c.Pushed })
	return strings.Join(slices.DeleteFunc(prose.Split(text), func(sentence string) bool {
		return slices.ContainsFunc(strings.FieldsFunc(sentence, func(r rune) bool { return r == ',' || r == ';' }), func(clause string) bool {
			words := prose.Words(clause)
			if words.HasAny("not", "never", "no", "nothing", "until", "once", "whether", "if", "be", "make", "get", "ensure", "check that", "should", "must") {
				return false
			}
			passes := words.HasAny("test", "tests", "suite", "checks", "build", "lint", "ci") &&
				words.HasAny("pass", "passes", "passed", "passing", "green", "succeeded", "succeeds")
			return passes && !r.line.Passed || words.HasAny("committed") && len(r.work.Commits) == 0 || words.HasAny("pushed") && !pushed
		})
	}), " ")
}
