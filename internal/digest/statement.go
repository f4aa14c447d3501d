package digest

import (
	"encoding/json"
	"slices"
	"strings"

	"github.com/baton/baton/internal/prose"
	"github.com/baton/baton/session"
)

// statement is a sentence of the transcript that may belong in a snapshot.
type statement struct {
	text  string
	kind  statementKind
	score float64
	// turn and order say where it was said.
	turn, order int
	from        said
	terms       prose.Terms
	// label is a short name for it, if its author gave one, and heading what it stood under.
	label, heading string
	// leads is set for the first statement of a reply, and leans for one that refers back.
	leads, leans bool
	// hedged is set for a guess or a piece of advice.
	hedged bool
}

type statementKind int

const (
	remark     statementKind = iota // none of the below
	conclusion                      // what an investigation came to
	detail                          // how something that was changed works
	done                            // something was changed
	decision                        // something was changed or kept, for a reason or over an alternative
	cause                           // why something failed
	deadEnd                         // what did not work
	finding                         // something is wrong, or undecided
	unverified                      // something was not tested
	offer                           // the agent offered to do something
	question                        // the agent asked something
	nextStep                        // the agent named what comes next
)

func (k statementKind) isOpen() bool { return k >= finding }

// setting is what a sentence is judged by besides its own words.
type setting struct {
	// changed is set if the turn edited something, and closing for a reply's last sentences.
	changed, closing bool
}

// statementsOf sorts the sentences of a reply. changed says whether its turn edited anything.
func statementsOf(reply said, changed bool) []statement {
	const closingSentences, briefReply = 4, 6
	sentences := prose.Read(reviewAsMarkdown(reply.Text))
	reply.Text = ""
	var statements []statement
	for i, s := range sentences {
		st := classify(s, setting{changed: changed, closing: len(sentences)-i <= closingSentences})
		if st.score == 0 {
			continue
		}
		st.text = inContext(st, sentences, i)
		st.from, st.terms, st.leads = reply, prose.TermsOf(st.text), len(statements) == 0 && i < 3
		if !st.kind.isOpen() {
			st.score += specificity(st.text, st.terms)
		}
		// Writers put the point first, and in a brief reply every sentence is one.
		if st.leads && !s.Leans || len(sentences) <= briefReply {
			st.score += 0.8
		}
		statements = append(statements, st)
	}
	return statements
}

// inContext adds the neighbouring sentence to an offer to do "that", or to a finding that is only a title.
func inContext(st statement, sentences []prose.Sentence, i int) string {
	const room, title = 330, 70
	switch {
	case st.kind == offer && i > 0 && !sentences[i].Opens && len(st.text) < title && prose.Words(st.text).HasAny("that", "this", "it"):
		if before := sentences[i-1].Text; len(before)+len(st.text) < room {
			return before + " " + st.text
		}
	case st.kind == finding && len(st.text) < title && i+1 < len(sentences) && !sentences[i+1].Opens && !sentences[i+1].Broken:
		if after := sentences[i+1].Text; len(after)+len(st.text) < room && !prose.IsQuestion(after) {
			return st.text + " " + after
		}
	}
	return st.text
}

// classify gives a sentence its kind and score. One that is of no use scores 0.
func classify(s prose.Sentence, in setting) statement {
	words := prose.Words(s.Text)
	st := statement{text: s.Text, label: strings.TrimRight(s.Label, ".:"), leans: s.Leans, hedged: words.HasAny(hedgeCues...)}
	if s.Broken || prose.IsFiller(s.Text) || strings.HasPrefix(s.Text, cutMark) {
		return st
	}
	if n := len(s.Under); n > 0 {
		st.heading = s.Under[n-1]
	}
	if step, labelled := cutNextLabel(s.Text); labelled {
		st.text, st.kind, st.score = step, nextStep, 5
		return st
	}
	if st.kind, st.score = asksSomething(s, words, in); st.score > 0 || prose.IsQuestion(s.Text) {
		return st
	}
	heading := prose.Words(st.heading)
	if heading.HasAny(idleHeadings...) && heading.Len() <= 3 && !heading.HasAny("updated") || words.HasAny(bookkeepingCues...) && words.Len() < 22 {
		return st
	}
	if words.Skip("now", "then", "just").StartsWith(instructionOpeners...) {
		return st
	}
	st.kind, st.score = weigh(s, words, heading, in.changed)
	if label, rest, found := strings.Cut(s.Text, ": "); found && slices.Contains(changeLabels, strings.ToLower(label)) {
		st.text = prose.Capital(rest)
	}
	return st
}

