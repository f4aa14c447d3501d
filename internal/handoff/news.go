package handoff

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"time"

	"github.com/baton/baton/internal/digest"
	"github.com/baton/baton/internal/prose"
	"github.com/baton/baton/session"
)

// News returns what other sessions have done on the branch since this one was
// last told. If known is false it never was, and its own last turn stands in.
// prompt is what the user has just typed, if anything.
func (d *Desk) News(ctx context.Context, told time.Time, known bool, prompt string) (Injection, error) {
	branch := d.Project.Branch()
	works, err := d.works(ctx, branch, time.Time{}, trunkWorks)
	if works = d.withoutSelf(relay(works)); err != nil || len(works) == 0 || known && !works[0].Ended.After(told) && !slices.ContainsFunc(works, d.isLate) {
		return Injection{Told: told}, err
	}
	out, spoken, err := d.View.Outline(ctx, d.Self)
	if err != nil {
		return Injection{}, err
	}
	own, latest := out.Whole, works[0].Ended
	if !known {
		told = cmp.Or(own.Ended, latest)
	}
	// A session that has only talked since it was last mentioned is no news.
	works = slices.DeleteFunc(works, func(w session.Work) bool {
		return !d.isLate(w) && (!w.Ended.After(told) || !w.Changed.After(told) && !w.Began.After(told) && !w.CutOff && !own.CutOff)
	})
	if len(works) == 0 {
		return Injection{Told: latest}, nil
	}
	works = byStanding(works)
	s := state{branch: branch, lead: works[0], beside: works[1:]}
	d.check(ctx, &s)
	if !d.handsOver(s.lead, own, spoken, prompt) {
		if midTurn(s.lead) {
			s.notes = append(s.notes, "It may still be at work, so its task is not handed over.")
		}
		s.lead.Items = slices.DeleteFunc(s.lead.Items, func(item session.Item) bool {
			return item.Section != session.Happened && (item.Role != session.IfUncommitted || item.Section != session.InProgress)
		})
	}
	text := d.write(s, newsTitle, Cap).Text
	return Injection{Context: session.Fence(text), Notice: d.notice("passed on", s.lead.Objective, mention{s.lead.Key, s.lead.Ended}), Told: latest}, nil
}

// handsOver reports whether a session gets the requests and next steps of other, or only hears of it.
func (d *Desk) handsOver(other, own session.Work, spoken bool, prompt string) bool {
	// In a session with a task of its own, "continue" is about that task.
	takesUp := isAbout(prompt, other) || saysGoOn(prompt) && (!spoken || own.CutOff || related(own, other))
	switch {
	case midTurn(other):
		return takesUp
	case takesUp, other.CutOff, !d.Project.IsTrunk(d.Project.Branch()):
		return true
	case !spoken:
		return prompt == ""
	}
	return own.CutOff || other.Continues || related(own, other)
}

// awaitsReply reports whether nothing is known to have ended a work's last turn.
func awaitsReply(w session.Work) bool {
	return w.CutOff && slices.ContainsFunc(w.Items, func(item session.Item) bool {
		return isUnanswered(item) && strings.HasPrefix(item.Text, digest.NoReplyYet)
	})
}

func midTurn(w session.Work) bool { return w.Open && awaitsReply(w) }

func saysGoOn(prompt string) bool {
	return isFiller(prompt) && prose.Words(prompt).HasAny("continue", "carry on", "keep going", "go on", "go ahead", "proceed", "resume", "pick up", "take over", "finish")
}

func isAbout(prompt string, w session.Work) bool {
	terms, topic := prose.TermsOf(prompt), prose.Terms(w.Topic)
	return terms.Shared(topic) >= 2 && max(terms.Within(topic), topic.Within(terms)) >= 0.5
}
