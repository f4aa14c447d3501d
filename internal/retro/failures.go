package retro

import (
	"slices"
	"strings"

	"github.com/baton/baton/internal/digest"
	"github.com/baton/baton/internal/prose"
)

// takeFailures takes the symptoms and the dead ends that the calls show.
func (l *lesson) takeFailures(f *facts) {
	const mostSymptoms = 3
	isAttempt := func(d digest.Deed) bool {
		return slices.ContainsFunc(f.attempts, func(a attempt) bool { return a.failure.Seq == d.Seq && a.failure.Command == d.Command })
	}
	for _, d := range f.symptoms {
		line := l.censor.output(d.Error)
		if line == "" || len(l.symptoms) >= mostSymptoms || !f.isBrief() && (beginnerErrors.inText(line) || isHousekeeping(d)) {
			continue
		}
		if !isAttempt(d) {
			verb := " showed "
			if d.Failed {
				verb = " failed with "
			}
			add(&l.symptoms, l.call(d)+verb+code(line)+".")
		}
		if !slices.Contains(l.front.Symptoms, line) {
			l.front.Symptoms = append(l.front.Symptoms, line)
		}
		l.knows(d)
	}
	for _, a := range f.attempts {
		outcome := "failed"
		if line := l.censor.output(a.failure.Error); line != "" {
			outcome += " with " + code(line)
		}
		if len(a.edits) > 0 {
			add(&l.failures, l.change(a.edits)+" was not enough: "+l.call(a.failure)+" still "+outcome+".")
		} else if f.isBrief() {
			add(&l.failures, l.call(a.failure)+" "+outcome+".")
		}
		l.knows(a.failure)
	}
	if i := slices.IndexFunc(f.symptoms, func(d digest.Deed) bool { return d.Failed }); f.proof != nil && f.proof.Checks && len(l.symptoms) > 0 {
		add(&l.guards, l.call(f.symptoms[i])+" caught this, and is the check to run if it comes back.")
	}
}

// knows records that the doc has the cure for a call's error.
func (l *lesson) knows(d digest.Deed) {
	if d.Signature != "" && !slices.Contains(l.source.Errors, d.Signature) {
		l.source.Errors = append(l.source.Errors, d.Signature)
	}
}

// call names a call within a sentence.
func (l *lesson) call(d digest.Deed) string {
	const shown = 200
	if command := l.censor.command(d.Command); command != "" {
		return code(prose.ClipMiddle(command, shown))
	}
	return "A call of " + code(d.Tool)
}

// change names some edits at the start of a sentence.
func (l *lesson) change(edits []digest.Deed) string {
	if d := edits[0]; len(edits) == 1 && len(d.Diff) == 2 && d.Diff[0][0] == '-' && d.Diff[1][0] == '+' && l.diff(d) != "" {
		return "Changing " + code(l.censor.scrub(d.Diff[0][1:])) + " to " + code(l.censor.scrub(d.Diff[1][1:])) + " in " + l.paths(d.Files)
	}
	var files []string
	for _, d := range edits {
		files = append(files, d.Files...)
	}
	return "An edit of " + l.paths(files)
}

func (l *lesson) paths(files []string) string {
	var names []string
	for _, file := range files {
		if name := code(l.censor.scrub(file)); len(names) < mostLines && !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	return strings.Join(names, ", ")
}
