package digest

import (
	"encoding/json"
	"strings"

	"github.com/baton/baton/internal/prose"
	"github.com/baton/baton/session"
)

// statement is a sentence of the transcript that may belong in a snapshot.
type statement struct {
	text string
	kind statementKind
	// score is its own merit, and worth what it was last found to add to a snapshot.
	score, worth float64
	// turn and order say where it is in an account, and n is the number of the turn that it was made in.
	turn, order, n int
	from           said
	terms          prose.Terms
	sketch         sketch
	// label is a short name for it, if its author gave one, and heading what it stood under.
	label, heading string
	// leads is set for the first statement of a reply, and leans for one that refers back.
	leads, leans bool
	// hedged is set for a guess or a piece of advice.
	hedged bool
	// skipped is set for what was listed as considered and not done.
	skipped bool
	// plain is set for a line of a commit or pull request that only says what was changed.
	plain bool
	// isRule is set for a rule of the user's, and committed for one of a past whose work is known to be.
	isRule, committed bool
}

// repeats reports whether other has most of a statement's terms.
func (s *statement) repeats(other *statement) bool {
	const most = 0.65
	return float64(s.sketch.mostShared(other.sketch)) >= most*float64(len(s.terms)) && s.terms.Within(other.terms) >= most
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

// isSlight reports whether a statement says little more than that something is there.
func (s statement) isSlight() bool {
	const fewTerms, short = 3, 45
	return len(s.terms) <= fewTerms && len(s.text) <= short && !strings.ContainsAny(s.text, "0123456789")
}

// statementsOf sorts the sentences of a reply. changed says whether its turn edited anything.
func statementsOf(reply said, changed bool) []statement {
	const closingSentences, briefReply = 4, 6
	sentences := prose.Read(reviewAsMarkdown(reply.Text))
	reply.Text = ""
	var statements []statement
	for i, s := range sentences {
		st := classify(s, setting{changed: changed, closing: len(sentences)-i <= closingSentences})
		// A finding that is only a title has taken the sentence after it along.
		if n := len(statements); st.score == 0 || n > 0 && !s.Opens && statements[n-1].kind == finding && strings.HasSuffix(statements[n-1].text, " "+s.Text) {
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
		if after := sentences[i+1].Text; len(after)+len(st.text) < room && !prose.IsQuestion(after) && !prose.Words(after).HasAny(openCues...) {
			return st.text + " " + after
		}
	}
	return st.text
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
func reasonsOf(s step) []statement {
	var statements []statement
	from := said{Event: s.Event, Origin: session.FromAssistant}
	for i, sentence := range prose.Read(s.Detail) {
		st := classify(sentence, setting{changed: true})
		if s.Kind == committed && i == 0 && !sentence.Broken {
			st.kind, st.score = remark, 1
		}
		st.plain = st.kind == done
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
		st.from, st.terms = from, prose.TermsOf(st.text)
		st.score += specificity(st.text, st.terms)
		statements = append(statements, st)
	}
	return statements
}
