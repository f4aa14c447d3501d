// Package prose takes the Markdown that agents and people write apart into
// whole sentences, and compares them by their words. Start with [Read].
package prose

import (
	"strings"
)

// longestSentence is the most that is worth one line of a handoff.
const longestSentence = 290

// Sentence is a statement that can be read by itself, with where it stood.
type Sentence struct {
	Text string
	// Under holds the headings above the sentence and the line that introduced
	// its list, the nearest last.
	Under []string
	// Label is the bold text that opened its block, and Marker its list number or letter.
	Label, Marker string
	// Listed is set in a list item, and Nested in an item of an inner list.
	Listed, Nested bool
	// Unticked is set in an item of a checklist that is still to be done.
	Unticked bool
	// Opens is set for the first sentence of a block.
	Opens bool
	// Leans is set when it refers back to a sentence that it could not take along.
	Leans bool
	// Broken is set when it is no whole sentence without a listing or a list, or is far too long.
	Broken bool
}

// Read returns the sentences of a text. Listings and tables are left out, and a
// short list is joined to the line that introduces it.
func Read(markdown string) []Sentence {
	blocks := splitBlocks(markdown)
	var sentences []Sentence
	var headings []block
	intro := ""
	for i := 0; i < len(blocks); i++ {
		b := blocks[i]
		if b.kind == code || b.kind == other || b.text == "" {
			continue
		}
		if b.kind == heading {
			for len(headings) > 0 && headings[len(headings)-1].depth >= b.depth {
				headings = headings[:len(headings)-1]
			}
			headings, intro = append(headings, b), ""
			continue
		}
		if b.kind == paragraph && b.depth == 0 {
			intro = ""
			// A bold line heads only the list or paragraph right below it.
			if n := len(headings); n > 0 && headings[n-1].depth == boldHeading && blocks[i-1].kind != heading {
				headings = headings[:n-1]
			}
		}
		under := titles(headings, intro)
		texts, taken, leadsIn := complete(b, blocks[i+1:])
		// Lower case after a listing goes on with the sentence that the listing cut.
		if i > 1 && blocks[i-1].kind == code && b.kind == paragraph && !endsSentence(blocks[i-2].text) && Capital(b.text) != b.text {
			texts[0].broken = true
		}
		i += taken
		if leadsIn && b.kind == paragraph {
			intro = texts[len(texts)-1].text
		}
		for n, t := range texts {
			sentences = append(sentences, Sentence{
				Text: t.text, Under: under, Label: b.label, Marker: b.marker, Leans: t.leans, Broken: t.broken,
				Listed: b.kind == listItem, Nested: b.depth >= 2, Unticked: b.unticked, Opens: n == 0,
			})
		}
	}
	return sentences
}

func titles(headings []block, intro string) []string {
	var under []string
	for _, h := range headings {
		under = append(under, strings.TrimSuffix(h.text, ":"))
	}
	if intro != "" {
		under = append(under, strings.TrimRight(intro, ".:"))
	}
	return under
}

// complete returns the sentences of a block. If the last one ends in a colon it
// is finished from the blocks that follow, of which taken were used up; or else
// it leads in to them.
func complete(b block, following []block) (texts []piece, taken int, leadsIn bool) {
	texts = split(b)
	last := &texts[len(texts)-1]
	stem, open := strings.CutSuffix(last.text, ":")
	// Entries of a list often go without a full stop, so there the words must show that more is to come.
	if !open && len(following) > 0 && following[0].kind == code && !endsSentence(stem) && (b.kind == paragraph || dangles(stem)) {
		if isOneLiner(following[0].text) && dangles(stem) && !announces(stem) {
			last.text, taken = stem+" `"+strings.TrimSpace(following[0].text)+"`", 1
		} else {
			last.text, last.broken = withoutLastClause(stem)
		}
		return finish(texts), taken, false
	}
	if !open {
		leadsIn = len(following) > 0 && following[0].kind == listItem && isLabel(last.text)
		last.broken = leadsIn
		return finish(texts), 0, leadsIn
	}
	items := itemsBelow(b, following)
	joined := stem + ": " + strings.Join(items, "; ")
	switch {
	case len(items) > 0 && (!isLabel(stem) || b.kind == listItem && Capital(stem) == stem) && !announces(stem) && len(joined) <= longestSentence:
		last.text, taken = joined, len(items)
	case len(following) > 0 && following[0].kind == code && isOneLiner(following[0].text) && !announces(stem):
		last.text, taken = stem+": `"+strings.TrimSpace(following[0].text)+"`", 1
	default:
		last.text, leadsIn = stem, true
		last.broken = isLabel(stem) || announces(stem) || dangles(stem) || Words(stem).StartsWith("why", "how")
	}
	return finish(texts), taken, leadsIn
}

// withoutLastClause saves what is whole of a sentence that was cut short, or reports that nothing is.
func withoutLastClause(text string) (whole string, broken bool) {
	cut := max(strings.LastIndex(text, ", "), strings.LastIndex(text, "; "), strings.LastIndex(text, " — "))
	if cut < 0 {
		return text, true
	}
	head, tail := text[:cut], Words(text[cut:])
	added := strings.HasSuffix(tail.First(), "ing") || tail.StartsWith("and", "so", "which", "instead of", "rather than", "like")
	balanced := strings.Count(head, "`")%2 == 0 && strings.Count(head, "(") == strings.Count(head, ")")
	if !added || !balanced || Words(head).Len() < 4 || dangles(head) || Words(head).StartsWith("if", "when", "since", "because", "to", "after", "before", "while") {
		return text, true
	}
	return head, false
}

// itemsBelow returns the list right below a block, if all of it is short phrases.
func itemsBelow(b block, following []block) []string {
	const longestPhrase = 130
	var items []string
	for _, item := range following {
		if item.kind != listItem || (b.kind == listItem && item.depth <= b.depth) {
			break
		}
		if len(item.text) > longestPhrase || item.unticked || strings.HasSuffix(item.text, ":") || strings.HasSuffix(item.text, "?") {
			return nil
		}
		items = append(items, strings.TrimRight(item.text, ".,;"))
	}
	return items
}

func isOneLiner(listing string) bool {
	listing = strings.TrimSpace(listing)
	return listing != "" && len(listing) <= 100 && !strings.ContainsAny(listing, "\n`")
}

// isLabel spots the likes of "What changed", which name a list and state nothing.
func isLabel(text string) bool {
	return Words(text).Len() < 4 && len(text) < 40 && !strings.HasSuffix(text, " now") && !endsSentence(text)
}

// announces spots the likes of "Here is what I found".
func announces(text string) bool {
	words := Words(text)
	return words.HasAny("here's", "here is", "here are", "the following", "as follows", "summary of") || words.StartsWith("what")
}

// dangles reports whether text stops where something has to follow.
func dangles(text string) bool {
	space := strings.LastIndex(text, " ")
	last := strings.ToLower(text[space+1:])
	// "The repeated" still lacks its noun.
	if before := text[:max(0, space)]; strings.HasSuffix(last, "ed") && !strings.HasSuffix(last, "eed") && (strings.HasSuffix(before, " the") || strings.HasSuffix(before, " a")) {
		return true
	}
	switch last {
	case "with", "by", "is", "are", "was", "were", "to", "as", "in", "on", "of", "for", "from", "like", "use", "run", "ran",
		"now", "it", "that", "via", "using", "because", "be", "shows", "has", "have", "both", "at", "does", "you", "can", "should", "more", "when", "means",
		"the", "a", "an", "and", "or", "into", "than", "this", "following", "exists":
		return true
	}
	return false
}
