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
	turn  int
	from  said
	terms prose.Terms
	// label is a short name for it, if its author gave one.
	label string
	// leads is set for the first statement of a reply.
	leads bool
}

type statementKind int

const (
	remark     statementKind = iota // none of the below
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

// statementsOf sorts the sentences of a reply. changed says whether its turn edited anything.
func statementsOf(reply said, changed bool) []statement {
	sentences := prose.Read(reviewAsMarkdown(reply.Text))
	var statements []statement
	for i, s := range sentences {
		if prose.IsFiller(s.Text) || s.Leans || s.Text == cutMark+"." {
			continue
		}
		st := classify(s, changed, len(sentences)-i <= 4)
		if st.kind == remark && st.score == 0 {
			continue
		}
		st.from, st.terms, st.leads = reply, prose.TermsOf(st.text), len(statements) == 0
		st.from.Text = ""
		if st.leads && !s.Listed {
			st.score++
		}
		if !st.kind.isOpen() {
			st.score += specificity(st.text, st.terms)
		}
		statements = append(statements, st)
	}
	return statements
}

func classify(s prose.Sentence, changed, closing bool) statement {
	words := prose.Words(s.Text)
	under := prose.Words(strings.Join(s.Under, " "))
	nearest := under
	if len(s.Under) > 0 {
		nearest = prose.Words(s.Under[len(s.Under)-1])
	}
	st := statement{text: s.Text, label: strings.TrimRight(s.Label, ".:")}
	entry := s.Listed && s.Opens && !s.Nested
	as := func(kind statementKind, score float64) statement {
		st.kind, st.score = kind, score
		return st
	}
	switch step, labelled := cutNextLabel(s.Text); {
	case labelled:
		st.text = step
		return as(nextStep, 5)
	case entry && nearest.StartsWith(nextLabels[:4]...):
		return as(nextStep, 4)
	case words.HasAny(offerCues...) && (closing || prose.IsQuestion(s.Text)):
		return as(offer, 3)
	case prose.IsQuestion(s.Text) && closing && !s.Listed:
		return as(question, 3)
	case prose.IsQuestion(s.Text) && nearest.HasAny("open", "questions"):
		return as(finding, 4)
	case prose.IsQuestion(s.Text):
		return statement{}
	case words.HasAny(unverifiedCues...):
		return as(unverified, 4.5)
	case s.Opens && hasSeverity(s.Text) && !under.HasAny(closedHeadings...):
		return as(finding, 5)
	case entry && under.HasAny(openHeadings...) && !nearest.HasAny(closedHeadings...) && !words.StartsWith(doneVerbs...) && !isAllClear(words):
		return as(finding, 4)
	case words.HasAny(openCues...) && !words.HasAny("if", "no longer") && !words.StartsWith(doneVerbs...):
		return as(finding, 3)
	case nearest.HasAny(idleHeadings...) && !nearest.HasAny(changeHeadings...), words.HasAny(bookkeepingCues...) && words.Len() < 22, words.Len() < 3:
		return statement{}
	}
	st.kind, st.score = weigh(s, words, nearest, changed)
	return st
}

// weigh sorts a sentence that asks nothing of anyone.
func weigh(s prose.Sentence, words, heading prose.Phrase, changed bool) (kind statementKind, score float64) {
	reasoned, chosen := words.HasAny(reasonCues...), words.HasAny(choiceCues...)
	acted := words.Skip("i", "i've", "we", "we've", "have", "also", "just").StartsWith(doneVerbs...) ||
		changed && (words.HasAny("now", "no longer", "was rewritten", "were rewritten") || strings.Contains(s.Text, "→") || s.Opens && heading.HasAny(changeHeadings...))
	switch {
	case words.StartsWith("decision", "decided", "we decided", "i decided", "we chose", "i chose"), s.Opens && heading.HasAny("decisions"):
		kind, score = decision, 5
	case words.HasAny(causeCues...), s.Opens && !s.Listed && heading.HasAny("root cause", "cause"):
		kind, score = cause, 3.6
	case words.HasAny(deadEndCues...), s.Opens && heading.HasAny(deadEndCues...):
		kind, score = deadEnd, 3.6
	case acted && (reasoned || chosen):
		kind, score = decision, 3.6
	case acted:
		kind, score = done, 2.4
	case reasoned && chosen:
		kind, score = decision, 3
	case chosen && (changed || words.StartsWith("we", "i")), reasoned && changed:
		kind, score = decision, 2.2
	case chosen, reasoned:
		kind, score = decision, 1
	default:
		kind, score = remark, 0.5
	}
	if words.HasAny(hedgeCues...) {
		score--
	}
	if s.Nested {
		score -= 0.7
	}
	if !s.Opens {
		score -= 0.3
	}
	return kind, max(score, 0.1)
}

// specificity favours a sentence that names things and numbers, and says enough to stand alone.
func specificity(text string, terms prose.Terms) float64 {
	score := min(float64(len(terms)), 12)/8 - 0.9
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
	return words.StartsWith("none", "no findings", "no issues", "nothing", "i did not find", "i didn't find", "i found no")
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

// reasonsOf returns what the body of a commit or a pull request explains.
func reasonsOf(s step, turn int) []statement {
	var statements []statement
	from := said{Event: s.Event, Origin: session.FromAssistant}
	for i, sentence := range prose.Read(s.Detail) {
		st := classify(sentence, true, false)
		if sentence.Leans || st.score == 0 || st.kind.isOpen() && st.kind != finding {
			continue
		}
		switch {
		case s.Kind == committed && i == 0:
			st.text, st.kind, st.score = prose.Stop(s.Text)+" "+st.text, decision, 4
		case s.Kind == committed && st.kind != finding:
			st.kind, st.score = max(st.kind, decision), st.score+1.2
		case st.kind == remark:
			continue
		case st.kind != finding:
			st.kind, st.score = max(st.kind, decision), st.score-0.5
		}
		st.turn, st.from, st.terms = turn, from, prose.TermsOf(st.text)
		st.score += specificity(st.text, st.terms)
		statements = append(statements, st)
	}
	return statements
}
