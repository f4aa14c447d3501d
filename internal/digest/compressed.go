package digest

import (
	"fmt"
	"slices"

	"github.com/baton/baton/internal/prose"
	"github.com/baton/baton/session"
)

const (
	// rankModel puts what a model wrote, having read it all, above what rules picked, and below the agent's own notes.
	rankModel = rankNoted - 1
	// modelDecisions is how many of a model's decisions a snapshot has. The episode has them all.
	modelDecisions = 24
)

// Line is the part of a session that a model reads as one: its turns on one branch.
type Line struct {
	session.Turns
	// Passed is set if the work, as it stands, has passed its checks and failed none.
	Passed bool
}

// Lines returns one line for each of the outline's branches.
func (d *Digest) Lines() (lines []Line) {
	readings := map[*turn]*reading{}
	for _, branch := range byBranch(d.Turns) {
		lines = append(lines, d.account(branch.turns, readings).line())
	}
	return lines
}

func (a *account) line() Line {
	passed, _ := a.passed()
	l := Line{Passed: passed != "" && len(a.failingChecks()) == 0}
	for _, e := range a.entries() {
		if e.prompt != "" {
			l.Prompts = append(l.Prompts, e.prompt)
		}
	}
	last := a.last()
	l.Mark = session.Hash(fmt.Sprint(a.length(), last.Calls, len(last.Steps), len(last.Notes), last.Answered), last.lastReply().Event)
	return l
}

// Continues reports whether the line began with the turns of a reading. It does not once one has been taken back.
func (l Line) Continues(r session.Reading) bool {
	n := len(r.Prompts)
	return n > 0 && n <= len(l.Prompts) && slices.Equal(r.Prompts, l.Prompts[:n])
}

// standingOf returns the items of a reading that still hold. Once the session has gone on, those
// are the reasons, and the decisions that nothing later has overturned.
func (a *account) standingOf(r session.Reading, l Line) []session.Item {
	if r.Mark == l.Mark {
		return r.Items
	}
	entries := a.entries()
	lastRead := entries[slices.IndexFunc(entries, func(e entry) bool { return e.prompt == r.Prompts[len(r.Prompts)-1] })]
	at := slices.IndexFunc(a.turns, func(t *reading) bool { return t.turn == lastRead.holder })
	var since []*Claim
	for _, s := range a.statements {
		if s.n > lastRead.n {
			since = append(since, ClaimOf(a.itemOf(s)))
		}
	}
	return slices.DeleteFunc(slices.Clone(r.Items), func(item session.Item) bool {
		if item.Section != session.Decided {
			return item.Section != session.Rationale
		}
		earlier := ClaimOf(item)
		s := statement{text: item.Text, kind: decision, turn: at, n: lastRead.n, terms: prose.TermsOf(item.Text)}
		return a.isUndone(s) || a.isStale(s) || slices.ContainsFunc(since, func(later *Claim) bool { return later.Settles(earlier) })
	})
}

// Compress puts what a model has made of each branch into the digest's outline.
func (d *Digest) Compress(out *Outline, c session.Compression) {
	var all []session.Item
	readings := map[*turn]*reading{}
	for i, branch := range byBranch(d.Turns) {
		a := d.account(branch.turns, readings)
		l := a.line()
		if at := slices.IndexFunc(c.Readings, l.Continues); at >= 0 {
			items := a.standingOf(c.Readings[at], l)
			a.adopt(&out.Branches[i], items, c.Compressor)
			all, out.Chunks = append(all, items...), append(out.Chunks, c.Readings[at].Chunks...)
		}
	}
	out.Reasons = d.account(d.Turns, readings).adopt(&out.Whole, all, c.Compressor)
}

// adopt puts a model's items into a work, and returns those that are for the episode alone.
//
// The facts of the tool calls stay as they are. A quoted statement goes if the model says the same,
// and otherwise stays behind the model's: a model that missed something has then lost nothing.
func (a *account) adopt(w *session.Work, told []session.Item, compressor string) (rest []session.Item) {
	if len(told) == 0 {
		return nil
	}
	w.Compressor = compressor
	told, rest = rankTold(told)
	var toldTerms, askedTerms []prose.Terms
	for _, item := range told {
		if toldTerms = append(toldTerms, prose.TermsOf(item.Text)); item.Section == session.Questions {
			askedTerms = append(askedTerms, prose.TermsOf(item.Text))
		}
	}
	outcome := slices.IndexFunc(told, func(item session.Item) bool { return item.Section == session.Happened })
	outcomeIsFact := len(w.Commits) > 0 || a.resetOutcome().Text != ""
	// Where the calls say what comes next, as after a crash, that comes first.
	var before, after []session.Item
	for _, item := range w.Items {
		terms, rivals := prose.TermsOf(item.Text), toldTerms
		if item.Section == session.Questions {
			rivals = askedTerms // a statement on the same matter does not ask it
		}
		repeated := slices.ContainsFunc(rivals, func(other prose.Terms) bool { return terms.Within(other) >= 0.6 })
		switch quoted := item.Rank < rankNoted && (item.Section == session.Decided || item.Section == session.Questions); {
		case item.Section == session.Happened && item.Role == "" && outcome >= 0 && !outcomeIsFact:
			if item.Rank = rankFact / 2; !repeated {
				after = append(after, item)
			}
		case item.Section == session.Happened && item.Role == "":
			after = append(after, item)
		case quoted, item.Section == session.Next && item.Role != "":
			if item.Rank = min(item.Rank, rankNoted) / 2; !repeated {
				after = append(after, item)
			}
		default:
			before = append(before, item)
		}
	}
	w.Items, w.Decisions = slices.Concat(before, told, after), []string{}
	if first := slices.IndexFunc(w.Items, func(item session.Item) bool { return item.Section == session.Next }); first >= 0 {
		w.Items[first].Rank = rankEssential
	}
	for _, item := range w.Items {
		if item.Section == session.Decided {
			w.Decisions = append(w.Decisions, item.Text)
		}
	}
	if outcome >= 0 && !w.CutOff && a.resetOutcome().Text == "" {
		w.Outcome = outcomeLine(told[outcome].Text, w.Commits)
	}
	return rest
}

// rankTold sorts a model's items into those of a snapshot, with the later decisions ranked higher, and the rest.
func rankTold(items []session.Item) (kept, rest []session.Item) {
	decisions := 0
	for _, item := range slices.Backward(identify(slices.Clone(items))) {
		switch item.Rank, item.Generated = rankModel, true; item.Section {
		case session.Happened:
			item.Rank = rankEssential
		case session.Next:
			item.Text, item.Role = prose.Stop(asAction(item.Text)), session.IfUnmerged
			if isAboutCommitting(statement{text: item.Text}) {
				item.Role = session.IfUncommitted
			}
		case session.Decided:
			decisions++
			item.Rank -= decisions
		}
		if item.Section == session.Rationale || item.Section == session.Decided && decisions > modelDecisions {
			rest = slices.Insert(rest, 0, item)
		} else {
			kept = slices.Insert(kept, 0, item)
		}
	}
	return kept, rest
}

// outcomeLine is a model's outcome for the index, with the last commit as the events have it.
func outcomeLine(outcome string, commits []session.Commit) string {
	if n := len(commits); n > 0 && commits[n-1].Hash != "" {
		outcome = "Committed " + commits[n-1].Hash + ": " + outcome
	}
	return prose.Clip(outcome, lineShown)
}
