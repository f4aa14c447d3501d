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

// write renders a state under a title.
func (d *Desk) write(s state, title string, room Size) Handoff {
	h := Handoff{Branch: s.branch, Lead: &s.lead, Others: []session.Key{}, Notes: append([]string{}, s.notes...), Latest: s.latest}
	if s.branch != "" {
		title += " for " + short(s.branch)
	}
	head := title + ", from " + byline(s.lead, d.Now) + ".\n"
	for _, note := range s.notes {
		head += note + "\n"
	}
	others := ""
	for i, w := range slices.Concat(s.beside, s.rest) {
		line := "- " + byline(w, d.Now) + ": “" + w.Objective + "” → " + w.Outcome + "\n"
		if i < len(s.beside) {
			line = d.besideText(w, s.lead)
		}
		if len(others)+len(line) > otherWorkBytes {
			others += fmt.Sprintf("- %s more: `baton log`\n", Count(len(s.beside)+len(s.rest)-i, "session"))
			break
		}
		others, h.Others = others+line, append(h.Others, w.Key)
	}
	if others != "" {
		others = "## Other Work Here\n" + others
	}
	showAll := "baton show " + short(s.lead.Ref())
	if slices.ContainsFunc(s.lead.Items, func(item session.Item) bool { return item.From != nil }) {
		showAll = "baton handoff --full"
	}
	h.Text = head + fit(s.lead.Items, s.lead.TouchedFiles, room.minus(sizeOf(head+others)), showAll) + others
	return h
}

func byline(w session.Work, now time.Time) string {
	state := ""
	if w.Open {
		state = ", which is still open or was killed"
	}
	return fmt.Sprintf("%s %s (session %s%s)", w.Agent, Age(w.Ended, now), short(w.Ref()), state)
}

// besideText gives the gist of work that goes on beside the lead.
func (d *Desk) besideText(w, lead session.Work) string {
	text := "- " + byline(w, d.Now) + ": “" + w.Objective + "” → " + w.Outcome + "\n"
	var details []string
	for _, section := range []session.Section{session.InProgress, session.Next} {
		i := slices.IndexFunc(w.Items, func(item session.Item) bool {
			// The lead may be the very session that took the request over.
			return item.Section == section && item.Status == session.Open && (!w.CutOff || !lead.Continues)
		})
		if i < 0 {
			continue
		}
		item := w.Items[i]
		if item.Quote != "" {
			item.Text += " “" + prose.Clip(item.Quote, 300) + "”"
		}
		if section == session.Next {
			item.Text = "Its next step: " + item.Text
		}
		details = append(details, item.Text)
	}
	if files := filesLine(w.TouchedFiles[:min(4, len(w.TouchedFiles))]); files != "" && len(w.Uncommitted) == 0 {
		details = append(details, strings.TrimSpace(files))
	}
	if len(details) == 0 {
		return text
	}
	return text + "  " + strings.Join(details, " ") + "\n"
}

// Own returns a session's own snapshot, whatever branches it spans.
func Own(w session.Work, now time.Time, room Size) Handoff {
	d := &Desk{Now: now}
	return d.write(state{branch: w.Branch, lead: w}, "Handoff", room)
}
