package digest

import (
	"strings"
	"unicode"

	"github.com/baton/baton/internal/prose"
)

// request is a prompt, understood.
type request struct {
	said
	// typed is what the user wrote themselves, without what they pasted.
	typed []string
	// pasted is the most telling line of the rest.
	pasted string
	// failed is set when that line is an error.
	failed bool
	// words and terms are those of what was typed.
	words prose.Phrase
	terms prose.Terms
}

func readRequest(prompt said) request {
	r := request{said: prompt}
	var rest []string
	fenced, pasting := false, false
	for line := range strings.Lines(prompt.Text) {
		text := strings.TrimSpace(line)
		if strings.HasPrefix(text, "```") {
			fenced = !fenced
			continue
		}
		if text == "" || text == cutMark {
			continue
		}
		if !fenced && !pasting && isTyped(line) {
			r.typed = append(r.typed, prose.Split(prose.Plain(text))...)
			// What follows "look at this:" was written by someone else.
			pasting = strings.HasSuffix(text, ":") && strings.Count(prompt.Text, "\n") > 8
			continue
		}
		if title, ok := strings.CutPrefix(strings.TrimLeft(text, "#"), " "); ok && r.pasted == "" && !fenced && len(r.typed) > 0 {
			r.pasted = prose.Plain(title)
		}
		rest = append(rest, text)
	}
	if r.pasted == "" {
		r.pasted = errorLine(strings.Join(rest, "\n"))
		r.failed = r.pasted != ""
	}
	r.words, r.terms = prose.Words(strings.Join(r.typed, " ")), prose.TermsOf(r.typed...)
	return r
}

// isTyped tells a line of prose from one of code, a log or a terminal.
func isTyped(line string) bool {
	text := strings.TrimSpace(line)
	if strings.HasPrefix(line, "  ") || strings.HasPrefix(line, "\t") || strings.HasSuffix(text, `\`) || strings.IndexAny(text, "❯$[>{}<#|•✗") == 0 {
		return false
	}
	words := strings.Fields(prose.Head(text, 120))
	if first := strings.ToLower(words[0]); first == "error:" || first == "exit" || strings.Contains(first, "=") || strings.HasSuffix(first, "error:") {
		return false
	}
	plain := 0
	for _, word := range words {
		if !strings.ContainsFunc(strings.Trim(word, `.,;:?!"'()*`), func(r rune) bool { return r < unicode.MaxASCII && !unicode.IsLetter(r) && r != '\'' }) {
			plain++
		}
	}
	return plain*2 >= len(words) || len(words) <= 3 && len(text) < 200
}

// gist returns the request in the user's words, in at most limit bytes.
func (r request) gist(limit int) string {
	text := ""
	for _, sentence := range r.typed {
		if text != "" && len(text)+len(sentence) >= limit {
			break
		}
		text = strings.TrimSpace(text + " " + sentence)
	}
	if r.pasted != "" && !strings.Contains(text, prose.Head(r.pasted, 30)) && len(text)+len(r.pasted) < limit+limit/4 {
		text, limit = strings.TrimSpace(text+" "+r.pasted), limit+limit/4
	}
	if text == "" {
		text = r.Text
	}
	return prose.ClipMiddle(text, limit)
}

func (r request) assents() bool {
	return r.words.Len() > 0 && r.words.Only(assentWords...) && r.pasted == ""
}

// signsOff reports whether the request only thanks the agent, or drops the matter.
func (r request) signsOff() bool {
	return r.pasted == "" && r.words.HasAny("thanks", "thank you", "bye", "leave it", "never mind") &&
		r.words.Only("thanks", "thank", "you", "bye", "leave", "it", "never", "mind", "ok", "okay", "great", "perfect", "for", "now", "a", "lot", "that's", "all")
}

func (r request) agrees() bool {
	return r.assents() || r.words.Skip(openers...).StartsWith(assentOpeners...)
}

func approves(prompt string) bool {
	r := readRequest(said{Text: prose.Head(prompt, thinnedKept)})
	return r.agrees() || r.words.HasAny("implement the plan", "implement this plan")
}

// continues reports whether the request takes up earlier work without saying what it is.
func (r request) continues() bool {
	return r.assents() || r.words.Len() <= 12 && r.words.HasAny(continueCues...)
}

func (r request) isQuestion() bool {
	return r.words.Skip(openers...).StartsWith(questionOpeners...) ||
		len(r.typed) == 1 && prose.IsQuestion(r.typed[0]) && !r.words.HasAny("can you", "could you", "can we", "would you", "please")
}

// isSubstantial reports whether the request means something by itself.
func (r request) isSubstantial() bool {
	return !r.continues() && (len(r.terms) >= 2 || r.pasted != "")
}

func (r request) corrects() bool {
	return r.words.StartsWith(correctionOpeners...) && !r.words.StartsWith("no problem", "no worries", "no need") || r.words.HasAny(correctionCues...)
}

// doubts reports whether the user questions what was just said.
func (r request) doubts() bool {
	return r.words.StartsWith(doubtOpeners...) && !prose.IsQuestion(r.typed[len(r.typed)-1]) && r.words.HasAny("no", "none", "not", "isn't", "doesn't", "don't", "didn't")
}

// isHousekeeping reports whether the request is only to commit, push or open a pull request.
func (r request) isHousekeeping() bool {
	return r.words.HasAny(housekeepingCues...) && r.words.Len() <= 12 && len(r.typed) == 1
}

// directive returns the sentences in which the user says how things are to be.
func (r request) directive() string {
	const mostSentences = 3
	var kept []string
	for _, sentence := range r.typed[:min(mostSentences, len(r.typed))] {
		words := prose.Words(sentence).Skip(openers...)
		if words.HasAny(directiveCues...) && !words.StartsWith(questionOpeners...) && !words.HasAny("let's check", "let's see", "let's look") || words.StartsWith(directiveOpeners...) {
			kept = append(kept, sentence)
		}
	}
	return prose.Clip(strings.Join(kept, " "), quoteShown)
}

func (r request) confirms() bool {
	return r.words.Len() <= 12 && r.words.HasAny(confirmationCues...) && !r.isQuestion() && !r.words.HasAny("not", "doesn't", "but", "if", "how", "make")
}

// picks returns the list marker that a short answer such as "2" or "option B" names.
func (r request) picks() string {
	words := r.words.Skip(openers...).Skip("let's", "go", "with", "do", "option", "number", "yes", "yeah")
	if first := words.First(); len(first) == 1 && words.Len() <= 2 {
		return strings.ToUpper(first)
	}
	return ""
}
