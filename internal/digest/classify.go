package digest

import (
	"slices"
	"strings"

	"github.com/baton/baton/internal/prose"
)

// setting is what a sentence is judged by besides its own words.
type setting struct {
	// changed is set if the turn edited something, and closing for a reply's last sentences.
	changed, closing bool
}

// classify gives a sentence its kind and score. One that is of no use scores 0.
func classify(s prose.Sentence, in setting) statement {
	words := prose.Words(s.Text)
	st := statement{text: s.Text, label: strings.TrimRight(s.Label, ".:"), leans: s.Leans, hedged: words.HasAny(hedgeCues...)}
	if s.Broken || words.IsFiller() || asksForOrders(s.Text, words) || strings.HasPrefix(s.Text, cutMark) {
		return st
	}
	if n := len(s.Under); n > 0 {
		st.heading = s.Under[n-1]
	}
	if step, labelled := cutNextLabel(s.Text); labelled || s.Unticked && s.Opens {
		if !prose.Words(step).StartsWith("none", "nothing") {
			st.text, st.kind, st.score = step, nextStep, 5
		}
		return st
	}
	if st.kind, st.score = asksSomething(s, words, in); st.score > 0 || prose.IsQuestion(s.Text) {
		return st
	}
	if s.Text = withoutStatus(s.Text); s.Text != st.text {
		st.text, words = s.Text, prose.Words(s.Text)
	}
	heading := prose.Words(st.heading)
	if isIdle(s.Text, words, heading) {
		return st
	}
	st.kind, st.score = weigh(s, words, heading, in.changed)
	if label, rest, found := strings.Cut(s.Text, ": "); found && slices.Contains(changeLabels, strings.ToLower(label)) {
		st.text = prose.Capital(rest)
	}
	// A fault is often told in the present tense, and without its heading would seem to be there still.
	if label := faultLabel(st, words, heading); label != "" {
		st.text = label + st.text
	}
	// Out of its list, an entry such as "A cache for prices" reads as if it had been made.
	if st.skipped = slices.ContainsFunc(s.Under, saysSkipped); st.skipped {
		if st.kind == done {
			st.kind = decision
		}
		if !words.HasAny("skipped") {
			st.text = "Skipped: " + st.text
		}
	}
	return st
}

// faultLabel returns a label for a sentence that only its heading shows to be about a fault, or "".
func faultLabel(st statement, words, heading prose.Phrase) string {
	title := heading.Skip("the")
	if !title.StartsWith("root cause", "cause", "problem") {
		return ""
	}
	ofTheFix := words.Skip("i", "i've", "we", "we've").StartsWith(doneVerbs...) || words.HasAny(resultCues...) || words.Skip("the").StartsWith(changeLabels...)
	switch {
	case title.Len() > 2, ofTheFix, words.HasAny(causeCues...), words.StartsWith(causeLabels...), words.StartsWith("i", "we"):
		return ""
	case title.StartsWith("root cause", "cause") && st.kind == cause:
		return "Cause: "
	case title.StartsWith("problem") && st.kind != deadEnd:
		return "Problem: "
	}
	return ""
}

// saysSkipped reports whether a heading is over things that were considered and not done.
func saysSkipped(heading string) bool {
	title, _, _ := strings.Cut(heading, " (")
	words := prose.Words(title)
	isTitle := words.StartsWith(skippedHeadings...) && words.Len() <= 4 && !words.HasAny("to do", "when", "if")
	return (isTitle || words.HasAny(skippedCues...)) && !words.StartsWith(doneVerbs...)
}

// isIdle spots a sentence about the commit, the tests or the conversation, and an instruction to the user.
func isIdle(text string, words, heading prose.Phrase) bool {
	const longEnoughToSayMore = 22
	label, _, _ := strings.Cut(strings.ToLower(text), ": ")
	if heading.HasAny(idleHeadings...) && heading.Len() <= 3 && !heading.HasAny("updated") || slices.Contains(idleHeadings, label) ||
		slices.Contains(reportLabels, label) || words.StartsWith("no open") || isMusing(text, words) {
		return true
	}
	if words.Len() < longEnoughToSayMore && words.HasAny(bookkeepingCues...) {
		return true
	}
	// "I'll" and "let's" narrate, unless they come with a choice.
	if words.HasAny("because", "rather than", "instead of", "go with") && words.StartsWith("i'll", "i will", "let's") {
		return false
	}
	return words.Len() < longEnoughToSayMore && words.HasAny("i'll", "i will") || instructs(words)
}

