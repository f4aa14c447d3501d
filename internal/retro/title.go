package retro

import (
	"path"
	"slices"
	"strings"

	"github.com/baton/baton/internal/prose"
	"github.com/baton/baton/internal/solution"
	"github.com/baton/baton/internal/store"
	"github.com/baton/baton/session"
)

// title prefers what the agent called the session, then a commit's subject, then what the agent said that it had fixed.
func (l *lesson) title(s store.Record, f *facts, titled bool) string {
	var candidates []string
	if s.Type == session.CronChat && s.Name != "" && len(l.front.Symptoms) > 0 {
		candidates = append(candidates, s.Name+": "+gistOfError(l.front.Symptoms[0]))
	}
	if titled {
		candidates = append(candidates, s.Title)
	}
	for _, d := range f.Deeds {
		candidates = append(candidates, d.Commit)
	}
	if l.front.Type == solution.BugFix && !f.isBrief() {
		candidates = slices.Concat(candidates, fixesIn(l.remedies), l.front.Symptoms)
	}
	sentences, place := slices.Concat(l.problem, l.causes, l.remedies), ""
	// A request in the midst of a session leans on what came before, and so may the answer: a file's name says where they are.
	if i := slices.IndexFunc(l.front.Files, func(file string) bool { return !isTest(file) }); !titled && i >= 0 {
		place = path.Base(l.front.Files[i]) + ": "
	}
	if !titled {
		sentences = slices.Concat(l.causes, sentences)
	}
	for _, text := range sentences {
		sentence := strings.TrimRight(prose.Split(text)[0], ".!")
		if _, cause, ok := strings.Cut(sentence, " caused by "); ok && place != "" {
			sentence = cause
		}
		candidates = append(candidates, place+sentence)
	}
	for _, candidate := range candidates {
		if title := l.censor.speech(strings.Join(strings.Fields(candidate), " ")); title != "" {
			return prose.Clip(title, titleShown+titleShown/2)
		}
	}
	return "A " + string(l.front.Type) + " of " + l.front.Date
}

// gistOfError leaves out a label such as "fatal:" and a closing aside, which differs from run to run.
func gistOfError(line string) string {
	if aside := strings.LastIndex(line, " ("); aside > 0 && strings.HasSuffix(line, ")") {
		line = line[:aside]
	}
	if label, rest, ok := strings.Cut(line, ": "); ok && prose.Words(label).Only("error", "fatal") {
		return rest
	}
	return line
}

// fixesIn turns each "Fixed A by B" into "Fix A".
func fixesIn(sentences []string) (titles []string) {
	const fewestTerms = 3
	for _, text := range sentences {
		what, ok := strings.CutPrefix(prose.Capital(strings.TrimPrefix(prose.Split(text)[0], "I ")), "Fixed ")
		for _, joint := range []string{" by ", ": ", " — "} {
			what, _, _ = strings.Cut(what, joint)
		}
		if ok && len(prose.TermsOf(what)) >= fewestTerms {
			titles = append(titles, "Fix "+strings.TrimRight(what, ".!"))
		}
	}
	return titles
}
