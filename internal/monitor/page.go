package monitor

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/baton/baton/internal/handoff"
	"github.com/baton/baton/internal/prose"
	"github.com/baton/baton/session"
)

// The sections of a contact's, a group's and the owner's file.
const (
	summary      session.Section = "Summary"
	participants session.Section = "Participants"
	details      session.Section = "Details"
	preferences  session.Section = "Preferences"
	dynamics     session.Section = "Dynamics"
	whoTalksHow  session.Section = "Who Talks How"
	style        session.Section = "Communication Style"
	culture      session.Section = "Cultural Context"
	topics       session.Section = "Recent Topics"
	alsoSaid     session.Section = "Also Said"
	lessons      session.Section = "Lessons"
	exchange     session.Section = "Recent Exchange"
)

var pageSections = [...]session.Section{summary, participants, details, preferences, dynamics, whoTalksHow, style, culture, topics, alsoSaid, lessons, exchange}

// What stays when a file has no room for all. Within a kind, the later or the more active comes first.
const (
	rankFrame, rankLesson, rankWritten, rankRecent, rankPerson, rankSign = 900, 700, 600, 500, 400, 150
	// shownTurns, shownPeople, shownLessons and shownAsides cap a section even where there is room.
	shownTurns, shownPeople, shownLessons, shownAsides = 10, 30, 10, 15
)

// sheet collects the lines of a file.
type sheet []session.Item

// add takes source as what a line rests on: once a person has changed it, it does not come back with other figures.
func (s *sheet) add(section session.Section, rank int, source, text string) {
	*s = append(*s, session.Item{Section: section, Rank: rank, Text: text, Events: []string{source}})
}

func day(t time.Time) string { return t.UTC().Format(time.DateOnly) }

// quoted keeps a text on its line, and from opening a comment that would hide the rest of the file.
func quoted(text string) string {
	return "“" + strings.NewReplacer("“", `"`, "”", `"`, "<!--", "<! --").Replace(strings.Join(strings.Fields(text), " ")) + "”"
}

// lines returns what the profile's file is to say.
func (p *profile) lines() []session.Item {
	var s sheet
	for i, l := range latest(p.Lessons, shownLessons) {
		s.add(lessons, rankLesson+i, l.Event, p.evidence(l))
	}
	if p.Detailed && p.Turns > 0 {
		p.describe(&s)
		p.recall(&s)
	}
	slices.SortStableFunc(s, func(a, b session.Item) int {
		return slices.Index(pageSections[:], a.Section) - slices.Index(pageSections[:], b.Section)
	})
	return s
}

func (p *profile) evidence(l lesson) string {
	return fmt.Sprintf("%s, %s. %s After the reply %s, %s wrote %s", day(l.Time), l.Signal, l.Signal.advice(),
		quoted(prose.Clip(l.Reply, messageKept/2)), p.nameOf(l.Who), quoted(l.Text))
}

// nameOf tells apart two people with one name, and lets nobody pass for the owner.
func (p *portrait) nameOf(id string) string {
	who := cmp.Or(p.person(id), &person{ID: id})
	name := display(who.Name)
	switch {
	case who.Owner && name == "":
		return "the owner"
	case who.Owner:
		return name + " (the owner)"
	case name == "" && id == "":
		return "someone"
	case name == "" || strings.Contains(strings.ToLower(name), "owner") ||
		slices.ContainsFunc(p.People, func(other *person) bool { return other != who && other.Name == who.Name }):
		return strings.TrimSpace(name + " (id " + display(id) + ")")
	}
	return name
}

func (p *portrait) byActivity() []*person {
	return slices.SortedStableFunc(slices.Values(p.People), func(a, b *person) int { return b.Messages - a.Messages })
}

