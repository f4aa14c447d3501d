package monitor

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/baton/baton/internal/prose"
)

// signal is what a message shows about the reply before it.
type signal string

const (
	corrected  signal = "a correction"
	repeated   signal = "a repeated question"
	missed     signal = "missed context"
	unclear    signal = "an unclear reply"
	tooLong    signal = "a complaint about length"
	wrongTone  signal = "a complaint about tone"
	unhelpful  signal = "a complaint"
	thankedFor signal = "clear thanks"
)

// advice says what to do more, avoid or clarify. It quotes nobody.
func (s signal) advice() string {
	switch s {
	case corrected:
		return "Clarify: the reply had something wrong. Go by the correction, and check details before stating them."
	case repeated:
		return "Clarify: the first reply did not settle the question. Answer it directly, and in other words."
	case missed:
		return "Avoid: passing over what was already said. Use the earlier messages before answering or asking."
	case unclear:
		return "Clarify: the reply was not understood. Use plainer words and an example."
	case tooLong:
		return "Avoid: long replies. Lead with the answer, and keep it short."
	case wrongTone:
		return "Avoid: that tone. Match the way the person writes."
	case unhelpful:
		return "Avoid: that approach, since it did not help. Try another, or ask what is needed."
	}
	return "Do more: replies like that one, since it helped."
}

// lesson is a notable interaction. Its quote is the message that showed it.
type lesson struct {
	quote
	Signal       signal `json:"signal"`
	Conversation string `json:"conversation"`
	// Reply is the one that it is about.
	Reply string `json:"reply"`
}

// sameSitting is how soon a message must follow another to go on from it.
const sameSitting = time.Hour

// reflect judges the last reply by the message that follows it: did it help, was it
// understood, was the tone right, was context missed? Most messages show none of that.
func (p *portrait) reflect(t turn, text string) (lesson, bool) {
	last := p.lastIn(t.Conversation)
	if last == nil || last.Reply == "" {
		return lesson{}, false
	}
	found := lesson{quote: t.quote, Conversation: t.Conversation, Reply: last.Reply, Signal: signalIn(text)}
	// "No" may only answer a question, or another person.
	if found.Signal == "" && last.Who == t.Who && !last.AsksBack && contradicts(text) {
		found.Signal = corrected
	}
	if earlier, again := p.askedBefore(t); again && (found.Signal == "" || found.Signal == thankedFor) {
		found.Signal, found.Reply = repeated, cmp.Or(earlier.Reply, last.Reply)
	}
	return found, found.Signal != ""
}

