package monitor

import (
	"cmp"
	"slices"
	"strings"
	"time"
	"unicode"

	"github.com/baton/baton/internal/prose"
	"github.com/baton/baton/session"
)

// person counts how someone writes. Each count is of messages, but Words.
type person struct {
	ID        string         `json:"id"`
	Name      string         `json:"name"`
	Owner     bool           `json:"owner,omitempty"`
	Last      time.Time      `json:"last"`
	Messages  int            `json:"messages"`
	Words     int            `json:"words"`
	Questions int            `json:"questions"`
	Lengths   map[string]int `json:"lengths"`
	Marks     map[string]int `json:"marks"`
	Scripts   map[string]int `json:"scripts"`
	// Follows counts by whose message theirs came next.
	Follows map[string]int `json:"follows"`
}

func (p *portrait) person(id string) *person {
	if i := slices.IndexFunc(p.People, func(known *person) bool { return known.ID == id }); i >= 0 {
		return p.People[i]
	}
	return nil
}

func (p *portrait) meet(id string, e session.Event, text string, last *turn) {
	who := p.person(id)
	if who == nil {
		if len(p.People) >= mostPeople {
			absent := slices.MinFunc(p.People, func(a, b *person) int { return a.Last.Compare(b.Last) })
			p.People = slices.DeleteFunc(p.People, func(other *person) bool { return other == absent })
		}
		who = &person{ID: id}
		p.People = append(p.People, who)
	}
	who.Name, who.Owner, who.Last = cmp.Or(e.Author, who.Name), e.Origin == session.FromOwner, e.Time
	words := len(strings.Fields(e.Text))
	who.Messages, who.Words, who.Lengths = who.Messages+1, who.Words+words, counted(who.Lengths, lengthOf(words))
	if strings.ContainsAny(text, "?？؟") {
		who.Questions++
	}
	for _, mark := range marksOf(text) {
		who.Marks = counted(who.Marks, mark)
	}
	if script := scriptOf(text); script != "" {
		who.Scripts = counted(who.Scripts, script)
	}
	const mostFollowed = 20
	if last != nil && last.Who != who.ID && e.Time.Sub(last.Time) < sameSitting && (len(who.Follows) < mostFollowed || who.Follows[last.Who] > 0) {
		who.Follows = counted(who.Follows, last.Who)
	}
}

func lengthOf(words int) string {
	switch {
	case words > 60:
		return "long"
	case words > 15:
		return "medium"
	}
	return "short"
}

// marksOf returns the habits that a message shows, worded to follow a name.
func marksOf(text string) (marks []string) {
	words := prose.Words(text)
	for mark, shown := range map[string]bool{
		"uses emoji":            strings.ContainsFunc(text, func(r rune) bool { return r >= 0x1F000 || r >= 0x2600 && r <= 0x27BF }),
		"exclaims":              strings.Contains(text, "!"),
		"says please or thanks": words.HasAny("please", "thanks", "thank you", "could you", "would you"),
		"is casual":             words.HasAny("lol", "haha", "hey", "btw", "gonna", "wanna", "pls", "thx", "yeah", "nah", "omg"),
		"shares links":          strings.Contains(text, "://"),
		"pastes code":           strings.Contains(text, "```"),
	} {
		if shown {
			marks = append(marks, mark)
		}
	}
	return marks
}

// scriptOf names the alphabet that most of a message is in.
func scriptOf(text string) string {
	names := []string{"Latin", "Hebrew", "Arabic", "Cyrillic", "Greek", "Han", "Hiragana", "Hangul", "Devanagari", "Thai"}
	var counts map[string]int
	for _, r := range prose.Head(text, messageKept) {
		if i := slices.IndexFunc(names, func(name string) bool { return unicode.Is(unicode.Scripts[name], r) }); i >= 0 {
			counts = counted(counts, names[i])
		}
	}
	return cmp.Or(commonest(counts)...)
}

// manner says how someone writes, worded to follow their name. A habit is one that a third of their messages show.
func (who *person) manner() string {
	// One pasted log would decide an average.
	parts := []string{"mostly writes " + cmp.Or(commonest(who.Lengths)...) + " messages"}
	if 2*who.Questions >= who.Messages {
		parts = append(parts, "often asks questions")
	}
	for _, mark := range commonest(who.Marks) {
		if 3*who.Marks[mark] >= who.Messages {
			parts = append(parts, mark)
		}
	}
	if scripts := commonest(who.Scripts); len(scripts) > 1 || len(scripts) == 1 && scripts[0] != "Latin" {
		parts = append(parts, "in "+strings.Join(scripts, " and ")+" script")
	}
	return strings.Join(parts, ", ")
}
