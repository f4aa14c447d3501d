package consult

import (
	"fmt"
	"slices"
	"strings"

	"github.com/baton/baton/internal/model"
	"github.com/baton/baton/internal/prose"
	"github.com/baton/baton/session"
)

const gistBytes = 160

// summary gives each turn a line, with no model. If that is too much for the
// budget it keeps the first, which set the subject, and the latest.
func summary(turns []session.Exchange, budget int) string {
	var lines []string
	for i, t := range turns {
		lines = append(lines, fmt.Sprintf("- Turn %d was about: %s. The %s %s\n", i+1, topics(t.Question), t.Role, gist(t.Response)))
	}
	for len(lines) > 1 && model.Tokens(strings.Join(lines, "")) > budget {
		lines = slices.Delete(lines, 1, 2)
	}
	return strings.Join(lines, "")
}

// gist quotes the sentence that opens a longer answer.
func gist(response string) string {
	if sentences := prose.Read(response); len(sentences) > 1 {
		for _, s := range sentences {
			if !s.Broken && !prose.IsFiller(s.Text) {
				return "began: “" + prose.Clip(s.Text, gistBytes) + "”"
			}
		}
	}
	return "spoke of: " + topics(response) + "."
}

// topics lists the words that carry a text's meaning, each once.
func topics(text string) string {
	var words []string
	size := 0
	for word := range strings.FieldsSeq(text) {
		word = strings.Trim(word, ".,;:!?\"'“”()*`")
		negates := word == "not" || word == "no" || strings.HasSuffix(word, "n't")
		if meaningful := len(prose.TermsOf(word)) > 0 || strings.ContainsAny(word, "0123456789"); !negates && (!meaningful || slices.Contains(words, word)) {
			continue
		}
		if words, size = append(words, word), size+len(word); size > gistBytes {
			break
		}
	}
	return prose.Clip(strings.Join(words, ", "), gistBytes)
}
