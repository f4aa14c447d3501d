package retro

import (
	"slices"
	"strings"
	"sync"

	"github.com/baton/baton/internal/prose"
	"github.com/baton/baton/internal/solution"
)

// outline is what docs are compared by.
type outline struct {
	kind                                   solution.Type
	title, problem, cause, approach, whole prose.Terms
	files, errors                          []string
}

func outlineOf(d *solution.Doc) outline {
	problem := strings.Join(append([]string{d.Title, d.Section(solution.Problem, "Context"), d.Section(solution.Symptoms)}, d.Symptoms...), "\n")
	cause, approach := d.RootCause+"\n"+d.Section("Root Cause", "Cause", "Why"), d.Section(solution.Solution, "Fix", "Guidance", "Resolution")
	o := outline{
		kind: d.Type, files: d.Files, title: tellingTerms(d.Title), problem: tellingTerms(problem), cause: tellingTerms(cause), approach: tellingTerms(approach),
		whole: tellingTerms(problem, cause, approach, strings.Join(d.Tags, " ")),
	}
	for _, source := range d.Sources {
		o.errors = append(o.errors, source.Errors...)
	}
	return o
}

var usualTerms = sync.OnceValue(func() prose.Terms {
	return prose.TermsOf("fix bug error fail failure issue problem add new test run edit diff sh ended root cause request came chat " +
		"quoted showed find set change update file work session passed")
})

// tellingTerms leaves out the words that any doc may have.
func tellingTerms(texts ...string) prose.Terms {
	return slices.DeleteFunc(prose.TermsOf(texts...), func(term string) bool { return slices.Contains(usualTerms(), term) })
}

// alike reports whether half of the shorter text is in the longer.
func alike(a, b prose.Terms) bool {
	shared := a.Shared(b)
	return shared >= 2 && shared*2 >= min(len(a), len(b))
}

func overlap(a, b []string) bool {
	return slices.ContainsFunc(a, func(s string) bool { return slices.Contains(b, s) })
}

// isTwinOf reports whether two docs have the same problem, and the same cause or, where one names none, the same cure.
func (o outline) isTwinOf(other outline) bool {
	if o.kind != other.kind && other.kind != solution.None {
		return false
	}
	sameProblem := alike(o.problem, other.problem) || overlap(o.errors, other.errors)
	sameCure := alike(o.approach, other.approach)
	if o.kind != solution.BugFix || len(o.cause) == 0 || len(other.cause) == 0 {
		return sameCure && (sameProblem || alike(o.title, other.title) || o.approach.Within(other.approach) > 0.7 && other.approach.Within(o.approach) > 0.7)
	}
	return (sameProblem || sameCure) && alike(o.cause, other.cause) || sameProblem && sameCure && o.cause.Shared(other.whole)*3 >= len(o.cause)
}

// kin returns the few docs that have most to do with this one.
func (o outline) kin(docs []*solution.Doc) []*solution.Doc {
	const mostLinks, related = 4, 3
	closeness := map[*solution.Doc]int{}
	var others []outline
	for _, d := range docs {
		others = append(others, outlineOf(d))
	}
	// What most docs have in their title, such as the project's name, sets none apart.
	distinctive := func(title prose.Terms) prose.Terms {
		return slices.DeleteFunc(slices.Clone(title), func(term string) bool {
			n := len(slices.DeleteFunc(slices.Clone(others), func(other outline) bool { return !slices.Contains(other.title, term) }))
			return n >= 3 && 2*n > len(others)
		})
	}
	o.title = distinctive(o.title)
	for i, d := range docs {
		other := others[i]
		other.title = distinctive(other.title)
		there, here := o.title.Shared(other.whole), other.title.Shared(o.whole)
		if min(there, here) > 0 && (there*2 > len(o.title) || here*2 > len(other.title) || o.title.Shared(other.title) >= 2) {
			closeness[d] = there + here
		}
		for _, same := range []bool{overlap(o.errors, other.errors), overlap(o.files, other.files), alike(o.cause, other.cause), alike(o.problem, other.problem)} {
			if same {
				closeness[d] += related - 1
			}
		}
		if min(there, here) > 0 && closeness[d] > 0 {
			closeness[d]++
		}
	}
	docs = slices.DeleteFunc(slices.Clone(docs), func(d *solution.Doc) bool { return closeness[d] < related })
	slices.SortStableFunc(docs, func(a, b *solution.Doc) int { return closeness[b] - closeness[a] })
	return docs[:min(mostLinks, len(docs))]
}
