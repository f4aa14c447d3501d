package retro

import (
	"context"
	"slices"
	"strings"

	"github.com/baton/baton/internal/digest"
	"github.com/baton/baton/internal/prose"
	"github.com/baton/baton/internal/solution"
	"github.com/baton/baton/internal/store"
)

// classifyRun is classify for a run of a scheduled job. isKnown says whether an earlier run has failed in some way.
func (f *facts) classifyRun(isKnown func(digest.Deed) bool) verdict {
	failures := f.failures()
	explained := len(f.causes) > 0
	isNew := slices.ContainsFunc(failures, func(d digest.Deed) bool { return !isKnown(d) })
	lasting := slices.ContainsFunc(failures, func(d digest.Deed) bool { return !passingErrors.inText(d.Error) })
	switch {
	case len(failures) == 0 && (!f.named || !f.acted()):
		return skipped("a scheduled run in which nothing failed")
	case len(failures) > 0 && !isNew:
		return skipped("a scheduled run that failed as an earlier one did")
	case f.proof != nil && !lasting && !explained && !f.Edited():
		return skipped("a scheduled run that had only to try again")
	case f.proof != nil, explained && f.did(works) && f.Edited():
		return verdict{solution.BugFix, "a scheduled run met a new failure and mended it", convincing}
	case explained && f.foundLastingCause():
		return verdict{solution.BugFix, "a scheduled run met a new failure and found its cause", convincing}
	}
	return skipped("a scheduled run whose failure passed by itself, or was not understood")
}

// foundLastingCause reports whether an explanation was more than a guess, and of a fault that will not pass by itself.
func (f *facts) foundLastingCause() bool {
	if f.unresolved() != "" || cues("transient|temporary|blip|retry|retried|hiccup").in(f.told) {
		return false
	}
	return f.named || becauseCues.in(f.told) || f.did(works) || f.readsEvidence(f.causes[0])
}

// failures returns the calls that failed with an error, or showed one.
func (f *facts) failures() []digest.Deed {
	return slices.DeleteFunc(slices.Clone(f.Deeds), func(d digest.Deed) bool { return d.Error == "" })
}

// failureKey is the same for two errors that differ only in numbers, but for the status of an HTTP reply.
func failureKey(message string) string {
	words := strings.Fields(string(prose.Words(strings.ReplaceAll(message, "`", ""))))
	return strings.Join(slices.DeleteFunc(words, func(word string) bool {
		return strings.ContainsAny(word, "0123456789") && (len(word) != 3 || word < "400" || word > "511")
	}), " ")
}

// earlierFailures returns the keys of those that the runs before one have met, if they are needed.
func (x *examiner) earlierFailures(ctx context.Context, run store.Record, needed bool) (map[string]bool, error) {
	const mostRuns = 500
	earlier := slices.DeleteFunc(slices.Clone(x.all), func(s store.Record) bool {
		return !needed || s.Project != run.Project || !s.Began.Before(run.Began)
	})
	known := map[string]bool{}
	for _, s := range earlier[max(0, len(earlier)-mostRuns):] {
		if _, read := x.failed[s.Key]; !read {
			// That an earlier run is damaged must not keep every later one from its doc.
			events, err := x.eventsOf(ctx, s)
			if store.Despite(err) != nil {
				return nil, err
			}
			x.failed[s.Key] = nil
			for _, task := range digest.Study(events) {
				// A failure stays new until a run has understood it.
				if f := factsOf(task, ""); f.classifyRun(func(digest.Deed) bool { return false }).weight > 0 {
					for _, d := range f.failures() {
						x.failed[s.Key] = append(x.failed[s.Key], failureKey(d.Error))
					}
				}
			}
		}
		for _, key := range x.failed[s.Key] {
			known[key] = true
		}
	}
	return known, nil
}
