package monitor

import (
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/baton/baton/internal/handoff"
	"github.com/baton/baton/internal/notes"
	"github.com/baton/baton/internal/store"
	"github.com/baton/baton/session"
)

// The sections of session-learning.md, besides the lessons.
const (
	wentWell session.Section = "What Went Well"
	bloated  session.Section = "What Caused the Bloat"
	patterns session.Section = "Communication Patterns"
	mistakes session.Section = "Mistakes"
	insights session.Section = "Insights"
)

// learning is the file that every session of a workspace can read. Its lines are
// made of counts and fixed words, and of the name of a tool or a group's member that caused bloat.
func (f folder) learning(workspace string) notes.File {
	return notes.File{
		Path: filepath.Join(workspace, "memory", "session-learning.md"), Ledger: filepath.Join(f.ledgers(), "learning-"+session.Hash(workspace)+".json"),
		Title: "# Session Learning", Sections: []session.Section{lessons, wentWell, bloated, patterns, mistakes, insights},
	}
}

// where names a session without saying whose it is.
func (p *profile) where(key session.Key, at time.Time) string {
	what := "the main session"
	if p.isGroup() {
		what = "a group on " + display(channelOf(p.Audience))
	} else if !p.isOwner() {
		what = "a direct chat on " + display(channelOf(p.Audience))
	}
	return fmt.Sprintf("%s, %s (%s)", day(at), what, display(key.Ref()))
}

// rankAt lets the oldest lines go first when the file is full.
func rankAt(t time.Time) int { return int(t.Unix() / 60) }

func (f folder) addLessons(p *profile) error {
	_, err := f.learning(p.Workspace).Revise(p.Room, func(ours []session.Item) []session.Item {
		for _, l := range p.Lessons {
			ours = append(ours, session.Item{
				Section: lessons, Rank: rankAt(l.Time), From: &l.Session, Events: []string{l.Event},
				Text: fmt.Sprintf("%s: %s. %s", p.where(l.Session, l.Time), l.Signal, l.Signal.advice()),
			})
		}
		return ours
	})
	return err
}

// review is the count of a session since it last began afresh.
type review struct {
	portrait
	key session.Key
	// since is the number of the reset that it begins after.
	since                                     int
	replies, replyWords, calls, failed, fails int
}

func (p *profile) review(ctx context.Context, r store.Reader, s store.Record) (*review, error) {
	v, skipping := &review{key: s.Key}, false
	err := p.each(ctx, r, s, 0, &skipping, func(e session.Event) {
		switch v.add(s.Session, e, true); {
		case e.Kind == session.Reset:
			*v = review{key: s.Key, since: e.Seq}
		case e.Kind == session.Reply && !e.Interim:
			v.replies, v.replyWords = v.replies+1, v.replyWords+len(strings.Fields(e.Text))
		case e.Kind == session.Call:
			v.calls++
		case e.Kind == session.Result && e.Tool != nil && e.Tool.Outcome == session.Failed:
			v.failed++
		case e.Kind == session.Failure:
			v.fails++
		}
	})
	return v, err
}

// addReview puts a session's review in place of any earlier one of it.
func (k keeper) addReview(ctx context.Context, p *profile, key session.Key, b Bloat) error {
	return k.writing(ctx, func() error {
		return k.store.View(ctx, func(r store.Reader) error {
			s, err := r.Session(ctx, key)
			if err != nil {
				return err
			}
			v, err := p.review(ctx, r, s)
			if err != nil {
				return err
			}
			g, err := r.Graveyard(ctx)
			if err != nil {
				return err
			}
			// The sizes are from the agent's own files, which still have whoever was forgotten. Who writes to the assistant in private is not for others to know.
			b = b.without(func(id, name string) bool {
				return !p.isGroup() || g.Secrets.Holds(name) || p.isLeftOut() || !slices.ContainsFunc(v.People, func(who *person) bool { return who.Name == name && who.ID == id })
			})
			source := session.Hash(key.ID, fmt.Sprint(v.since))
			_, err = k.learning(p.Workspace).Revise(p.Room, func(ours []session.Item) []session.Item {
				ours = slices.DeleteFunc(ours, func(item session.Item) bool { return slices.Contains(item.Events, source) })
				for _, line := range v.lines(b) {
					line.Text, line.Rank, line.From, line.Events = p.where(key, s.Ended)+": "+g.Secrets.Text(line.Text), rankAt(s.Ended), &key, []string{source}
					ours = append(ours, line)
				}
				return ours
			})
			return err
		})
	})
}

func (v *review) lines(b Bloat) []session.Item {
	cause := session.Item{Section: bloated, Text: b.String() + "."}
	insight := session.Item{Section: insights, Text: b.advice()}
	if v.Turns == 0 {
		return []session.Item{cause, insight}
	}
	words, questions := 0, 0
	for _, who := range v.People {
		words, questions = words+who.Words, questions+who.Questions
	}
	well := []string{fmt.Sprintf("%d of %s drew no correction, complaint or repeated question", v.Turns-v.lessonsDrawn()+v.Signals[thankedFor], handoff.Count(v.Turns, "turn"))}
	if n := v.Signals[thankedFor]; n > 0 {
		well = append(well, fmt.Sprintf("%d drew clear thanks", n))
	}
	if v.calls > v.failed {
		well = append(well, fmt.Sprintf("%d of %s did not fail", v.calls-v.failed, handoff.Count(v.calls, "tool call")))
	}
	var wrong []string
	for _, s := range commonest(v.Signals) {
		if s != thankedFor {
			wrong = append(wrong, fmt.Sprintf("%s (%d×)", s, v.Signals[s]))
		}
	}
	if v.failed > 0 {
		wrong = append(wrong, handoff.Count(v.failed, "failed tool call"))
	}
	if v.fails > 0 {
		wrong = append(wrong, handoff.Count(v.fails, "failed call")+" to the model")
	}
	if len(wrong) == 0 {
		wrong = []string{"none was pointed out, and no call failed"}
	}
	return []session.Item{
		{Section: wentWell, Text: strings.Join(well, "; ") + "."},
		cause,
		{Section: patterns, Text: fmt.Sprintf("%s from %s, %d%% of them questions; messages average %s, and replies %d.", handoff.Count(v.Turns, "message"),
			handoff.Count(len(v.People), "sender"), 100*questions/v.Turns, handoff.Count(words/v.Turns, "word"), v.replyWords/max(1, v.replies))},
		{Section: mistakes, Text: strings.Join(wrong, ", ") + "."},
		insight,
	}
}
