package retro

import (
	"cmp"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/baton/baton/internal/agent"
	"github.com/baton/baton/internal/agent/all"
	"github.com/baton/baton/internal/config"
	"github.com/baton/baton/internal/handoff"
	"github.com/baton/baton/internal/ingest"
	"github.com/baton/baton/internal/prose"
	"github.com/baton/baton/internal/solution"
	"github.com/baton/baton/session"
)

// Suggestion is a way to make an agent better, which only a person may accept.
type Suggestion struct {
	// ID stays the same for as long as the same text is suggested for the same file.
	ID   string `json:"id"`
	Kind Kind   `json:"kind"`
	// Target is the file to add Text to. It is empty for a failure that nobody has a cure for.
	Target string `json:"target"`
	Text   string `json:"text"`
	// Diff is the change to a skill.
	Diff string `json:"diff,omitempty"`
	// Evidence names docs and sessions.
	Evidence []string `json:"evidence"`
	Applied  bool     `json:"applied"`

	school agent.Schooling
}

// Kind is what a suggestion is about.
type Kind string

// The kinds.
const (
	SkillPatch Kind = "skill"
	Fact       Kind = "memory"
	Recurring  Kind = "recurring"
)

// Adviser makes suggestions for the agents that work in a checkout.
type Adviser struct {
	Env  config.Env
	Root string
	// Agent is taught from docs that name no session.
	Agent    string
	Declined []string
}

// schooling returns where an agent can be taught. An assistant that does not say is not taught at all.
func (a Adviser) schooling(name string) agent.Schooling {
	host, _ := all.Host(name)
	if learner, ok := host.(agent.Learner); ok {
		return learner.Schooling(a.Env, a.Root)
	} else if agent.IsAssistant(host) {
		return agent.Schooling{}
	}
	return agent.Schooling{
		Notes:  filepath.Join(a.Root, "AGENTS.md"),
		Skills: []string{a.Env.Expand("~/.agents/skills"), filepath.Join(a.Root, ".agents", "skills")},
	}
}

// Suggest goes over all the docs, and the sessions that were examined. All of its suggestions
// for a file fit in that file together; notes tell of those that would not.
func (a Adviser) Suggest(docs []*solution.Doc, findings []*Finding) (suggestions []*Suggestion, notes []string) {
	docs = slices.Clone(docs)
	slices.SortStableFunc(docs, func(a, b *solution.Doc) int {
		return cmp.Or(len(b.Sources)-len(a.Sources), strings.Compare(b.Date, a.Date), strings.Compare(a.Name, b.Name))
	})
	schools, skills := map[string]agent.Schooling{}, map[string][]skill{}
	agentOf := func(d *solution.Doc) string {
		name := a.Agent
		if len(d.Sources) > 0 {
			name = d.Sources[0].Agent
		}
		if _, known := schools[name]; !known {
			schools[name] = a.schooling(name)
			skills[name] = skillsUnder(schools[name].Skills)
		}
		return name
	}
	candidates := recurring(docs, findings, func(d *solution.Doc) agent.Schooling { return schools[agentOf(d)] })
	for _, d := range docs {
		name := agentOf(d)
		candidates = append(candidates, patches(d, skills[name])...)
		if moral := moralOf(d); moral != "" && schools[name].Notes != "" {
			candidates = append(candidates, &Suggestion{Kind: Fact, Text: prose.Stop(d.Title) + " " + moral, Evidence: []string{d.Name}, school: schools[name]})
		}
	}
	suggestions = []*Suggestion{}
	books, heldBack := map[string]*notebook{}, map[string]int{}
	for _, s := range candidates {
		if s.Kind != SkillPatch {
			s.Target, s.Text = s.school.Notes, strings.Join(strings.Fields(ingest.Clean(s.Text)), " ")
		}
		if s.ID = session.Hash(s.Target, s.Text)[:6]; slices.Contains(a.Declined, s.ID) {
			continue
		}
		if s.Kind != SkillPatch && s.Target != "" {
			if books[s.Target] == nil {
				book, err := readNotebook(s.school)
				if books[s.Target] = book; err != nil {
					notes = append(notes, fmt.Sprintf("Nothing is suggested for a file that cannot be read: %v", err))
				}
			}
			book := books[s.Target]
			if book.unreadable || book.knows(s.Text) {
				continue
			} else if !book.add(s.Text) {
				heldBack[s.Target]++
				continue
			}
		}
		suggestions = append(suggestions, s)
	}
	for _, target := range slices.Sorted(maps.Keys(heldBack)) {
		notes = append(notes, fmt.Sprintf("%s may have %d characters, which leaves no room for %s more.", target, books[target].Limit, handoff.Count(heldBack[target], "suggestion")))
	}
	return suggestions, notes
}

// moralOf returns a doc's lesson, or of a doc from elsewhere the first sentence on prevention.
func moralOf(d *solution.Doc) string {
	if sentences := prose.Read(d.Section(solution.Prevention)); d.Checksum == "" && d.Lesson == "" && len(sentences) > 0 && !sentences[0].Broken {
		return sentences[0].Text
	}
	return d.Lesson
}

// recurring finds the errors that several sessions have met.
func recurring(docs []*solution.Doc, findings []*Finding, schoolOf func(*solution.Doc) agent.Schooling) (suggestions []*Suggestion) {
	const mostUncured = 3
	type failure struct {
		message  string
		doc      *solution.Doc
		sessions []string
	}
	var failures []*failure
	met := func(message string, key session.Key, d *solution.Doc) {
		i := slices.IndexFunc(failures, func(f *failure) bool { return failureKey(f.message) == failureKey(message) })
		if i < 0 {
			i, failures = len(failures), append(failures, &failure{message: message, doc: d})
		}
		if message != "" && !slices.Contains(failures[i].sessions, key.Ref()) {
			failures[i].sessions = append(failures[i].sessions, key.Ref())
		}
	}
	for _, d := range docs {
		for _, source := range d.Sources {
			if len(d.Symptoms) > 0 {
				met(d.Symptoms[0], source.Key, d)
			} else if d.Type == solution.BugFix {
				met(d.Title, source.Key, d)
			}
		}
	}
	for _, found := range findings {
		for _, message := range found.errors {
			met(message, found.Key, nil)
		}
	}
	slices.SortStableFunc(failures, func(a, b *failure) int { return len(b.sessions) - len(a.sessions) })
	uncured := 0
	for _, f := range failures {
		s := &Suggestion{Kind: Recurring, Text: code(prose.ClipMiddle(f.message, 120)) + " keeps coming back.", Evidence: f.sessions}
		switch {
		case len(f.sessions) < 2, f.doc == nil && uncured == mostUncured:
			continue
		case f.doc == nil:
			s.Text += " No doc has its cure."
			uncured++
		default:
			s.Text += " " + moralOf(f.doc) + " The cure is in the solution doc " + f.doc.Name + "."
			s.Evidence, s.school = append([]string{f.doc.Name}, s.Evidence...), schoolOf(f.doc)
		}
		suggestions = append(suggestions, s)
	}
	return suggestions
}
