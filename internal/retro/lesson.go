package retro

import (
	"cmp"
	"path"
	"slices"
	"strings"
	"time"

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
	l.front = solution.Front{Date: s.Began.Local().Format(time.DateOnly), Type: kind, Status: solution.Generated, ID: solution.IDOf(s.Key)}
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
