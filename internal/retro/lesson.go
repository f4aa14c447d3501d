package retro

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/baton/baton/internal/digest"
	"github.com/baton/baton/internal/prose"
	"github.com/baton/baton/internal/solution"
	"github.com/baton/baton/internal/store"
	"github.com/baton/baton/session"
)

// lesson is what goes in a doc. All of its text has been through the censor.
type lesson struct {
	front  solution.Front
	source solution.Source
	// from and to are the events that it was drawn from.
	from, to int
	censor   *censor

	problem, symptoms, deadEnds, alternatives, causes, remedies, reasons, prevention []string
	// failures and guards state facts of the calls, which no model may reword.
	failures, guards []string
	steps            []step
}

const (
	titleShown, askShown = 80, 400
	mostLines            = 6
)

// draw writes up a task by rule. titled says that the session's title is about it.
func draw(s store.Record, f *facts, kind solution.Type, c *censor, titled bool) *lesson {
	l := &lesson{source: solution.Source{Key: s.Key}, from: f.From, to: f.To, censor: c}
	l.front = solution.Front{Date: s.Began.Local().Format("2006-01-02"), Type: kind, Status: solution.Generated, ID: solution.IDOf(s.Key)}
	l.takeAsks(f)
	l.takeSayings(f)
	l.takeFailures(f)
	l.takeSteps(f)
	l.front.Title, l.front.Skills = l.title(s, f, titled), skillsIn(c.events)
	if len(l.problem) == 0 {
		l.problem = []string{prose.Stop(l.front.Title) + " (The request came from a chat, and is not quoted.)"}
	}
	return l
}

func add(list *[]string, text string) {
	terms := prose.TermsOf(text)
	repeats := func(other string) bool {
		return other == text || len(terms) > 2 && terms.Within(prose.TermsOf(other)) >= 0.8
	}
	if text != "" && len(*list) < mostLines && !slices.ContainsFunc(*list, repeats) {
		*list = append(*list, text)
	}
}

// takeAsks takes the owner's request, and what they added to it.
func (l *lesson) takeAsks(f *facts) {
	const ownWords, mostAsks = 4, 3
	for _, ask := range f.Asks {
		if ask.Origin != session.FromOwner {
			continue
		}
		first := len(l.problem) == 0 && len(prose.TermsOf(ask.Gist)) > 0
		if first || len(l.problem) < mostAsks && f.isBrief() && !ask.Question && !ask.Agrees && len(prose.TermsOf(ask.Gist)) >= ownWords {
			// Around a pasted error there is more that was pasted.
			sentences := prose.Split(ask.Gist)
			if ask.Error != "" {
				sentences = sentences[:1]
			}
			text := l.censor.speech(prose.Clip(strings.Join(sentences, " "), askShown))
			if !slices.ContainsFunc(f.Deeds, func(d digest.Deed) bool { return slices.Contains(d.Programs, prose.Words(text).First()) }) {
				text = prose.Capital(text) // but for a program's name
			}
			add(&l.problem, prose.Stop(text))
		}
		if line := l.censor.output(ask.Error); line != "" {
			add(&l.symptoms, "The user met "+code(line)+".")
			l.front.Symptoms = append(l.front.Symptoms, line)
		}
	}
	l.problem = slices.DeleteFunc(l.problem, func(text string) bool { return text == "." })
}

