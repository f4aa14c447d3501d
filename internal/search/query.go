package search

import (
	"slices"
	"strings"
	"time"

	"github.com/baton/baton/internal/index"
	"github.com/baton/baton/internal/prose"
)

// mostTerms bounds the cost of a pasted page of text.
const mostTerms = 32

// reading is a query's text, understood. Nothing in it is syntax but a pair of quotes.
type reading struct {
	terms []index.Term
	// phrases must be in a hit as they are. They are in normal form.
	phrases []string
	// literal is the whole query in normal form, if it may be a piece of text rather than a question.
	literal string
	// punctuated is set for a literal that is plainly no list of keywords.
	punctuated bool
	// firstPerson is set when the user asks about themselves.
	firstPerson bool
	// during is the time that the query names, if any.
	during period
}

func readQuery(text string, now time.Time) reading {
	text = prose.Head(text, 4096)
	words := prose.Words(strings.ReplaceAll(text, "`", " "))
	q := reading{firstPerson: words.HasAny("i", "my", "i've", "i'm"), during: periodIn(words, now)}
	quoted := strings.Split(strings.NewReplacer("“", `"`, "”", `"`).Replace(text), `"`)
	for i := 1; i < len(quoted)-1; i += 2 {
		if phrase := index.Normal(quoted[i]); phrase != " " {
			q.phrases = append(q.phrases, phrase)
		}
	}
	all := index.Terms(text)
	isQuestion := prose.IsQuestion(strings.TrimSpace(text)) || words.StartsWith(questionWords...)
	q.terms = slices.DeleteFunc(slices.Clone(all), func(t index.Term) bool {
		return isStopWord(t.Word) || isQuestion && slices.Contains(framingWords, t.Word)
	})
	if len(q.terms) == 0 {
		q.terms = all
	}
	q.terms = q.terms[:min(mostTerms, len(q.terms))]
	if !isQuestion && len(all) > 1 {
		q.literal, q.punctuated = index.Normal(text), strings.ContainsAny(strings.TrimRight(text, ". "), "/:.(=")
	}
	// "parse config" also means parseConfig.
	if fields := strings.Fields(text); len(fields) == 2 || len(fields) == 3 {
		for _, t := range index.Terms(strings.Join(fields, "_")) {
			if t.Extra && !slices.ContainsFunc(q.terms, func(known index.Term) bool { return known.Text == t.Text }) {
				q.terms = append(q.terms, t)
			}
		}
	}
	return q
}

var questionWords = []string{"what", "when", "where", "which", "who", "why", "how", "did", "do", "does", "have", "is", "was"}

// framingWords shape a question, and say nothing of what it is about.
var framingWords = []string{"kind", "kinds", "sort", "type", "types", "many", "much", "mention", "mentioned", "say", "said", "tell", "ever", "both", "likely"}

func isStopWord(word string) bool {
	switch word {
	case "a", "about", "am", "an", "and", "any", "are", "as", "at", "be", "been", "being", "but", "by", "can", "could", "did", "do",
		"does", "for", "from", "had", "has", "have", "he", "her", "him", "his", "how", "i", "if", "in", "into", "is", "it", "its",
		"me", "my", "of", "on", "or", "our", "s", "she", "should", "so", "some", "t", "than", "that", "the", "their", "them", "then",
		"there", "these", "they", "this", "those", "to", "us", "ve", "was", "we", "were", "what", "when", "where", "which", "who",
		"whom", "why", "will", "with", "would", "you", "your":
		return true
	}
	return false
}
