package retro

import (
	"slices"
	"strings"

	"github.com/baton/baton/internal/digest"
	"github.com/baton/baton/internal/prose"
	"github.com/baton/baton/internal/solution"
)

// takeSayings gives each sentence to the section that it is about. Of a long account, only those that plainly belong are kept.
func (l *lesson) takeSayings(f *facts) {
	isBug := l.front.Type == solution.BugFix
	lastWord, cure := f.lastCorrection(), 0
	if isBug {
		cure = f.cure()
	}
	// Where no sentence tells of a change, the first since the cure has to stand for one.
	untold := isBug && !f.said(func(s digest.Saying) bool { return s.Sort == digest.Change && s.Seq >= max(cure, lastWord) })
	for _, s := range f.Sayings {
		isCause := isBug && slices.Contains(f.causes, s)
		if (s.Interim || f.isIdle(s)) && !isCause || l.censor.struck(s.Event, s.Text) {
			continue
		}
		switch text := l.censor.speech(withoutPleasantry(s.Text)); {
		case text == "":
		case s.Seq < lastWord:
			if s.Sort == digest.Change || s.Sort == digest.Decision {
				add(&l.deadEnds, "Tried first, and not enough: "+text)
			}
		case isCause:
			l.takeCause(text)
		case f.isMusing(s, cure):
		default:
			if section := l.sectionFor(f, s, untold); section != nil {
				add(section, text)
			}
		}
	}
	for _, d := range f.Deeds {
		if len(l.remedies) == 0 && d.Commit != "" {
			add(&l.remedies, l.censor.speech(prose.Stop(d.Commit)))
		}
	}
}

// isIdle spots a sentence that tells nothing of the work.
func (f *facts) isIdle(s digest.Saying) bool {
	words := prose.Words(s.Text)
	switch {
	case s.Sort == digest.StillOpen && !preventCues.in(words), prose.IsQuestion(s.Text), prose.IsFiller(s.Text):
		return true
	case words.Skip("wait", "hmm", "actually", "now", "but", "so").StartsWith("here's a summary", "try your", "let me"):
		return true
	case f.isBrief():
		return len(prose.TermsOf(s.Text)) < 2 && words.Len() < 3
	}
	return s.Sort == digest.Chatter || s.Leans || words.Len() < 6 || words.Skip("added", "all", "the", "new").StartsWith("tests", "full suite")
}

// isMusing spots a sentence that thinks aloud, or that describes the code as it was before the cure.
func (f *facts) isMusing(s digest.Saying, cure int) bool {
	aloud := s.Sort != digest.Change && prose.Words(s.Text).StartsWith("so", "but", "when")
	switch {
	case s.Sort == digest.DeadEnd:
		return false
	case f.isBrief():
		return s.Seq < cure && aloud
	}
	return s.Seq < cure || aloud
}

// sectionFor returns the list that a sentence belongs in, or nil. untold says that no sentence tells of the change.
func (l *lesson) sectionFor(f *facts, s digest.Saying, untold bool) *[]string {
	words, heading := prose.Words(s.Text), prose.Words(s.Heading)
	isBug, weighs := l.front.Type == solution.BugFix, l.front.Type == solution.Architecture || l.front.Type == solution.Tooling
	brief, chooses, changes, remedied := f.isBrief(), choseCues.in(words), s.Sort == digest.Change, len(l.remedies) > 0
	switch {
	case s.Sort == digest.DeadEnd || inVainCues.in(words):
		return &l.deadEnds
	case weighs && !chooses && !changes && (againstCues.in(words) || f.findsFault(s)) && (brief || cues("option*|alternative*").in(heading+words)):
		return &l.alternatives
	case preventCues.in(words) && !chooses && (brief && remedied || !brief && !words.HasAny("must")):
		return &l.prevention
	case isBug && !remedied && !changes && !s.Leans && (brief || s.Committed) && f.explains(s) && !fixedCues.in(words):
		return &l.causes
	case remedied && !chooses && !changes && !s.Leans && (brief || s.Sort == digest.Decision) && reasonCues.in(words):
		return &l.reasons
	case brief, weighs && chooses:
		return &l.remedies
	case !s.Hedged && (changes || s.Sort == digest.Decision || !remedied && untold || heading.HasAny("fix", "solution")):
		return &l.remedies
	}
	return nil
}

// findsFault reports whether a sentence has a "but" about something that was then neither chosen nor used.
func (f *facts) findsFault(s digest.Saying) bool {
	subject, _, hasBut := strings.Cut(s.Text, " but ")
	var taken []string
	for _, ask := range f.Asks[min(1, len(f.Asks)):] {
		taken = append(taken, ask.Gist)
	}
	for _, other := range f.final {
		if choseCues.inText(other.Text) {
			taken = append(taken, other.Text)
		}
	}
	for _, d := range f.Deeds {
		taken = slices.Concat(taken, []string{d.Command}, d.Files, d.Diff)
	}
	return hasBut && !s.Leans && !prose.Words(subject).StartsWith("it", "this", "that", "i", "we", "you") && tellingTerms(subject).Shared(tellingTerms(taken...)) == 0
}

// takeCause keeps a cause. Where the next sentence came along, as it does if it starts with "It", that is often the remedy.
func (l *lesson) takeCause(text string) {
	sentences := prose.Split(text)
	if last := len(sentences) - 1; last > 0 && fixedCues.inText(sentences[last]) {
		add(&l.remedies, text)
		text = strings.Join(sentences[:last], " ")
	}
	add(&l.causes, text)
}

// withoutPleasantry takes a word such as "Fixed:" off the front of a sentence.
func withoutPleasantry(sentence string) string {
	for _, joint := range []string{": ", ". ", "! ", " — "} {
		if word, rest, ok := strings.Cut(sentence, joint); ok && prose.Words(word).Only("fixed", "done", "understood", "ok", "found", "it", "perfect", "great", "root", "cause", "right") && !strings.Contains(word, "`") {
			return prose.Capital(rest)
		}
	}
	return sentence
}