// instructs spots a sentence that tells the user what to do.
func instructs(words prose.Phrase) bool {
	order := words.Skip("now", "then", "just")
	return order.StartsWith(instructionOpeners...) || words.StartsWith("now") && order.StartsWith(instructionVerbs...) &&
		order.Skip(instructionVerbs...).StartsWith("the", "a", "it", "your", "with", "that", "_")
}

// isMusing spots the agent thinking aloud, as in "Oh wait, the errors are from elsewhere!"
func isMusing(text string, words prose.Phrase) bool {
	return words.StartsWith(musingOpeners...) && (!words.StartsWith("wait") || strings.HasPrefix(text[len("wait"):], ","))
}

// withoutStatus drops a last clause such as ", and all tests pass", for which the whole sentence would go.
func withoutStatus(sentence string) string {
	for _, joint := range []string{", and ", "; ", " and "} {
		if i := strings.LastIndex(sentence, joint); i > 0 && strings.Count(sentence[:i], "`")%2 == 0 {
			if tail := prose.Words(sentence[i:]); tail.Len() > 6 || !tail.HasAny(bookkeepingCues...) {
				continue
			}
			if head := prose.Words(sentence[:i]); head.Len() >= 4 && !head.HasAny("test", "tests", "lint", "build") {
				return prose.Stop(sentence[:i])
			}
		}
	}
	return sentence
}

// weigh sorts a sentence that asks nothing of anyone.
func weigh(s prose.Sentence, words, heading prose.Phrase, changed bool) (kind statementKind, score float64) {
	label, _, _ := strings.Cut(strings.ToLower(s.Text), ": ")
	reasoned, chosen := words.HasAny(reasonCues...), words.HasAny(choiceCues...)
	acted := words.Skip("i", "i've", "we", "we've", "have", "also", "just").StartsWith(doneVerbs...) || changed &&
		(words.HasAny(resultCues...) || strings.Contains(s.Text, "→") ||
			slices.Contains(changeLabels, label) || s.Opens && heading.HasAny(changeHeadings...))
	imagined := heading.HasAny(proposalHeadings...) || words.StartsWith("if", "when you", "unless") || prose.Words(label).HasAny(proposalHeadings...) && len(label) < 20
	switch {
	case words.StartsWith("decision", "decided", "we decided", "i decided", "we chose", "i chose", "chose"), s.Opens && heading.HasAny("decisions"):
		kind, score = decision, 5
	case isAllClear(words) && !changed && !s.Listed:
		kind, score = conclusion, 4
	case imagined && !acted:
		kind, score = remark, 0.2
	case words.HasAny(causeCues...), slices.Contains(causeLabels, label), s.Opens && !s.Listed && heading.HasAny("root cause", "cause"):
		kind, score = cause, 3
	case words.HasAny(deadEndCues...), s.Opens && heading.HasAny(deadEndCues...) && !heading.StartsWith("why"):
		kind, score = deadEnd, 3.4
	case acted && (reasoned || chosen), changed && words.HasAny("because"):
		kind, score = decision, 3.2
	case acted:
		kind, score = done, 2.4
	case reasoned && chosen:
		kind, score = decision, 2.8
	case chosen && (changed || words.StartsWith("we", "i")):
		kind, score = decision, 2.5
	case reasoned && changed:
		kind, score = decision, 2
	default:
		kind, score = remark, 1
	}
	return kind, max(0.1, score-drawbacks(s, words))
}

// drawbacks sums what makes a sentence a poor line of a handoff.
func drawbacks(s prose.Sentence, words prose.Phrase) (sum float64) {
	first, _, _ := strings.Cut(s.Text, " ")
	for _, d := range []struct {
		applies bool
		cost    float64
	}{
		{words.HasAny(hedgeCues...), 1},
		{s.Leans, 1.3},
		{s.Nested, 0.7},
		{!s.Opens, 0.2},
		{words.Len() < 4, 1},
		{lacksSubject(s), 0.8},
		{lacksSubject(s) && words.Len() < 7, 1},
		// An inventory of files, and the tests that go with any change.
		{strings.HasPrefix(first, "`") && strings.ContainsAny(first, "./") && !words.HasAny("now"), 0.8},
		{words.HasAny("test", "tests", "coverage", "lint", "comment", "comments") || strings.Contains(s.Text, "`Test"), 0.9},
	} {
		if d.applies {
			sum += d.cost
		}
	}
	return sum
}

// lacksSubject spots the end of a sentence that its list's introduction began.
func lacksSubject(s prose.Sentence) bool {
	first, _, _ := strings.Cut(s.Text, " ")
	return s.Listed && prose.Capital(s.Text) != s.Text && strings.HasSuffix(first, "s")
}

func isAllClear(words prose.Phrase) bool {
	return words.StartsWith("no findings", "no issues", "no blocking", "i did not find", "i didn't find", "i found no")
}