// takeSayings gives each sentence to the section that it is about. Of a long account, only those that plainly belong are kept.
func (l *lesson) takeSayings(f *facts) {
	isBug, weighs := l.front.Type == solution.BugFix, l.front.Type == solution.Architecture || l.front.Type == solution.Tooling
	lastWord, cure := f.lastCorrection(), 0
	if isBug {
		cure = f.cure()
	}
	// Where no sentence tells of a change, the first since the cure has to stand for one.
	untold := isBug && !f.said(func(s digest.Saying) bool { return s.Sort == digest.Change && s.Seq >= max(cure, lastWord) })
	for _, s := range f.Sayings {
		words := prose.Words(s.Text)
		heading := prose.Words(s.Heading)
		idle := s.Sort == digest.StillOpen && !preventCues.in(words) || prose.IsQuestion(s.Text) || prose.IsFiller(s.Text) || words.Skip("wait", "hmm", "actually", "now", "but", "so").StartsWith("here's a summary", "try your", "let me") || len(prose.TermsOf(s.Text)) < 2 && words.Len() < 3 ||
			!f.isBrief() && (s.Sort == digest.Chatter || s.Leans || words.Len() < 6 || words.Skip("added", "all", "the", "new").StartsWith("tests", "full suite"))
		isCause := isBug && slices.Contains(f.causes, s)
		if (idle || s.Interim) && !isCause || l.censor.struck(s.Event, s.Text) {
			continue
		}
		text := l.censor.speech(withoutPleasantry(s.Text))
		switch {
		case text == "":
		case s.Seq < lastWord:
			if s.Sort == digest.Change || s.Sort == digest.Decision {
				add(&l.deadEnds, "Tried first, and not enough: "+text)
			}
		case isCause:
			l.takeCause(text)
		case s.Seq < cure && s.Sort != digest.DeadEnd && !f.isBrief(): // it describes the code as it was
		case (s.Seq < cure || !f.isBrief()) && s.Sort != digest.DeadEnd && s.Sort != digest.Change && words.StartsWith("so", "but", "when"): // it is thinking aloud
		case s.Sort == digest.DeadEnd || inVainCues.in(words):
			add(&l.deadEnds, text)
		case weighs && (againstCues.in(words) || f.findsFault(s)) && !choseCues.in(words) && s.Sort != digest.Change && (f.isBrief() || cues("option*|alternative*").in(heading+words)):
			add(&l.alternatives, text)
		case preventCues.in(words) && !choseCues.in(words) && (len(l.remedies) > 0 || !f.isBrief()) && (f.isBrief() || !words.HasAny("must")):
			add(&l.prevention, text)
		case isBug && !s.Leans && s.Sort != digest.Change && f.explains(s) && (f.isBrief() || s.Committed) && len(l.remedies) == 0 && !fixedCues.in(words):
			add(&l.causes, text)
		case len(l.remedies) > 0 && reasonCues.in(words) && !choseCues.in(words) && s.Sort != digest.Change && !s.Leans && (f.isBrief() || s.Sort == digest.Decision):
			add(&l.reasons, text)
		case f.isBrief(), !s.Hedged && (len(l.remedies) == 0 && untold || s.Sort == digest.Change || s.Sort == digest.Decision || heading.HasAny("fix", "solution")), weighs && choseCues.in(words):
			add(&l.remedies, text)
		}
	}
	for _, d := range f.Deeds {
		if len(l.remedies) == 0 && d.Commit != "" {
			add(&l.remedies, l.censor.speech(prose.Stop(d.Commit)))
		}
	}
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

// skillsIn returns the names of the skills that were read or called.
func skillsIn(events []session.Event) (names []string) {
	for _, e := range events {
		if command, ok := strings.CutPrefix(e.Text, "/"); ok && e.Kind == session.Prompt && e.Origin == session.FromOwner {
			names = append(names, strings.Fields(command + " .")[0])
		}
		if e.Kind != session.Call || e.Tool == nil {
			continue
		}
		for _, file := range e.Tool.Files {
			if path.Base(file) == skillFile {
				names = append(names, path.Base(path.Dir(file)))
			}
		}
		for _, arg := range e.Tool.Args {
			if cues("skill").inText(e.Tool.Name) && (arg.Name == "name" || arg.Name == "skill") {
				names = append(names, arg.Value)
			}
		}
	}
	slices.Sort(names)
	return slices.DeleteFunc(slices.Compact(names), func(name string) bool { return solution.Slug(name) != name || len(prose.TermsOf(name)) == 0 })
}

// moral returns the one sentence to remember, if there is one that holds beyond the day.
func (l *lesson) moral() string {
	const longest = 260
	pick := func(sentences []string, wanted cues) string {
		for _, text := range sentences {
			if len(text) <= longest && !prose.Words(text).StartsWith("i will", "i'll", "i suggest", "i would", "i'd") && (wanted == "" || wanted.inText(text)) {
				return text
			}
		}
		return ""
	}
	all := slices.Concat(l.remedies, l.reasons, l.prevention)
	switch l.front.Type {
	case solution.BugFix:
		return cmp.Or(pick(l.prevention, ""), pick(l.causes, ""))
	case solution.Integration:
		return pick(all, quirkCues)
	case solution.Workflow:
		return cmp.Or(pick(all, repeatCues), pick(all, "before|after|then|first"))
	}
	return cmp.Or(pick(all, choseCues), pick(l.remedies, ""))
}