// signalIn reads the start of a message, since a long one may quote anything. The cues are English, but for thanks.
func signalIn(text string) signal {
	const opening = 300
	switch words := prose.Words(prose.Head(text, opening)); {
	case words.HasAny("already told you", "i already said", "already mentioned", "i just told you", "i just said", "i told you", "you forgot", "you keep forgetting",
		"as i said", "like i said", "how many times", "you're not listening", "you are not listening", "you ignored"):
		return missed
	case words.HasAny("that's wrong", "that is wrong", "this is wrong", "you're wrong", "you are wrong", "got it wrong", "got that wrong", "that's not right",
		"that is not right", "that's not correct", "that is not correct", "that's incorrect", "that is incorrect", "that's not true", "that is not true",
		"not what i asked", "not what i meant", "not what i said", "not what i wanted", "you misunderstood", "i meant", "i didn't say", "i never said", "i didn't ask"),
		words.StartsWith("wrong", "incorrect", "correction", "no i said"):
		return corrected
	case words.HasAny("too wordy", "too verbose", "too much text", "wall of text", "get to the point", "be brief", "be more concise", "keep it short", "shorter please", "shorter answers", "shorter replies"),
		words.HasAny("too long") && (words.Len() <= 5 || words.HasAny("answer", "answers", "reply", "replies", "response", "responses", "message", "messages")):
		return tooLong
	case words.HasAny("that was rude", "that's rude", "so rude", "being rude", "you're rude", "condescending", "patronizing", "patronising", "too formal", "too casual",
		"your tone", "don't talk to me like", "stop lecturing", "stop apologizing", "stop apologising"):
		return wrongTone
	case words.HasAny("what do you mean", "makes no sense", "doesn't make sense", "does not make sense", "i'm confused", "that's confusing", "you lost me", "don't understand your", "don't understand what you"),
		words.Len() <= 6 && words.HasAny("i don't understand", "i don't get it"):
		return unclear
	case words.HasAny("not helpful", "unhelpful", "wasn't helpful", "isn't helpful", "doesn't help", "didn't help", "does not help", "did not help", "that didn't work", "that did not work",
		"you didn't answer", "you did not answer", "thanks for nothing", "is useless", "was useless", "are useless", "you're useless", "that's useless", "terrible answer", "bad answer", "so frustrating", "this is frustrating"),
		words.StartsWith("useless"):
		return unhelpful
	case words.HasAny("no thanks", "no thank you", "in advance", "thanks to", "thanks but", "thank you but", "thanks anyway"):
	case words.HasAny("exactly what i needed", "exactly what i wanted", "that helped", "that worked", "really helpful", "very helpful", "super helpful", "thank you so much", "thanks so much", "thanks a lot"),
		words.Skip("ok", "okay", "oh", "ah", "great", "perfect", "awesome", "brilliant", "many", "wow").StartsWith("thanks", "thank you", "thx", "gracias", "merci", "danke", "obrigado", "obrigada", "grazie", "תודה", "спасибо", "شكرا"),
		words.Len() > 0 && words.Len() <= 6 && words.HasAny("thanks", "thank you") && !prose.IsQuestion(text):
		return thankedFor
	}
	return ""
}

func contradicts(text string) bool {
	opener, _, parted := strings.Cut(strings.NewReplacer(".", ",", "!", ",", " -", ",", "—", ",").Replace(prose.Head(text, 40)), ",")
	words := prose.Words(text)
	return words.Len() > 2 && !words.HasAny("thanks", "thank you", "that's all", "that's fine", "never mind") &&
		(parted && opener != "" && prose.Words(opener).Len() > 0 && prose.Words(opener).Only("no", "nope") || words.StartsWith("actually", "no", "nope") && words.HasAny("not", "i said"))
}

// askedBefore finds the same question from the same person, among the last few turns.
func (p *portrait) askedBefore(t turn) (turn, bool) {
	const turnsBack, alike = 6, 0.75
	asked := askedIn(t.Text)
	for _, earlier := range slices.Backward(latest(p.Recent, turnsBack)) {
		if len(asked) == 0 || earlier.Who != t.Who || earlier.Conversation != t.Conversation || t.Time.Sub(earlier.Time) > sameSitting {
			continue
		}
		// A question about another number is another question.
		if before := askedIn(earlier.Text); min(asked.Within(before), before.Within(asked)) >= alike && digitsOf(t.Text) == digitsOf(earlier.Text) {
			return earlier, true
		}
	}
	return turn{}, false
}

// askedIn returns the terms of a question, with the word that says what it asks for.
func askedIn(text string) prose.Terms {
	if !strings.ContainsAny(text, "?？؟") {
		return nil
	}
	terms := slices.DeleteFunc(prose.TermsOf(text), func(term string) bool {
		return prose.TermsOf("again asked sorry hello please").Shared(prose.Terms{term}) > 0
	})
	for _, word := range []string{"when", "where", "who", "why"} {
		if len(terms) > 0 && prose.Words(text).HasAny(word) {
			terms = append(terms, word)
		}
	}
	slices.Sort(terms)
	return slices.Compact(terms)
}

func digitsOf(text string) string {
	return strings.Join(strings.FieldsFunc(text, func(r rune) bool { return r < '0' || r > '9' }), " ")
}
