package monitor

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"time"
	"unicode"

	"github.com/baton/baton/internal/digest"
	"github.com/baton/baton/internal/prose"
	"github.com/baton/baton/session"
)

// How much a portrait keeps.
const (
	mostPeople, mostTopics, mostStated, mostRecent, mostLessons = 200, 400, 80, 30, 20
	// messageRead is how much of a message is read closely, and messageKept how much is quoted.
	messageRead, messageKept = 4000, 240
)

// portrait is what the rules make of some turns. It takes each event once, and stays small.
type portrait struct {
	Turns  int       `json:"turns"`
	First  time.Time `json:"first,omitzero"`
	People []*person `json:"people"`
	// Topics counts the messages that have each word.
	Topics  map[string]int `json:"topics"`
	Stated  []statement    `json:"stated"`
	Recent  []turn         `json:"recent"`
	Lessons []lesson       `json:"lessons"`
	// Signals counts all lessons, also those that are no longer kept.
	Signals map[signal]int `json:"signals"`
}

// quote is something that a person wrote.
type quote struct {
	Session session.Key `json:"session"`
	Event   string      `json:"event"`
	Time    time.Time   `json:"time"`
	Who     string      `json:"who"`
	Text    string      `json:"text"`
}

type turn struct {
	quote
	Conversation string `json:"conversation"`
	Reply        string `json:"reply,omitempty"`
	// AsksBack is set if the reply ended in a question.
	AsksBack bool `json:"asks_back,omitempty"`
}

type statement struct {
	quote
	Signs int `json:"signs"`
	// Gist is the same for two that differ only in their numbers.
	Gist string `json:"gist"`
}

// add takes the next event of a session. Without reflects it draws no lesson.
func (p *portrait) add(s session.Session, e session.Event, reflects bool) {
	last := p.lastIn(s.Conversation)
	switch {
	case e.Kind == session.Reply && last != nil && last.Session == s.Key && (last.Reply == "" || !e.Interim):
		last.Reply, last.AsksBack = prose.Clip(prose.Plain(prose.Head(e.Text, 2*messageKept)), messageKept), prose.IsQuestion(strings.TrimSpace(e.Text))
	case e.Kind == session.Prompt:
		text := withoutMention(prose.Head(e.Text, messageRead))
		t := turn{quote{s.Key, e.ID, e.Time, senderOf(s, e), prose.Clip(text, messageKept)}, s.Conversation, "", false}
		if found, notable := p.reflect(t, text); notable && reflects {
			p.Lessons, p.Signals = latest(append(p.Lessons, found), mostLessons), counted(p.Signals, found.Signal)
		}
		p.meet(t.Who, e, text, last)
		p.hear(t.quote, text)
		p.Turns, p.First, p.Recent = p.Turns+1, cmp.Or(p.First, e.Time), latest(append(p.Recent, t), mostRecent)
	}
}

// senderOf goes by the id in a group, where a member may be named an owner later, and there may be two.
func senderOf(s session.Session, e session.Event) string {
	if e.Origin == session.FromOwner && (s.Type == session.MainChat || e.Sender == "") {
		return "owner"
	}
	return cmp.Or(e.Sender, e.Author)
}

// withoutMention drops the name by which a message in a group calls the assistant.
func withoutMention(text string) string {
	text = strings.TrimSpace(text)
	if mention, rest, found := strings.Cut(text, " "); found && strings.HasPrefix(mention, "@") && strings.Contains(strings.ToLower(mention), "bot") {
		return strings.TrimSpace(rest)
	}
	return text
}

func latest[T any](list []T, most int) []T { return list[max(0, len(list)-most):] }

func counted[K comparable](counts map[K]int, key K) map[K]int {
	if counts == nil {
		counts = map[K]int{}
	}
	counts[key]++
	return counts
}

// commonest returns the keys by their counts, highest first.
func commonest[K cmp.Ordered](counts map[K]int) []K {
	return slices.SortedFunc(maps.Keys(counts), func(a, b K) int { return cmp.Or(counts[b]-counts[a], cmp.Compare(a, b)) })
}