// asksSomething sorts a sentence that leaves something open, and scores any other 0.
func asksSomething(s prose.Sentence, words prose.Phrase, in setting) (statementKind, float64) {
	entry, asks := s.Listed && s.Opens && !s.Nested, prose.IsQuestion(s.Text)
	nearest := prose.Words(strings.Join(s.Under[max(0, len(s.Under)-1):], ""))
	closed := nearest.HasAny(closedHeadings...) || words.StartsWith(doneVerbs...) || isAllClear(words) || words.StartsWith("none", "nothing")
	switch {
	case entry && nearest.StartsWith(nextHeadings...):
		return nextStep, 4
	case words.HasAny(plainlyOpenCues...) && !closed && !words.HasAny("no open", "pr", "no longer"):
		return finding, 4.5
	case words.HasAny(offerCues...) && (in.closing || asks):
		return offer, 3
	case asks && nearest.HasAny("open", "questions"):
		return finding, 4
	case asks && in.closing && !s.Listed:
		return question, 3
	case asks:
	case words.HasAny(unverifiedCues...):
		return unverified, 4.5
	case closed:
	case s.Opens && hasSeverity(s.Text):
		return finding, 5
	case entry && listsOpenPoints(s.Under):
		return finding, 4
	case words.HasAny(openCues...) && !words.HasAny("if", "no longer") && !s.Leans:
		return finding, 3
	}
	return remark, 0
}

// listsOpenPoints reports whether a list under these headings is one of things to be dealt with.
func listsOpenPoints(under []string) bool {
	for i, heading := range under {
		words := prose.Words(heading)
		if i == len(under)-1 && words.HasAny(openHeadings...) && !words.StartsWith(doneVerbs...) || words.HasAny("findings") && words.Len() <= 4 {
			return true
		}
	}
	return false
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
	case words.HasAny(deadEndCues...), s.Opens && heading.HasAny(deadEndCues...):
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
		// The end of a sentence that its list's introduction began.
		{s.Listed && prose.Capital(s.Text) != s.Text && strings.HasSuffix(first, "s"), 0.8},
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

// specificity favours a sentence that names things and numbers, and says enough to stand alone.
func specificity(text string, terms prose.Terms) float64 {
	score := min(float64(len(terms)), 11)/10 - 0.9
	if strings.ContainsAny(text, "`_/") {
		score += 0.25
	}
	if strings.ContainsAny(text, "0123456789") {
		score += 0.25
	}
	return score
}

// hasSeverity spots a review finding such as "High: …" or "[P2] …".
func hasSeverity(text string) bool {
	label := strings.TrimLeft(text, "[(")
	end := strings.IndexAny(label, ":])—")
	return end > 0 && slices.Contains(severities, strings.ToLower(strings.TrimSpace(label[:end])))
}

func isAllClear(words prose.Phrase) bool {
	return words.StartsWith("no findings", "no issues", "no blocking", "i did not find", "i didn't find", "i found no")
}

// cutNextLabel takes "Next:" or the like off the front of a sentence.
func cutNextLabel(sentence string) (step string, ok bool) {
	label, step, found := strings.Cut(sentence, ": ")
	if !found || !slices.Contains(nextLabels, strings.ToLower(label)) {
		if step, ok = strings.CutPrefix(sentence, "Next, "); !ok {
			_, step, ok = strings.Cut(sentence, "ext step is to ")
		}
		return step, ok
	}
	return step, true
}

// reviewAsMarkdown rewrites the JSON in which Codex gives a review, and leaves other text alone.
func reviewAsMarkdown(text string) string {
	var review struct {
		Findings []struct{ Title, Body string }
		Verdict  string `json:"overall_explanation"`
	}
	if !strings.HasPrefix(text, "{") || json.Unmarshal([]byte(text), &review) != nil || review.Verdict == "" {
		return text
	}
	var out strings.Builder
	out.WriteString(review.Verdict + "\n\n## Findings\n")
	for _, f := range review.Findings {
		out.WriteString("- " + prose.Stop(f.Title) + " " + strings.ReplaceAll(f.Body, "\n", " ") + "\n")
	}
	return out.String()
}

// reasonsOf returns what the body of a commit or a pull request explains. A
// commit's subject and first sentence are the what and the why, and go together.
func reasonsOf(s step, turn int) []statement {
	var statements []statement
	from := said{Event: s.Event, Origin: session.FromAssistant}
	for i, sentence := range prose.Read(s.Detail) {
		st := classify(sentence, setting{changed: true})
		if s.Kind == committed && i == 0 && !sentence.Broken {
			st.kind, st.score = remark, 1
		}
		switch {
		case st.score == 0, st.kind > finding, st.kind == remark && st.score < 0.8:
			continue
		case st.kind == finding:
		case s.Kind != committed:
			st.kind, st.score = max(st.kind, decision), st.score-0.4
		case i == 0:
			st.text, st.kind, st.score = prose.Stop(s.Text)+" "+st.text, decision, 4.2
			if prose.Words(s.Text).HasAny("lint", "typo", "format", "formatting", "gofmt", "style") {
				st.score = 1
			}
		default:
			st.kind, st.score = max(st.kind, decision), st.score+1.2
		}
		st.turn, st.from, st.terms = turn, from, prose.TermsOf(st.text)
		st.score += specificity(st.text, st.terms)
		statements = append(statements, st)
	}
	return statements
}
