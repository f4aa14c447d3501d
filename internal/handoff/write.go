package handoff

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/baton/baton/internal/prose"
	"github.com/baton/baton/session"
)

// otherWorkBytes is the most that work other than the lead may take.
const otherWorkBytes = 1300

// title is the first line of a text: how it opens, what comes before a branch, and what before the session.
type title struct{ opening, beforeBranch, beforeSession string }

var (
	handoffTitle  = title{"Handoff", " for ", ", from "}
	snapshotTitle = title{"Snapshot", " of ", ", from "}
	partTitle     = title{"# Work", " on ", ", from "}
	newsTitle     = title{"Meanwhile, another session has worked", " on ", ": "}
)

// write renders a state under a title.
func (d *Desk) write(s state, t title, room Size) Handoff {
	h := Handoff{Branch: s.branch, Lead: &s.lead, Notes: append([]string{}, s.notes...), Latest: s.latest}
	head := t.opening
	if s.branch != "" {
		head += t.beforeBranch + short(s.branch)
	}
	d.mention(s.lead)
	head += t.beforeSession + byline(s.lead, d.Now) + ".\n"
	for _, note := range s.notes {
		head += note + "\n"
	}
	showAll := "baton show " + short(s.lead.Ref())
	if slices.ContainsFunc(s.lead.Items, func(item session.Item) bool { return item.From != nil }) {
		showAll = "baton handoff --full" + d.branchFlag(s.branch)
	}
	older := d.olderText(s)
	room = room.minus(sizeOf(head + older))
	// Other work never takes the room of the lead's request, plan or edits.
	essentials := slices.DeleteFunc(slices.Clone(s.lead.Items), func(item session.Item) bool { return item.Rank < essential })
	spare := room.minus(sizeOf(Render(essentials, s.lead.TouchedFiles) + moreText(len(s.lead.Items), showAll)))
	if room.Bytes <= Cap.Bytes {
		spare.Bytes = min(spare.Bytes, otherWorkBytes)
	}
	others, named := d.othersText(s, spare)
	h.Text, h.Others = head+fit(s.lead.Items, s.lead.TouchedFiles, room.minus(sizeOf(others)), showAll)+older+others, named
	return h
}

// branchFlag makes a command that is run here show the same branch.
func (d *Desk) branchFlag(branch string) string {
	if branch == "" || branch == d.Project.Branch() {
		return ""
	}
	return " --branch " + short(branch)
}

func (d *Desk) olderText(s state) string {
	switch b := s.older; {
	case b == nil, b.counted && b.items == 0:
		return ""
	case b.counted:
		return fmt.Sprintf("(Up to %d more from older sessions: `baton handoff --full%s`)\n", b.items, d.branchFlag(s.branch))
	}
	return fmt.Sprintf("(Older sessions may hold more: `baton handoff --full%s`)\n", d.branchFlag(s.branch))
}

// othersText gives the other works a line or two each, and counts those that room does not hold.
func (d *Desk) othersText(s state, room Size) (text string, named []session.Key) {
	named = []session.Key{}
	works := slices.Concat(s.beside, s.rest)
	if len(works) == 0 {
		return "", named
	}
	more := func(n int) string { return fmt.Sprintf("- %s not shown: `baton log`\n", Count(n, "recent session")) }
	text = "## Other Work Here\n"
	for i, w := range works {
		entry := d.gist(w)
		if i < len(s.beside) {
			entry += besideText(w)
		}
		if !room.holds(text + entry + more(len(works))) {
			return text + more(len(works)-i), named
		}
		d.mention(w)
		text, named = text+entry, append(named, w.Key)
	}
	return text, named
}

func (d *Desk) gist(w session.Work) string {
	return "- " + byline(w, d.Now) + ": “" + oneLine(w.Objective) + "”" + arrow(w.Outcome) + "\n"
}

func byline(w session.Work, now time.Time) string {
	state := ""
	if w.Open {
		state = ", which is still open or was killed"
	}
	if w.Device != "" {
		state += ", " + oneLine(w.Mark())
	} else if w.Reviewer != "" {
		state += ", reviewed by " + short(w.Reviewer)
	}
	return mention{w.Key, w.Ended}.text(now) + state + ")"
}

// besideText says where work that goes on beside the lead stands.
func besideText(w session.Work) string {
	var details []string
	for _, section := range []session.Section{session.InProgress, session.Next} {
		i := slices.IndexFunc(w.Items, func(item session.Item) bool { return item.Section == section && item.Status == session.Open })
		if i < 0 {
			continue
		}
		item := w.Items[i]
		if item.Quote != "" {
			item.Text += " “" + prose.Clip(item.Quote, 300) + "”"
		}
		if section == session.Next {
			if w.CutOff {
				continue // the request just quoted is its next step
			}
			item.Text = "Its next step: " + item.Text
		}
		details = append(details, item.Text)
	}
	if files := filesLine(w.TouchedFiles[:min(4, len(w.TouchedFiles))]); files != "" && len(w.Uncommitted) == 0 {
		details = append(details, strings.TrimSpace(files))
	}
	if len(details) == 0 {
		return ""
	}
	return "  " + strings.Join(details, " ") + "\n"
}

// Own returns a session's own snapshot, whatever branches it spans.
func Own(w session.Work, now time.Time, room Size) Handoff {
	if w.InChat() && slices.ContainsFunc(w.Items, func(item session.Item) bool { return item.Section == session.Said }) {
		return writeChat([]session.Work{w}, "Handoff, from ", room)
	}
	d := &Desk{Now: now}
	return d.write(state{branch: w.Branch, lead: w}, handoffTitle, room)
}