// describe adds what has been counted.
func (p *profile) describe(s *sheet) {
	what := "The owner's main session"
	if !p.isOwner() {
		what = fmt.Sprintf("A %s on %s, id %s", p.kind(), display(channelOf(p.Audience)), display(idOf(p.Audience)))
	}
	s.add(summary, rankFrame, "span", fmt.Sprintf("%s: %s %s.", what, handoff.Count(p.Turns, "message"), span(p.First, p.Recent[len(p.Recent)-1].Time)))
	people := p.byActivity()
	for i, who := range people[:min(shownPeople, len(people))] {
		source, name := session.Hash(who.ID), prose.Capital(p.nameOf(who.ID))
		if !p.isGroup() {
			s.add(style, rankFrame, source, name+" "+who.manner()+".")
			continue
		}
		s.add(participants, rankLesson-i, source, fmt.Sprintf("%s: %s, last on %s.", name, handoff.Count(who.Messages, "message"), day(who.Last)))
		s.add(whoTalksHow, rankPerson-i, source, name+" "+who.manner()+".")
	}
	if p.isGroup() {
		p.describeGroup(s, people)
	}
	var recent map[string]int
	for _, t := range p.Recent {
		for _, word := range topicsOf(t.Text) {
			recent = counted(recent, word)
		}
	}
	lately := p.topicList(recent, nil)
	if len(lately) > 0 {
		s.add(topics, rankFrame, "lately", "Lately: "+strings.Join(lately, ", ")+".")
	}
	if earlier := p.topicList(p.Topics, lately); len(earlier) > 0 && p.Turns > len(p.Recent) {
		s.add(topics, rankPerson, "overall", "Over the whole chat: "+strings.Join(earlier, ", ")+".")
	}
}

func span(first, last time.Time) string {
	if day(first) == day(last) {
		return "on " + day(last)
	}
	return "from " + day(first) + " to " + day(last)
}

func (p *portrait) topicList(counts map[string]int, except []string) []string {
	const most = 12
	words := slices.DeleteFunc(commonest(counts), func(word string) bool {
		return slices.Contains(except, word) || slices.ContainsFunc(p.People, func(who *person) bool { return prose.Words(who.Name).HasAny(word) })
	})
	return words[:min(most, len(words))]
}

func (p *profile) describeGroup(s *sheet, people []*person) {
	lead := people[0]
	switch {
	case len(people) == 1:
		s.add(dynamics, rankFrame, "lead", fmt.Sprintf("Only %s has written to the assistant.", p.nameOf(lead.ID)))
	case lead.Messages == people[1].Messages:
		s.add(dynamics, rankFrame, "lead", fmt.Sprintf("%d people have written to the assistant, and none more than all others.", len(people)))
	default:
		s.add(dynamics, rankFrame, "lead", fmt.Sprintf("%d people have written to the assistant, %s the most (%d%%).", len(people), p.nameOf(lead.ID), 100*lead.Messages/p.Turns))
	}
	const often = 3
	scripts, marks := map[string]int{}, map[string]int{}
	for i, who := range people {
		if other := cmp.Or(commonest(who.Follows)...); i < often && who.Follows[other] >= often {
			s.add(dynamics, rankPerson, session.Hash(who.ID, other), fmt.Sprintf("%s most often follows on from %s.", prose.Capital(p.nameOf(who.ID)), p.nameOf(other)))
		}
		for script, n := range who.Scripts {
			scripts[script] += n
		}
		for mark, n := range who.Marks {
			marks[mark] += n
		}
	}
	var notes []string
	if len(scripts) > 0 {
		notes = append(notes, "writes in "+strings.Join(commonest(scripts), " and ")+" script")
	}
	for _, mark := range commonest(marks) {
		if 4*marks[mark] >= p.Turns {
			notes = append(notes, mark)
		}
	}
	if len(notes) > 0 {
		s.add(culture, rankFrame, "culture", "The group "+strings.Join(notes, ", ")+".")
	}
}

// recall adds what was said.
func (p *profile) recall(s *sheet) {
	for i, item := range p.Written {
		item.Rank = rankWritten + i
		*s = append(*s, item)
	}
	shown := latest(p.Recent, shownTurns)
	var asides sheet
	for i, said := range p.Stated {
		text := fmt.Sprintf("%s %s: %s", day(said.Time), p.nameOf(said.Who), quoted(said.Text))
		switch rank := said.Signs*rankSign + i; {
		case isPreference(said.Text):
			s.add(preferences, rank, said.Event, text)
		case said.Signs > 1:
			s.add(details, rank, said.Event, text)
		case !slices.ContainsFunc(shown, func(t turn) bool { return t.Event == said.Event && t.Session == said.Session }):
			asides.add(alsoSaid, rank, said.Event, text)
		}
	}
	if over := len(asides) - shownAsides; over > 0 {
		asides = slices.Delete(asides, shownAsides/2, shownAsides/2+over)
	}
	*s = append(*s, asides...)
	for i, t := range shown {
		reply := "no reply"
		if t.Reply != "" {
			reply = quoted(t.Reply)
		}
		s.add(exchange, rankRecent+i, t.Event, fmt.Sprintf("%s %s: %s → %s", t.Time.UTC().Format("2006-01-02 15:04"), p.nameOf(t.Who), quoted(t.Text), reply))
	}
}