func (p *portrait) lastIn(conversation string) *turn {
	for i, t := range slices.Backward(p.Recent) {
		if t.Conversation == conversation {
			return &p.Recent[i]
		}
	}
	return nil
}

// hear counts a message's topics, and keeps the few sentences of it that are likeliest to matter later.
func (p *portrait) hear(from quote, text string) {
	const perMessage = 4
	for _, word := range topicsOf(text) {
		p.Topics = counted(p.Topics, word)
	}
	if len(p.Topics) > 2*mostTopics {
		for _, rare := range commonest(p.Topics)[mostTopics:] {
			delete(p.Topics, rare)
		}
	}
	var found []statement
	for _, sentence := range prose.Read(text) {
		s := statement{quote: from, Signs: digest.Signs(sentence.Text)}
		if isPreference(sentence.Text) && s.Signs > 0 {
			s.Signs = max(s.Signs, 2) + 1
		}
		if s.Text = prose.Clip(sentence.Text, messageKept); s.Signs > 1 || s.Signs == 1 && !isRequest(s.Text) && signalIn(s.Text) == "" {
			s.Gist = session.Hash(append(prose.TermsOf(withoutDigits(s.Text)), from.Who)...)
			found = append(found, s)
		}
	}
	slices.SortStableFunc(found, func(a, b statement) int { return b.Signs - a.Signs })
	for _, s := range found[:min(perMessage, len(found))] {
		p.keep(s)
	}
}

func withoutDigits(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsDigit(r) {
			return -1
		}
		return r
	}, text)
}

// keep makes room among the least lasting statements. It spares the first of those, which often say who someone is, and the latest.
func (p *portrait) keep(s statement) {
	p.Stated = append(slices.DeleteFunc(p.Stated, func(old statement) bool { return old.Gist == s.Gist }), s)
	if len(p.Stated) <= mostStated {
		return
	}
	fewest := slices.MinFunc(p.Stated, func(a, b statement) int { return a.Signs - b.Signs }).Signs
	var weakest []int
	for i, old := range p.Stated {
		if old.Signs == fewest {
			weakest = append(weakest, i)
		}
	}
	i := weakest[len(weakest)/3]
	p.Stated = slices.Delete(p.Stated, i, i+1)
}

func isPreference(sentence string) bool {
	return prose.Words(sentence).HasAny("prefer", "prefers", "i like", "and like", "i love", "i hate", "i don't like", "i dislike", "i'd rather", "favourite", "favorite",
		"call me", "from now on", "please always", "please never", "please don't", "please do not", "please keep", "always answer", "always reply")
}

// isRequest spots an order for the moment, which says nothing of whoever gives it.
func isRequest(sentence string) bool {
	return prose.Words(sentence).Skip("please", "now", "and", "then", "ok").StartsWith(
		"read", "show", "tell", "give", "send", "find", "look", "check", "write", "run", "make", "list", "take", "use", "say", "spawn", "open",
		"summarize", "summarise", "can", "could", "what", "when", "where", "who", "why", "how", "hello", "hi", "hey", "good morning")
}

// topicsOf returns a message's telling words, each once.
func topicsOf(text string) (topics []string) {
	const shortest, longest, most = 4, 30, 40
	for field := range strings.FieldsSeq(text) {
		word := strings.ToLower(strings.TrimFunc(field, func(r rune) bool { return r != '@' && !unicode.IsLetter(r) && !unicode.IsDigit(r) }))
		plain := !strings.ContainsFunc(word, func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsMark(r) && r != '-' })
		if plain && len(word) >= shortest && len(word) <= longest && len(topics) < most && !slices.Contains(topics, word) &&
			len(prose.TermsOf(word)) > 0 && !strings.Contains(smallTalk, " "+word+" ") {
			topics = append(topics, word)
		}
	}
	return topics
}

const smallTalk = " hello thanks thank please yeah okay sure know think want need like just really tell show read give send take time today anyone" +
	" everyone someone something anything good great well going make much many said very about remember prefer always never again meant "
